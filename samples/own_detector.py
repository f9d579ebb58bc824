"""Steer a crop with a detector of your own: python own_detector.py INPUT OUTPUT.

This one looks for the reddest spot. A ball tracker or a product detector would add its finds in the same way.
"""

import sys

import cv2
import numpy as np

import vidsal_av as vidsal


class RedSpot(vidsal.Step):
    def apply(self, frame):
        red, green, blue = cv2.split(frame.image.astype(np.float32))
        redness = cv2.GaussianBlur(red - np.maximum(green, blue), (0, 0), 3)
        _, peak, _, (x, y) = cv2.minMaxLoc(redness)
        if peak < 60:
            return frame
        height, width = redness.shape
        # The image leaves out any black bars, while a region's box is given in the whole picture.
        box = vidsal.Box(x / width, y / height, x / width, y / height).grown(0.03, 0.05).within(frame.area)
        return frame.with_regions(vidsal.Region("object", box))


if __name__ == "__main__":
    chain = vidsal.Chain([*vidsal.Chain.load().filters, RedSpot()])
    vidsal.crop(sys.argv[1], sys.argv[2], aspect="9:16", chain=chain)
