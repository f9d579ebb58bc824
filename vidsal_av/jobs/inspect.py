"""`vidsal inspect`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.filters.camera import SPEED
from vidsal_av.analysis.filters.flow import FLOW
from vidsal_av.analysis.filters.regions import SCORES
from vidsal_av.analysis.step import Filter, Step
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.core.options import option, parse_time
from vidsal_av.media.write.images import ImageEncoder, image_kind
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.render.palette import colormap
from vidsal_av.stills.sheet import contact_sheet
from vidsal_av.vision.arrays import Array, to_bytes
from vidsal_av.vision.camera import relative_speed
from vidsal_av.vision.flow import length

from .job import Job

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

    def work(self, session: Session) -> Result:
        if self.analysis:
            raise OptionError("a stored analysis holds no stages to inspect")
        kind = image_kind(self.output)
        start = self.span.start
        length = session.length or self.count
        times = sorted(parse_time("time", time) for time in self.time)
        watch = _Watch(times or [start + length * index / self.count for index in range(self.count)])
        tapped = (tap for step in self.chain_for(session, self.lookahead).filters for tap in watch.after(step))
        for frame in session.frames(Chain(tapped)):
            if frame.number in watch.rows:
                watch.rows[frame.number].append(("map", _heat(frame.area.of(frame.map))))
                if not watch.times and frame.number == max(watch.rows):
                    break
        if not watch.rows:
            raise OptionError(f"{session.info.name} has no frame from {watch.times[0]:g} s on")
        rows = list(watch.rows.values())
        sheet = contact_sheet([tile for row in rows for tile in row], len(rows[0]), 240)
        session.staging.write(self.output, ImageEncoder(kind).encoded(sheet))
        return self.result(session)


@dataclass
class _Watch:
    times: list[float]
    rows: dict[int, Tiles] = field(default_factory=dict)
    taps: int = 0

    def after(self, step: Filter) -> list[Filter]:
        """The step, and a tap if it gives scores or saliency. Other results stay on the frame for the first tap."""
        adds = set(map(str, step.adds))
        if not {SCORES.name, SALIENCY.name} & adds:
            return [step]
        self.taps += 1
        return [step, _Tap(self, type(step).__name__.lower(), SCORES.name in adds, self.taps == 1)]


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
                self.name: _heat(frame.regions.paint(frame[SCORES]) if self.scores else frame.saliency)
            }
            row += [tile for tile in shown.items() if tile[0] not in dict(row)]
        return frame


def _evidence(frame: Frame) -> dict[str, Array]:
    tiles = {}
    if FLOW in frame:  # Hue is direction, and saturation speed.
        flow = frame[FLOW].offsets
        hue = np.arctan2(flow[..., 1], flow[..., 0]) / (2 * math.pi) % 1 * 179
        vivid = 255 * length(flow) / max(length(flow).max(), 1)
        tiles["flow"] = cv2.cvtColor(np.dstack([hue, vivid, 0 * hue + 255]).astype(np.uint8), cv2.COLOR_HSV2RGB)
    if SPEED in frame:
        tiles["speed"] = _heat(relative_speed(frame[SPEED]))
    if len(frame.regions):
        borders = np.any(np.gradient(frame.regions.labels), axis=0)
        tiles["regions"] = np.where(borders[..., None], 128 + frame.image // 2, frame.image)
    return tiles | {name: _heat(frame.regions.paint(values)) for name, values in frame.features.items()}


def _heat(values: Array) -> Array:
    return colormap("inferno")[to_bytes(values.clip(0, 1))]
