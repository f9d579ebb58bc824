"""Make the README's picture, docs/demo.jpg, from demo.mp4."""

import tempfile
from pathlib import Path

import av
import cv2
import numpy as np

import vidsal_av as vidsal

DEMO = Path(__file__).with_name("demo.mp4")


def frames_of(path):
    with av.open(path) as video:
        frames = list(video.decode(video=0))
    return np.vstack(
        [np.pad(frames[n].to_ndarray(format="bgr24"), ((4, 4), (4, 4), (0, 0)), constant_values=255) for n in (30, 90)]
    )


with tempfile.TemporaryDirectory() as folder:
    overlay, mask, crop = (Path(folder, name) for name in ("overlay.mkv", "mask.mkv", "crop.mkv"))
    vidsal.overlay(DEMO, overlay)
    vidsal.mask(DEMO, mask)
    vidsal.crop(DEMO, crop, aspect="9:16")
    picture = cv2.resize(np.hstack([frames_of(path) for path in (DEMO, overlay, mask, crop)]), None, fx=0.5, fy=0.5)
    cv2.imwrite(str(DEMO.parents[1] / "docs" / "demo.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 88])
