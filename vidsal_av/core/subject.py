"""Who and what is in a picture."""

from dataclasses import dataclass

from vidsal_av.vision.box import Box


@dataclass(frozen=True)
class Face:
    """A face belongs to a `Subject` who is a person."""

    box: Box
    """The box reaches from brow to chin, and from cheek to cheek."""
    turn: float = 0
    """The head is turned this many radians from the camera, positive towards the picture's right."""
    eyes_open: float = 1
    """This runs from 0, for shut eyes, to 1."""
    mouth_open: float = 0
    """This is the gap between the lips, as a fraction of the span of the eyes."""
    alive: float = 1
    """This is the chance that it is alive, and not a poster, a photo or a drawing. Only a living face speaks."""


@dataclass(frozen=True)
class Subject:
    """A subject is a person or another salient object.

    It is tracked by position and appearance within one shot. Nobody is recognised.
    """

    id: int
    """Subjects are numbered from 1, and no number is used twice in a video."""
    box: Box
    """The box surrounds the subject, in fractions of the whole picture."""
    saliency: float
    """This is the map's mean over the subject, or over the face of a person."""
    face: Face | None = None
    """A person has a face, while it can be seen."""
    speaking: float = 0
    """This is the chance that the person is speaking."""
    velocity: tuple[float, float] = (0, 0)
    """The box moves this far in x and y, in fractions of the picture a second."""
