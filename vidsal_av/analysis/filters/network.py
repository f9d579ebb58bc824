"""Learned objectness."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, TypeAlias

import cv2
import numpy as np
from msgspec import Meta

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import CERTAINTY, SALIENCY, TEXT, Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.options import FileName, Unit
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.models.network import BUILT_IN, Model, Prediction
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.camera import relative_speed
from vidsal_av.vision.certainty import certainty
from vidsal_av.vision.flow import warp
from vidsal_av.vision.guided import steepen
from vidsal_av.vision.subjects import parts_of

from .camera import SPEED
from .flow import BRISK, CALM, FLOW

FACE_CANDIDATES = Key[list[tuple[float, Box]]]("face_candidates")
"""Each with its logit."""
Side: TypeAlias = Annotated[int, Meta(ge=64, le=1024)]

_CONTRAST = 1.08  # Makes the background exactly 0, which is quicker to draw and to store.
_MARGIN = 0.22  # Around the subject in a close look, of its size.
_SMALLEST_LOOK = 0.16  # Of the picture's long side.
_LARGEST_LOOK = 0.6  # Of the picture's area. A closer look at more would show little that is new.
_ONLY_LOOK = 1.12  # With no second look to pay for, the first can be this much larger.
_HELD = 0.5  # With less certainty, the close look may have lost its subject.
_PLAIN_FACE, _LEADING_FACE = 0, 0.11  # A logit; and a share of the picture's height.
_TEXT_LEVEL, _FAINT_TEXT_LEVEL = 0.92, 0.25
_SMALLEST_TEXT = 0.002  # Of the picture.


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
    adds = (SALIENCY, TEXT, CERTAINTY, FACE_CANDIDATES)

    def __post_init__(self) -> None:
        Model(self.model)
        self._sampler = PictureSampler()
        self.forget()

    def use_model(self, name: FileName) -> None:
        self.model = str(Path(name).absolute())
        Model(self.model)

    def forget(self) -> None:
        self._last: Array | None = None
        self._certainty = 0.0
        self._whole_time, self._text = -np.inf, tuple[Box, ...]()

    def push(self, frame: Frame) -> list[Frame]:
        if self._last is not None:
            self._last = warp(self._last, frame[FLOW].offsets)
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
            if missed := _missed_faces(whole):
                whole = self._with_people(model, frame, whole, missed)
            saliency = resize(whole.saliency, size)
            share = self.close_look
            faces = whole.faces
            self._whole_time = frame.time
            self._text = _text_boxes(whole, frame.area)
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
        frame = frame.with_signal(TEXT, self._text).with_signal(CERTAINTY, self._certainty)
        return replace(frame, saliency=steepen(saliency, _CONTRAST))

    def _look(self, model: Model, frame: Frame, part: Box, side: int, motion: Array, prior: Array) -> Prediction:
        width, height = size_of(frame.image)
        size = model.input_size((width * part.width, height * part.height), side)
        if part == WHOLE and size[0] * size[1] < 1.3 * width * height:
            rgb = resize(frame.image, size)
        else:
            rgb = self._sampler.rgb(frame.source, part.within(frame.area), size)
        when_calm = self.memory if self.calm_memory is None else self.calm_memory
        memory = np.interp(frame[FLOW].peak_speed, (CALM, BRISK), (when_calm, self.memory))
        return model.predict(rgb, part.of(motion), part.of(prior) * np.float32(memory))

    def _with_people(self, model: Model, frame: Frame, whole: Prediction, faces: list[Box]) -> Prediction:
        """Looks again, told of no motion and of where the people are, so that a gesture cannot outshine its owner."""
        prior = whole.saliency.copy()
        for face in faces:
            chest = face.grown(0.5 * face.width, 0.3 * face.height).shifted(0, 1.6 * face.height)
            face.clipped(WHOLE).of(prior)[:] = chest.clipped(WHOLE).of(prior)[:] = 1
        still = self._look(model, frame, WHOLE, self.side, np.zeros_like(prior), prior)
        return replace(whole, saliency=np.maximum(whole.saliency, resize(still.saliency, size_of(prior))))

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


def _missed_faces(found: Prediction) -> list[Box]:
    plain = [box for logit, box in found.faces if logit > _PLAIN_FACE and box.height > _LEADING_FACE]
    return [box for box in plain if box.clipped(WHOLE).of(found.saliency).mean() < 0.6]


def _text_boxes(found: Prediction, area: Box) -> tuple[Box, ...]:
    if found.text is None or found.text.max() < _TEXT_LEVEL:
        return ()
    joined = cv2.morphologyEx(found.text, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))  # Across the gaps between words.
    parts = parts_of(joined, _FAINT_TEXT_LEVEL, _SMALLEST_TEXT)  # A sure line's ends are often less sure.
    return tuple(part.box.within(area).rounded() for part in parts if part.box.of(joined).max() > _TEXT_LEVEL)
