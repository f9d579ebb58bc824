"""Objectness from scored windows, after Alexe et al. 2012 and Sun and Ling 2013."""

import cv2
import numpy as np

from .arrays import Array, fit_long_side, resize, size_of

_SIDE = 48
_SHAPES = [(5, 5), (7, 11), (11, 7), (11, 11), (11, 19), (19, 11), (17, 17), (27, 17), (17, 27)]


def window_objectness(rgb: Array) -> Array:
    """A small map, 0..1: the summed scores of the windows that cover each pixel.

    A window scores for colours unlike its surround's (chi-squared distance of Lab histograms) and
    for the spectral saliency it holds. Every shape is tried at every place, since random
    windows would flicker.
    """
    small = resize(rgb, fit_long_side(*size_of(rgb), _SIDE))
    bins = _colour_bins(small)
    spectral = spectral_residual(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY))
    ones = np.ones_like(spectral)
    total = np.zeros_like(ones)
    for shape in _SHAPES:
        around = 2 * shape[0] - 1, 2 * shape[1] - 1
        area, inside = _window_sum(ones, shape), _window_sum(bins, shape)
        ring = (_window_sum(bins, around) - inside) / np.maximum(_window_sum(ones, around) - area, 1)[..., None]
        inside /= area[..., None]
        contrast = ((inside - ring) ** 2 / (inside + ring + 1e-3)).sum(axis=2) / 2
        fits = area == shape[0] * shape[1]
        score = fits * contrast * (_window_sum(spectral, shape) / area) ** 0.25
        total += cv2.blur(score, shape, borderType=cv2.BORDER_CONSTANT)
    return total / len(_SHAPES)


def spectral_residual(gray: Array) -> Array:
    """Hou and Zhang's saliency (2007), as 0..1."""
    spectrum = np.fft.fft2(gray.astype(np.float32))
    level = np.log1p(np.abs(spectrum))
    kept = spectrum / np.exp(cv2.blur(level, (3, 3)))
    energy = cv2.GaussianBlur(np.abs(np.fft.ifft2(kept)).astype(np.float32) ** 2, (0, 0), 1.5)
    return energy / max(energy.max(), 1e-9)


def _colour_bins(rgb: Array) -> Array:
    """One channel for each of the picture's occupied Lab bins."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).astype(int)
    chroma = np.clip((lab[..., 1:] - 128 + 35) // 14, 0, 4)
    index = (lab[..., 0] // 64) * 25 + chroma[..., 0] * 5 + chroma[..., 1]
    return (index[..., None] == np.unique(index)).astype(np.float32)


def _window_sum(image: Array, shape: tuple[int, int]) -> Array:
    return cv2.boxFilter(image, -1, shape, normalize=False, borderType=cv2.BORDER_CONSTANT).reshape(image.shape)
