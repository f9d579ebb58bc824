"""Who and what is in a picture."""

from dataclasses import dataclass

from vidsal_av.vision.box import Box


@dataclass(frozen=True)
class Face:
    box: Box
    """From brow to chin, and cheek to cheek."""
    turn: float = 0
    """Radians away from the camera, positive towards the picture's right."""
    eyes_open: float = 1
    """0 when they are shut, to 1."""
    mouth_open: float = 0
    """The gap between the lips, as a share of the span of the eyes."""
    alive: float = 1
    """The chance that it is a living face, and not a poster, a photo or a drawing. Only a living face speaks."""


@dataclass(frozen=True)
class Subject:
    """A person or another salient object. It is known by place and look within one shot; nobody is recognised."""

    id: int
    """From 1, and never reused within a video."""
    box: Box
    saliency: float
    """The map's mean over it: over the face, for a person."""
    face: Face | None = None
    speaking: float = 0
    """The chance that this person is speaking."""
    velocity: tuple[float, float] = (0, 0)
    """Of its box, in shares of the picture a second."""
