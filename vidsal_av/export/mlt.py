"""MLT XML, for Shotcut and melt."""

from xml.etree.ElementTree import Element

from .mlt_parts import (
    add_black,
    add_source,
    add_transition,
    entries,
    frames,
    mlt_root,
    pane_rectangle,
    picture_rectangles,
    properties,
)
from .timeline import Clip, Timeline, document, element


def mlt_project(timeline: Timeline) -> str:
    """The lowest video track has the first sound track, and each further one gets an audio track."""
    root = mlt_root(timeline, "timeline")
    sounds, layers = timeline.media.sounds, timeline.layers
    add_black(root, timeline, "black")
    element(element(root, "playlist", id="background"), "entry", producer="black", **frames(0, timeline.length))
    for depth, clips in enumerate(layers):
        _add_track(root, timeline, f"V{depth + 1}", clips, 0)
    for sound in range(1, len(sounds)):
        _add_track(root, timeline, f"A{sound}", layers[0], sound)

    tractor = element(root, "tractor", id="timeline", **frames(0, timeline.length))
    properties(tractor, shotcut=1)
    markers = element(tractor, "properties", name="shotcut:markers")
    for number, marker in enumerate(timeline.markers):
        times = {"start": marker.first - timeline.first, "end": marker.end - 1 - timeline.first}
        properties(element(markers, "properties", name=number), text=marker.text, color="#ff8000", **times)
    element(tractor, "track", producer="background")
    for depth in range(len(layers)):
        is_heard = not depth and all(each.is_heard for each in sounds[:1])
        element(tractor, "track", producer=f"V{depth + 1}", **({} if is_heard else {"hide": "audio"}))
    for sound in range(1, len(sounds)):
        element(tractor, "track", producer=f"A{sound}", hide="video" if sounds[sound].is_heard else "both")
    for track in range(1, len(tractor.findall("track"))):
        add_transition(tractor, track, "mix")
        if track <= len(layers):
            add_transition(tractor, track, "frei0r.cairoblend")
    return document(root)


def _add_track(root: Element, timeline: Timeline, name: str, clips: list[Clip], sound: int) -> None:
    playlist = element(None, "playlist", id=name)
    properties(playlist, "shotcut:", name=name, **{"audio" if sound else "video": 1})
    for clip, entry in entries(playlist, timeline, clips):
        entry.set("producer", id := f"{name}_{clip.first}")
        producer = add_source(root, timeline, id, sound)
        if not sound:
            _add_filters(producer, timeline, clip)
    root.append(playlist)  # After the producers that it names.


def _add_filters(producer: Element, timeline: Timeline, clip: Clip) -> None:
    def add(service: str, **settings: object) -> Element:
        filter = element(producer, "filter", **frames(clip.first, clip.end))
        properties(filter, mlt_service=service, **settings)
        return filter

    if timeline.media.flip:
        add(f"avfilter.{timeline.media.flip}")
    position = add("affine", background="color:#00000000", **{"shotcut:filter": "affineSizePosition"})
    properties(position, "transition.", rect=picture_rectangles(timeline, clip, clip.first), fill=1, distort=1)
    if clip.needs_cropping(timeline.picture, timeline.output):
        add("qtcrop", rect=pane_rectangle(clip), color="#00000000", **{"shotcut:filter": "cropRectangle"})
