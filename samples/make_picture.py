"""Make the manual's pictures from scikit-image's public-domain photos: Eileen Collins (NASA), and a rocket (SpaceX)."""

import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from make_demo import HEIGHT, WIDTH, placed
from PIL import Image
from skimage import data

import vidsal_av as vidsal

DOCS = Path(__file__).parents[1] / "docs"
WHITE, INK = (255, 255, 255), (20, 30, 60)


def result_of(job, image, **options):
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(image).save(source := Path(folder, "source.png"))
        return np.array(Image.open(job(source, Path(folder, "result.png"), **options).outputs[0]))


def framed(image):
    return cv2.copyMakeBorder(image, 4, 4, 4, 4, cv2.BORDER_CONSTANT, value=WHITE)


def save(name, image):
    Image.fromarray(image).save(DOCS / name, quality=88)


def jobs():
    source = data.astronaut()[:288]
    results = [
        result_of(vidsal.overlay, source, map="attention"),
        result_of(vidsal.cutout, source, background="#1f4e79"),
        result_of(vidsal.crop, source, size="162x288"),
    ]
    return np.hstack([framed(each) for each in (source, *results)])


def written(image, text, x, y, size, colour=WHITE):
    image = np.ascontiguousarray(image)
    cv2.putText(image, text, (x, y), colour, cv2.FontFace("sans"), size, 600)
    return image


def launch_site():
    return cv2.resize(data.rocket()[:360], (WIDTH, HEIGHT))


@cache
def figure():
    return cv2.resize(result_of(vidsal.cutout, data.astronaut()[:420, :380]), None, fx=0.85, fy=0.85)


def presenter(x):
    layer, background = placed(figure(), x, 15), cv2.GaussianBlur(launch_site(), (0, 0), 3)
    return (background + layer[..., 3:] / 255 * (layer[..., :3] - background.astype(float))).astype(np.uint8)


def captioned():
    image = presenter(200)
    image[308:346, 130:510] //= 4
    return written(image, "We launch at dawn on Tuesday.", 146, 335, 23)


def pair():
    half = presenter(-20)[:, : WIDTH // 2]
    return np.hstack([half, half[:, ::-1]])


def layouts():
    """Each source, with its windows drawn on it, is above its crop."""
    title = written(launch_site(), "LAUNCH DAY", 130, 195, 60)
    columns = []
    for layout, source in {"window": presenter(250), "strip": captioned(), "split": pair(), "pad": title}.items():
        options = {"aspect": "9:16", "layout": layout} if layout == "split" else {"aspect": "9:16"}
        preview, crop = (result_of(vidsal.crop, source, preview=each, **options) for each in (True, False))
        column = written(np.full((600, 320, 3), 255, np.uint8), layout, 0, 22, 22, INK)
        column[32:212] = cv2.resize(preview, (320, 180), interpolation=cv2.INTER_AREA)
        column[216:, 52:268] = cv2.resize(crop, (216, 384), interpolation=cv2.INTER_AREA)
        columns.append(framed(column))
    return np.hstack(columns)


if __name__ == "__main__":
    save("demo.jpg", jobs())
    save("layouts.jpg", layouts())
