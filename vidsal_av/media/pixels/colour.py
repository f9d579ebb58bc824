"""Between a frame's own colours and sRGB."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from vidsal_av.vision.arrays import Array, Size

from .planes import depth

PQ, HLG = 16, 18
RGB, BT709, UNSPECIFIED, BT601, BT2020 = 0, 1, 2, 6, 9
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_RED_AND_BLUE_SHARES = {BT709: (0.2126, 0.0722), 7: (0.212, 0.087), BT2020: (0.2627, 0.0593)}
_WHITE_NITS = 203  # Where paper white sits in HDR (ITU-R BT.2408).
_TO_BT709 = {
    BT2020: np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]),
    12: np.array([[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]),  # Display P3
}
_PQ_M1, _PQ_M2, _PQ_C1, _PQ_C2, _PQ_C3 = 0.1593017578125, 78.84375, 0.8359375, 18.8515625, 18.6875
_HLG_A, _HLG_B, _HLG_C = 0.17883277, 0.28466892, 0.55991073
_BRIGHTEST = 8  # Times paper white; the tone curve is flat beyond.


def is_hdr(frame: av.VideoFrame) -> bool:
    return frame.color_trc in (PQ, HLG)


def is_full_range(frame: av.VideoFrame) -> bool:
    return frame.color_range == ColorRange.JPEG or frame.format.is_rgb or frame.format.name.startswith("yuvj")


def matrix_of(frame: av.VideoFrame) -> int:
    """The frame's YUV matrix. Untagged video gets the one that players guess from its size."""
    if frame.colorspace not in (RGB, UNSPECIFIED):
        return frame.colorspace
    return BT709 if frame.width >= 1280 or frame.height > 576 else BT601


def to_srgb(frame: av.VideoFrame, size: Size, scaler: VideoReformatter, how: Interpolation = EXACT) -> Array:
    """(height, width, 3) uint8 as a standard display shows the frame, with HDR tone-mapped."""
    guessed = frame.colorspace == UNSPECIFIED and not frame.format.is_rgb and matrix_of(frame) == BT709
    wide = is_hdr(frame) or frame.color_primaries in _TO_BT709
    format = "rgb48le" if wide else "rgb24"
    converted = scaler.reformat(frame, *size, format, 1 if guessed else None, interpolation=how, threads=1)
    rgb: Array = converted.to_ndarray()
    if not wide:
        return np.ascontiguousarray(rgb)
    light = _light_table(frame.color_trc).take(rgb >> 4)
    if frame.color_primaries in _TO_BT709:
        light = cv2.transform(light, _TO_BT709[frame.color_primaries])
    return _display_table(is_hdr(frame)).take((light * (16383 / _BRIGHTEST)).astype(np.int32), mode="clip")


def from_srgb(colours: Array, frame: av.VideoFrame) -> Array:
    """(N, 3) sRGB bytes as values for the frame's first three planes. In HDR, white is paper white."""
    rgb = colours / 255
    if is_hdr(frame):
        light = rgb**2.2 @ np.linalg.inv(_TO_BT709.get(frame.color_primaries, np.eye(3))).T
        rgb = signal_of(light, frame.color_trc)
    return yuv_of(rgb, frame)


def yuv_of(rgb: Array, frame: av.VideoFrame) -> Array:
    """(N, 3) signals from 0 to 1 as values for the frame's first three planes."""
    peak, unit = 2 ** depth(frame) - 1, 2 ** (depth(frame) - 8)
    if frame.format.is_rgb:
        return rgb[:, [1, 2, 0]] * peak
    red, blue = _RED_AND_BLUE_SHARES.get(matrix_of(frame), (0.299, 0.114))
    luma = rgb @ (red, 1 - red - blue, blue)
    yuv = np.column_stack([luma, (rgb[:, 2] - luma) / (2 - 2 * blue), (rgb[:, 0] - luma) / (2 - 2 * red)])
    if is_full_range(frame):
        return np.clip(yuv * peak + np.array([0, 128, 128]) * unit, 0, peak)
    return (yuv * (219, 224, 224) + (16, 128, 128)) * unit


def light_of(signal: Array, transfer: int) -> Array:
    return np.interp(signal, np.linspace(0, 1, 4096), _light_table(transfer))


def signal_of(light: Array, transfer: int) -> Array:
    return np.interp(light, _light_table(transfer), np.linspace(0, 1, 4096))


@cache
def _light_table(transfer: int) -> Array:
    """Linear light for each 12-bit signal level, with paper white at 1."""
    signal = np.linspace(0, 1, 4096)
    if transfer == PQ:
        root = signal ** (1 / _PQ_M2)
        light = (np.maximum(root - _PQ_C1, 0) / (_PQ_C2 - _PQ_C3 * root)) ** (1 / _PQ_M1) * 10000 / _WHITE_NITS
    elif transfer == HLG:
        scene = np.where(signal < 0.5, signal**2 / 3, (np.exp((signal - _HLG_C) / _HLG_A) + _HLG_B) / 12)
        light = scene**1.2 * 1000 / _WHITE_NITS
    else:
        light = signal**2.2
    return light.astype(np.float32)


@cache
def _display_table(roll_off: bool) -> Array:
    """Display bytes for light from 0 to the brightest. Highlights roll off above half of paper white."""
    light = np.linspace(0, _BRIGHTEST, 16384)
    if roll_off:
        excess = np.maximum(light - 0.5, 0)
        light = np.minimum(light, 0.5) + 0.53 * excess / (excess + 0.53)
    return np.round(255 * np.minimum(light, 1) ** (1 / 2.2)).astype(np.uint8)
