"""The papers' stages, which work on superpixels, and what they pass to each other."""

from typing import Annotated

from msgspec import Meta

from vidsal_av.core.keys import Key
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.graph import RegionGraph

SCORES = Key[Array]("scores")
"""Each region's saliency."""
FLOW_HISTOGRAMS = Key[Array]("flow_histograms")
GRAPH = Key[RegionGraph]("graph")

RegionCount = Annotated[int, Meta(ge=4, le=1000)]
Compactness = Annotated[float, Meta(ge=5, le=100)]
Rounds = Annotated[int, Meta(ge=1, le=20)]
