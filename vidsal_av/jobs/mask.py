"""`vidsal mask`."""

import json
from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import group, option
from vidsal_av.media.names import kind_of
from vidsal_av.media.span import ALL_OF_IT
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.images import IMAGE_KINDS
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.mask import Mask
from vidsal_av.vision.subjects import subject_boxes

from .job import Job


@dataclass(frozen=True, kw_only=True)
class MaskJob(Job[Result]):
    """Write the map as a lossless gray video (.mkv), numbered images (masks/%05d.png) or boxes (.jsonl).

    Example: vidsal mask clip.mp4 -o mask.mkv --threshold 0.5
    """

    look: Mask = group(Mask())
    track: bool = option(False, "Copy the whole source untouched, and add the mask as a second video track.")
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
            session.render(self.chain_for(session, self.lookahead), [session.sink(self.look.renderer(), output)])
        return self.result(session)

    def _write_boxes(self, session: Session) -> None:
        threshold = 0.5 if self.look.threshold is None else self.look.threshold
        with session.staging.opened(self.output) as file:
            for seen in self.observations(session, self.lookahead):
                boxes = [
                    dict(zip(("x", "y", "width", "height", "score"), (*box.pixels(seen.size), score), strict=True))
                    for box, score in subject_boxes(seen.map, threshold)
                ]
                line = {"frame": seen.number, "time": round(seen.time, 6), "shot": seen.shot, "boxes": boxes}
                file.write(json.dumps(line).encode() + b"\n")
                file.flush()
