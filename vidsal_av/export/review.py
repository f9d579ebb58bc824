"""A page that plays a plan beside its source, and builds the command that corrects it."""

import base64
import json
from collections.abc import Sequence
from importlib import resources
from typing import IO, Any

import msgspec

from vidsal_av.core.frame import Observation
from vidsal_av.reframe.path import CropPath

_NOTE_SECONDS = 0.2
_CHUNK_BYTES = 3 << 18  # A multiple of three, so that the pieces of base64 join.


class ReviewNotes:
    """Where the subjects are, five times a second."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, list[list[float]]]] = []
        self.times: list[float] = []

    def note(self, seen: Observation) -> None:
        self.times.append(seen.time)
        if seen.starts_shot or seen.time - self.rows[-1][0] >= _NOTE_SECONDS - 1e-3:
            boxes = [
                [each.id, *(round(edge, 3) for edge in each.box.edges), round(each.speaking)] for each in seen.subjects
            ]
            self.rows.append((round(seen.time, 3), boxes))


def write_review(
    page: IO[bytes], name: str, command: str, path: CropPath, notes: ReviewNotes, video: IO[bytes]
) -> None:
    """`video` is a small MP4 of the planned part of the source."""
    facts = {
        "name": name,
        "command": command,
        "start": path.start,
        "source": path.source.size,
        "output": path.output.size,
        "shots": [shot.start for shot in path.shots],
        "doubts": msgspec.to_builtins(path.doubts),
        "subjects": notes.rows,
        "views": _views(path, notes.times),
    }
    before, between, after = resources.files(__package__).joinpath("review.html").read_text("utf-8").split("@@")
    # Inside a script element only "<" could end the data, and JSON can spell that another way.
    page.write((before + json.dumps(facts, separators=(",", ":")).replace("<", "\\u003c") + between).encode())
    for chunk in iter(lambda: video.read(_CHUNK_BYTES), b""):
        page.write(base64.b64encode(chunk))
    page.write(after.encode())


def _views(path: CropPath, times: Sequence[float]) -> list[Any]:
    """Each time that the view changes, with its panes: a window, and its place in the output."""
    rows: list[Any] = []
    for time in times:
        panes = [
            [round(value) for part in pane for value in (part.x, part.y, *part.size)] for pane in path.view(time).panes
        ]
        if not rows or rows[-1][1] != panes:
            rows.append((round(time, 3), panes))
    return rows
