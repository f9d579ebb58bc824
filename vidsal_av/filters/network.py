"""Learned objectness."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from ..frame import Frame
from ..models.network import BUILT_IN, load_model
from ..vision.box import Box
from ..vision.camera import relative_speed
from ..vision.guided import steepen
from . import Step

_CONTRAST = 1.08  # Makes the background exactly 0, which is quicker to draw and to store.


@dataclass
class Network(Step):
    """Runs an ONNX salient-object model on the image and its speed, at about `side` pixels on the long side."""

    model: str = str(BUILT_IN)
    side: Annotated[int, Meta(ge=64, le=1024)] = 320
    needs = ("speed",)
    adds = ("saliency",)

    def __post_init__(self) -> None:
        load_model(self.model)

    def apply(self, frame: Frame) -> Frame:
        saliency, text = load_model(self.model).predict(frame.image, relative_speed(frame.speed), self.side)
        box = Box.around(text > 0.6) if np.count_nonzero(text > 0.6) > 0.002 * text.size else None
        return replace(frame, saliency=steepen(saliency, _CONTRAST), text=box and box.within(frame.area))
