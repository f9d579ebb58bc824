"""Learned objectness."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from vidsal_av.analysis.detections import regions_in
from vidsal_av.analysis.intake import VISIBILITY
from vidsal_av.analysis.step import Step
from vidsal_av.core import attention
from vidsal_av.core.frame import ATTENTION, CERTAINTY, DETECTIONS, SALIENCY, TEXT, Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.options import FileName, Unit
from vidsal_av.core.region import Region
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.models.network import BUILT_IN, Model, Prediction
from vidsal_av.vision.arrays import Array, fit_long_side, resize, size_of
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.camera import relative_speed
from vidsal_av.vision.certainty import certainty
from vidsal_av.vision.every import Every
from vidsal_av.vision.flow import warp
from vidsal_av.vision.guided import steepen

from .camera import SPEED
from .flow import BRISK, CALM, FLOW

FACE_CANDIDATES = Key[list[tuple[float, Box]]]("face_candidates")
"""Each with its logit."""
Side = Annotated[int, Meta(ge=64, le=1024)]

_CONTRAST = 1.08  # Makes the background exactly 0, which is quicker to draw and to store.
_MARGIN = 0.22  # Around the subject in a close look, of its size.
_SMALLEST_LOOK = 0.16  # Of the picture's long side.
_LARGEST_LOOK = 0.6  # Of the picture's area. A closer look at more would show little that is new.
_ONLY_LOOK = 1.12  # With no second look to pay for, the first can be this much larger.
_HELD = 0.5  # With less certainty, the close look may have lost its subject.
_ATTENTION_PER_SECOND = 10
_ATTENTION_SECONDS = 0.3  # Over this time, earlier looks stop counting.


@dataclass
class Network(Step):
    """Runs an ONNX salient-object model on the image and its speed, at about `side` pixels on the long side.

    It is told the last map, moved by the flow and scaled by `memory`, or by `calm_memory` where little moves. A subject
    that leaves room gets a second look at `close_side` pixels, cut from the full-size frame, which counts for the share
    `close_look` of its map. The whole picture is then looked at only every `whole_seconds`, or when the map is unsure.
    """

    model: str = str(BUILT_IN)
    side: Side = 320
    memory: Unit = 0
    close_look: Unit = 0
    close_side: Side = 256
    whole_seconds: Annotated[float, Meta(ge=0, le=10)] = 0
    calm_memory: Unit | None = None
    needs = (SPEED, FLOW)
    adds = (SALIENCY, TEXT, CERTAINTY, FACE_CANDIDATES, ATTENTION, DETECTIONS)

    def __post_init__(self) -> None:
        if self.model != str(BUILT_IN):  # Ours needs no check, and a process that only joins pieces never loads it.
            Model(self.model)
        self._sampler = PictureSampler()
        self.forget()

    def use_model(self, name: FileName) -> None:
        self.model = str(Path(name).absolute())
        Model(self.model)

    def forget(self) -> None:
        self._last: Array | None = None
        self._certainty = 0.0
        self._whole_time = -np.inf
        self._regions: list[Region] = []
        self._attention: Array | None = None
        self._attention_clock = Every(_ATTENTION_PER_SECOND)
        self._packed_attention = np.empty(0)

    def push(self, frame: Frame) -> list[Frame]:
        if self._last is not None and frame[FLOW].interval:
            self._last = warp(self._last, frame[FLOW].offsets)
        if self._attention is not None and frame[FLOW].interval:
            self._attention = warp(self._attention, frame[FLOW].offsets)
        return super().push(frame)

    def apply(self, frame: Frame) -> Frame:
        model = Model(self.model)
        motion = relative_speed(frame[SPEED])
        size = size_of(frame.image)
        last = np.zeros_like(motion) if self._last is None else self._last
        part = self._close_part(last, size)
        if part and self._certainty > _HELD and frame.time < self._whole_time + self.whole_seconds:
            saliency = resize(last, size).copy()
            share = 1.0
            faces = list[tuple[float, Box]]()
        else:
            side = round(self.side * _ONLY_LOOK) if self.close_look and not part else self.side
            whole = self._look(model, frame, WHOLE, side, motion, last)
            saliency = resize(whole.saliency, size)
            share = self.close_look
            faces = whole.faces
            self._note_attention(whole, frame)
            self._whole_time = frame.time
            self._regions = regions_in(whole, frame)
            part = self._close_part(whole.saliency, size)
        if part:
            close = self._look(model, frame, part, self.close_side, motion, saliency)
            mixed = part.of(saliency)
            mixed += np.float32(share) * (resize(close.saliency, size_of(mixed)) - mixed)
            faces = faces + [(logit, box.within(part)) for logit, box in close.faces]
        before = self._last
        self._last = resize(saliency, size_of(motion))
        self._certainty = round(certainty(self._last, before), 3)
        frame = frame.with_signal(FACE_CANDIDATES, [(logit, box.within(frame.area)) for logit, box in faces])
        frame = frame.with_signal(TEXT, tuple(each.box for each in self._regions if each.kind in ("caption", "logo")))
        frame = frame.with_signal(DETECTIONS, (*frame.detections, *self._regions)).with_signal(
            CERTAINTY, self._certainty
        )
        return replace(self._with_attention(frame), saliency=steepen(saliency, _CONTRAST))

    def _note_attention(self, whole: Prediction, frame: Frame) -> None:
        if whole.attention is None:
            return
        size = fit_long_side(*size_of(frame.image), attention.SIDE)
        density = resize(np.exp(whole.attention - whole.attention.max()), size)
        density /= density.sum()
        kept = np.float32(np.exp((self._whole_time - frame.time) / _ATTENTION_SECONDS))
        self._attention = density if self._attention is None else density + kept * (self._attention - density)

    def _with_attention(self, frame: Frame) -> Frame:
        """It changes only so often, since each change is stored."""
        if self._attention is None:
            return frame
        if self._attention_clock.is_due(frame.time):
            density = self._attention * np.float32(frame[VISIBILITY] > 0)
            self._packed_attention = attention.packed(attention.over_whole_picture(density, frame.area, frame.size))
        return frame.with_signal(ATTENTION, self._packed_attention)

    def _look(self, model: Model, frame: Frame, part: Box, side: int, motion: Array, prior: Array) -> Prediction:
        width, height = size_of(frame.image)
        size = model.input_size((width * part.width, height * part.height), side)
        if part == WHOLE and size[0] * size[1] < 1.3 * width * height:
            rgb = resize(frame.image, size)
        else:
            rgb = self._sampler.rgb(frame.source, part.within(frame.area), size)
        when_calm = self.memory if self.calm_memory is None else self.calm_memory
        memory = np.interp(frame[FLOW].peak_speed, (CALM, BRISK), (when_calm, self.memory))
        return model.predict(rgb, motion=part.of(motion), prior=part.of(prior) * np.float32(memory))

    def _close_part(self, saliency: Array, size: tuple[int, int]) -> Box | None:
        """Around all that is likely subject, on whole pixels of the image."""
        if not self.close_look or not (box := Box.around(cv2.blur(saliency, (3, 3)) > 0.4)):
            return None
        extent = np.multiply((box.width, box.height), size)
        extent = np.maximum(extent + 2 * _MARGIN * np.sqrt(extent.prod()) + 8, _SMALLEST_LOOK * max(size))
        extent = np.minimum(np.maximum(extent, extent.max() / 1.7), size).round()
        corner = np.clip(np.multiply(box.centre, size) - extent / 2, 0, size - extent).round()
        part = Box(*(corner / size).tolist(), *((corner + extent) / size).tolist())
        return part if part.area < _LARGEST_LOOK else None
