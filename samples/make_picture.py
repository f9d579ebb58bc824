"""Make the README's picture, docs/demo.jpg, from scikit-image's portrait of Eileen Collins (NASA, public domain)."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from skimage import data

import vidsal_av as vidsal

HEIGHT = 288
JOBS = [
    (vidsal.overlay, {"map": "attention"}),
    (vidsal.cutout, {"background": "#1f4e79"}),
    (vidsal.crop, {"aspect": "9:16"}),
]

with tempfile.TemporaryDirectory() as folder:
    pictures = [cv2.cvtColor(data.astronaut()[:HEIGHT], cv2.COLOR_RGB2BGR)]
    cv2.imwrite(source := str(Path(folder, "source.png")), pictures[0])
    for job, options in JOBS:
        pictures += map(cv2.imread, job(source, Path(folder, f"{job.__name__}.png"), **options).outputs)
    row = np.hstack([np.pad(each, ((0, 0), (4, 4), (0, 0)), constant_values=255) for each in pictures])
    cv2.imwrite(str(Path(__file__).parents[1] / "docs" / "demo.jpg"), row, [cv2.IMWRITE_JPEG_QUALITY, 88])
