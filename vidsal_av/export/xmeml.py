"""Final Cut Pro 7's XML, which Premiere and Resolve read."""

import itertools
from collections import defaultdict
from fractions import Fraction
from xml.etree.ElementTree import Element

from vidsal_av.media.timecode import drops_frames, frames_of
from vidsal_av.vision.arrays import Size

from .timeline import Clip, Timeline, document, element

_PIXEL_SHAPES = {  # Each name, and whether it is called anamorphic.
    Fraction(1): ("square", False),
    Fraction(10, 11): ("NTSC-601", False),
    Fraction(40, 33): ("NTSC-601", True),
    Fraction(59, 54): ("PAL-601", False),
    Fraction(118, 81): ("PAL-601", True),
    Fraction(4, 3): ("HD-(1440x1080)", False),
    Fraction(3, 2): ("HD-(1280x1080)", False),
}
_SAME_SHAPE = 0.03  # Files state the pixels of standard definition with or without its blanking.


def xmeml_project(timeline: Timeline) -> str:
    root, media = element(None, "xmeml", version=5), timeline.media
    sequence = element(root, "sequence", id="sequence", explodedTracks="true")
    _children(sequence, name=media.path.stem, duration=timeline.length)
    _add_rate(sequence, timeline.rate)
    _add_timecode(sequence, "00:00:00:00", timeline.rate)
    tracks = element(sequence, "media")
    video = element(tracks, "video")
    _add_picture(element(video, "format"), timeline.output, Fraction(1), timeline.rate)
    for number, clips in enumerate(timeline.layers, 1):
        track = element(video, "track")
        for clip in clips:
            _add_motion(_clip_item(track, timeline, clip, f"video{number}"), timeline, clip)
    _add_sound(element(tracks, "audio"), timeline)
    _link_shots(tracks)
    for marker in timeline.markers:
        times = {"in": marker.first - timeline.first, "out": marker.end - timeline.first}
        _children(element(sequence, "marker"), name=marker.text, comment=marker.text, **times)
    return document(root, "<!DOCTYPE xmeml>\n")


def _add_sound(audio: Element, timeline: Timeline) -> None:
    """Each channel is a track. Those of a stereo pair go left and right, and Premiere joins them again."""
    element(audio, "numOutputChannels", 2)
    outputs = element(audio, "outputs")
    for side in (1, 2):
        group = element(outputs, "group")
        _children(group, index=side, numchannels=1, downmix=0)
        element(element(group, "channel"), "index", side)
    channels = [(sound, channel) for sound in timeline.media.sounds for channel in range(sound.channels)]
    for number, (sound, channel) in enumerate(channels, 1):
        is_stereo = sound.channels == 2
        pair = {"currentExplodedTrackIndex": channel, "totalExplodedTrackCount": 2, "premiereTrackType": "Stereo"}
        track = element(audio, "track", **(pair if is_stereo else {}))
        for clip in timeline.layers[0]:
            item = _clip_item(track, timeline, clip, f"audio{number}")
            item.set("premiereChannelType", "stereo" if is_stereo else "mono")
            _children(element(item, "sourcetrack"), mediatype="audio", trackindex=number)
        element(track, "enabled", _flag(sound.is_heard))
        if is_stereo:
            element(track, "outputchannelindex", channel + 1)


def _link_shots(tracks: Element) -> None:
    """Each clip of a shot names them all, so that an editor moves and trims them together."""
    shots = defaultdict[str | None, list[tuple[Element, dict[str, object]]]](list)
    for kind in tracks:
        pairs = 0
        for number, track in enumerate(kind.findall("track"), 1):
            pairs += track.get("currentExplodedTrackIndex") == "0"
            group = {"groupindex": pairs} if track.get("premiereTrackType") else {}
            for place, item in enumerate(track.findall("clipitem"), 1):
                link = {"linkclipref": item.get("id"), "mediatype": kind.tag, "trackindex": number, "clipindex": place}
                shots[item.findtext("start")].append((item, {**link, **group}))
    for clips in (each for each in shots.values() if len(each) > 1):
        for (item, _), (_, target) in itertools.product(clips, clips):
            _children(element(item, "link"), **target)


