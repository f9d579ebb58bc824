"""Made-up people: scikit-image's astronaut (public domain), with lips, a voice and a hand that do as they are told."""

from functools import cache

import av
import cv2
import numpy as np
from footage import as_frames
from skimage import data

import vidsal_av as vidsal
from vidsal_av.vision.box import Box

SIZE, RATE, SOUND_RATE = (640, 360), 24, 16000
_FACE, _LIPS = Box(178, 72, 272, 172), (224, 146)  # In the photograph's pixels.
_SCALE = 0.85


@cache
def _outline():
    alpha = np.zeros((512, 512), np.uint8)
    cv2.ellipse(alpha, (226, 104), (72, 88), 0, 0, 360, 255, -1)
    shoulders = [(185, 180), (265, 180), (300, 225), (345, 260), (350, 512), (60, 512), (40, 290), (120, 220)]
    return cv2.blur(cv2.fillPoly(alpha, [np.array(shoulders)], 255), (3, 3))


@cache
def _photograph():
    return np.dstack([data.astronaut(), _outline()])


@cache
def _with_lips(opening):
    """The jaw drops, and shows the dark of the mouth."""
    rows, columns = np.indices((512, 512), np.float32)
    jaw = np.exp(-(((columns - _LIPS[0]) / 34) ** 4)) * np.clip((215 - rows) / 40, 0, 1) * (rows > _LIPS[1])
    drop = 11 * opening * jaw
    image = cv2.remap(_photograph(), columns, (rows - drop).astype(np.float32), cv2.INTER_LINEAR)
    gap = (rows > _LIPS[1]) & (rows < _LIPS[1] + drop * np.sqrt(np.clip(1 - ((columns - _LIPS[0]) / 19) ** 2, 0, 1)))
    image[gap, :3] = 45, 15, 15
    return image


def face_at(x):
    """In shares of the picture, for someone whose face is at `x`."""
    half = _SCALE * _FACE.width / 2 / SIZE[0]
    return Box(x - half, (_SCALE * _FACE.top + 20) / SIZE[1], x + half, (_SCALE * _FACE.bottom + 20) / SIZE[1])


def room(*people, hand=None):
    """People are (x, how open the lips are). Gives RGB and their mask."""
    image = (cv2.GaussianBlur(cv2.resize(data.brick(), SIZE), (0, 0), 2)[..., None] * (0.9, 1.1, 1.3)).clip(0, 255)
    mask = np.zeros(SIZE[::-1], bool)
    for x, opening in people:
        place = np.array([[_SCALE, 0, x * SIZE[0] - _SCALE * _FACE.centre[0]], [0, _SCALE, 20]])
        layer = cv2.warpAffine(_with_lips(round(opening, 1)), place, SIZE)
        image, mask = image + (layer[..., :3] - image) * (layer[..., 3:] / 255), mask | (layer[..., 3] > 127)
    image = image.astype(np.uint8)
    if hand:
        elbow, palm = np.int32([(people[0][0] * SIZE[0] + 90, 340), np.multiply(hand, SIZE)])
        cv2.line(image, elbow, palm, (225, 110, 65), 34)
        cv2.ellipse(image, palm, (22, 30), 0, 0, 360, (222, 175, 145), -1)
    return image, mask


def syllables(seconds, seed=0):
    """How open the lips are on each frame of speech."""
    random = np.random.default_rng(seed)
    peaks = random.uniform(0.3, 1, round(seconds * 12))
    peaks[::2] = 0
    times = np.cumsum(random.choice([0.09, 0.12, 0.17, 0.3], len(peaks)))
    return np.interp(np.arange(round(seconds * RATE)) / RATE, times - times[0], peaks)


def voice_of(lips, delay=0.0):
    """Samples of vowels that open with the lips: a buzz of wandering pitch, through three resonances."""
    times = np.arange(len(lips) * SOUND_RATE // RATE) / SOUND_RATE
    opening = np.interp(times - delay, np.arange(len(lips)) / RATE, lips)
    pitch = 125 + 18 * np.sin(4.3 * times) + 15 * opening
    formants = (300 + 450 * opening, 90), (1500 + 450 * np.sin(17 * times), 140), (2600, 220)
    harmonics = np.arange(1, 45)[:, None]
    gains = sum(1 / (1 + ((harmonics * pitch - middle) / width) ** 2) for middle, width in formants) / harmonics
    return opening * (gains * np.sin(2 * np.pi * harmonics * pitch.cumsum() / SOUND_RATE)).sum(axis=0)


def film(path, images, *tracks):
    """Each sound track is its samples, or a list of them for stereo."""
    with av.open(f"file:{path}", "w") as output:
        video = output.add_stream("libx264", RATE, {"crf": "14", "preset": "ultrafast"})
        video.codec_context.height, video.codec_context.width = images[0].shape[:2]
        tracks = [np.atleast_2d(each).astype(np.float32) for each in tracks]
        layouts = [("mono", "stereo")[len(each) - 1] for each in tracks]
        streams = [output.add_stream("aac", SOUND_RATE, layout=layout) for layout in layouts]
        for samples, layout, audio in zip(tracks, layouts, streams, strict=True):
            sound = av.AudioFrame.from_ndarray(samples, "fltp", layout)
            sound.rate, sound.pts = SOUND_RATE, 0
            output.mux(audio.encode(sound) + audio.encode())
        for frame in as_frames(images, RATE):
            output.mux(video.encode(frame))
        output.mux(video.encode())
    return path


def conversation(path, left, right, *tracks):
    return film(path, [room((0.25, a), (0.75, b))[0] for a, b in zip(left, right, strict=True)], *tracks)


def planned(video, folder, **options):
    vidsal.crop(video, folder / "path.json", **options)
    return vidsal.CropPath.load(folder / "path.json")


def shows(path, box, time):
    """Whether one of the crop path's panes holds all of the box."""
    windows = [window.box(SIZE) for window, _ in path.view(time).panes]
    return any(box.clipped(window).area > 0.99 * box.area for window in windows)
