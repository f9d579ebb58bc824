"""Boundary strength."""

import cv2
import numpy as np

from .arrays import Array, resize, size_of


def gradient(image: Array) -> Array:
    """The length of the gradient of one channel, in levels per pixel."""
    across, down = (cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    return np.sqrt(across * across + down * down)


def boundaries(rgb: Array, scales: int = 3) -> Array:
    """The Lab gradient over several scales, as 0..1. Contours show at all of them, texture only at the finest."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    total = np.zeros(rgb.shape[:2], np.float32)
    for _ in range(scales):
        lightness, green_red, blue_yellow = map(gradient, cv2.split(lab))
        total += resize(lightness * np.float32(100 / 255) + green_red + blue_yellow, size_of(rgb))
        lab = cv2.pyrDown(lab)
    return 1 - np.exp(total / (-8 * scales))
