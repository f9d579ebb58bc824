"""What is particular to each encoder."""

from collections.abc import Callable
from dataclasses import dataclass, field

import av

from vidsal_av.media.pixels.colour import is_hdr
from vidsal_av.media.pixels.planes import nearest_format

Settings = dict[str, str]


@dataclass(frozen=True)
class Traits:
    quality: Settings = field(default_factory=dict)
    """Settings for no visible loss."""
    lossless: Settings | None = None
    x26x: bool = False
    """x264 and x265 share their presets and CRF scale, and alone keep a pixel aspect in every container."""
    full_range: bool = False
    whole_chroma: bool = False
    """It refuses sizes that its chroma planes do not divide."""
    smallest_side: int = 1
    """Smaller frames are enlarged. SVT-AV1 refuses them, and x265 writes past its buffers."""
    only_format: str | None = None
    alpha_format: str | None = None
    only_bt601: bool = False
    region_gain: float = 1
    """Offsets are shares of the quantiser's range. A doubling takes 6 of x264's 51 steps, but some 10 of VP9's 63."""

    @property
    def highest_crf(self) -> int:
        return 51 if self.x26x else 63


_FINE_QUANTISER = {"qmin": "2", "qmax": "2"}
_TRAITS = {
    "libx264": Traits({"crf": "18"}, {"qp": "0"}, x26x=True, full_range=True, whole_chroma=True),
    "libx265": Traits({"crf": "20"}, x26x=True, full_range=True, whole_chroma=True, smallest_side=64),
    "libsvtav1": Traits({"crf": "22"}, full_range=True, whole_chroma=True, smallest_side=64),
    "libvpx-vp9": Traits(
        {"crf": "22", "b": "0"}, {"lossless": "1"}, full_range=True, alpha_format="yuva420p", region_gain=1.35
    ),
    "libvpx": Traits({"crf": "8", "b": "50M"}),
    "ffv1": Traits({"level": "3"}, full_range=True),
    "prores_ks": Traits(alpha_format="yuva444p10le"),
    "gif": Traits(only_format="pal8", alpha_format="pal8"),
    "libwebp_anim": Traits({"quality": "85"}, only_format="bgra", alpha_format="bgra"),
    "mjpeg": Traits(_FINE_QUANTISER, only_format="yuvj420p", only_bt601=True),
    **dict.fromkeys(("mpeg4", "mpeg2video", "mpeg1video"), Traits(_FINE_QUANTISER)),
}


def traits_of(encoder: str) -> Traits:
    return _TRAITS.get(encoder, Traits())


def can_hold_alpha(encoder: str) -> bool:
    formats = () if traits_of(encoder).x26x else av.Codec(encoder, "w").video_formats or ()
    return bool(traits_of(encoder).alpha_format) or any(part.is_alpha for each in formats for part in each.components)


def pixel_format(frame: av.VideoFrame, encoder: str, container: str, alpha: bool, lossless: bool) -> str:
    """The encoder's format that loses least of the frame, among those that players of the container take."""
    traits, name = traits_of(encoder), frame.format.name
    if fixed := (alpha and traits.alpha_format) or traits.only_format:
        return fixed
    offered = [each.name for each in av.Codec(encoder, "w").video_formats or ()] or [name]
    if name in offered and (lossless or encoder == "ffv1"):
        return name

    def prefer(wanted: Callable[[str], bool]) -> None:
        offered[:] = list(filter(wanted, offered)) or offered

    prefer(lambda each: each.startswith("yuv") or encoder == "ffv1")
    prefer(lambda each: not each.startswith("yuvj"))  # The range is given as a tag instead.
    if traits.x26x:  # x265's alpha layer is read by few players, and its 12 bits by fewer.
        prefer(lambda each: not each.startswith("yuva"))
        prefer(lambda each: "p12" not in each or container not in ("mp4", "mpegts"))
    if name == "gray" or container in ("mp4", "webm", "mpegts", "flv") or (container == "mov" and frame.format.is_rgb):
        prefer(lambda each: "420" in each)  # All that browsers and phones play.
    elif traits.whole_chroma and (frame.width % 2 or frame.height % 2):
        prefer(lambda each: "444" in each)  # Keeps the exact size.
    if (container == "flv" or (frame.format.is_rgb and not is_hdr(frame))) and traits.x26x:
        prefer(lambda each: each.endswith("p"))  # 8 bits
    return nearest_format(offered, name, alpha)
