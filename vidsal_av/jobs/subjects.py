"""`vidsal subjects`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import av
import msgspec
import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.options import option
from vidsal_av.media.names import kind_of, name_of
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.pixels.upright import shown_size, upright
from vidsal_av.media.span import Span
from vidsal_av.media.write.images import IMAGE_KINDS, ImageEncoder
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.stills.portrait import HEIGHT, WIDTH, portrait
from vidsal_av.stills.roster import ListedSubject, Stretches, roster_of
from vidsal_av.stills.sheet import clock_time, contact_sheet
from vidsal_av.vision.arrays import Array

from .whole import WholeJob

_COLUMNS = 6
_MOST_NOTES = 20
_MOST_TILES = 996  # A JPEG can be no taller.
_READ_ON_SECONDS = 3  # Seeking means decoding from a keyframe, so it is quicker to read on to a frame as near as this.


@dataclass(frozen=True, kw_only=True)
class SubjectsResult(Result):
    """`subjects` returns this."""

    subjects: list[ListedSubject]
    """Each subject of each shot is listed once."""

    def notes(self) -> list[str]:
        """Return the lines that are shown on a terminal.

        :meta private:
        """
        return [f"subject {each.id}: {_caption(each)}".replace("\n", ", ") for each in self.subjects[:_MOST_NOTES]]


@dataclass(frozen=True, kw_only=True)
class SubjectsJob(WholeJob[SubjectsResult]):
    """List each shot's subjects, with their numbers for --follow, as a contact sheet (.jpg) or as .json.

    Example: vidsal subjects talk.mp4 -o sheet.jpg
    """

    format: str | None = option(None, "json, jpg, png or webp; by default the extension's.", "NAME")
    suffix = ".jpg"

    def work(self, session: Session) -> SubjectsResult:
        kind = kind_of(self.output, self.format)
        if kind not in ("json", *IMAGE_KINDS):
            raise OptionError(f"cannot write subjects as {name_of(self.output)}: use json, {', '.join(IMAGE_KINDS)}")
        if kind != "json" and not session.info.seekable:
            raise OptionError("a sheet reads the input again, so it must be a file")
        if kind == "json":
            roster = roster_of(self.numbered_observations(session))
            document = {"shots": session.shots, "subjects": roster}
            session.staging.write(self.output, json.dumps(msgspec.to_builtins(document), indent=2).encode())
        else:
            portraits = _Portraits(session)
            roster = roster_of(self.numbered_observations(session), portraits.note)
            session.staging.write(self.output, ImageEncoder(kind).encoded(portraits.sheet(roster[:_MOST_TILES])))
        result = SubjectsResult(**vars(self.result(session)), subjects=roster)
        if kind != "json" and len(roster) > _MOST_TILES:
            result.warnings.append(
                f"the sheet shows {_MOST_TILES} of {len(roster)} subjects: give --end, or write .json"
            )
        return result


class _Portraits:
    """They are cut from the frames as those are analysed. Where no picture came by, the video is read again."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sampler = PictureSampler()
        self._tiles: dict[int, Array] = {}

    def note(self, entry: ListedSubject, seen: Observation) -> None:
        if isinstance(seen, Frame) and (entry.id in self._tiles or len(self._tiles) < _MOST_TILES):
            self._tiles[entry.id] = portrait(entry.id, entry.box, seen.source, seen.size, self._sampler)

    def sheet(self, roster: list[ListedSubject]) -> Array:
        self._read_again(sorted((each for each in roster if each.id not in self._tiles), key=lambda each: each.time))
        tiles = [(_caption(entry), self._tiles[entry.id]) for entry in roster]
        tiles = tiles or [("no subjects", np.zeros((HEIGHT, WIDTH, 3), np.uint8))]
        return contact_sheet(tiles, min(len(tiles), _COLUMNS), HEIGHT)

    def _read_again(self, entries: list[ListedSubject]) -> None:
        frames: Iterator[av.VideoFrame] = iter(())
        frame = None
        for entry in entries:
            self._session.stages.check()
            if frame is None or entry.time > time_of(frame) + _READ_ON_SECONDS:
                frames = self._session.reader.frames(Span(entry.time))
                frame = next(frames)
            while time_of(frame) < entry.time - 1e-4 and (later := next(frames, None)):
                frame = later
            picture, aspect = next(upright([frame], self._session.info.pixel_aspect))
            self._tiles[entry.id] = portrait(entry.id, entry.box, picture, shown_size(picture, aspect), self._sampler)


def _caption(entry: ListedSubject) -> str:
    shows = f"shot {entry.shot + 1}, {_times([(entry.shows[0][0], entry.shows[-1][1])])}"
    return f"{shows}\nspeaks {_times(entry.speaks)}" if entry.speaks else shows


def _times(stretches: Stretches) -> str:
    more = f" and {len(stretches) - 1} more" if len(stretches) > 1 else ""
    return f"{clock_time(stretches[0][0])}-{clock_time(stretches[0][1])}{more}"
