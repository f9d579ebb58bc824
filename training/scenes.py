"""Turns labelled stills into what the network meets in video: small, blurred, moving subjects."""

import string
import zipfile
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from vidsal_av.vision.arrays import Array, pixel_grid, resize
from vidsal_av.vision.camera import camera_flow, relative_speed
from vidsal_av.vision.flow import Search, dense_flow, length, warp

SIZE = WIDTH, HEIGHT = 256, 192
HALF = WIDTH // 2, HEIGHT // 2
BYSTANDER = 0.1  # The label of an object that stands still beside one that moves briskly.
_SEARCHES = Search(False, 4, 2, 4, False), Search(False, 4, 3, 12, False), Search()  # Those of the built-in chains.
_FONT_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")
_FONTS = sorted(
    font
    for family in ("DejaVuS*.ttf", "STIXGeneral*.ttf", "cmss10.ttf", "cmb10.ttf")
    for font in _FONT_FOLDER.glob(family)
    if "Display" not in font.name
)


class Stills:
    """The `images/NAME.webp` and `masks/NAME.png` pairs in a folder's zip files."""

    def __init__(self, folder: Path) -> None:
        self.pairs = []
        for path in sorted(folder.glob("*.zip")):
            with zipfile.ZipFile(path) as archive:
                for name in sorted(n for n in archive.namelist() if n.endswith(".webp")):
                    self.pairs.append((archive.read(name), archive.read(f"masks/{Path(name).stem}.png")))
        if not self.pairs:
            raise SystemExit(f"no zip file with images and masks in {folder}")

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> tuple[Array, Array]:
        image, mask = (np.frombuffer(data, np.uint8) for data in self.pairs[index])
        return cv2.imdecode(image, cv2.IMREAD_COLOR_RGB), cv2.imdecode(mask, cv2.IMREAD_GRAYSCALE)


def scene(stills: Stills, index: int, random: Generator, crowded: bool = True) -> tuple[Array, Array, Array]:
    """An RGB image, its relative speed, and half-size labels for subject and text.

    `crowded` scenes have more bystanders, and things that pass in front of the subject.
    """
    image, mask = _place(*stills[index], random, zoom=np.exp(random.triangular(-1.0, 0.1, 0.5)))
    objects = [mask]
    if crowded and random.random() < 0.4:
        objects = _split(mask)
    for _ in range(random.choice(3, p=(0.72, 0.2, 0.08) if crowded else (0.85, 0.15, 0))):
        other, cutout = _place(*stills[random.integers(len(stills))], random, zoom=random.uniform(0.35, 0.9))
        image, objects = _blend(image, other, cutout), [*(each * (1 - cutout) for each in objects), cutout]
    # Any of them may be the mover, so that a pasted edge tells the network nothing.
    objects = [objects[place] for place in random.permutation(len(objects)) if objects[place].mean() > 0.002]
    label, movers = sum(objects, 0 * mask), objects if random.random() < 0.7 else []
    stands_out = len(objects) > 1 and random.random() < 0.6
    if stands_out:
        label, movers = objects[0] + BYSTANDER * (label - objects[0]), objects[:1]
    elif movers and crowded and random.random() < 0.2:  # A gesture takes nothing from those who keep still.
        movers = [movers[0] * resize((_noise(random, 5) > 0.3).astype(np.float32), SIZE)]
    elif random.random() < 0.02:
        image, movers, label = _nothing(image, label, random), [], 0 * mask
    if crowded and random.random() < 0.1:
        front, posts = _place(*stills[random.integers(len(stills))], random, zoom=1.5)[0], _posts(random)
        image, label, movers = _blend(image, front, posts), label * (1 - posts), [each * (1 - posts) for each in movers]
    speed = _speed(image, movers, random, brisk=stands_out or (bool(movers) and crowded and random.random() < 0.3))
    text = np.zeros_like(label)
    if random.random() < 0.12:
        if random.random() < 0.25:
            image, label, speed = _nothing(image, label, random), 0 * label, 0 * speed
        image, text = _caption(image, random)
    return _degrade(image, random), speed, np.stack([resize(label, HALF), resize(text, HALF)])


def _blend(under: Array, over: Array, alpha: Array) -> Array:
    return cv2.blendLinear(over, under, alpha, 1 - alpha)


