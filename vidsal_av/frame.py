"""The record that travels down the chain."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import av
import numpy as np

from .render.heatmap import Heatmap
from .render.mask import Mask
from .render.overlay import Overlay
from .vision.arrays import Array
from .vision.box import WHOLE, Box
from .vision.graph import NO_GRAPH, RegionGraph
from .vision.regions import NO_REGIONS, Regions


def _empty() -> Array:
    return np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Feature:
    """One value for each region, mostly within 0..1, under the name that the integrator weighs it by."""

    name: str
    values: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Frame:
    """A picture and what is known of it. Arrays that no filter has added yet are empty."""

    source: av.VideoFrame
    """The decoded frame, upright and progressive, in a planar format."""
    pixel_aspect: Fraction = Fraction(1)
    number: int
    time: float
    """Seconds; always rising."""
    area: Box = WHOLE
    """The part of the source between black bars."""
    image: Array = field(default_factory=_empty, repr=False)
    """That part as small sRGB bytes, in square pixels. Filters analyse this."""
    gray: Array = field(default_factory=_empty, repr=False)
    """The image's brightness at half size."""
    thumbnail: Array = field(default_factory=_empty, repr=False)
    """The image at a quarter of its size."""
    visibility: float = 1
    """0 for a blank frame, rising to 1 as a fade ends."""

    starts_shot: bool = False
    skipped: bool = False
    """Costly filters pass this frame by, and `carry` fills in its saliency."""
    flow: Array = field(default_factory=_empty, repr=False)
    """Where each pixel of `gray` was in the previous frame, as an offset."""
    interval: float = 0
    """The seconds that `flow` spans; 0 where there is no flow."""
    briskness: float = 0
    """How fast the fastest parts have lately moved, in long sides per second."""
    camera_flow: Array = field(default_factory=_empty, repr=False)
    """The part of `flow` that is the camera's own motion."""
    speed: Array = field(default_factory=_empty, repr=False)
    """Speed against the background, in long sides per second."""
    regions: Regions = field(default=NO_REGIONS, repr=False)
    flow_histograms: Array = field(default_factory=_empty, repr=False)
    graph: RegionGraph = field(default=NO_GRAPH, repr=False)
    features: tuple[Feature, ...] = field(default=(), repr=False)
    scores: Array = field(default_factory=_empty, repr=False)
    """Each region's saliency."""
    saliency: Array = field(default_factory=_empty, repr=False)
    """Each pixel's saliency, 0..1, over `area`, at any size."""
    text: Box | None = None
    """Where a title or caption lies in the source."""

    shot: int = 0
    map: Array = field(default_factory=_empty, repr=False)
    """The chain's result: float32 saliency, 0..1, over the whole source, 320 pixels on the long side."""

    @cached_property
    def confidence(self) -> float:
        """How sure the chain is that there is a subject: the level of the map's top half percent."""
        values = np.sort(self.map[::3, ::3], axis=None)
        return float(values[-1 - len(values) // 200 :].mean())

    def with_feature(self, name: str, values: Array) -> "Frame":
        return replace(self, features=(*self.features, Feature(name, values)))

    def feature(self, name: str) -> Array:
        return {feature.name: feature.values for feature in self.features}[name]

    def overlay(self, opacity: float = Overlay.opacity) -> av.VideoFrame:
        return Overlay(opacity=opacity).render(self)

    def heatmap(self) -> av.VideoFrame:
        return Heatmap().render(self)

    def mask(self, threshold: float | None = None) -> av.VideoFrame:
        return Mask(threshold=threshold).render(self)