def _clip_item(track: Element, timeline: Timeline, clip: Clip, kind: str) -> Element:
    item = element(track, "clipitem", id=f"{kind}-{clip.first}")
    _children(item, name=timeline.media.path.name, enabled="TRUE", duration=timeline.source_frames)
    _add_rate(item, timeline.rate)
    _children(
        item, start=clip.first - timeline.first, end=clip.end - timeline.first, **{"in": clip.first, "out": clip.end}
    )
    file = element(item, "file", id="source")
    if (kind, clip.first) == ("video1", timeline.first):  # Later items refer to this one.
        _describe_file(file, timeline)
    return item


def _describe_file(file: Element, timeline: Timeline) -> None:
    media = timeline.media
    _children(file, name=media.path.name, pathurl=media.path.as_uri().replace("file:///", "file://localhost/"))
    _add_rate(file, timeline.rate)
    element(file, "duration", timeline.source_frames)
    _add_timecode(file, media.timecode or "00:00:00:00", timeline.rate)
    tracks = element(file, "media")
    _add_picture(element(tracks, "video"), media.pixels, media.pixel_aspect, timeline.rate)
    for sound in media.sounds:
        audio = element(tracks, "audio")
        _children(element(audio, "samplecharacteristics"), depth=16, samplerate=sound.sample_rate)
        element(audio, "channelcount", sound.channels)


def _add_motion(item: Element, timeline: Timeline, clip: Clip) -> None:
    """The centre is an offset from the output's middle, which Premiere takes in units of the source's own size."""
    motion = _effect(item, "Basic Motion", "basic")
    magnification = timeline.media.magnification()
    element(_parameter(motion, "scale"), "value", 100 * clip.scale * magnification)
    centre = _parameter(motion, "center")
    for frame, x, y in clip.keyframes:
        corner = clip.picture_corner(x, y)
        across, down = (
            ((corner[axis] - timeline.output[axis] / 2) / timeline.picture[axis] + clip.scale / 2) * magnification
            for axis in (0, 1)
        )
        _children(element(_at(centre, frame, clip), "value"), horiz=across, vert=down)
    if clip.needs_cropping(timeline.picture, timeline.output):
        crop = _effect(item, "Crop", "crop")
        width, height = timeline.picture
        sides = {name: _parameter(crop, name) for name in ("left", "right", "top", "bottom")}
        for frame, x, y in clip.keyframes:
            shares = x / width, 1 - (x + clip.size[0]) / width, y / height, 1 - (y + clip.size[1]) / height
            for side, share in zip(sides.values(), shares, strict=True):
                element(_at(side, frame, clip), "value", 100 * share)


def _at(parameter: Element, frame: int, clip: Clip) -> Element:
    """What is to hold the value: a keyframe, or the parameter itself if it never changes."""
    if len(clip.keyframes) == 1:
        return parameter
    keyframe = element(parameter, "keyframe")
    element(keyframe, "when", frame)
    return keyframe


def _effect(item: Element, name: str, id: str) -> Element:
    effect = element(element(item, "filter"), "effect")
    _children(effect, name=name, effectid=id, effectcategory="motion", effecttype="motion", mediatype="video")
    return effect


def _parameter(effect: Element, name: str) -> Element:
    parameter = element(effect, "parameter")
    _children(parameter, parameterid=name, name=name.title())
    return parameter


def _add_picture(parent: Element, size: Size, pixel_aspect: Fraction, rate: Fraction) -> None:
    """A shape of pixel that has no name is left for the editor to read from the file."""
    picture = element(parent, "samplecharacteristics")
    _add_rate(picture, rate)
    _children(picture, width=size[0], height=size[1])
    nearest = min(_PIXEL_SHAPES, key=lambda shape: abs(shape - pixel_aspect))
    if abs(pixel_aspect / nearest - 1) < _SAME_SHAPE:
        name, is_anamorphic = _PIXEL_SHAPES[nearest]
        _children(picture, anamorphic=_flag(is_anamorphic), pixelaspectratio=name)
    element(picture, "fielddominance", "none")


def _add_rate(parent: Element, rate: Fraction) -> None:
    _children(element(parent, "rate"), timebase=round(rate), ntsc=_flag(rate.denominator == 1001))


def _add_timecode(parent: Element, text: str, rate: Fraction) -> None:
    timecode = element(parent, "timecode")
    _add_rate(timecode, rate)
    _children(
        timecode, string=text, frame=frames_of(text, rate) or 0, displayformat="DF" if drops_frames(text) else "NDF"
    )


def _flag(value: bool) -> str:
    return "TRUE" if value else "FALSE"


def _children(parent: Element, /, **values: object) -> None:
    for tag, value in values.items():
        element(parent, tag, value)
