"""Kdenlive's project: MLT XML with a bin of clips, and a tractor of two playlists for each track.

It is the document of version 1.04, which Kdenlive 22.12 writes and later ones upgrade.
"""

import json
import zlib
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

_CLIP_ID = 2
_AUTOMATIC = 237  # Marks a transition as Kdenlive's own, so that it is not shown.


def kdenlive_project(timeline: Timeline) -> str:
    root = mlt_root(timeline, "main_bin")
    root.set("root", "")
    sounds = range(len(timeline.media.sounds))
    _add_bin(root, timeline)
    add_black(root, timeline, "black_track")
    # Tracks are listed from the bottom of the screen up.
    tracks = [_add_track(root, timeline, f"A{sound + 1}", timeline.layers[0], sound) for sound in reversed(sounds)]
    tracks += [_add_track(root, timeline, f"V{depth + 1}", clips) for depth, clips in enumerate(timeline.layers)]
    tractor = element(root, "tractor", id="timeline", global_feed=1, **frames(0, timeline.length))
    for track in ["black_track", *tracks]:
        element(tractor, "track", producer=track)
    for number in range(len(tracks)):
        service = "mix" if number in sounds else "frei0r.cairoblend"
        add_transition(tractor, number + 1, service, kdenlive_id=service, internal_added=_AUTOMATIC)
    return document(root)


def _add_bin(root: Element, timeline: Timeline) -> None:
    media = timeline.media
    streams = ";".join(str(sound.index) for sound in media.sounds)
    properties(add_source(root, timeline, "source"), "kdenlive:", id=_CLIP_ID, folderid=-1, active_streams=streams)
    guides = [{"pos": each.first - timeline.first, "comment": each.text, "type": 0} for each in timeline.markers]
    bin = element(root, "playlist", id="main_bin")
    properties(
        bin,
        "kdenlive:docproperties.",
        version="1.04",
        documentid=zlib.crc32(bytes(media.path)) + 1,  # It names the project's cache folder.
        audioChannels=2,
        activeTrack=len(media.sounds),
        groups=json.dumps(_groups(timeline)),
        guides=json.dumps(guides),
    )
    properties(bin, xml_retain=1)
    element(bin, "entry", producer="source", **frames(0, timeline.source_frames))


def _groups(timeline: Timeline) -> list[dict[str, object]]:
    """A shot's sound and panes move and trim together."""
    groups: list[dict[str, object]] = []
    sounds = len(timeline.media.sounds)
    for panes in timeline.shots:
        place = panes[0].first - timeline.first
        clips = [{"type": "Leaf", "leaf": "clip", "data": f"{track}:{place}"} for track in range(sounds + len(panes))]
        if len(clips) > 1:
            groups.append({"type": "AVSplit" if sounds == len(panes) == 1 else "Normal", "children": clips})
    return groups


def _add_track(root: Element, timeline: Timeline, name: str, clips: list[Clip], sound: int | None = None) -> str:
    """An audio track of that sound, or else a video track. Gives its id."""
    is_video = sound is None
    producer = add_source(root, timeline, f"{name}_source", sound or 0)
    properties(producer, "kdenlive:", id=_CLIP_ID)
    properties(producer, "set.", test_audio=int(is_video), test_image=int(not is_video))
    playlists = [element(root, "playlist", id=f"{name}_{number}") for number in (0, 1)]  # The second is for mixes.
    tractor = element(root, "tractor", id=name, **frames(0, timeline.length))
    if not is_video:
        for each in (*playlists, tractor):
            properties(each, "kdenlive:", audio_track=1)
    properties(tractor, "kdenlive:", trackheight=67, timeline_active=1)
    hidden = "audio" if sound is None else "video" if timeline.media.sounds[sound].is_heard else "both"
    for playlist in playlists:
        element(tractor, "track", producer=playlist.get("id"), hide=hidden)
    for clip, entry in entries(playlists[0], timeline, clips):
        entry.set("producer", f"{name}_source")
        properties(entry, "kdenlive:", id=_CLIP_ID)
        if is_video:
            _add_effects(entry, timeline, clip)
    return name


def _add_effects(entry: Element, timeline: Timeline, clip: Clip) -> None:
    def add(service: str, **settings: object) -> None:
        properties(element(entry, "filter"), mlt_service=service, kdenlive_id=service, **settings)

    if timeline.media.flip:
        add(f"avfilter.{timeline.media.flip}")
    rotation = ";".join(f"{frame}=0" for frame, *_ in clip.keyframes)  # An effect's parameters share their keyframes.
    add("qtblend", rect=picture_rectangles(timeline, clip, 0), rotation=rotation, compositing=0, distort=0)
    if clip.needs_cropping(timeline.picture, timeline.output):
        add("qtcrop", rect=f"{clip.first}={pane_rectangle(clip)}", radius=f"{clip.first}=0", color="0x00000000")
