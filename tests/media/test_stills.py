import io
import struct
from functools import cache

import numpy as np
import pillow_heif
import pytest
from footage import pictures, scene, sliding, times_of
from PIL import Image, ImageCms

import vidsal_av as vidsal

IMAGE, MASK = scene((0.5, 0.5))
pillow_heif.register_heif_opener()


@cache  # A profile holds the time at which it was made.
def swapped_profile():
    """A profile whose red is sRGB's blue, so that passing it over shows."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")


def copy(source, output):
    return vidsal.overlay(source, output, opacity=0, chain="fast")


@pytest.mark.parametrize(("name", "settings"), [("in.heic", {"tile_size": 64}), ("in.avif", {}), ("in.tiff", {})])
def test_tiles_and_alpha(tmp_path, name, settings):
    Image.fromarray(np.dstack([IMAGE, np.uint8(255) * MASK])).save(tmp_path / name, **settings)
    copy(tmp_path / name, tmp_path / "out.png")
    out = np.asarray(Image.open(tmp_path / "out.png"))
    assert ((out[..., 3] > 127) == MASK).mean() > 0.995
    assert np.abs(out[MASK, :3].astype(int) - IMAGE[MASK]).mean() < 9


def test_a_profile_stays_with_an_image_and_is_applied_for_video(tmp_path):
    Image.new("RGB", (64, 64), (200, 90, 30)).save(tmp_path / "in.png", icc_profile=swapped_profile())
    copy(tmp_path / "in.png", tmp_path / "out.png")
    copy(tmp_path / "in.png", tmp_path / "out.mp4")
    out = Image.open(tmp_path / "out.png")
    assert (out.getpixel((0, 0)), out.info["icc_profile"]) == ((200, 90, 30), swapped_profile())
    assert pictures(tmp_path / "out.mp4")[0, 0, 0] == pytest.approx((30, 90, 200), abs=4)


def test_a_turned_cmyk_jpeg_from_a_pipe(tmp_path):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(IMAGE).convert("CMYK").save(data := io.BytesIO(), "JPEG", exif=exif, quality=95)
    copy(Pipe(data.getvalue()), tmp_path / "out.png")
    assert np.abs(np.asarray(Image.open(tmp_path / "out.png")).astype(int) - np.rot90(IMAGE, -1)).mean() < 3


def test_an_animated_webp(tmp_path):
    first, *rest = map(Image.fromarray, sliding(3)[0])
    first.save(tmp_path / "in.webp", save_all=True, append_images=rest, duration=[100, 300, 50])
    copy(tmp_path / "in.webp", tmp_path / "out.mp4")
    assert times_of(tmp_path / "out.mp4") == pytest.approx([0, 0.1, 0.4])


def test_transparency_is_covered_by_a_background_or_named_as_lost(tmp_path):
    Image.fromarray(np.dstack([IMAGE, np.uint8(255) * MASK])).save(tmp_path / "in.png")
    vidsal.cutout(tmp_path / "in.png", tmp_path / "white.png", background="white")
    assert Image.open(tmp_path / "white.png").convert("RGBA").getpixel((2, 2)) == (255, 255, 255, 255)
    assert "transparency" in vidsal.thumbnail(tmp_path / "in.png", tmp_path / "flat.jpg").warnings[0]


def test_a_photo_that_is_cut_short_or_too_large(tmp_path):
    Image.fromarray(IMAGE).save(tmp_path / "in.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "in.png").read_bytes()[:9000])
    (tmp_path / "huge.tiff").write_bytes(b"II*\0" + struct.pack("<IHHHII", 8, 1, 256, 4, 1, 10**6) + bytes(300))
    for name in ("cut.png", "huge.tiff"):
        with pytest.raises(vidsal.InputError, match="cannot read"):
            copy(tmp_path / name, tmp_path / "out.png")


@pytest.mark.filterwarnings("error")
def test_a_photo_that_pillow_finds_large_brings_no_warning(tmp_path, monkeypatch):
    Image.fromarray(IMAGE).save(tmp_path / "in.jpg")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", IMAGE[..., 0].size - 1)
    assert copy(tmp_path / "in.jpg", tmp_path / "out.png").frames == 1
