"""Whether a frame's confidence predicts its map's error, on folders of labelled clips."""

import sys

import cv2
import numpy as np
from scipy.stats import spearmanr

import vidsal_av as vidsal
from vidsal_av.learning.clips import find_clips


def overlap(frame, mask):
    found = cv2.resize(frame.map, mask.shape[::-1]) > 0.5
    return (found & mask).sum() / (found | mask).sum()


if __name__ == "__main__":
    clips = [clip for folder in sys.argv[1:] for clip in find_clips(folder)]
    pairs = [
        (frame.confidence, overlap(frame, mask)) for clip in clips for frame, mask in clip.labelled(vidsal.Chain.load())
    ]
    confidences, overlaps = np.array(pairs).T
    print(f"rank correlation {spearmanr(confidences, overlaps).statistic:.2f}")
    for low, high in ((0, 0.6), (0.6, 0.9), (0.9, 1.01)):
        if (chosen := (low <= confidences) & (confidences < high)).any():
            print(f"| {low} to {min(high, 1)} | {chosen.sum()} frames | overlap {overlaps[chosen].mean():.2f} |")
