"""From regions' scores to pixels."""

from dataclasses import dataclass, replace

from vidsal_av.analysis.step import Step
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.core.options import Unit
from vidsal_av.vision.arrays import resize, size_of

from . import SCORES


@dataclass
class Paint(Step):
    """Each pixel gets its region's score, mixed with the share `keep` of the saliency that it already has."""

    keep: Unit = 0
    adds = (SALIENCY,)

    def __post_init__(self) -> None:
        self.needs = (SCORES, SALIENCY) if self.keep else (SCORES,)

    def apply(self, frame: Frame) -> Frame:
        painted = frame.regions.paint(frame[SCORES])
        if self.keep:
            painted += self.keep * (resize(frame.saliency, size_of(painted)) - painted)
        return replace(frame, saliency=painted)
