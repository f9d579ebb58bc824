"""What the projects of Shotcut and Kdenlive share, since MLT plays both."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from xml.etree.ElementTree import Element

from .timeline import Clip, Timeline, element


def mlt_root(timeline: Timeline, producer: str) -> Element:
    width, height = timeline.output
    shape = Fraction(*timeline.output)
    root = element(None, "mlt", LC_NUMERIC="C", version="7.0.0", producer=producer)
    element(
        root, "profile", description=f"{width}x{height}", width=width, height=height, progressive=1,
        sample_aspect_num=1, sample_aspect_den=1,
        display_aspect_num=shape.numerator, display_aspect_den=shape.denominator,
        frame_rate_num=timeline.rate.numerator, frame_rate_den=timeline.rate.denominator, colorspace=709,
    )  # fmt: skip
    return root


def add_black(root: Element, timeline: Timeline, id: str) -> None:
    producer = element(root, "producer", id=id, **frames(0, timeline.length))
    properties(producer, length=timeline.length, resource="black", mlt_service="color")


def add_source(root: Element, timeline: Timeline, id: str, sound: int = 0) -> Element:
    """A producer of the source, with the sound track of that number."""
    media = timeline.media
    producer = element(root, "producer", id=id, **frames(0, timeline.source_frames))
    properties(producer, length=timeline.source_frames)
    if media.stream is not None:
        # With the service named, a colon or question mark in the file's name is only part of it.
        properties(producer, resource=media.path, mlt_service="avformat", video_index=media.stream)
        properties(producer, audio_index=media.sounds[sound].index if media.sounds else -1)
    elif media.first_image is not None:
        properties(producer, resource=f"{media.path}?begin={media.first_image}", mlt_service="qimage", ttl=1)
    else:
        properties(producer, resource=media.path, mlt_service="qimage")
    return producer


def entries(playlist: Element, timeline: Timeline, clips: Iterable[Clip]) -> Iterator[tuple[Clip, Element]]:
    """Lays the clips in their places. Each entry is yet to be given its producer."""
    reached = timeline.first
    for clip in clips:
        if clip.first > reached:
            element(playlist, "blank", length=clip.first - reached)
        yield clip, element(playlist, "entry", **frames(clip.first, clip.end))
        reached = clip.end


def picture_rectangles(timeline: Timeline, clip: Clip, zero: int) -> str:
    """Keyframes of where the whole picture lies in the output, counted from the source's frame `zero`."""
    width, height = (side * clip.scale for side in timeline.picture)
    places = [(frame - zero, *clip.picture_corner(x, y)) for frame, x, y in clip.keyframes]
    return ";".join(f"{frame}={x:.2f} {y:.2f} {width:.2f} {height:.2f} 1" for frame, x, y in places)


def pane_rectangle(clip: Clip) -> str:
    return f"{clip.into.x:g} {clip.into.y:g} {clip.into.width} {clip.into.height}"


def add_transition(tractor: Element, track: int, service: str, **settings: object) -> None:
    """It lays the track over the background, or with `mix` adds its sound."""
    mixing = {"sum": 1} if service == "mix" else {}
    transition = element(tractor, "transition")
    properties(transition, a_track=0, b_track=track, mlt_service=service, always_active=1, **mixing, **settings)


def frames(first: int, end: int) -> dict[str, int]:
    return {"in": first, "out": end - 1}


def properties(parent: Element, prefix: str = "", /, **values: object) -> None:
    for name, value in values.items():
        element(parent, "property", value, name=prefix + name)
