"""Which pixel format an encoder is given."""

from collections.abc import Callable

import av

from vidsal_av.media.pixels.colour import is_hdr
from vidsal_av.media.pixels.planes import depth, nearest_format

from .encoders import traits_of

LADDERS = ("hls", "dash")


def is_deep(frame: av.VideoFrame) -> bool:
    """Whether 8 bits would lose something that a viewer can see."""
    return is_hdr(frame) or (depth(frame) > 8 and not frame.format.is_rgb)


def is_for_any_player(encoder: str, container: str) -> bool:
    """H.264 in a stream is there to play everywhere, so it is 8-bit SDR of limited range whatever the source is."""
    return container in ("flv", *LADDERS) and av.Codec(encoder, "w").canonical_name == "h264"


def can_hold_alpha(encoder: str) -> bool:
    traits = traits_of(encoder)
    formats = () if traits.playable_formats_only or traits.formats else av.Codec(encoder, "w").video_formats or ()
    return bool(traits.alpha_format) or any(part.is_alpha for each in formats for part in each.components)


def pixel_format(frame: av.VideoFrame, encoder: str, container: str, alpha: bool, lossless: bool) -> str:
    """The encoder's format that loses least of the frame, among those that players of the container take."""
    traits, name = traits_of(encoder), frame.format.name
    if alpha and traits.alpha_format:
        return traits.alpha_format
    if traits.formats:
        return traits.formats[-1 if is_deep(frame) else 0]
    offered = [each.name for each in av.Codec(encoder, "w").video_formats or ()] or [name]
    if name in offered and (lossless or traits.any_format):
        return name

    def prefer(wanted: Callable[[str], bool]) -> None:
        offered[:] = list(filter(wanted, offered)) or offered

    prefer(lambda each: each.startswith("yuv") or traits.any_format)
    prefer(lambda each: not each.startswith("yuvj"))  # The range is given as a tag instead.
    if traits.playable_formats_only:
        prefer(lambda each: not each.startswith("yuva"))
        prefer(lambda each: "p12" not in each or container not in ("mp4", "mpegts", *LADDERS))
    is_for_web = container in ("mp4", "webm", "mpegts", "flv", *LADDERS)
    if name == "gray" or is_for_web or (container == "mov" and frame.format.is_rgb):
        prefer(lambda each: "420" in each)  # All that browsers and phones play.
    elif traits.whole_chroma and (frame.width % 2 or frame.height % 2):
        prefer(lambda each: "444" in each)  # Keeps the exact size.
    wants_8_bits = container == "flv" or (frame.format.is_rgb and not is_hdr(frame))
    if is_for_any_player(encoder, container) or (wants_8_bits and traits.playable_formats_only):
        prefer(lambda each: each.endswith("p"))
    return nearest_format(offered, name, alpha)
