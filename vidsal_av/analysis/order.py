"""Checks that each filter of a chain gets what it needs."""

from collections.abc import Sequence

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import SALIENCY
from vidsal_av.core.keys import Feature, Key

from .intake import GIVEN
from .step import SKIPPED, Filter


class OrderError(OptionError):
    """`missing` names what no filter adds in time."""

    def __init__(self, message: str, missing: str = "") -> None:
        super().__init__(message)
        self.missing = missing


def check_order(filters: Sequence[Filter]) -> None:
    known: dict[str, object] = {key.name: key for key in GIVEN}
    unfilled = False
    for place, step in enumerate(filters, 1):
        name = f"filter {place} ({type(step).__name__})"
        if not isinstance(step, Filter):
            raise OptionError(f"{name} does not follow the Filter protocol")
        for need in step.needs:
            if (added := known.get(str(need))) is None:
                raise OrderError(f"{name} needs '{need}', which no filter before it adds", str(need))
            if isinstance(need, Feature) and type(added) is Key:
                raise OrderError(f"{name} weighs '{need}', which is not a feature of the regions")
        known |= {str(key): key for key in step.adds}
        skips = SKIPPED.name in map(str, step.adds)
        unfilled = skips or (unfilled and not getattr(step, "fills_skipped", False))
    if SALIENCY.name not in known:
        raise OrderError("the chain ends without 'saliency'", SALIENCY.name)
    if unfilled:
        raise OrderError("the chain skips frames and never fills them in: put 'carry' after the costly filters")
