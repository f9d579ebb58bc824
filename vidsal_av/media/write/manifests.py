"""What FFmpeg's playlists lack: the folder's name, measured bandwidths, and subtitles."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from vidsal_av.core.options import parse_time

Sizes = Mapping[str, int]
"""Of the segments so far, by name."""


@dataclass(frozen=True)
class TextTrack:
    name: str
    """Of its files."""
    language: str | None
    title: str
    forced: bool


def hls_master(
    text: str,
    folder: str,
    playlists: Mapping[str, str],
    sizes: Sizes,
    titles: Mapping[str, str],
    texts: Sequence[TextTrack],
) -> str:
    """`titles` are those of the sound tracks' playlists."""
    rates = {name: _hls_rates(playlist, sizes) for name, playlist in playlists.items()}
    sound = [rates[name] for name in titles if name in rates] or [(0, 0)]

    def variant(found: re.Match[str]) -> str:
        attributes = re.sub(r",?(AVERAGE-)?BANDWIDTH=\d+", "", found[1]).lstrip(",")
        peak, mean = (own + max(others) for own, *others in zip(rates.get(found[2], (0, 0)), *sound, strict=True))
        subtitles = ',SUBTITLES="text"' if texts else ""
        facts = f"BANDWIDTH={peak},AVERAGE-BANDWIDTH={mean},{attributes}{subtitles}"
        return f"#EXT-X-STREAM-INF:{facts}\n{quote(folder)}/{found[2]}\n"

    def rendition(found: re.Match[str]) -> str:
        line = re.sub(r'NAME="[^"]*"', lambda _: f'NAME="{_quotable(titles[found[2]])}",AUTOSELECT=YES', found[1])
        return f'{line}URI="{quote(folder)}/{found[2]}"\n'

    media = [rendition(found) for found in re.finditer(r'^(#EXT-X-MEDIA:.*)URI="(.*)"', text, re.MULTILINE)]
    for track in texts:
        language = f'LANGUAGE="{_quotable(track.language)}",' if track.language else ""
        facts = f'NAME="{_quotable(track.title)}",{language}AUTOSELECT=YES,FORCED={"YES" if track.forced else "NO"}'
        media.append(f'#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="text",{facts},URI="{quote(folder)}/{track.name}.m3u8"\n')
    variants = [
        variant(found) for found in re.finditer(r"^#EXT-X-STREAM-INF:(.*RESOLUTION.*)\n(.+)", text, re.MULTILINE)
    ]
    return "".join(["#EXTM3U\n#EXT-X-VERSION:7\n#EXT-X-INDEPENDENT-SEGMENTS\n", *media, *variants])


def hls_text(name: str, webvtt: str, video_playlist: str, written: int) -> tuple[str, dict[str, str]]:
    """A playlist with the video's own segment times, and its segments from number `written` on."""
    cues = [(_cue_times(block), block.strip()) for block in webvtt.split("\n\n") if "-->" in block]
    segments, start, lines = {}, 0.0, []
    for number, (seconds, _) in enumerate(_segments(video_playlist)):
        lines.append(f"#EXTINF:{seconds:.6f},\n{name}-{number}.vtt")
        if number >= written:
            shown = [block for (first, last), block in cues if first < start + seconds and last > start]
            segments[f"{name}-{number}.vtt"] = "\n\n".join(["WEBVTT", *shown]) + "\n"
        start += seconds
    head, tail = (
        re.findall(rf"^#EXT(?:{tags}).*", video_playlist, re.MULTILINE)
        for tags in ("M3U|-X-(?:VERSION|TARGET|MEDIA-SEQ|PLAYLIST)", "-X-ENDLIST")
    )
    return "\n".join([*head, *lines, *tail, ""]), segments


def dash_manifest(text: str, folder: str, sizes: Sizes, texts: Sequence[TextTrack]) -> str:
    def representation(found: re.Match[str]) -> str:
        scale = re.search(r'timescale="(\d+)"', found[0])
        entries = re.findall(r'<S (?:t="-?\d+" )?d="(\d+)"(?: r="(\d+)")?', found[0])
        ticks = [int(length) for length, repeats in entries for _ in range(int(repeats or 0) + 1)]
        lengths = [each / int(scale[1]) for each in ticks] if scale else []
        segments = [(seconds, f"segment-{found[1]}-{number:05}.m4s") for number, seconds in enumerate(lengths, 1)]
        peak, _ = _rates(segments, sizes)
        return re.sub(r'bandwidth="\d+"', f'bandwidth="{peak}"', found[0]) if peak else found[0]

    text = re.sub(r'\s*</AdaptationSet>\s*<AdaptationSet [^>]*contentType="video"[^>]*>', "", text)
    text = re.sub(r'<Representation id="(\d+)".*?</Representation>', representation, text, flags=re.DOTALL)
    text = re.sub(r' (initialization|media)="', lambda found: f"{found[0]}{quote(folder)}/", text)
    sets = [
        f'\t\t<AdaptationSet id="{100 + number}" contentType="text" mimeType="text/vtt"'
        f' lang="{escape(track.language or "und")}">\n'
        f'\t\t\t<Representation id="{track.name}" bandwidth="256">'
        f"<BaseURL>{quote(folder)}/{track.name}.vtt</BaseURL></Representation>\n"
        "\t\t</AdaptationSet>\n"
        for number, track in enumerate(texts)
    ]
    return text.replace("\t</Period>", "".join(sets) + "\t</Period>")


def _segments(playlist: str) -> list[tuple[float, str]]:
    return [
        (float(seconds), name) for seconds, name in re.findall(r"^#EXTINF:([\d.]+),.*\n(.+)", playlist, re.MULTILINE)
    ]


def _hls_rates(playlist: str, sizes: Sizes) -> tuple[int, int]:
    return _rates(_segments(playlist), sizes)


def _rates(segments: Sequence[tuple[float, str]], sizes: Sizes) -> tuple[int, int]:
    """Peak and mean bits a second. A short last segment counts only together with the one before (RFC 8216)."""
    parts = [(max(seconds, 1e-3), 8 * sizes[name]) for seconds, name in segments if name in sizes]
    if len(parts) > 1 and parts[-1][0] < parts[0][0] / 2:
        parts.append((parts[-2][0] + parts[-1][0], parts[-2][1] + parts[-1][1]))
        counted, peaks = parts[:-1], [*parts[:-2], parts[-1]]
    else:
        counted = peaks = parts
    mean = sum(bits for _, bits in counted) / max(sum(seconds for seconds, _ in counted), 1e-3)
    return math.ceil(max((bits / seconds for seconds, bits in peaks), default=0)), math.ceil(mean)


def _cue_times(block: str) -> tuple[float, float]:
    first, last = re.findall(r"([\d:.]+) --> ([\d:.]+)", block)[0]
    return parse_time("a cue's start", first), parse_time("a cue's end", last)


def _quotable(text: str) -> str:
    return re.sub(r'["\r\n]', " ", text)
