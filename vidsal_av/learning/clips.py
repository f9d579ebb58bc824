"""Labelled clips, in our layout or DAVIS's."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import cv2
import numpy as np

from vidsal_av.analysis.chain import Chain
from vidsal_av.core.errors import InputError, reason
from vidsal_av.core.options import FileName
from vidsal_av.media.read.info import NOTHING
from vidsal_av.media.read.sources import open_reader
from vidsal_av.media.span import ALL_OF_IT
from vidsal_av.render.drawable import DrawableFrame
from vidsal_av.vision.arrays import Array

_DAVIS_RATE = 24


@dataclass(frozen=True)
class Clip:
    name: str
    pictures: Path
    """A video, or a folder of numbered JPEGs."""
    masks: Path

    def labelled(self, chain: Chain) -> Iterator[tuple[DrawableFrame, Array]]:
        """The analysed frames that have a mask with a subject in it, and that mask."""
        masks, count = _numbered(self.masks, "*.png"), 0
        for count, (number, frame) in enumerate(self.analysed(chain), 1):  # noqa: B007
            if number in masks and (mask := _read_mask(masks.pop(number))).any():
                yield frame, mask
        if masks:
            raise InputError(f"{masks[min(masks)]} has no frame: {self.name} has {count}, and masks count from 0")

    def analysed(self, chain: Chain) -> Iterator[tuple[int, DrawableFrame]]:
        if self.pictures.is_dir():
            images = _numbered(self.pictures, "*.jpg")
            chain.rate, chain.array_format, chain.pixel_aspect = _DAVIS_RATE, "bgr24", None
            yield from zip(images, chain.run(map(_read_image, images.values())), strict=True)
        else:
            yield from enumerate(analysed_video(self.pictures, chain))


def analysed_video(video: Path, chain: Chain) -> Iterator[DrawableFrame]:
    with closing(open_reader(video)) as reader:
        chain.pixel_aspect = reader.info.pixel_aspect
        yield from chain.run(reader.read(ALL_OF_IT, chain.listens, NOTHING))


def find_clips(data: FileName) -> list[Clip]:
    root = Path(data)
    folders = [root, *sorted(root.glob("*"))]
    clips = [
        Clip(at.name, video, at / "masks") for at in folders if (at / "masks").is_dir() for video in at.glob("video.*")
    ]
    for size in ("480p", "1080p", "Full-Resolution", ""):
        for masks in [] if clips else sorted((root / "Annotations" / size).glob("*/")):
            if (pictures := root / "JPEGImages" / size / masks.name).is_dir():
                clips.append(Clip(masks.name, pictures, masks))
    if not clips:
        raise InputError(f"{data} has no labelled clips: expected CLIP/video.mp4 with CLIP/masks/00000.png, or DAVIS")
    return clips


def _numbered(folder: Path, pattern: str) -> dict[int, Path]:
    return dict(sorted((int(path.stem), path) for path in folder.glob(pattern) if path.stem.isdecimal()))


def _read_image(path: Path, how: int = cv2.IMREAD_COLOR) -> Array:
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), how)
    except (OSError, cv2.error) as error:
        raise InputError(f"cannot read {path}: {reason(error).splitlines()[0]}") from None
    if image is None:
        raise InputError(f"{path} is not an image")
    return image


def _read_mask(path: Path) -> Array:
    """Gray masks are split in the middle; in those that colour or number their objects, all but 0 is subject."""
    channels = cv2.split(_read_image(path, cv2.IMREAD_ANYCOLOR))
    level = reduce(cv2.max, channels)
    return level > (127 if level.max() > 200 and np.array_equal(channels[0], level) else 0)
