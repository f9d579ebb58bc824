"""Files whose flags, tags or edges would mislead."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from footage import as_frames, ffmpeg, frames_of, needs_ffmpeg, pictures, scene, sliding, write
from skimage import data

import vidsal_av as vidsal


def plain(source, output, **options):
    return vidsal.overlay(source, output, opacity=0, chain="fast", **options)


def panning(count, down=2):
    return [data.astronaut()[down * n :, 4 * n :][:240, :320].copy() for n in range(count)]


@pytest.mark.parametrize("flags", ["+ildct+ilme", "-ildct"])
@pytest.mark.parametrize("down", [1, 2])
def test_interlacing_is_judged_by_the_picture(tmp_path, flags, down):
    fields, options = panning(16, down), {"flags": flags, "crf": "6"}
    woven = [
        np.where(np.arange(240)[:, None, None] % 2, odd, even)
        for even, odd in zip(fields[::2], fields[1::2], strict=True)
    ]
    plain(write(tmp_path / "combed.mp4", woven, options=options), tmp_path / "mended.mkv", codec="ffv1")
    nearest = [max(cv2.PSNR(picture, field) for field in fields) for picture in pictures(tmp_path / "mended.mkv")]
    assert min(nearest) > 25 > cv2.PSNR(woven[0], fields[0])
    plain(write(tmp_path / "whole.mp4", fields, options=options), tmp_path / "kept.mkv", codec="ffv1")
    assert np.array_equal(pictures(tmp_path / "kept.mkv", "gray"), pictures(tmp_path / "whole.mp4", "gray"))


def test_scrolling_print_is_not_taken_for_combing():
    page = np.dstack([data.page()] * 3)
    page[::9] = 0
    frames = as_frames([page[n:][:150].copy() for n in range(8)])
    assert all(out.source is given for out, given in zip(vidsal.saliency(frames, "fast"), frames, strict=True))


@pytest.mark.parametrize(("matrix", "stored"), [(8, (126, 128, 184)), (10, (126, 128, 128)), (14, (126, 128, 128))])
def test_matrices_that_the_scaler_refuses(matrix, stored):
    frame = av.VideoFrame.from_ndarray(np.tile(np.uint8(stored)[:, None, None], (1, 32, 32)), "yuv444p")
    frame.colorspace = matrix
    (seen,) = vidsal.saliency([frame], "fast")
    assert seen.image[0, 0].tolist() == pytest.approx((192, 128, 64) if matrix == 8 else (128, 128, 128), abs=3)


def test_a_clean_aperture(tmp_path):
    image = scene((0.5, 0.5))[0]
    movie = bytearray(
        write(tmp_path / "a.mov", [cv2.copyMakeBorder(image, 10, 10, 0, 0, cv2.BORDER_REFLECT)]).read_bytes()
    )
    place = movie.rfind(b"moov") - 1
    for name in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1":
        place = movie.find(name, place + 1)
        struct.pack_into(">I", movie, place - 4, struct.unpack_from(">I", movie, place - 4)[0] + 40)
    place = movie.find(b"avcC", place) - 4
    movie[place:place] = struct.pack(">I4s8I", 40, b"clap", 320, 1, 180, 1, 0, 1, 0, 1)
    (tmp_path / "in.mov").write_bytes(movie)
    plain(tmp_path / "in.mov", tmp_path / "out.mp4")
    assert cv2.PSNR(pictures(tmp_path / "out.mp4")[0], image) > 30


@pytest.mark.parametrize("level", [0, 16])
def test_bars_that_are_gray_or_hold_a_logo_and_a_subtitle(tmp_path, level):
    images = [
        cv2.copyMakeBorder(image, 30, 30, 0, 0, cv2.BORDER_CONSTANT, value=(level,) * 3) for image in sliding(12)[0]
    ]
    for number, image in enumerate(images):
        cv2.circle(image, (295, 14), 8, (255, 255, 255), -1)
        cv2.putText(image, "Go home now" * (number < 6), (100, 230), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255))
    source = write(tmp_path / "in.mp4", images)
    vidsal.crop(source, tmp_path / "path.json", aspect="9:16")
    assert [shot.height for shot in vidsal.CropPath.load(tmp_path / "path.json").shots] == [176]
    vidsal.crop(source, tmp_path / "padded.mp4", size="320x568", fit="pad", pad="black")
    assert pictures(tmp_path / "padded.mp4", "gray")[0, 380:400].max() > 180


def test_mp4_gets_only_profiles_that_phones_play(tmp_path, clip):
    opaque = [np.dstack([image, np.full((180, 320), 255, np.uint8)]) for image in sliding(2)[0]]
    source = write(tmp_path / "in.mov", opaque, codec="prores_ks", format="yuva444p10le")
    plain(source, tmp_path / "deep.mp4")
    vidsal.mask(clip, tmp_path / "mask.mp4", crf=20)
    for name, profile, format in (("deep.mp4", "Main 10", "yuv420p10le"), ("mask.mp4", "High", "yuv420p")):
        with av.open(tmp_path / name) as output:
            assert (output.streams.video[0].profile, frames_of(tmp_path / name)[0].format.name) == (profile, format)


def test_ten_bit_frames_with_and_without_a_subject(tmp_path):
    fading = [(image * min(n / 12, 1)).astype(np.uint8) for n, image in enumerate(sliding(48, size=(192, 108))[0])]
    assert vidsal.encode(write(tmp_path / "in.mp4", fading, format="yuv420p10le"), tmp_path / "out.mp4").frames == 48


@needs_ffmpeg
@pytest.mark.parametrize("name", ["out.mkv", "out.mp4"])
def test_a_copied_picture_keeps_its_containers_pixel_aspect(clip, tmp_path, name):
    ffmpeg("-i", clip, "-c", "copy", "-aspect", "4:3", tmp_path / "in.mkv")
    vidsal.mask(tmp_path / "in.mkv", tmp_path / name, track=True)
    with av.open(tmp_path / name) as output:
        assert output.streams.video[0].sample_aspect_ratio == Fraction(3, 4)
    assert np.array_equal(pictures(tmp_path / name), pictures(clip))
