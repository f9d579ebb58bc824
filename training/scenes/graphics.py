"""Draws what broadcasters lay over a picture: titles, captions, lower thirds, score boxes and logos."""

import string
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from vidsal_av.vision.arrays import Array

from .pictures import HEIGHT, WIDTH
from .scene import Scene

# These come from the Debian packages that run.sh names.
_FAMILIES = ("dejavu", "liberation", "open-sans", "comic-neue", "league-spartan")
_FONTS = sorted(font for family in _FAMILIES for font in Path("/usr/share/fonts").glob(f"*/{family}/*.?tf"))
_HAN_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
_WORDS = [word for word in Path("/usr/share/dict/american-english").read_text().split() if len(word) < 8]
_SMALL_WORDS = ["a", "I", "the", "to", "and", "it's", "of", "you", "in", "that,", "is", "me.", "we", "-", "no!", "so"]
_SCORES = list(string.ascii_uppercase + 2 * string.digits + "  :-")
_FINER = 2  # Real text is drawn large and then shrunk, which leaves small print gray and soft.
_WHITE = (255, 255, 255)
Colour = tuple[int, ...]
Edges = tuple[float, float, float, float]


def with_graphics(scene: Scene, random: Generator) -> Scene:
    """Graphics are never the subject, and they stand still."""
    graphics = Graphics(scene.image, random)
    graphics.overlay()
    clear = 1 - graphics.cover
    near_text = cv2.dilate(graphics.text, np.ones((9, 25), np.uint8))
    return replace(
        scene,
        image=graphics.image(),
        speed=scene.speed * clear,
        subject=scene.subject * clear,
        text=np.maximum(scene.text * clear, graphics.text),
        text_known=np.maximum(scene.text_known, near_text),
        caption=graphics.caption,
        faces_known=scene.faces_known * clear * (1 - graphics.text),
    )


