"""`vidsal mask`."""

import json
from dataclasses import dataclass

from ..errors import OptionError
from ..media.encoding import Encoding
from ..media.images import IMAGE_KINDS
from ..media.opening import kind_of
from ..media.span import ALL_OF_IT
from ..media.upright import shown_size
from ..media.writer import Carrying
from ..options import option
from ..render.mask import Mask
from ..vision.subjects import subject_boxes
from .job import Job, as_function
from .result import Result
from .run import Run


@dataclass(frozen=True, kw_only=True)
class MaskJob(Encoding, Job[Result], Mask):
    """Write the map as a lossless gray video (.mkv), numbered images (masks/%05d.png) or boxes (.jsonl).

    Example: vidsal mask clip.mp4 -o mask.mkv --threshold 0.5
    """

    track: bool = option(False, "Copy the whole source untouched, and add the mask as a second video track.")
    suffix = ".mkv"

    def work(self, run: Run) -> Result:
        kind = kind_of(self.output, self.format)
        if self.track and (self.span != ALL_OF_IT or kind in ("jsonl", *IMAGE_KINDS)):
            raise OptionError("track copies the whole video: it needs a video output, and no start or end")
        if kind == "jsonl":
            self._write_boxes(run)
            return run.result()
        writer = run.writer(self.output, self, Carrying.PICTURE if self.track else Carrying.NOTHING)
        run.render(run.analysed(), [(self, writer)], square=True)
        return run.result()

    def _write_boxes(self, run: Run) -> None:
        with run.staging.opened(self.output) as file:
            for frame in run.analysed():
                size, boxes = shown_size(frame.source, frame.pixel_aspect), []
                for box, score in subject_boxes(frame.map, 0.5 if self.threshold is None else self.threshold):
                    boxes.append(
                        dict(zip(("x", "y", "width", "height", "score"), (*box.pixels(size), score), strict=True))
                    )
                line = {"frame": frame.number, "time": round(frame.time, 6), "shot": frame.shot, "boxes": boxes}
                file.write(json.dumps(line).encode() + b"\n")
                file.flush()


mask = as_function(MaskJob)
