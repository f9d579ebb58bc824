"""Make demo.mp4 from scikit-image's photos: coffee, grass (CC0), astronaut and Hubble's deep field (public domain)."""

import sys
from pathlib import Path

import av
import cv2
import numpy as np
from skimage import data

WIDTH, HEIGHT, RATE, SHOT_FRAMES, SAMPLE_RATE = 640, 360, 24, 60, 48000
ASTRONAUT = [(20, 512), (15, 330), (45, 255), (110, 222), (168, 205), (176, 165), (152, 125), (152, 60), (185, 22)]
ASTRONAUT += [(235, 14), (280, 38), (297, 85), (286, 135), (268, 168), (272, 205), (330, 240), (358, 300), (365, 512)]


def cut_out(photo, draw_outline, scale):
    alpha = np.zeros(photo.shape[:2], np.uint8)
    draw_outline(alpha)
    rgba = np.dstack([photo, cv2.GaussianBlur(alpha, (0, 0), 2)])
    return cv2.resize(rgba, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def placed(image, x, y):
    return cv2.warpAffine(image, np.array([[1, 0, x], [0, 1, y]], float), (WIDTH, HEIGHT))


def shot(background, subject, pan, start, end):
    for progress in np.linspace(0, 1, SHOT_FRAMES):
        view = placed(background, -pan * progress, 0)
        layer = placed(subject, *(np.array(start) + progress * np.subtract(end, start)))
        alpha = layer[..., 3:] / 255
        yield (view + alpha * (layer[..., :3] - view.astype(float))).astype(np.uint8)


def pictures():
    def saucer_and_cup(alpha):
        cv2.ellipse(alpha, (278, 232), (200, 158), 0, 0, 360, 255, -1)
        cv2.ellipse(alpha, (290, 112), (120, 96), 0, 0, 360, 255, -1)

    lawn = cv2.GaussianBlur(cv2.resize(data.grass(), (900, 500)), (0, 0), 1.2)[..., None] * np.array([0.55, 0.9, 0.4])
    yield from shot(lawn.astype(np.uint8), cut_out(data.coffee(), saucer_and_cup, 0.42), 200, (10, 120), (170, 90))
    astronaut = cut_out(data.astronaut(), lambda alpha: cv2.fillPoly(alpha, [np.array(ASTRONAUT)], 255), 0.55)
    yield from shot(cv2.add(data.hubble_deep_field(), (14, 18, 40)), astronaut, 60, (420, 90), (330, 84))


def main(path):
    with av.open(path, "w") as output:
        video = output.add_stream("libx264", RATE, {"crf": "23"}, width=WIDTH, height=HEIGHT)
        audio = output.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=48000)
        for picture in pictures():
            output.mux(video.encode(av.VideoFrame.from_ndarray(picture)))
        time = np.arange(2 * SHOT_FRAMES * SAMPLE_RATE // RATE) / SAMPLE_RATE
        notes = np.array([262, 330, 392, 523, 392])[(2 * time).astype(int) % 5]
        tune = 0.2 * np.sin(2 * np.pi * notes * time) * np.exp(-8 * (time % 0.5))
        sound = av.AudioFrame.from_ndarray(tune[None].astype(np.float32), "fltp", "mono")
        sound.rate, sound.pts = SAMPLE_RATE, 0
        output.mux(audio.encode(sound) + audio.encode() + video.encode())


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else str(Path(__file__).with_name("demo.mp4")))
