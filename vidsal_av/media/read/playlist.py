"""HLS playlists."""

import re

_VARIANT = re.compile(r"^#EXT-X-STREAM-INF:(?P<attributes>.*)\n(?:\s*#.*\n|\s*\n)*(?P<address>.+)$", re.MULTILINE)
_ATTRIBUTE = re.compile(r'([A-Z0-9-]+)=("[^"]*"|[^,]*)')
_VIDEO_CODEC = re.compile("avc|hvc|hev|av01|vp0|dvh")
_NOT_PLAIN = re.compile(r"^#EXT-X-(KEY:(?!METHOD=NONE)|BYTERANGE|MAP|DISCONTINUITY\s*$)", re.MULTILINE)


def best_variant(playlist: str) -> str:
    """A master playlist with only its best variant and that one's tracks. Any other playlist comes back as it is."""
    playlist = playlist.replace("\r", "")
    if not (variants := list(_VARIANT.finditer(playlist))):
        return playlist
    best = max(variants, key=lambda variant: _quality(_attributes(variant["attributes"])))
    groups = _attributes(best["attributes"])
    own = [line for line, each in _renditions(playlist) if groups.get(each.get("TYPE", "")) == each.get("GROUP-ID")]
    return "\n".join(["#EXTM3U", *own, best[0], ""])


def subtitle_tracks(master: str) -> list[tuple[str, str, str]]:
    """Each one's line, name and address."""
    return [
        (line, each.get("NAME", ""), each["URI"])
        for line, each in _renditions(master)
        if each.get("TYPE") == "SUBTITLES" and "URI" in each
    ]


def plain_segments(playlist: str) -> list[str] | None:
    """Their addresses, if the playlist has ended and they are whole, unencrypted files on one clock."""
    if "#EXT-X-ENDLIST" not in playlist or _NOT_PLAIN.search(playlist):
        return None
    return [line for line in map(str.strip, playlist.splitlines()) if line and not line.startswith("#")]


def _renditions(master: str) -> list[tuple[str, dict[str, str]]]:
    return [(line, _attributes(line)) for line in master.splitlines() if line.startswith("#EXT-X-MEDIA:")]


def _attributes(text: str) -> dict[str, str]:
    return {name: value.strip('"') for name, value in _ATTRIBUTE.findall(text)}


def _quality(attributes: dict[str, str]) -> tuple[bool, list[int], list[int]]:
    has_video = bool(_VIDEO_CODEC.search(attributes.get("CODECS", "avc")))
    size, bandwidth = (
        list(map(int, re.findall(r"\d+", attributes.get(key, "")))) for key in ("RESOLUTION", "BANDWIDTH")
    )
    return has_video, size, bandwidth
