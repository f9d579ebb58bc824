"""Asks for mattes."""

from dataclasses import dataclass

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import MATTE, SALIENCY, Frame


@dataclass
class Matte(Step):
    """Says that the map is sharp enough for `mask` to give true alpha at the source's size, as `cutout` does."""

    needs = (SALIENCY,)
    adds = (MATTE,)

    def apply(self, frame: Frame) -> Frame:
        return frame.with_signal(MATTE, True)
