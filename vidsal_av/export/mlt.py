"""MLT XML, for Shotcut, Kdenlive and melt."""

from fractions import Fraction
from xml.etree.ElementTree import Element

from .timeline import Clip, Timeline, document, element


def mlt_project(timeline: Timeline) -> str:
    width, height = timeline.output
    rate = timeline.media.rate
    shape = Fraction(*timeline.output)
    root = element(None, "mlt", LC_NUMERIC="C", version="7.0.0", producer="timeline")
    last = timeline.end - timeline.first - 1
    element(
        root, "profile", description=f"{width}x{height}", width=width, height=height, progressive=1,
        sample_aspect_num=1, sample_aspect_den=1,
        display_aspect_num=shape.numerator, display_aspect_den=shape.denominator,
        frame_rate_num=rate.numerator, frame_rate_den=rate.denominator, colorspace=709,
    )  # fmt: skip
    _properties(
        element(root, "producer", id="black", **_frames(0, last)),
        length=last + 1,
        resource="black",
        mlt_service="color",
    )
    element(element(root, "playlist", id="background"), "entry", producer="black", **_frames(0, last))
    for depth, clips in enumerate(timeline.layers):
        _add_track(root, timeline, depth, clips)
    tractor = element(root, "tractor", id="timeline", **_frames(0, last))
    _properties(tractor, shotcut=1)
    markers = element(tractor, "properties", name="shotcut:markers")
    for number, marker in enumerate(timeline.markers):
        times = {"start": marker.first - timeline.first, "end": marker.end - 1 - timeline.first}
        _properties(element(markers, "properties", name=number), text=marker.text, color="#ff8000", **times)
    element(tractor, "track", producer="background")
    for depth in range(len(timeline.layers)):
        element(tractor, "track", producer=f"track{depth}", **({"hide": "audio"} if depth else {}))
    _properties(element(tractor, "transition"), a_track=0, b_track=1, mlt_service="mix", always_active=1, sum=1)
    for depth in range(len(timeline.layers)):
        _properties(element(tractor, "transition"), a_track=0, b_track=depth + 1, mlt_service="frei0r.cairoblend")
    return document(root)


def _add_track(root: Element, timeline: Timeline, depth: int, clips: list[Clip]) -> None:
    for clip in clips:
        producer = element(root, "producer", id=f"clip{depth}_{clip.first}", **_frames(0, timeline.media.frames - 1))
        # With the service named, a colon or question mark in the file's name is only part of it.
        _properties(
            producer,
            length=timeline.media.frames,
            resource=timeline.media.path,
            mlt_service="avformat",
        )
        _add_filters(producer, timeline, clip)
    playlist = element(root, "playlist", id=f"track{depth}")
    reached = timeline.first
    _properties(playlist, **{"shotcut:video": 1, "shotcut:name": f"V{depth + 1}"})
    for clip in clips:
        if clip.first > reached:
            element(playlist, "blank", length=clip.first - reached)
        element(playlist, "entry", producer=f"clip{depth}_{clip.first}", **_frames(clip.first, clip.end - 1))
        reached = clip.end


def _add_filters(producer: Element, timeline: Timeline, clip: Clip) -> None:
    width, height = (side * clip.scale for side in timeline.picture)
    places = [(frame - clip.first, *clip.picture_corner(x, y)) for frame, x, y in clip.keyframes]
    rect = ";".join(f"{frame}={x:.2f} {y:.2f} {width:.2f} {height:.2f} 1" for frame, x, y in places)
    settings = {
        "transition.rect": rect,
        "transition.fill": 1,
        "transition.distort": 1,
        "shotcut:filter": "affineSizePosition",
    }
    _properties(
        element(producer, "filter", **_frames(clip.first, clip.end - 1)),
        mlt_service="affine",
        background="color:#00000000",
        **settings,
    )
    if clip.needs_cropping(timeline.picture, timeline.output):
        pane = f"{clip.into.x:g} {clip.into.y:g} {clip.into.width} {clip.into.height}"
        crop = element(producer, "filter", **_frames(clip.first, clip.end - 1))
        _properties(crop, mlt_service="qtcrop", rect=pane, color="#00000000", **{"shotcut:filter": "cropRectangle"})


def _frames(first: int, last: int) -> dict[str, int]:
    return {"in": first, "out": last}


def _properties(parent: Element, /, **values: object) -> None:
    for name, value in values.items():
        element(parent, "property", value, name=name)
