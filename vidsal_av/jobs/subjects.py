"""`vidsal subjects`."""

import itertools
import json
from dataclasses import dataclass

import cv2
import msgspec
import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import option
from vidsal_av.media.names import kind_of, name_of
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.pixels.upright import shown_size, upright
from vidsal_av.media.span import Span
from vidsal_av.media.write.images import IMAGE_KINDS, ImageEncoder
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.stills.roster import ListedSubject, Stretches, roster_of
from vidsal_av.stills.sheet import clock_time, contact_sheet
from vidsal_av.vision.arrays import Array, fit_long_side

from .whole import WholeJob

_TILE, _COLUMNS = 220, 6
_MOST_NOTES = 20
_MOST_TILES = 1200  # A JPEG can be no taller.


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
        roster = roster_of(self.numbered_observations(session))
        if kind == "json":
            document = {"shots": session.shots, "subjects": roster}
            session.staging.write(self.output, json.dumps(msgspec.to_builtins(document), indent=2).encode())
        else:
            session.staging.write(self.output, ImageEncoder(kind).encoded(_sheet(roster[:_MOST_TILES], session)))
        result = SubjectsResult(**vars(self.result(session)), subjects=roster)
        if kind != "json" and len(roster) > _MOST_TILES:
            result.warnings.append(
                f"the sheet shows {_MOST_TILES} of {len(roster)} subjects: give --end, or write .json"
            )
        return result


def _sheet(roster: list[ListedSubject], session: Session) -> Array:
    portraits = {entry.id: _portrait(entry, session) for entry in sorted(roster, key=lambda entry: entry.time)}
    tiles = [(_caption(entry), portraits[entry.id]) for entry in roster]
    return contact_sheet(
        tiles or [("no subjects", np.zeros((_TILE, _TILE, 3), np.uint8))], min(len(tiles) or 1, _COLUMNS), _TILE
    )


def _portrait(entry: ListedSubject, session: Session) -> Array:
    session.stages.check()
    frames = itertools.islice(session.reader.frames(Span(entry.time, entry.time + 1)), 1)
    frame, aspect = next(upright(frames, session.info.pixel_aspect))
    width, height = size = fit_long_side(*entry.box.pixels(shown_size(frame, aspect))[2:], _TILE, 2)
    tile = np.full((_TILE, _TILE, 3), 24, np.uint8)
    tile[(_TILE - height) // 2 :, (_TILE - width) // 2 :][:height, :width] = PictureSampler().rgb(
        frame, entry.box, size
    )
    cv2.rectangle(tile, (0, 0, 16 + 19 * len(str(entry.id)), 38), (255, 210, 0), -1)
    cv2.putText(tile, str(entry.id), (7, 29), cv2.FONT_HERSHEY_SIMPLEX, 0.95, (0, 0, 0), 2, cv2.LINE_AA)
    return tile


def _caption(entry: ListedSubject) -> str:
    shows = f"shot {entry.shot + 1}, {_times([(entry.shows[0][0], entry.shows[-1][1])])}"
    return f"{shows}\nspeaks {_times(entry.speaks)}" if entry.speaks else shows


def _times(stretches: Stretches) -> str:
    more = f" and {len(stretches) - 1} more" if len(stretches) > 1 else ""
    return f"{clock_time(stretches[0][0])}-{clock_time(stretches[0][1])}{more}"
