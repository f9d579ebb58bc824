"""What kind of picture it is, where that changes how it should be framed."""

from dataclasses import dataclass

from vidsal_av.vision.box import Box


@dataclass(frozen=True)
class Setting:
    screen: Box | None = None
    """A slide or a computer's screen."""
    change: Box | None = None
    """Where that screen has just changed, if only a part of it has."""
    play: Box | None = None
    """In a wide shot of a team or racket sport: where the players gather and move."""
