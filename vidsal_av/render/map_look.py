"""The choice between the two maps."""

from dataclasses import dataclass, replace
from typing import Literal

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import option

from .look import Look


@dataclass(frozen=True, kw_only=True)
class MapLook(Look):
    """A look that shows one of the maps."""

    map: Literal["subject", "attention"] = option("subject", "Show the subject, or where viewers are likely to look.")

    def shown(self, frame: Frame) -> Frame:
        return frame if self.map == "subject" else replace(frame, map=frame.attention)
