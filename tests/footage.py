"""Made-up footage with known answers, and ways to write and read it that do not go through the product."""

import shutil
import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from skimage import data

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "samples" / "demo.mp4"
SIZE = 320, 180
VIDSAL = [sys.executable, "-m", "vidsal_av"]
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the ffmpeg program is not installed")


@cache
def _ground(name):
    photo, tint = {"grass": (data.grass, (0.55, 0.9, 0.4)), "gravel": (data.gravel, (0.6, 0.7, 0.95))}[name]
    return (cv2.GaussianBlur(photo(), (0, 0), 1.5)[..., None] * tint).astype(np.uint8)


@cache
def _cup():
    alpha = np.zeros((400, 600), np.uint8)
    cv2.ellipse(alpha, (278, 232), (200, 158), 0, 0, 360, 255, -1)
    cv2.ellipse(alpha, (290, 112), (120, 96), 0, 0, 360, 255, -1)
    return cv2.resize(np.dstack([data.coffee(), alpha])[:, 78:478], (160, 160), interpolation=cv2.INTER_AREA)


def scene(*places, size=SIZE, pan=0.0, ground="grass", side=0.42):
    """Coffee cups at (x, y) shares of the picture, as RGB and a boolean mask. `pan` is a share of the width."""
    scale = max(size) / 400
    view = np.array([[scale, 0, -pan * size[0]], [0, scale, 0]])
    image = cv2.warpAffine(_ground(ground), view, size, borderMode=cv2.BORDER_REFLECT)
    mask, extent = np.zeros(size[::-1], bool), side * min(size)
    for x, y in places:
        place = np.array([[extent / 160, 0, x * size[0] - extent / 2], [0, extent / 160, y * size[1] - extent / 2]])
        layer = cv2.warpAffine(_cup(), place, size)
        inside = layer[..., 3] > 127
        image[inside], mask = layer[..., :3][inside], mask | inside
    return image, mask


def sliding(count, start=0.25, end=0.6, **look):
    """Images and masks of a cup that slides across."""
    images, masks = zip(*(scene((x, 0.55), **look) for x in np.linspace(start, end, count)), strict=True)
    return list(images), list(masks)


def as_frames(images, rate=24, times=None, format="yuv420p"):
    frames = []
    for number, image in enumerate(images):
        frame = av.VideoFrame.from_ndarray(image, "rgba" if image.shape[2] == 4 else "rgb24").reformat(format=format)
        frame.pts, frame.time_base = (
            round(12000 * (number / rate if times is None else times[number])),
            Fraction(1, 12000),
        )
        frames.append(frame)
    return frames


def write(path, images, rate=24, times=None, codec="libx264", format="yuv420p", sound=False, turn=None, **tags):
    with av.open(f"file:{path}", "w") as output:
        options = {"libx264": {"crf": "12", "preset": "veryfast"}, "libx265": {"x265-params": "log-level=none"}}
        video = output.add_stream(codec, rate, tags.pop("options", options.get(codec)), time_base=Fraction(1, 12000))
        tags |= {"height": images[0].shape[0], "width": images[0].shape[1], "pix_fmt": format}
        for name, value in tags.items():
            setattr(video.codec_context, name, value)
        if turn:
            video.set_display_rotation(*turn)
        if sound:
            audio = output.add_stream("aac", 48000, layout="mono")
            samples = np.sin(np.arange(48000 * len(images) // rate, dtype=np.float32) / 20)[None] / 4
            tone = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            tone.rate, tone.pts = 48000, 0
            output.mux(audio.encode(tone) + audio.encode())
        for frame in as_frames(images, rate, times, format):
            output.mux(video.encode(frame))
        output.mux(video.encode())
    return path


def frames_of(path, stream=0):
    with av.open(f"file:{path}") as container:
        return list(container.decode(video=stream))


def pictures(path, format="rgb24", stream=0):
    return np.array([frame.to_ndarray(format=format) for frame in frames_of(path, stream)])


def times_of(path):
    return np.array([frame.time for frame in frames_of(path)])


def packets(path, **which):
    with av.open(f"file:{path}") as container:
        return [bytes(packet) for packet in container.demux(**which) if packet.size]


def overlap(values, mask):
    """Intersection over union of a map above one half and a mask."""
    found = cv2.resize(values.astype(np.float32), mask.shape[::-1]) > 0.5
    return (found & mask).sum() / (found | mask).sum()


def left_edges(whole, parts):
    """Where each full-height gray crop lies in its gray source frame."""
    return np.array([cv2.matchTemplate(a, b, cv2.TM_SQDIFF).argmin() for a, b in zip(whole, parts, strict=True)])


def ffmpeg(*arguments):
    line = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout


def command(*arguments, **settings):
    return subprocess.run([*VIDSAL, *map(str, arguments)], capture_output=True, timeout=120, **settings)