def _split(mask: Array) -> list[Array]:
    """A mask's largest object, and the rest."""
    parts = cv2.connectedComponents((mask > 0).astype(np.uint8))[1]
    largest = parts == np.bincount(parts.ravel(), mask.ravel()).argmax()
    return [mask * largest, mask * ~largest]


def _posts(random: Generator) -> Array:
    """The outline of trunks, poles and rails."""
    posts = np.zeros((HEIGHT, WIDTH), np.float32)
    for _ in range(random.integers(1, 4)):
        middle, lean = random.uniform(0.1, 0.9, 2) * SIZE, random.normal(0, 0.15) + (random.random() < 0.2) * np.pi / 2
        ends = [(middle + side * np.array([np.sin(lean), np.cos(lean)])).astype(int) for side in (-WIDTH, WIDTH)]
        cv2.line(posts, *ends, 1, int(random.integers(2, 14)))
    return cv2.blur(posts, (2, 2))


def _without_subject(image: Array, mask: Array) -> Array:
    hole = cv2.dilate((mask > 0).astype(np.float32), np.ones((7, 7), np.uint8))
    known = cv2.resize(np.dstack([image, np.ones_like(hole)]) * (1 - hole[..., None]), (24, 24))
    spread = cv2.GaussianBlur(known, (0, 0), 1) + 1e-3 * cv2.GaussianBlur(known, (0, 0), 6) + 1e-9
    fill = cv2.resize((spread[..., :3] / spread[..., 3:]).astype(np.uint8), hole.shape[::-1])
    return _blend(image, fill, cv2.blur(hole, (5, 5)))


def _place(image: Array, mask: Array, random: Generator, zoom: float) -> tuple[Array, Array]:
    """Frame a still at random. Past its edges lies its own mirrored background."""
    height, width = mask.shape
    scale = zoom * np.sqrt(WIDTH * HEIGHT / (width * height))
    if scale < 0.7:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 / scale)
    matrix = cv2.getRotationMatrix2D((0, 0), random.normal(0, 5), scale)
    matrix[:, 0] *= random.choice([-1, 1]) * np.exp(random.normal(0, 0.07))
    slack = np.abs(np.subtract(SIZE, (scale * width, scale * height))) / 2 + 8
    matrix[:, 2] = np.divide(SIZE, 2) + random.uniform(-slack, slack) - matrix[:, :2] @ (width / 2, height / 2)
    placed = cv2.warpAffine(image, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)
    label = cv2.warpAffine(mask, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)
    own = cv2.warpAffine(mask, matrix, SIZE)
    # A subject that the still's edge cuts carries on in the mirror; separate copies of it are erased.
    count, parts = cv2.connectedComponents((label > 0).astype(np.uint8))
    copies = (np.bincount(parts[own > 0], minlength=count) == 0)[parts] & (label > 0)
    if copies.any():
        placed, label = _without_subject(placed, copies), label * ~copies
    return placed, label.astype(np.float32) / 255


def _nothing(image: Array, mask: Array, random: Generator) -> Array:
    """A picture with no subject: a plain colour or an out-of-focus background."""
    if random.random() < 0.4:
        return np.full_like(image, random.integers(256, size=3) * random.random())
    return cv2.GaussianBlur(_without_subject(image, mask), (0, 0), random.uniform(1, 6))


def _noise(random: Generator, cells: int, channels: int = 1) -> Array:
    coarse = random.standard_normal((cells, cells + 1, channels), np.float32)
    return cv2.resize(coarse, HALF, interpolation=cv2.INTER_CUBIC)


