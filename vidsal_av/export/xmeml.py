"""Final Cut Pro 7's XML, which Premiere and Resolve read."""

from fractions import Fraction
from xml.etree.ElementTree import Element

from vidsal_av.media.timecode import drops_frames, frames_of
from vidsal_av.vision.arrays import Size

from .timeline import Clip, Timeline, document, element


def xmeml_project(timeline: Timeline) -> str:
    root, media = element(None, "xmeml", version=5), timeline.media
    sequence = element(root, "sequence", id="sequence")
    _children(sequence, name=media.path.stem, duration=timeline.end - timeline.first)
    _add_rate(sequence, media.rate)
    _add_timecode(sequence, "00:00:00:00", media.rate)
    tracks = element(sequence, "media")
    video = element(tracks, "video")
    _add_picture(element(video, "format"), timeline.output, media.rate)
    for depth, clips in enumerate(timeline.layers):
        track = element(video, "track")
        for clip in clips:
            _add_motion(_clip_item(track, timeline, clip, f"video{depth}"), timeline, clip)
    audio = element(tracks, "audio")
    for channel in range(1, media.sound_channels + 1):
        track = element(audio, "track")
        for clip in timeline.layers[0]:
            item = _clip_item(track, timeline, clip, f"audio{channel}")
            _children(element(item, "sourcetrack"), mediatype="audio", trackindex=channel)
    for marker in timeline.markers:
        times = {"in": marker.first - timeline.first, "out": marker.end - timeline.first}
        _children(element(sequence, "marker"), name=marker.text, comment=marker.text, **times)
    return document(root, "<!DOCTYPE xmeml>\n")


def _clip_item(track: Element, timeline: Timeline, clip: Clip, kind: str) -> Element:
    item = element(track, "clipitem", id=f"{kind}-{clip.first}")
    media = timeline.media
    _children(item, name=media.path.name, enabled="TRUE", duration=media.frames)
    _add_rate(item, media.rate)
    _children(
        item, start=clip.first - timeline.first, end=clip.end - timeline.first, **{"in": clip.first, "out": clip.end}
    )
    file = element(item, "file", id="source")
    if (kind, clip.first) == ("video0", timeline.first):  # Later items refer to this one.
        _children(file, name=media.path.name, pathurl=media.path.as_uri().replace("file:///", "file://localhost/"))
        _add_rate(file, media.rate)
        element(file, "duration", media.frames)
        _add_timecode(file, media.timecode or "00:00:00:00", media.rate)
        tracks = element(file, "media")
        _add_picture(element(tracks, "video"), timeline.picture, media.rate)
        if media.sound_channels:
            audio = element(tracks, "audio")
            _children(element(audio, "samplecharacteristics"), depth=16, samplerate=media.sample_rate)
            element(audio, "channelcount", media.sound_channels)
    return item


def _add_motion(item: Element, timeline: Timeline, clip: Clip) -> None:
    """The centre is an offset from the output's middle, which Premiere takes in units of the source's own size."""
    motion = _effect(item, "Basic Motion", "basic")
    element(_parameter(motion, "scale"), "value", 100 * clip.scale)
    centre = _parameter(motion, "center")
    for frame, x, y in clip.keyframes:
        corner = clip.picture_corner(x, y)
        across, down = (
            (corner[axis] - timeline.output[axis] / 2) / timeline.picture[axis] + clip.scale / 2 for axis in (0, 1)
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


def _add_picture(parent: Element, size: Size, rate: Fraction) -> None:
    picture = element(parent, "samplecharacteristics")
    _add_rate(picture, rate)
    _children(
        picture, width=size[0], height=size[1], anamorphic="FALSE", pixelaspectratio="square", fielddominance="none"
    )


def _add_rate(parent: Element, rate: Fraction) -> None:
    _children(element(parent, "rate"), timebase=round(rate), ntsc="TRUE" if rate.denominator == 1001 else "FALSE")


def _add_timecode(parent: Element, text: str, rate: Fraction) -> None:
    timecode = element(parent, "timecode")
    _add_rate(timecode, rate)
    _children(
        timecode, string=text, frame=frames_of(text, rate) or 0, displayformat="DF" if drops_frames(text) else "NDF"
    )


def _children(parent: Element, /, **values: object) -> None:
    for tag, value in values.items():
        element(parent, tag, value)
