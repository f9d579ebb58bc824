"""Images of linear light come out as a viewer shows them."""

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import vidsal_av as vidsal

pytestmark = pytest.mark.filterwarnings("error")
LIGHT = (0.2140, 0.0513, 3.0)  # sRGB's levels 127.5 and 64, and more than white.
LEVELS = (127.5, 64, 255)


def write_exr(path, values, format, precision):
    """`values` are in the order of the format's planes."""
    frame, codec = av.VideoFrame(32, 32, format), av.CodecContext.create("exr", "w")
    for plane, value in zip(frame.planes, values, strict=True):
        plane.update(np.full(plane.buffer_size // 4, value, np.float32).tobytes())
    codec.width, codec.height, codec.pix_fmt, codec.options = 32, 32, format, {"format": precision}
    path.write_bytes(bytes(codec.encode(frame)[0]))
    return path


def shown(source, **options):
    output = source.with_name("out.png")
    vidsal.overlay(source, output, opacity=0, chain="fast", overwrite=True, **options)
    with Image.open(output) as image:
        return image.convert("RGBA").getpixel((16, 16))


@pytest.mark.parametrize("precision", ["half", "float"])
def test_exr(tmp_path, precision):
    red, green, blue = LIGHT
    cases = [
        ("gbrpf32le", (green, blue, red), (*LEVELS, 255)),
        ("gbrapf32le", (green / 2, blue / 2, red / 2, 0.5), (*LEVELS, 127.5)),
        ("gbrpf32le", (np.nan, np.inf, -1), (0, 0, 255, 255)),
        ("grayf32le", (red,), (127.5, 127.5, 127.5, 255)),
    ]
    for format, values, expected in cases:
        assert shown(write_exr(tmp_path / "in.exr", values, format, precision)) == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("ending", ["pfm", "hdr"])
def test_other_kinds_of_image(tmp_path, ending):
    cv2.imwrite(str(tmp_path / f"in.{ending}"), np.full((32, 32, 3), (1, LIGHT[1], LIGHT[0]), np.float32))
    assert shown(tmp_path / f"in.{ending}")[:3] == pytest.approx(LEVELS, abs=4)


def test_a_gray_tiff_of_floating_point_numbers(tmp_path):
    Image.fromarray(np.full((32, 32), LIGHT[0], np.float32)).save(tmp_path / "in.tiff")
    assert shown(tmp_path / "in.tiff")[:3] == pytest.approx([127.5] * 3, abs=1.5)
