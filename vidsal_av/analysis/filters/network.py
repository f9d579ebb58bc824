"""Learned objectness."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SALIENCY, TEXT, Frame
from vidsal_av.core.options import FileName
from vidsal_av.models.network import BUILT_IN, load_model
from vidsal_av.vision.box import Box
from vidsal_av.vision.camera import relative_speed
from vidsal_av.vision.guided import steepen

from .camera import SPEED

_CONTRAST = 1.08  # Makes the background exactly 0, which is quicker to draw and to store.


@dataclass
class Network(Step):
    """Runs an ONNX salient-object model on the image and its speed, at about `side` pixels on the long side."""

    model: str = str(BUILT_IN)
    side: Annotated[int, Meta(ge=64, le=1024)] = 320
    needs = (SPEED,)
    adds = (SALIENCY, TEXT)

    def __post_init__(self) -> None:
        load_model(self.model)

    def use_model(self, name: FileName) -> None:
        self.model = str(Path(name).absolute())
        load_model(self.model)

    def apply(self, frame: Frame) -> Frame:
        saliency, text = load_model(self.model).predict(frame.image, relative_speed(frame[SPEED]), self.side)
        box = Box.around(text > 0.6) if np.count_nonzero(text > 0.6) > 0.002 * text.size else None
        return replace(frame, saliency=steepen(saliency, _CONTRAST)).with_signal(
            TEXT, (box.within(frame.area),) if box else ()
        )