class Graphics:
    """A picture being drawn on.

    `text` marks its lines of text, `caption` those that viewers must read, and `cover` all that hides the scene.
    """

    def __init__(self, image: Array, random: Generator) -> None:
        self._canvas = Image.fromarray(cv2.resize(image, None, fx=_FINER, fy=_FINER, interpolation=cv2.INTER_NEAREST))
        self._draw = ImageDraw.Draw(self._canvas, "RGBA")
        self._random = random
        self._is_han = random.random() < 0.25
        self.text, self.caption, self.cover = np.zeros((3, HEIGHT, WIDTH), np.float32)

    def image(self) -> Array:
        return np.array(self._canvas.reduce(_FINER))

    def overlay(self) -> None:
        """Marks are drawn first, so that they do not hide what must be read."""
        marks = {self._wordmark: 0.4, self._tool_bar: 0.1, self._watermark: 0.12, self._logo: 0.35}
        marks |= {self._score_box: 0.25, self._ticker: 0.12, self._status: 0.12}
        for draw, chance in marks.items():
            if self._random.random() < chance:
                draw()
        captions = [self._subtitle, self._lower_third, self._title, lambda: None]
        captions[self._random.choice(4, p=(0.42, 0.22, 0.14, 0.22))]()

    def slide(self, paper: Colour) -> None:
        """A heading over some points."""
        random, ink = self._random, _ink_on(paper)
        top, size = random.uniform(12, 50), random.uniform(9, 20)
        self._write((WIDTH * random.uniform(0.35, 0.55), top), size, random.uniform(80, 210), 1, ink)
        left, size = random.uniform(10, 60), random.uniform(4.5, 11)
        for row in range(random.integers(8)):
            y = top + 28 + row * size * random.uniform(1.5, 1.6)
            self._write((left, y), size, random.uniform(50, 240 - left), 1, ink, anchor="lm")

    def _title(self) -> None:
        random = self._random
        size = np.exp(random.uniform(np.log(10), np.log(50)))
        place = WIDTH * random.triangular(0.25, 0.5, 0.75), HEIGHT * random.uniform(0.1, 0.85)
        colour = self._colour() if random.random() < 0.5 else _WHITE
        width = random.uniform(max(70, 3 * size), 260)
        self._read(self._write(place, size, width, random.integers(1, 3), colour, outlined=random.random() < 0.4))

    def _subtitle(self) -> None:
        random = self._random
        size, lines = np.exp(random.uniform(np.log(6), np.log(17))), random.choice([1, 1, 2])
        y = HEIGHT * random.uniform(0.72, 0.96) - 1.25 * size * (lines - 1) if random.random() < 0.88 else 1.5 * size
        place, width = (WIDTH * random.normal(0.5, 0.06), y), random.triangular(25, 130, 290)
        colour = self._colour() if random.random() < 0.12 else (255, 255, random.choice([255, 255, 255, 0]))
        is_dark = self._canvas.resize((1, 8), Image.Resampling.BOX).convert("L").getpixel((0, 8 * y // HEIGHT)) < 130
        if is_boxed := random.random() < 0.15:
            reach = width / 2 + size / 2
            self._panel(
                (place[0] - reach, y - 0.7 * size, place[0] + reach, y + (1.25 * lines - 0.5) * size), (0, 0, 0)
            )
        outlined = not is_boxed and (not is_dark or random.random() < 0.5)
        self._read(self._write(place, size, width, lines, _WHITE if is_boxed else colour, outlined))

    def _lower_third(self) -> None:
        random = self._random
        left, top = WIDTH * random.uniform(0, 0.25), HEIGHT * random.uniform(0.65, 0.86)
        has_plates = random.random() < 0.8
        for _ in range(random.integers(1, 3)):
            size, fill = random.uniform(6, 15), self._colour()
            right = left + random.uniform(70, 260)
            if has_plates:
                self._panel((left, top, right, top + 1.5 * size), fill)
            width = (right - left - 10) * random.uniform(0.6, 1)
            ink = _ink_on(fill) if has_plates else _WHITE
            self._read(self._write((left + 5, top + 0.75 * size), size, width, 1, ink, not has_plates, "lm"))
            top += 1.5 * size

    def _ticker(self) -> None:
        size, fill = self._random.uniform(5, 10), self._colour()
        top = HEIGHT - 1.5 * size - self._random.uniform(0, 5)
        self._panel((0, top, WIDTH, top + 1.5 * size), fill)
        self._write((WIDTH / 2, top + 0.75 * size), size, 1.3 * WIDTH, 1, _ink_on(fill))

    def _status(self) -> None:
        """The small print of a game or a chat."""
        random = self._random
        size, lines = random.uniform(3.5, 7), random.integers(1, 6)
        left, top = self._corner(70, 1.25 * size * lines)
        self._write((left, top), size, random.uniform(20, 70), lines, self._colour(), anchor="lm")

    def _score_box(self) -> None:
        random = self._random
        width, size, rows = random.uniform(25, 110), random.uniform(3.5, 10), random.integers(1, 4)
        left, top = self._corner(width, 1.5 * size * rows)
        right, bottom, fill = left + width, top + 1.5 * size * rows, self._colour()
        for row in range(rows):
            upper, lower = top + 1.5 * size * row, top + 1.5 * size * (row + 1)
            divide = left + width * random.uniform(0.5, 0.9)
            self._score((left, upper, divide, lower), size, fill)
            self._score((divide, upper, right, lower), size, fill if random.random() < 0.5 else self._colour())
        self.text[_cells((left, top, right, bottom))] = 1

    def _score(self, box: Edges, size: float, fill: Colour) -> None:
        left, top, right, bottom = box
        self._panel(box, fill)
        figures = "".join(self._random.choice(_SCORES, max(1, int(1.3 * (right - left) / size))))
        middle = _FINER * (left + right) / 2, _FINER * (top + bottom) / 2
        self._draw.text(middle, figures, _ink_on(fill), self._font(size), "mm")

    def _logo(self) -> None:
        random = self._random
        width, height = random.uniform(14, 60), random.uniform(12, 30)
        left, top = self._corner(width, height)
        if random.random() < 0.5:
            shape = [self._draw.ellipse, self._draw.rectangle][random.integers(2)]
            box = np.multiply((left, top, left + width, top + height), _FINER).tolist()
            shape(box, self._colour(), self._colour(), int(random.integers(5)))
        ink = self._colour() if random.random() < 0.6 else (*_WHITE, int(random.integers(130, 255)))
        self._write((left + width / 2, top + height / 2), height * random.uniform(0.3, 0.6), width, 1, ink)

    def _wordmark(self) -> None:
        """A channel's name or address, in a corner."""
        random = self._random
        size, width, lines = random.uniform(6, 17), random.uniform(25, 75), random.choice([1, 1, 2])
        x, y = random.uniform(2, 14, 2)
        is_left, is_top = random.random() < 0.4, random.random() < 0.65
        place = x if is_left else WIDTH - x, y + size / 2 if is_top else HEIGHT - y - 1.25 * size * (lines - 0.5)
        ink = (*(self._colour() if random.random() < 0.4 else _WHITE), int(random.integers(140, 256)))
        self._write(place, size, width, lines, ink, random.random() < 0.2, "lm" if is_left else "rm")

    def _tool_bar(self) -> None:
        """A game's row of slots."""
        random = self._random
        side, count, frame = random.uniform(7, 15), random.integers(5, 11), self._colour()
        left, top = WIDTH * random.normal(0.5, 0.04) - side * count / 2, HEIGHT - side - random.uniform(0, 12)
        self._panel((left, top, left + count * side, top + side), self._colour())
        for slot in range(count):
            box = _FINER * np.array([left + slot * side, top, left + (slot + 1) * side, top + side])
            self._draw.rectangle(box.tolist(), outline=frame, width=int(random.integers(1, 3)))
            self._draw.ellipse(
                (box + _FINER * side * random.uniform(0.15, 0.4, 4) * (1, 1, -1, -1)).tolist(), self._colour()
            )

    def _watermark(self) -> None:
        """It is too faint to count as text."""
        random = self._random
        place = _FINER * WIDTH * random.uniform(0.3, 0.7), _FINER * HEIGHT * random.uniform(0.3, 0.8)
        ink = (*[int(random.choice([120, 255]))] * 3, int(random.integers(40, 100)))
        font = self._font(random.uniform(14, 36))
        self._draw.text(place, self._words(font, random.uniform(80, 180)), ink, font, "mm")

    def _panel(self, box: Edges, fill: Colour) -> None:
        opacity = 255 if self._random.random() < 0.7 else int(self._random.integers(150, 255))
        self._draw.rectangle(np.multiply(box, _FINER).tolist(), (*fill, opacity))
        self.cover[_cells(box)] = opacity == 255
        self.text[_cells(box)] = 0

    def _write(
        self,
        place: tuple[float, float],
        size: float,
        width: float,
        lines: int,
        colour: Colour,
        outlined: bool = False,
        anchor: str = "mm",
    ) -> list[Edges]:
        """The edges of each line."""
        random, written = self._random, []
        style = {"font": self._font(size), "anchor": anchor, "stroke_width": int(outlined * random.integers(1, 3))}
        case = [str.upper, str.title, str.lower, str.capitalize][random.integers(4)]
        for line in range(lines):
            where = _FINER * place[0], _FINER * (place[1] + 1.25 * size * line)
            words = self._words(style["font"], width * (random.uniform(0.4, 1) if line else 1), case)
            self._draw.text(where, words, fill=colour, stroke_fill=_ink_on(colour[:3]), **style)
            written.append(tuple(edge / _FINER for edge in self._draw.textbbox(where, words, **style)))
            self.text[_cells(written[-1])] = 1
        return written

    def _words(self, font: ImageFont.FreeTypeFont, width: float, case: Callable[[str], str] = str) -> str:
        """As many as fit that width, and at least one."""
        line = self._word()
        while font.getlength(case(longer := f"{line}{'' if self._is_han else ' '}{self._word()}")) < _FINER * width:
            line = longer
        return case(line)

    def _word(self) -> str:
        random = self._random
        if self._is_han:
            return "".join(map(chr, random.integers(0x4E00, 0x6400, 2))) + " " * (random.random() < 0.1)
        words = _WORDS if random.random() < 0.55 else _SMALL_WORDS
        return words[random.integers(len(words))]

    def _read(self, lines: list[Edges]) -> None:
        for line in lines:
            self.caption[_cells(line)] = 1

    def _font(self, size: float) -> ImageFont.FreeTypeFont:
        return _font(_HAN_FONT if self._is_han else _FONTS[self._random.integers(len(_FONTS))], round(_FINER * size))

    def _corner(self, width: float, height: float) -> tuple[float, float]:
        x, y = self._random.uniform(2, 26, 2)
        return self._random.choice([x, WIDTH - width - x]), self._random.choice([y, HEIGHT - height - y])

    def _colour(self) -> Colour:
        levels = self._random.choice([0, 30, 120, 220, 255], 3 if self._random.random() < 0.65 else 1)
        return tuple(map(int, np.resize(levels, 3)))


def _ink_on(fill: Colour) -> Colour:
    return (0, 0, 0) if sum(fill) > 380 else (255, 255, 255)


def _cells(box: Edges) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(edge)) for edge in box)
    return slice(top, bottom), slice(left, right)


@lru_cache(maxsize=2048)
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