def _speed(image: Array, movers: list[Array], random: Generator, brisk: bool) -> Array:
    """Invent a neighbouring frame and measure it as the product does, so that the faults are real ones."""
    if not brisk and random.random() < (0.05 if movers else 0.35):
        return np.zeros((HEIGHT, WIDTH), np.float32)
    gray = resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), HALF)
    place = pixel_grid(HALF) / HALF[0] - np.float32([0.5, 0.375])
    pace = np.exp(random.uniform(-1.8, 0.9))
    camera = random.normal(0, pace, 2) + place @ random.normal(0, 0.6 * pace, (2, 2))
    background = (camera * (random.random() < 0.75)).astype(np.float32)
    for _ in range(random.integers(4)):  # Parallax, water, leaves and passers-by.
        shade = cv2.GaussianBlur(gray, (0, 0), 2) / np.float32(50)
        field = _noise(random, random.integers(2, 7)) + random.normal() * shade + random.normal(0, 4) * place[..., 1]
        patch = field > np.quantile(field[::4, ::4], random.uniform(0.6, 0.98))
        drift = random.normal(0, 0.5, 2) + random.uniform(0, 0.5) * _noise(random, 10, 2)
        background += (patch[..., None] * drift * pace * random.random()).astype(np.float32)
    other = warp(gray, background)
    for mask in movers:
        heading = random.uniform(0, 2 * np.pi)
        travel = np.array([np.cos(heading), 0.6 * np.sin(heading)]) * random.uniform(0.1, 2)
        limbs = random.uniform(0.1, 0.8) * _noise(random, random.integers(3, 10), 2)
        own_pace = max(pace, random.uniform(1, 3) / max(np.linalg.norm(travel), 0.7)) if brisk else pace
        own = (background.mean((0, 1)) + own_pace * (travel + limbs)).astype(np.float32)
        other = _blend(other, warp(gray, own), warp(resize(mask, HALF), own).clip(0, 1))
    other = cv2.add(other, random.normal(0, random.uniform(0, 2), other.shape), dtype=cv2.CV_8U)
    flow = dense_flow(gray, other, _SEARCHES[random.choice(3, p=(0.6, 0.15, 0.25))])
    speed = length(flow - camera_flow(flow)) * np.float32(24 / HALF[0])
    return resize(relative_speed(cv2.GaussianBlur(speed, (0, 0), random.uniform(0.2, 1.2))), SIZE)


def _caption(image: Array, random: Generator) -> tuple[Array, Array]:
    """Write a title or caption on the picture. The label covers its lines."""
    canvas, label = Image.fromarray(image), np.zeros((HEIGHT, WIDTH), np.float32)
    draw = ImageDraw.Draw(canvas)
    size = int(np.exp(random.uniform(np.log(7), np.log(38))))
    font = ImageFont.truetype(_FONTS[random.integers(len(_FONTS))], size)
    colours = [(255, 255, 255), (255, 255, 255), (0, 0, 0), tuple(map(int, random.integers(256, size=3)))]
    dark = image.mean() < 60
    colour = colours[0 if dark and random.random() < 0.7 else random.integers(4)]
    style = {"font": font, "anchor": "mm", "stroke_width": int(random.random() < 0.3)}
    case = [str.upper, str.title, str.lower][random.integers(3)]
    x, y = WIDTH * random.triangular(0.15, 0.5, 0.85), HEIGHT * random.uniform(0.08, 0.92)
    for line in range(random.integers(1, 4)):
        letters = random.choice(
            list(string.ascii_lowercase + "aeiot     "), max(4, int(random.uniform(90, 420) / size))
        )
        where, words = (x, y + 1.25 * size * line), case("".join(letters).strip() or "title")
        draw.text(where, words, fill=colour, stroke_fill=(0, 0, 0) if sum(colour) > 300 else "white", **style)
        left, top, right, bottom = (max(0, round(edge)) for edge in draw.textbbox(where, words, **style))
        label[top:bottom, left:right] = 1
    return np.array(canvas), label


def _degrade(image: Array, random: Generator) -> Array:
    """Exposure, colour, blur and compression as cameras and codecs leave them."""
    saturation = 0 if random.random() < 0.1 else random.uniform(0.5, 1.3)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(random.normal(0, 0.05, (3, 1)))
    gain, lift, gamma = random.triangular(0.4, 1, 1.25), random.triangular(-15, 0, 35), np.exp(random.normal(0, 0.2))
    curve = (255 * gain * np.linspace(0, 1, 256) ** gamma + lift).clip(0, 255).astype(np.uint8)
    image = cv2.LUT(cv2.transform(image, mix), curve)
    if random.random() < 0.25:
        image = cv2.blur(image, (int(random.choice([1, 3, 3, 5])), int(random.choice([1, 1, 3]))))
    if random.random() < 0.2:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 85))])[1]
        image = cv2.imdecode(packed, cv2.IMREAD_COLOR)
    return image
