"""All that the playlists describe."""

from dataclasses import dataclass

from av.stream import Disposition

from ..video_track import VideoTrack
from .segments import Segmenter
from .sound import Sound
from .subtitles import Subtitles


@dataclass(frozen=True)
class Picture:
    track: VideoTrack
    segmenter: Segmenter


@dataclass(frozen=True)
class Presentation:
    pictures: list[Picture]
    sounds: list[Sound]
    subtitles: list[Subtitles]
    segment_seconds: int
    is_live: bool

    @property
    def segmenters(self) -> list[Segmenter]:
        return [each.segmenter for each in self.pictures] + [each.segmenter for each in self.sounds]

    @property
    def main_sound(self) -> Sound | None:
        defaults = [each for each in self.sounds if each.label.disposition & Disposition.default]
        return next(iter(defaults or self.sounds), None)
