"""The source, as an editing program will find it."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.stream import Disposition

from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.pixels.upright import orientation, shown_size, upright
from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.read.input import is_cover
from vidsal_av.media.read.timeline import exact
from vidsal_av.media.timecode import frames_of
from vidsal_av.vision.arrays import Size

_NTSC_RATES = [Fraction(whole * 1000, 1001) for whole in (24, 30, 48, 60, 120)]
_USUAL_RATES = sorted([*map(Fraction, (24, 25, 30, 48, 50, 60, 100, 120)), *_NTSC_RATES])
_PHONE_DRIFT = 0.03  # How far a phone's mean rate strays from the one that it was set to.


@dataclass(frozen=True)
class SoundTrack:
    index: int
    """Among all the file's streams."""
    channels: int
    sample_rate: int
    is_heard: bool
    """A game and a microphone play together, but a track in another language starts muted."""


@dataclass(frozen=True, kw_only=True)
class Media:
    path: Path
    rate: Fraction
    """The one nearest to its own among those that every editing program offers."""
    steady_rate: Fraction | None
    """Its own, unless its frames come unevenly."""
    timecode: str | None
    picture: Size
    """As it is shown: upright, with square pixels."""
    pixels: Size
    """Upright, with its own pixels."""
    pixel_aspect: Fraction
    transfer: int
    flip: str | None
    """The filter that a mirrored picture still needs once it has been turned."""
    first_time: float
    """That of the first picture. It is later than 0 if the sound starts first."""
    mlt_zero: float
    """MLT counts frames from the first picture or, if decoding starts before the file's own 0, from that."""
    stream: int | None
    """The picture's index among all the file's streams. None for images."""
    is_default_stream: bool
    first_image: int | None
    """The first number, if `path` stands for numbered images."""
    sounds: list[SoundTrack]

    def magnification(self) -> float:
        """Of `picture`, over an editor's: that gives square pixels by changing the width alone."""
        return self.picture[1] / self.pixels[1]


def media_of(file: Path, source: SourceInfo, first: av.VideoFrame) -> Media:
    """`first` is the first frame, as it was decoded."""
    shown, pixel_aspect = next(upright([first], source.pixel_aspect))
    steady_rate = _steady_rate(source)
    rate = _usual_rate(source.rate, is_steady=steady_rate is not None)
    tags = [source.container.metadata, *(stream.metadata for stream in source.streams)] if source.container else []
    timecodes = [value for each in tags for key, value in each.items() if key.lower() == "timecode"]
    videos = [stream for stream in source.streams if stream.type == "video" and not is_cover(stream)]
    default = min(videos, key=lambda stream: not stream.disposition & Disposition.default, default=None)
    return Media(
        path=file.absolute(),
        rate=rate,
        steady_rate=steady_rate,
        timecode=next((each for each in timecodes if frames_of(each, rate) is not None), None),
        picture=shown_size(shown, pixel_aspect),
        pixels=(shown.width, shown.height),
        pixel_aspect=pixel_aspect,
        transfer=first.color_trc,
        flip=_flip(first),
        first_time=time_of(first),
        mlt_zero=float(-source.origin) if source.decodes_before_zero else time_of(first),
        stream=source.video.index if source.video else None,
        is_default_stream=default is source.video,
        first_image=source.first_image,
        sounds=_sound_tracks(source),
    )


def _steady_rate(source: SourceInfo) -> Fraction | None:
    """A mean that differs from the stated rate, or is no round number, tells of uneven frames."""
    mean = exact(source.video.average_rate) if source.video else 0
    is_round = source.rate.denominator in (1, 2, 1001) or not source.video
    return source.rate if is_round and abs((mean or source.rate) / source.rate - 1) < _PHONE_DRIFT else None


def _usual_rate(rate: Fraction, is_steady: bool) -> Fraction:
    """The nearest; or else one that shows each frame a whole number of times; or else a screen's own."""
    nearest = min(_USUAL_RATES, key=lambda usual: abs(usual - rate))
    if abs(rate / nearest - 1) < _PHONE_DRIFT:
        return nearest
    multiples = [usual for usual in _USUAL_RATES if is_steady and usual <= 60 and usual % rate == 0]
    return multiples[0] if multiples else Fraction(30 if rate < 30 else 60)


def _flip(frame: av.VideoFrame) -> str | None:
    """MLT takes only an angle from the display matrix: that of its first row."""
    a, b, c, d = orientation(frame) or (1, 0, 0, 1)
    if a * d - b * c >= 0:
        return None
    return "vflip" if a else "hflip"


def _sound_tracks(source: SourceInfo) -> list[SoundTrack]:
    streams = [stream for stream in source.streams if stream.type == "audio" and stream.codec_context]
    main = min(streams, key=lambda stream: not stream.disposition & Disposition.default, default=None)
    languages = {None, "und", main and main.language}
    return [
        SoundTrack(
            each.index, each.codec_context.layout.nb_channels, each.codec_context.rate, each.language in languages
        )
        for each in streams
    ]
