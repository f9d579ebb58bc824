"""The record that travels down the chain."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import partial
from typing import Any, Self

import av
import cv2
import msgspec
import numpy as np

from vidsal_av.vision.arrays import Array, Size, peak_level, size_of
from vidsal_av.vision.box import WHOLE, Box, around_all
from vidsal_av.vision.regions import NO_REGIONS, Regions

from . import attention
from .errors import OptionError, suggestion
from .keys import Feature, Key, hold
from .region import Region
from .sound import Sound
from .stored_values import decoded
from .subject import Subject

# The signals that renderers, the planner or users' own filters read. The rest are declared beside their filters.
SALIENCY = Key[Array]("saliency")
"""Stands for the field of that name, in `needs` and `adds`."""
SOUND: Key[Sound] = Key("sound")
"""This key holds a frame's `Sound`, if the source has any and some filter lists the key in its `needs`."""
TEXT: Key[tuple[Box, ...]] = Key("text", hold, tuple[Box, ...])
"""This key holds a `Box` for each title, caption or logo, as `Frame.text_lines` gives them."""
SUBJECTS: Key[tuple[Subject, ...]] = Key("subjects", hold, tuple[Subject, ...])
"""This key holds a frame's `Subject`s, as `Frame.subjects` gives them."""
CERTAINTY = Key[float]("certainty", hold, float)
"""0..1: how far the map can be trusted, given that it shows something."""
PRESENCE = Key[float]("presence", stored_as=float)
"""Measured on each sampled frame's map, so that it is known without making or reading the others."""
SAMPLED = Key[bool]("sampled", stored_as=bool)
"""Marks the few frames a second that a plan looks at. They have a map of their own even where the rest have none."""
UNREAD_MAP = Key[Callable[[], Array]]("unread_map")
"""Gives the map of an observation that has none yet."""
MARKS_IN_BARS = Key[tuple[Box, ...]]("marks_in_bars", stored_as=tuple[Box, ...])
"""Around the subtitles and logos that lie in the black bars."""
ATTENTION = Key[Array]("attention", hold, np.ndarray)
"""The network's, over the whole picture, as `attention.packed` makes it."""
DETECTIONS = Key[tuple[Region, ...]]("detections", hold, tuple[Region, ...])
FOLLOWED = Key[tuple[Subject, ...]]("followed", stored_as=tuple[Subject, ...])
"""What the user chose. Its numbers are its own, and change when other things are followed."""
MATTE = Key[bool]("matte", hold, bool)
"""Whether masks are to be true alpha."""
REGIONS = Key[Regions]("regions")


def _empty() -> Array:
    return np.empty(0, np.float32)


