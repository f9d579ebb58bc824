"""From regions' scores to pixels."""

from dataclasses import dataclass, replace

from ..frame import Frame
from ..options import Unit
from ..vision.arrays import resize, size_of
from . import Step


@dataclass
class Paint(Step):
    """Each pixel gets its region's score, mixed with the share `keep` of the saliency that it already has."""

    keep: Unit = 0
    adds = ("saliency",)

    def __post_init__(self) -> None:
        self.needs = ("scores", "saliency") if self.keep else ("scores",)

    def apply(self, frame: Frame) -> Frame:
        painted = frame.regions.paint(frame.scores)
        if self.keep:
            painted += self.keep * (resize(frame.saliency, size_of(painted)) - painted)
        return replace(frame, saliency=painted)
