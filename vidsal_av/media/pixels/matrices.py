"""Converts frames whose YUV matrix FFmpeg's scaler refuses."""

import av
import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, size_of

from .colour import BT709, BT2020, HLG, PQ, is_full_range, light_of, signal_of, yuv_of
from .planes import copied, depth, planes

YCGCO, CONSTANT_LUMINANCE, ICTCP = 8, 10, 14
_SCALER_KNOWS = {0, 1, 2, 4, 5, 6, 7, BT2020}
# ITU-R BT.2100, tables 6 and 7.
_LMS_OF_RGB = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
_ICTCP_OF_LMS = {
    PQ: np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096,
    HLG: np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096,
}


def needs_usual_matrix(frame: av.VideoFrame) -> bool:
    return frame.colorspace not in _SCALER_KNOWS


def with_usual_matrix(frame: av.VideoFrame) -> av.VideoFrame:
    """A planar frame's colours under BT.709's or BT.2020's matrix. One that we do not know is only renamed."""
    result = copied(frame)
    result.colorspace = 0 if frame.format.is_rgb else BT2020 if frame.color_primaries == BT2020 else BT709
    to_rgb = {YCGCO: _from_ycgco, CONSTANT_LUMINANCE: _from_constant_luminance, ICTCP: _from_ictcp}
    if frame.colorspace not in to_rgb or frame.format.is_rgb or len(frame.planes) < 3:
        return result
    unit = 2 ** (depth(frame) - 8)
    size = frame.width, frame.height
    zeros, spans = ((0, 128, 128), (255, 255, 255)) if is_full_range(frame) else ((16, 128, 128), (219, 224, 224))
    stored = np.dstack([cv2.resize(plane, size) for plane in planes(frame)[:3]]) / np.float32(unit)
    rgb = to_rgb[frame.colorspace](
        (stored - np.array(zeros, np.float32)) / np.array(spans, np.float32), frame.color_trc
    )
    converted = yuv_of(rgb.clip(0, 1).reshape(-1, 3), result).reshape(rgb.shape)
    for plane, values in zip(planes(result), np.moveaxis(converted, 2, 0), strict=False):
        plane[:] = cv2.resize(values, size_of(plane), interpolation=cv2.INTER_AREA) + 0.5
    return result


def _from_ycgco(values: Array, _transfer: int) -> Array:
    return cv2.transform(values, np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]]))


def _from_constant_luminance(values: Array, transfer: int) -> Array:
    """ITU-R BT.2020, table 4."""
    luma, to_blue, to_red = np.moveaxis(values, 2, 0)
    blue = luma + to_blue * np.where(to_blue < 0, 1.9404, 1.5816)
    red = luma + to_red * np.where(to_red < 0, 1.7184, 0.9936)
    green = (light_of(luma, transfer) - 0.2627 * light_of(red, transfer) - 0.0593 * light_of(blue, transfer)) / 0.678
    return np.dstack([red, signal_of(green, transfer), blue])


def _from_ictcp(values: Array, transfer: int) -> Array:
    transfer = HLG if transfer == HLG else PQ
    cones = light_of(cv2.transform(values, np.linalg.inv(_ICTCP_OF_LMS[transfer])), transfer)
    return signal_of(cv2.transform(cones, np.linalg.inv(_LMS_OF_RGB)), transfer)
