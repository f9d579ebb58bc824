"""FCPXML 1.9, for Final Cut Pro. It checks the order of elements, so they follow its DTD."""

from xml.etree.ElementTree import Element

from vidsal_av.media.pixels.colour import HLG, PQ
from vidsal_av.media.timecode import drops_frames, frames_of

from .media import SoundTrack
from .timeline import Clip, Timeline, document, element

_HDR_SPACES = {PQ: "9-16-9 (Rec. 2020 PQ)", HLG: "9-18-9 (Rec. 2020 HLG)"}


def fcpxml_project(timeline: Timeline) -> str:
    root = element(None, "fcpxml", version="1.9")
    media = timeline.media
    resources = element(root, "resources")
    hdr = {"colorSpace": _HDR_SPACES[media.transfer]} if media.transfer in _HDR_SPACES else {}
    for id, (width, height) in (("output", timeline.output), ("picture", media.pixels)):
        shape = element(resources, "format", id=id, frameDuration=_time(1, timeline), width=width, height=height, **hdr)
        if id == "picture" and media.pixel_aspect != 1:
            shape.attrib |= {"paspH": str(media.pixel_aspect.numerator), "paspV": str(media.pixel_aspect.denominator)}
    times = {"start": _source_time(0, timeline), "duration": _time(timeline.source_frames, timeline)}
    asset = element(
        resources,
        "asset",
        id="source",
        name=media.path.stem,
        hasVideo=1,
        format="picture",
        **times,
        **_sound(media.sounds),
    )
    element(asset, "media-rep", kind="original-media", src=media.path.as_uri())
    library = element(root, "library", **({"colorProcessing": "wide-hdr"} if hdr else {}))
    project = element(element(library, "event", name="vidsal"), "project", name=media.path.stem)
    length = _time(timeline.length, timeline)
    spine = element(
        element(project, "sequence", format="output", duration=length, tcStart="0s", tcFormat="NDF"), "spine"
    )
    for lowest, *others in timeline.shots:
        main = _add_clip(spine, timeline, lowest, offset=_time(lowest.first - timeline.first, timeline))
        for lane, clip in enumerate(others, 1):  # A connected clip is placed on its parent's own clock.
            _add_clip(main, timeline, clip, offset=_source_time(clip.first, timeline), lane=lane, srcEnable="video")
        for marker in (each for each in timeline.markers if lowest.first <= each.first < lowest.end):
            element(
                main,
                "marker",
                start=_source_time(marker.first, timeline),
                duration=_time(1, timeline),
                value=marker.text,
            )
    return document(root, "<!DOCTYPE fcpxml>\n")


def _sound(tracks: list[SoundTrack]) -> dict[str, int]:
    if not tracks:
        return {}
    channels = sum(track.channels for track in tracks)
    return {"hasAudio": 1, "audioSources": len(tracks), "audioChannels": channels, "audioRate": tracks[0].sample_rate}


def _add_clip(parent: Element, timeline: Timeline, clip: Clip, **placing: object) -> Element:
    times = {"start": _source_time(clip.first, timeline), "duration": _time(clip.end - clip.first, timeline)}
    counting = "DF" if drops_frames(timeline.media.timecode or "") else "NDF"
    item = element(
        parent,
        "asset-clip",
        ref="source",
        name=timeline.media.path.stem,
        format="picture",
        tcFormat=counting,
        **times,
        **placing,
    )
    (width, height), output = timeline.picture, timeline.output
    if clip.needs_cropping(timeline.picture, output):  # In hundredths of the picture's height.
        trim = element(element(item, "adjust-crop", mode="trim"), "trim-rect")
        edges = [(x, y, width - x - clip.size[0], height - y - clip.size[1]) for _, x, y in clip.keyframes]
        for side, pixels in zip(("left", "top", "right", "bottom"), zip(*edges, strict=True), strict=True):
            _animate(trim, side, [f"{100 * each / height:.4f}" for each in pixels], timeline, clip)
    element(item, "adjust-conform", type="none")
    scale = clip.scale * timeline.media.magnification()
    transform = element(item, "adjust-transform", scale=f"{scale:.6f} {scale:.6f}")
    positions = []
    for _, x, y in clip.keyframes:  # From the output's middle, upwards, in hundredths of its height.
        left, top = clip.picture_corner(x, y)
        across, down = left + (width * clip.scale - output[0]) / 2, top + (height * clip.scale - output[1]) / 2
        positions.append(f"{100 * across / output[1]:.4f} {-100 * down / output[1]:.4f}")
    _animate(transform, "position", positions, timeline, clip)
    return item


def _animate(parent: Element, name: str, values: list[str], timeline: Timeline, clip: Clip) -> None:
    parent.set(name, values[0])
    if len(set(values)) > 1:
        animation = element(element(parent, "param", name=name), "keyframeAnimation")
        for (frame, *_), value in zip(clip.keyframes, values, strict=True):
            element(animation, "keyframe", time=_source_time(frame, timeline), value=value, curve="linear")


def _time(frames: int, timeline: Timeline) -> str:
    rate = timeline.rate
    return f"{frames * rate.denominator}/{rate.numerator}s"


def _source_time(frame: int, timeline: Timeline) -> str:
    """A source's clock starts at its timecode."""
    return _time(frame + (frames_of(timeline.media.timecode or "", timeline.rate) or 0), timeline)
