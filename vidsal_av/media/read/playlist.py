"""HLS playlists that are read. The library's plain parser is used, as its model refuses much that players accept."""

from dataclasses import dataclass
from typing import Any

import m3u8

_VIDEO_CODECS = ("avc", "hvc", "hev", "av01", "vp0", "dvh")
_GROUPS = ("audio", "video", "subtitles")


@dataclass
class Variant:
    """One variant of a master playlist, with its own renditions."""

    address: str
    groups: dict[str, str]
    renditions: list[m3u8.Media]

    def master(self) -> str:
        """Gives a master playlist of this variant alone."""
        playlist = m3u8.M3U8()
        for rendition in self.renditions:
            playlist.add_media(rendition)
        playlist.add_playlist(m3u8.Playlist(self.address, {"bandwidth": 1, **self.groups}, playlist.media, ""))
        return playlist.dumps()


def best_variant(text: str) -> Variant | None:
    """Gives None unless it is a master playlist."""
    if "#EXT-X-STREAM-INF" not in text or not (master := _parsed(text))["playlists"]:
        return None
    best = max(master["playlists"], key=lambda variant: _quality(variant["stream_info"]))
    groups = {kind: group for kind, group in best["stream_info"].items() if kind in _GROUPS}
    own = [each for each in master["media"] if (each.get("type", "").lower(), each.get("group_id")) in groups.items()]
    return Variant(best["uri"], groups, [m3u8.Media(**each) for each in own])


def plain_segments(text: str) -> list[str]:
    """Gives their addresses, if the playlist has ended and they are whole, unencrypted files on one clock."""
    playlist = _parsed(text)
    segments = [each for each in playlist["segments"] if "uri" in each]
    return [each["uri"] for each in segments] if playlist["is_endlist"] and all(map(_is_plain, segments)) else []


def _parsed(text: str) -> dict[str, Any]:
    try:
        return m3u8.parse(text)
    except ValueError, LookupError, TypeError, ArithmeticError:  # Their text could quote a secret address.
        raise OSError("its playlist is malformed") from None


def _is_plain(segment: dict[str, Any]) -> bool:
    is_encrypted = segment.get("key", {}).get("method", "NONE") != "NONE"
    return not (is_encrypted or any(map(segment.get, ("byterange", "init_section", "discontinuity"))))


def _quality(facts: dict[str, Any]) -> tuple[bool, list[int], int]:
    has_video = any(codec in facts.get("codecs", "avc") for codec in _VIDEO_CODECS)
    sides = [int(side) for side in facts.get("resolution", "").strip('"').lower().split("x") if side.isdecimal()]
    return has_video, sides, facts.get("bandwidth", 0)
