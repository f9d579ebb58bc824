"""Store what MediaPipe's selfie segmenter sees in each picture, as a second opinion for the teacher of people.

MediaPipe pins NumPy and brings its own OpenCV, so this runs in an environment of its own.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from mediapipe.python.solutions.selfie_segmentation import SelfieSegmentation

from training.data.store import Layer

_SIDE = 128


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="+")
    options = parser.parse_args()
    images, segmenter = Layer(options.work, "image"), SelfieSegmentation()

    def opinion(name: str) -> np.ndarray:
        chances = segmenter.process(images[name]).segmentation_mask
        return cv2.convertScaleAbs(cv2.resize(chances, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), alpha=255)

    Layer(options.work, "selfie").fill([name for each in options.sets for name in images.names(each)], opinion)


if __name__ == "__main__":
    main()
