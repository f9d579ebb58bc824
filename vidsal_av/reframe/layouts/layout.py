"""A shape that a shot can take in the output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vidsal_av.reframe.room import PanePlan, Room
from vidsal_av.reframe.weights import Weights
from vidsal_av.vision.box import Box, around_all


@dataclass(frozen=True)
class Layout:
    kind: str
    """`window`, `pad` or `split`."""
    room: Room
    panes: tuple[PanePlan, ...]
    """The search moves the first. The others keep to their own small parts of the picture."""
    has_strip: bool = False
    """Whether the last pane is a strip of captions."""

    @property
    def name(self) -> str:
        return "strip" if self.has_strip and self.kind == "window" else self.kind

    def price(self, weights: Weights) -> float:
        """For each second that it is used."""
        price = weights.stack_price * (self.kind == "split") + weights.strip_price * self.has_strip
        return price + weights.padding_price * (self.kind == "pad") + weights.padded_share_price * self._padded_share

    def can_show(self, boxes: Sequence[Box]) -> bool:
        """Whether its panes can hold the middles of all the boxes at once."""
        shown: set[Box] = set()
        for pane in self.panes if boxes else ():
            reached = [box for box in boxes if box.centred_in(pane.reach(self.room.picture))]
            around = around_all([Box(*box.centre, *box.centre) for box in reached])
            width, height = around.pixels(self.room.picture)[2:] if around else (0, 0)
            shown.update(reached if width <= pane.size[0] and height <= pane.size[1] else ())
        return shown == set(boxes)

    @cached_property
    def _padded_share(self) -> float:
        filled = sum(pane.into.width * pane.into.height for pane in self.panes)
        return max(1 - filled / (self.room.output[0] * self.room.output[1]), 0)
