"""What kind of picture it is, where that changes how it should be framed."""

from dataclasses import dataclass

from vidsal_av.vision.box import Box


@dataclass(frozen=True)
class Setting:
    screen: Box | None = None
    """A slide or a computer's screen."""
    change: Box | None = None
    """Where that screen has just changed, if only a part of it has."""
    panels: tuple[Box, ...] = ()
    """Beside or on that screen: the camera's picture around each large face, such as a webcam inset."""
    play: Box | None = None
    """In a wide shot of a team or racket sport: where the players gather and move."""
    players: Box | None = None
    """Around them all, if they keep close together, as on a small court."""
