"""HLS master playlists."""

import re

_VARIANT = re.compile(r"^#EXT-X-STREAM-INF:(?P<attributes>.*)\n(?:\s*#.*\n|\s*\n)*(?P<address>.+)$", re.MULTILINE)
_ATTRIBUTE = re.compile(r'([A-Z0-9-]+)=("[^"]*"|[^,]*)')
_VIDEO_CODEC = re.compile("avc|hvc|hev|av01|vp0|dvh")


def best_variant(playlist: str) -> str:
    """A master playlist with only its best variant and that one's sound. Any other playlist comes back as it is."""
    playlist = playlist.replace("\r", "")
    if not (variants := list(_VARIANT.finditer(playlist))):
        return playlist
    best = max(variants, key=lambda variant: _quality(_attributes(variant["attributes"])))
    groups = _attributes(best["attributes"])
    renditions = [line for line in playlist.splitlines() if line.startswith("#EXT-X-MEDIA:")]
    own = [
        line for line in renditions if groups.get((each := _attributes(line)).get("TYPE", "")) == each.get("GROUP-ID")
    ]
    return "\n".join(["#EXTM3U", *own, best[0], ""])


def _attributes(text: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(text))


def _quality(attributes: dict[str, str]) -> tuple[bool, list[int], list[int]]:
    has_video = bool(_VIDEO_CODEC.search(attributes.get("CODECS", "avc")))
    size, bandwidth = (
        list(map(int, re.findall(r"\d+", attributes.get(key, "")))) for key in ("RESOLUTION", "BANDWIDTH")
    )
    return has_video, size, bandwidth