@dataclass(frozen=True, eq=False, kw_only=True)
class Observation:
    """An observation holds what is known of a frame, without its pixels. Boxes are fractions of the whole picture."""

    number: int
    """Frames are numbered from 0."""
    time: float
    """The time is in seconds, and always rises."""
    duration: float = 0
    """The frame shows for this many seconds."""
    size: Size
    """The size is the picture's width and height as it is displayed, in square pixels."""
    area: Box = WHOLE
    """The area is the part of the picture between any black bars."""
    starts_shot: bool = False
    """This is true for the first frame of each shot."""
    shot: int = 0
    """Shots are numbered from 0."""
    map: Array = field(default_factory=_empty, repr=False)
    """The map is the chain's result: float32 from 0 to 1, over the whole picture, 320 pixels on its long side."""
    signals: Mapping[str, tuple[Key[Any], Any]] = field(default_factory=dict, repr=False)
    """The signals are all else that filters have added. Read one as `frame[key]`, and test for it with `in`."""

    def __getitem__[T](self, key: Key[T]) -> T:
        value = self.signals[key.name][1]
        return decoded(value, key.stored_as) if isinstance(value, msgspec.Raw) else value

    def __contains__(self, key: Key[Any]) -> bool:
        return key.name in self.signals

    def get[T](self, key: Key[T], default: T) -> T:
        """Return the signal under that key, or the default if the frame has none."""
        return self[key] if key in self else default

    def with_signal[T](self, key: Key[T], value: T) -> Self:
        """Return a copy with that signal added or replaced."""
        changed = object.__new__(type(self))  # `replace` would be too slow for a dozen calls a frame.
        vars(changed).update(vars(self), signals={**self.signals, key.name: (key, value)})
        return changed

    def with_regions(self, *regions: Region) -> Self:
        """Return a copy with those regions added to its `detections`."""
        return self.with_signal(DETECTIONS, (*self.detections, *regions)) if regions else self

    @property
    def detections(self) -> tuple[Region, ...]:
        """The detections are the captions, logos, screens and other regions that filters have found."""
        return self.get(DETECTIONS, ())

    @property
    def text_lines(self) -> tuple[Box, ...]:
        """Each title, caption or logo has a box here."""
        return self.get(TEXT, ())

    @property
    def text(self) -> Box | None:
        """This box surrounds all the `text_lines`, if there are any."""
        return around_all(self.text_lines)

    @property
    def subjects(self) -> tuple[Subject, ...]:
        """The subjects are the people and objects in the picture."""
        return self.get(SUBJECTS, ())

    @property
    def attention(self) -> Array:
        """Attention shows where viewers are likely to look: float32, at the size of `map`, with a peak of 1."""
        density = attention.with_speaker_raised(self.attention_grid(), self.subjects)
        if ATTENTION in self:
            density = density * attention.centre_bias(size_of(density))
        size = size_of(self.map) if self.map.size else size_of(self.map_reader()())
        density = np.maximum(cv2.resize(density, size, interpolation=cv2.INTER_CUBIC), 0)
        return density / np.float32(max(density.max(), 1e-3))

    def attention_grid(self) -> Array:
        """Return attention in coarse cells, without regard to the middle or to who speaks. The map may stand in.

        :meta private:
        """
        if ATTENTION in self:
            return attention.unpacked(self[ATTENTION])
        return attention.from_subject_map(self.map_reader()(), self.size)

    @property
    def presence(self) -> float:
        """Presence tells how plainly the map shows any subject at all, from 0 to 1."""
        return self[PRESENCE] if PRESENCE in self else peak_level(self.map_reader()())

    def map_reader(self) -> Callable[[], Array]:
        """Return a function that gives the map, now or later, without holding on to the picture.

        :meta private:
        """
        return partial(np.asarray, self.map) if self.map.size or UNREAD_MAP not in self else self[UNREAD_MAP]

    @property
    def confidence(self) -> float:
        """Confidence tells how sure the chain is that there is a subject and that the map is right, from 0 to 1."""
        return self.presence * self.get(CERTAINTY, 1)

    def observation(self) -> Observation:
        """Return only what a stored analysis would hold of this frame."""
        known: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(Observation)}
        lasting = {name: (key, value) for name, (key, value) in self.signals.items() if key.stored_as}
        return replace(Observation(**known), signals=lasting)


@dataclass(frozen=True, eq=False, kw_only=True)
class Frame(Observation):
    """A frame holds a picture and what is known of it. Arrays that no filter has added yet are empty."""

    source: av.VideoFrame
    """The source is the decoded frame, upright and progressive, in a planar format."""
    pixel_aspect: Fraction = Fraction(1)
    """The pixel aspect is the width of one of the source's pixels over its height."""
    image: Array = field(default_factory=_empty, repr=False)
    """Filters analyse this small sRGB copy of the picture, which has square pixels and no black bars."""
    saliency: Array = field(default_factory=_empty, repr=False)
    """Filters read and replace this unfinished map. It runs from 0 to 1 and covers `area`, at any size."""

    @property
    def presence(self) -> float:
        return super().presence if self.map.size else peak_level(self.saliency)

    @property
    def regions(self) -> Regions:
        """These are the frame's superpixels. In a chain that makes none, there are 0 of them."""
        return self.get(REGIONS, NO_REGIONS)

    @property
    def features(self) -> dict[str, Array]:
        """Each feature has one value for each superpixel, and is listed by its name."""
        return {name: value for name, (key, value) in self.signals.items() if isinstance(key, Feature)}

    def with_feature(self, name: str, values: Array) -> Self:
        """Return a copy with a feature, of one value for each superpixel, for the integrator to weigh."""
        return self.with_signal(Feature(name), values)

    def feature(self, name: str) -> Array:
        """Return the feature of that name, or raise `OptionError`."""
        if name not in (features := self.features):
            raise OptionError(f"'{name}' is not a feature of the regions: {suggestion(name, features)}")
        return features[name]
