"""A ladder's steps: as people write them, and as they come out for a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.vision.arrays import Size

from ..encoding import parse_bitrate
from ..sizes import Scaling, scaled_bits, usual_bits

_USUAL_SHORT_SIDES = (2160, 1080, 720, 360)
_MOST_STEPS = 12
_SECOND_GENERATION = 1.5  # How many times the source's bits a copy of it may need.
_THRIFTY_CODECS = {"hevc": 1.6, "vp9": 1.6, "av1": 2, "vvc": 2}  # H.264 needs so many times their bits.


@dataclass(frozen=True)
class Step:
    scaling: Scaling
    """A number alone is the picture's short side."""
    bits_per_second: int | None = None

    def size(self, picture: Size) -> Size:
        if self.scaling.width or picture[0] >= picture[1]:
            return self.scaling.of(picture)
        height, width = self.scaling.of((picture[1], picture[0]))
        return width, height

    def exceeds(self, picture: Size) -> bool:
        size = self.size(picture)
        return size[0] > picture[0] and size[1] > picture[1]


def parse_ladder(text: str) -> tuple[Step, ...]:
    parts = [part.partition(":") for part in text.split(",")]
    steps = tuple(Step(Scaling.parse(size), parse_bitrate(rate) if rate else None) for size, _, rate in parts)
    if len(steps) > _MOST_STEPS:
        raise OptionError(f"a ladder has at most {_MOST_STEPS} steps")
    return steps


def fitted(steps: Sequence[Step], picture: Size) -> list[tuple[Size, int | None]]:
    """Each one's size and bit rate, largest first. Steps above the picture give way to one of its own size."""
    own = _even(picture[0]), _even(picture[1])
    if not steps:
        sides = [side for side in _USUAL_SHORT_SIDES if side < 0.85 * min(picture)] or [_even(min(picture) // 2)]
        sizes = dict.fromkeys([own, *(Step(Scaling(side)).size(picture) for side in sides)])
        return [(size, None) for size in sizes]
    kept = {(step.size(picture), step.bits_per_second) for step in steps if not step.exceeds(picture)}
    too_large = [step for step in steps if step.exceeds(picture)]
    if too_large and not any(size[1] >= 0.95 * picture[1] for size, _ in kept):
        nearest = min(too_large, key=lambda step: step.size(picture))
        kept.add((own, nearest.bits_per_second and scaled_bits(nearest.bits_per_second, nearest.size(picture), own)))
    return sorted(kept, key=lambda step: (step[0], step[1] or usual_bits(step[0])), reverse=True)


def frugal_bits(source: SourceInfo, size: Size) -> int | None:
    """More bits a second than these would only preserve the source's own flaws. None if that is not known."""
    if not (source.container and source.video) or source.live:
        return None
    is_playlist = source.container.format.name in ("hls", "dash")  # Its stated rate is that of its own text.
    picture = source.video.codec_context
    if is_playlist or not (bits := picture.bit_rate or source.container.bit_rate):
        return None
    allowance = _SECOND_GENERATION * _THRIFTY_CODECS.get(picture.codec.canonical_name, 1)
    return scaled_bits(round(allowance * bits), (picture.width, picture.height), size)


def _even(side: int) -> int:
    return side // 2 * 2 or 2
