"""A review page in Chromium, worked as a person would, and footage on which any frame and place can be told apart."""

import base64
import json

import cv2
import numpy as np
from footage import pictures

import vidsal_av as vidsal

SIZE, OUTPUT, RATE = (320, 180), (90, 160), 30000 / 1001
_BITS = 7


def numbered(number):
    """Blotches of colour, under stripes that spell the frame's number from the top down."""
    blotches = np.random.default_rng(0).integers(30, 256, (6, 16, 3), np.uint8)
    image = cv2.resize(blotches, SIZE, interpolation=cv2.INTER_CUBIC)
    for bit in range(_BITS):
        image[8 * bit : 8 * bit + 8] = 255 * (number >> bit & 1)
    return image


def number_in(picture):
    """Of a picture that shows the source's full height."""
    rows = [round((8 * bit + 4) * len(picture) / SIZE[1]) for bit in range(_BITS)]
    return sum(int(picture[row].mean() > 127) << bit for bit, row in enumerate(rows))


def shot(start, *keys, **more):
    """Each key is a time and an x."""
    keyframes = [{"time": time, "x": x, "y": 0} for time, x in keys]
    return {"start": start, "width": 102, "height": 180, "keyframes": keyframes} | more


def write_path(name, shots, doubts=()):
    sizes = {key: {"width": size[0], "height": size[1]} for key, size in (("source", SIZE), ("output", OUTPUT))}
    name.write_text(json.dumps({"version": 3, **sizes, "shots": shots, "doubts": list(doubts)}))
    return name


def apart(first, second):
    """In levels, once both are small and soft, so that the encoders' noise does not count."""
    small = [cv2.resize(each, (27, 48), interpolation=cv2.INTER_AREA).astype(float) for each in (first, second)]
    return np.abs(small[0] - small[1]).mean()


class Editor:
    def __init__(self, page, folder):
        self.page = page
        self.folder = folder

    @property
    def frame(self):
        return int(self.page.text_content("#frame"))

    @property
    def changes(self):
        return self.page.locator("#changes li span").all_text_contents()[::-1]

    @property
    def message(self):
        return self.page.text_content("#message")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def go_to(self, frame):
        self.page.locator("#seek").fill(str(frame))

    def shown(self, frame=None):
        """The result's picture."""
        if frame is not None:
            self.go_to(frame)
        self.page.wait_for_selector(f"#result[data-frame='{self.frame}']")
        data = base64.b64decode(self.page.evaluate("document.querySelector('#result').toDataURL()").partition(",")[2])
        return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)

    def drag(self, selector, across, down=0, release=True):
        """By so many pixels of the source."""
        box = self.page.locator(selector).first.bounding_box()
        scale = self.page.locator("#stage").bounding_box()["width"] / SIZE[0]
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + scale * across, y + scale * down, steps=2)
        if release:
            self.page.mouse.up()

    def save(self):
        """The file, and the command that the page gives for it."""
        with self.page.expect_download() as download:
            self.press("Control+s")
        download.value.save_as(file := self.folder / download.value.suggested_filename)
        command = self.page.input_value("#command")
        self.press("Escape")
        return file, command

    def saved_path(self):
        return vidsal.CropPath.load(self.save()[0])

    def check_render(self, source, frames, **options):
        """Saves and renders the path, and finds in those frames what the page shows. Gives the path."""
        file, _ = self.save()
        vidsal.crop(source, self.folder / "out.mp4", path=file, overwrite=True, **options)
        rendered = pictures(self.folder / "out.mp4")
        assert max(apart(self.shown(frame), rendered[frame]) for frame in frames) < 5
        return vidsal.CropPath.load(file)
