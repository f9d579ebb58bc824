"""Draws what broadcasters lay over a picture: titles, captions, lower thirds, score boxes and logos."""

import string
from functools import lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from vidsal_av.vision.arrays import Array

from .pictures import HEIGHT, WIDTH

_FONTS = sorted(
    font
    for family in ("DejaVuS*.ttf", "STIXGeneral*.ttf", "cmss10.ttf", "cmb10.ttf")
    for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob(family)
    if "Display" not in font.name
)
_LETTERS = list(string.ascii_lowercase + "aeiot     ")
_SCORES = list(string.ascii_uppercase + 2 * string.digits + "  :-")
_DENSE = list("#%&@BHKMNRWXZ$")  # Printed over each other, they pass for Chinese or Japanese at this size.
_FINER = 2  # Real text is drawn large and then shrunk, which leaves small print gray and soft.
Colour = tuple[int, ...]


class Graphics:
    """A picture being drawn on. `text` marks its lines of text, and `cover` all that hides the scene."""

    def __init__(self, image: Array, random: Generator) -> None:
        self._canvas, self._random = Image.fromarray(image.repeat(_FINER, axis=0).repeat(_FINER, axis=1)), random
        self._draw = ImageDraw.Draw(self._canvas, "RGBA")
        self.text, self.cover = np.zeros((2, HEIGHT, WIDTH), np.float32)

    def drawn(self) -> Array:
        kinds = [self._title, self._lower_third, self._logo, self._paragraph, *[self._subtitle, self._score_box] * 2]
        for kind in self._random.choice(len(kinds), self._random.choice([1, 1, 2, 3]), replace=False):
            kinds[kind]()
        return np.array(self._canvas.reduce(_FINER))

    def _title(self) -> None:
        random = self._random
        size = int(np.exp(random.uniform(np.log(8), np.log(60))))
        x, y = WIDTH * random.triangular(0.15, 0.5, 0.85), HEIGHT * random.uniform(0.08, 0.85)
        colour = self._colour() if random.random() < 0.5 else (255, 255, 255)
        self._write((x, y), size, random.uniform(90, 400), random.integers(1, 3), colour, random.random() < 0.4)

    def _paragraph(self) -> None:
        """Small print on a plain panel, as on a slide."""
        random = self._random
        left, top = random.uniform(0, 0.4, 2) * (WIDTH, HEIGHT)
        right, bottom = np.add((left, top), random.uniform(0.35, 0.8, 2) * (WIDTH, HEIGHT))
        size, fill = random.uniform(4, 11), self._colour()
        self._panel((left, top, right, bottom), fill)
        lines = int(random.uniform(0.3, 0.9) * (bottom - top - size) / (1.25 * size)) + 1
        self._write(((left + right) / 2, top + 1.2 * size), size, 1.4 * (right - left), lines, _ink_on(fill), False)

    def _subtitle(self) -> None:
        random = self._random
        size = np.exp(random.uniform(np.log(5), np.log(16)))
        y = HEIGHT * random.uniform(0.68, 0.95) if random.random() < 0.75 else random.uniform(0.4, 2.5) * size
        colour = (255, 255, random.choice([255, 255, 0]))
        letters = _DENSE if random.random() < 0.2 else _LETTERS
        middle, length = (WIDTH * random.normal(0.5, 0.06), y), random.uniform(100, 380)
        is_dark = self._canvas.resize((1, 8), Image.Resampling.BOX).convert("L").getpixel((0, 8 * y // HEIGHT)) < 110
        outlined = not is_dark or random.random() < 0.4
        self._write(middle, size, length, random.integers(1, 3), colour, outlined, letters)

    def _lower_third(self) -> None:
        random = self._random
        left, right = WIDTH * random.uniform(0, 0.15), WIDTH * random.uniform(0.45, 1)
        top = HEIGHT * random.uniform(0.65, 0.88)
        for _ in range(random.integers(1, 4)):
            size = random.integers(5, 15)
            self._plate((left, top, right, top + 1.4 * size), size, _LETTERS, self._colour())
            top += 1.4 * size

    def _score_box(self) -> None:
        random = self._random
        width, size, rows = random.uniform(25, 110), random.uniform(3.5, 10), random.integers(1, 4)
        left, top = self._corner(width, 1.5 * size * rows)
        right, bottom, fill = left + width, top + 1.5 * size * rows, self._colour()
        for row in range(rows):
            upper, lower = top + 1.5 * size * row, top + 1.5 * size * (row + 1)
            divide = left + width * random.uniform(0.5, 0.9)
            self._plate((left, upper, divide, lower), size, _LETTERS if random.random() < 0.5 else _SCORES, fill)
            self._plate((divide, upper, right, lower), size, _SCORES, fill if random.random() < 0.5 else self._colour())
        self.text[round(top) : round(bottom), round(left) : round(right)] = 1

    def _logo(self) -> None:
        random = self._random
        width, height = random.uniform(14, 45), random.uniform(12, 26)
        left, top = self._corner(width, height)
        if random.random() < 0.6:
            shape = [self._draw.ellipse, self._draw.rectangle][random.integers(2)]
            box = np.multiply((left, top, left + width, top + height), _FINER).tolist()
            shape(box, self._colour(), self._colour(), int(random.integers(5)))
        ink = self._colour() if random.random() < 0.7 else (255, 255, 255, int(random.integers(130, 255)))
        self._write((left + width / 2, top + height / 2), height / 2, 1.3 * width, 1, ink, False)

    def _plate(self, box: tuple[float, float, float, float], size: float, letters: list[str], fill: Colour) -> None:
        left, top, right, bottom = box
        self._panel(box, fill)
        middle = (left + right) / 2, (top + bottom) / 2
        self._write(middle, size, 1.4 * (right - left), 1, _ink_on(fill), False, letters)

    def _panel(self, box: tuple[float, float, float, float], fill: Colour) -> None:
        left, top, right, bottom = map(round, box)
        opacity = 255 if self._random.random() < 0.75 else int(self._random.integers(170, 255))
        self._draw.rectangle(np.multiply(box, _FINER).tolist(), (*fill, opacity))
        self.cover[top:bottom, left:right], self.text[top:bottom, left:right] = 1, 0

    def _write(
        self,
        middle: tuple[float, float],
        size: float,
        length: float,
        lines: int,
        colour: Colour,
        outlined: bool,
        letters: list[str] = _LETTERS,
    ) -> None:
        random = self._random
        font = _font(random.integers(len(_FONTS)), round(_FINER * size))
        style = {"font": font, "anchor": "mm", "stroke_width": int(outlined * random.integers(1, 3))}
        case = [str.upper, str.title, str.lower][random.integers(3)] if letters is _LETTERS else str
        outline = "black" if sum(colour) > 300 else "white"
        for line in range(lines):
            where = _FINER * middle[0], _FINER * (middle[1] + 1.25 * size * line)
            for _ in range(2 if letters is _DENSE else 1):
                words = case("".join(random.choice(letters, max(2, int(length / size)))).strip() or "title")
                self._draw.text(where, words, fill=colour, stroke_fill=outline, **style)
            edges = self._draw.textbbox(where, words, **style)
            left, top, right, bottom = (max(0, round(edge / _FINER)) for edge in edges)
            self.text[top:bottom, left:right] = 1

    def _corner(self, width: float, height: float) -> tuple[float, float]:
        x, y = self._random.uniform(2, 26, 2)
        return self._random.choice([x, WIDTH - width - x]), self._random.choice([y, HEIGHT - height - y])

    def _colour(self) -> Colour:
        levels = self._random.choice([0, 30, 120, 220, 255], 3 if self._random.random() < 0.65 else 1)
        return tuple(map(int, np.resize(levels, 3)))


def _ink_on(fill: Colour) -> Colour:
    return (0, 0, 0) if sum(fill) > 380 else (255, 255, 255)


@lru_cache(maxsize=1024)
def _font(number: int, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(_FONTS[number], int(size))
