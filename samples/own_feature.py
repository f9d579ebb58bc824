"""Add a feature of your own and refit the integrator. Usage: python own_feature.py LABELLED_CLIPS OUT.toml

A package makes a filter known to chain files in its pyproject.toml:

    [project.entry-points."vidsal_av.filters"]
    warmth = "own_feature:Warmth"
"""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import vidsal_av as vidsal


@dataclass
class Warmth(vidsal.Step):
    """How red and yellow a region is."""

    red_share: float = 0.5
    needs = ("regions",)
    adds = ("warmth",)

    def apply(self, frame: vidsal.Frame) -> vidsal.Frame:
        _, red, yellow = frame.regions.colours.T
        return frame.with_feature("warmth", self.red_share * red + (1 - self.red_share) * yellow)


CHAIN = """
filters = [
    { name = "shots" },
    { name = "flow" },
    { name = "tracker" },
    { name = "colour" },
    { name = "warmth", red_share = 0.7 },
    { name = "integrator", weights = { colour = 1 } },
    { name = "paint" },
]
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "start.toml").write_text(CHAIN)
        print(vidsal.train(sys.argv[1], sys.argv[2], chain=Path(folder, "start.toml")).summary())
