"""Framing, pasting and spoiling pictures, as cameras and codecs do."""

import cv2
import numpy as np
from numpy.random import Generator

from vidsal_av.vision.arrays import Array, Size

SIZE = WIDTH, HEIGHT = 256, 192
HALF = WIDTH // 2, HEIGHT // 2
NOTHING = np.zeros((HEIGHT, WIDTH), np.float32)
EVERYTHING = NOTHING + 1


def blend(under: Array, over: Array, alpha: Array) -> Array:
    return cv2.blendLinear(over, under, alpha, 1 - alpha)


def noise(random: Generator, cells: int, channels: int = 1, size: Size = HALF) -> Array:
    """Smooth noise with about `cells` bumps each way."""
    coarse = random.standard_normal((cells, cells + 1, channels), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def framing(random: Generator, centre: Array, scale: float, size: Size = SIZE, tilt_degrees: float = 5) -> Array:
    """The affine matrix of a view of `centre`, a little tilted and stretched, and mirrored half the time."""
    matrix = cv2.getRotationMatrix2D((0, 0), random.normal(0, tilt_degrees), scale)
    matrix[:, 0] *= random.choice([-1, 1]) * np.exp(random.normal(0, 0.06))
    matrix[:, 2] = np.divide(size, 2) - matrix[:, :2] @ centre
    return matrix


def viewed(image: Array, matrix: Array, size: Size = SIZE, border: int = cv2.BORDER_REFLECT) -> Array:
    scale = np.sqrt(abs(np.linalg.det(matrix[:, :2])))
    if scale < 0.6:
        image = cv2.GaussianBlur(image, (0, 0), 0.3 / scale)
    return cv2.warpAffine(image, matrix, size, borderMode=border)


def without_subject(image: Array, mask: Array) -> Array:
    hole = cv2.dilate((mask > 0).astype(np.float32), np.ones((7, 7), np.uint8))
    known = cv2.resize(np.dstack([image, np.ones_like(hole)]) * (1 - hole[..., None]), (24, 24))
    spread = cv2.GaussianBlur(known, (0, 0), 1) + 1e-3 * cv2.GaussianBlur(known, (0, 0), 6) + 1e-9
    fill = cv2.resize((spread[..., :3] / spread[..., 3:]).astype(np.uint8), hole.shape[::-1])
    return blend(image, fill, cv2.blur(hole, (5, 5)))


def degrade(image: Array, random: Generator) -> Array:
    """Exposure, colour, blur and compression."""
    saturation = 0 if random.random() < 0.08 else random.uniform(0.5, 1.3)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(random.normal(0, 0.05, (3, 1)))
    gain = random.uniform(0.3, 0.7) if random.random() < 0.12 else random.triangular(0.65, 1, 1.25)
    lift, gamma = random.triangular(-15, 0, 30), np.exp(random.normal(0, 0.2))
    curve = (255 * gain * np.linspace(0, 1, 256) ** gamma + lift).clip(0, 255).astype(np.uint8)
    image = cv2.LUT(cv2.transform(image, mix), curve)
    if random.random() < 0.08:  # Stage lights, and a wrong white balance.
        image = cv2.transform(image, np.diag(np.exp(random.normal(0, 0.25, 3))))
    if random.random() < 0.2:
        image = cv2.blur(image, (int(random.choice([1, 3, 3, 5])), int(random.choice([1, 1, 3]))))
    if random.random() < 0.2:
        packed = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 85))])[1]
        image = cv2.imdecode(packed, cv2.IMREAD_COLOR)
    return image
