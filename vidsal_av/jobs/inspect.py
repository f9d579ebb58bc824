"""`vidsal inspect`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from ..chain import Chain, Filter
from ..errors import OptionError
from ..filters import Step
from ..frame import Frame
from ..framing.sheet import contact_sheet
from ..media.images import encode_image, image_kind
from ..options import option, parse_time
from ..render.palette import colormap
from ..vision.arrays import Array, to_bytes
from ..vision.camera import relative_speed
from ..vision.flow import length
from .job import Job, as_function
from .result import Result
from .run import Run

Tiles = list[tuple[str, Array]]


@dataclass(frozen=True, kw_only=True)
class InspectJob(Job[Result]):
    """Show what each stage of a chain makes of a few frames, side by side in one image.

    Example: vidsal inspect clip.mp4 -o sheet.png --chain singh2015 --time 1.5
    """

    time: Sequence[str | float] = option(
        (), "Show the first analysed frame from this time on; repeat for more.", "TIME"
    )
    count: Annotated[int, Meta(ge=1, le=40)] = option(4, "Without times, how many frames to spread over the video.")
    suffix = ".png"

    def work(self, run: Run) -> Result:
        if self.analysis:
            raise OptionError("a stored analysis holds no stages to inspect")
        kind, start, length = image_kind(self.output), self.span.start, run.length or self.count
        times = sorted(parse_time("time", time) for time in self.time)
        watch = _Watch(times or [start + length * index / self.count for index in range(self.count)])
        tapped = (tap for step in run.chain().filters for tap in watch.after(step))
        for frame in run.analysed(Chain(tapped, pixel_aspect=run.input.pixel_aspect)):
            if frame.number in watch.rows:
                watch.rows[frame.number].append(("map", _heat(frame.area.of(frame.map))))
                if not watch.times and frame.number == max(watch.rows):
                    break
        if not watch.rows:
            raise OptionError(f"{run.input.name} has no frame from {watch.times[0]:g} s on")
        rows = list(watch.rows.values())
        sheet = contact_sheet([tile for row in rows for tile in row], len(rows[0]), 240)
        run.staging.write(self.output, encode_image(sheet, kind))
        return run.result()


@dataclass
class _Watch:
    times: list[float]
    rows: dict[int, Tiles] = field(default_factory=dict)
    taps: int = 0

    def after(self, step: Filter) -> list[Filter]:
        """The step, and a tap if it gives scores or saliency. Other results stay on the frame for the first tap."""
        if not {"scores", "saliency"} & set(step.adds):
            return [step]
        self.taps += 1
        return [step, _Tap(self, type(step).__name__.lower(), "scores" in step.adds, self.taps == 1)]


@dataclass
class _Tap(Step):
    watch: _Watch
    name: str
    scores: bool
    first: bool

    def apply(self, frame: Frame) -> Frame:
        watch = self.watch
        if self.first and watch.times and frame.time >= watch.times[0] - 1e-3:
            watch.rows[frame.number] = [(f"{frame.time:.2f} s", frame.image)]
            watch.times = [time for time in watch.times if time > frame.time + 1e-3]
        if row := watch.rows.get(frame.number):
            shown = _evidence(frame) | {
                self.name: _heat(frame.regions.paint(frame.scores) if self.scores else frame.saliency)
            }
            row += [tile for tile in shown.items() if tile[0] not in dict(row)]
        return frame


def _evidence(frame: Frame) -> dict[str, Array]:
    tiles = {}
    if frame.flow.size:  # Hue is direction, and saturation speed.
        hue = np.arctan2(frame.flow[..., 1], frame.flow[..., 0]) / (2 * math.pi) % 1 * 179
        vivid = 255 * length(frame.flow) / max(length(frame.flow).max(), 1)
        tiles["flow"] = cv2.cvtColor(np.dstack([hue, vivid, 0 * hue + 255]).astype(np.uint8), cv2.COLOR_HSV2RGB)
    if frame.speed.size:
        tiles["speed"] = _heat(relative_speed(frame.speed))
    if len(frame.regions):
        borders = np.any(np.gradient(frame.regions.labels), axis=0)
        tiles["regions"] = np.where(borders[..., None], 128 + frame.image // 2, frame.image)
    return tiles | {feature.name: _heat(frame.regions.paint(feature.values)) for feature in frame.features}


def _heat(values: Array) -> Array:
    return colormap("inferno")[to_bytes(values.clip(0, 1))]


inspect = as_function(InspectJob)
