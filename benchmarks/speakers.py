"""How often the face with the highest chance of speaking is the one that speaks.

conversations  clips with people.json, scored on the frames in which exactly one person speaks
pairs          clips of one person talking. Each is put beside the next, so that both talk, and only one is heard
"""

import argparse
import json
from itertools import takewhile
from pathlib import Path

import av
import cv2
import numpy as np

import vidsal_av as vidsal
from vidsal_av.vision.box import Box

RATE = 25
HEIGHT = 360
PAIR_SECONDS = 5


def likeliest(frame):
    """Gives the face that is likeliest to speak, if any is at all likely."""
    speakers = [each for each in frame.subjects if each.face and each.speaking > 0.1]
    return max(speakers, key=lambda each: each.speaking).face.box if speakers else None


def conversation(clip):
    labels, right = json.loads((clip / "people.json").read_text()), []
    with av.open(clip / "video.mp4") as container:
        frames = vidsal.Chain.load().run(container.decode(*container.streams.video, *container.streams.audio))
        for frame, boxes, speaking in zip(frames, labels["boxes"], labels["speaking"], strict=False):
            if sum(speaking) == 1:
                truth, chosen = Box(*np.divide(boxes[np.argmax(speaking)], frame.size * 2)), likeliest(frame)
                right.append(chosen is not None and chosen.centred_in(truth))
    return np.mean(right) if right else np.nan


def pictures(video):
    with av.open(video) as container:
        frames = list(takewhile(lambda frame: frame.time < PAIR_SECONDS, container.decode(video=0)))
    times = [frame.time for frame in frames]
    shown = np.searchsorted(times, np.arange(0, times[-1], 1 / RATE) - 0.5 / RATE)
    width = 2 * round(HEIGHT * frames[0].width / frames[0].height / 2)
    return [frames[each].to_ndarray(format="rgb24", width=width, height=HEIGHT) for each in shown]


def pair(heard, muted):
    with av.open(heard) as container:
        sound = list(takewhile(lambda frame: frame.time < PAIR_SECONDS, container.decode(audio=0)))
    left, right = pictures(heard), pictures(muted)
    both = [np.hstack(each) for each in zip(left, right, strict=False)]
    chosen = map(likeliest, vidsal.Chain.load(rate=RATE).run([*sound, *both]))
    return np.mean([box is not None and box.centre[0] < left[0].shape[1] / both[0].shape[1] for box in chosen])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["conversations", "pairs"])
    parser.add_argument("clips", type=Path, nargs="+", help="folders that hold video.mp4")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    shares = []
    for clip, following in zip(options.clips, np.roll(options.clips, -1), strict=True):
        is_pair = options.kind == "pairs"
        shares.append(pair(clip / "video.mp4", following / "video.mp4") if is_pair else conversation(clip))
        print(f"{clip.name:20}{shares[-1]:.3f}", flush=True)
    print(f"{'mean':20}{np.nanmean(shares):.3f}")
