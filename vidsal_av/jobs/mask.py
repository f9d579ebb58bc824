"""`vidsal mask`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.options import group, option
from vidsal_av.core.subject import Subject
from vidsal_av.media.names import kind_of
from vidsal_av.media.span import ALL_OF_IT
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.images import IMAGE_KINDS
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.pairing import paired
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.mask import Mask
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.subjects import Part, parts_of

from .corrections import Following
from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class MaskJob(WholeJob[Result]):
    """Write the map as a lossless gray video (.mkv), numbered images (masks/%05d.png) or boxes (.jsonl).

    Example: vidsal mask clip.mp4 -o mask.mkv --threshold 0.5
    """

    look: Mask = group(Mask())
    track: bool = option(False, "Copy the whole source untouched, and add the mask as a second video track.")
    following: Following = group(Following())
    encoding: Encoding = group(Encoding())
    suffix = ".mkv"

    def work(self, session: Session) -> Result:
        kind = kind_of(self.output, self.encoding.format)
        if self.track and (self.span != ALL_OF_IT or kind in ("jsonl", *IMAGE_KINDS)):
            raise OptionError("track copies the whole video: it needs a video output, and no start or end")
        if kind == "jsonl":
            self._write_boxes(session)
        else:
            carrying = Carrying.PICTURE if self.track else Carrying.NOTHING
            output = Output(self.output, self.encoding, carrying, is_mask=True, square_pixels=True)
            sink = session.sink(self.look.renderer(), output)
            follow = self.following.follower(self, session)
            self.render(session, [sink], partial(map, follow))
        return self.result(session)

    def _write_boxes(self, session: Session) -> None:
        threshold = 0.5 if self.look.threshold is None else self.look.threshold
        follow = self.following.follower(self, session)
        if self.following.follow:  # Parting a person from others takes the pixels.
            observations: Iterable[Observation] = self._numbered_frames(session)
        else:
            observations = self.observations(session, self.lookahead)
        with session.staging.opened(self.output) as file:
            for unread in map(follow, observations):
                seen = replace(unread, map=unread.map_reader()())
                shown = seen.map if self.look.map == "subject" else seen.attention
                line = {"frame": seen.number, "time": round(seen.time, 6), "shot": seen.shot}
                boxes = [_box(part, seen) for part in parts_of(shown, threshold)]
                subjects = [_subject(subject, seen.size) for subject in seen.subjects]
                file.write(json.dumps(line | {"boxes": boxes, "subjects": subjects}).encode() + b"\n")
                file.flush()

    def _numbered_frames(self, session: Session) -> Iterator[Frame]:
        if found := self.observations_apart(session, self.lookahead, True, shows_numbers=True):
            return session.noted(paired(session.pictures(), found, True))
        return session.frames(self.chain_for(session, self.lookahead))


def _pixels(box: Box, size: Size) -> dict[str, int]:
    return dict(zip(("x", "y", "width", "height"), box.clipped(WHOLE).pixels(size), strict=True))


def _box(part: Part, seen: Observation) -> dict[str, Any]:
    """With the number of the subject that fills most of it."""
    owner = max(seen.subjects, key=lambda subject: subject.box.overlap(part.box), default=None)
    number = owner.id if owner and owner.box.overlap(part.box) > 0.1 else None
    return {**_pixels(part.box, seen.size), "score": part.level, "id": number}


def _subject(subject: Subject, size: Size) -> dict[str, Any]:
    face = subject.face and {
        **_pixels(subject.face.box, size),
        "turn": subject.face.turn,
        "eyes_open": subject.face.eyes_open,
        "alive": subject.face.alive,
    }
    return {
        "id": subject.id,
        **_pixels(subject.box, size),
        "score": subject.saliency,
        "face": face,
        "speaking": subject.speaking,
    }
