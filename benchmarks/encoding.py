"""What `encode --crf 30` gains over a plain encode, inside labelled masks or, with --faces, the speaker's face."""

import argparse
import json
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np

import vidsal_av as vidsal

PLAIN_CRFS = (19, 24, 29, 34)


def regions_of(clip, faces):
    """By frame number."""
    if not faces:
        return {int(file.stem): cv2.imread(str(file), 0) > 127 for file in clip.glob("masks/*.png")}
    labels, regions = json.loads((clip / "people.json").read_text()), {}
    shape = next(lumas(clip / "video.mp4")).shape
    for number, (boxes, speaking) in enumerate(zip(labels["boxes"], labels["speaking"], strict=True)):
        for left, top, right, bottom in np.array(boxes)[np.array(speaking, bool)].clip(0).astype(int):
            regions.setdefault(number, np.zeros(shape, bool))[top:bottom, left:right] = True
    return regions


def lumas(video):
    with av.open(video) as container:
        yield from (frame.to_ndarray()[: frame.height] for frame in container.decode(video=0))


def measured(source, regions, **options):
    """The log of the picture's bytes, and luma PSNR inside and outside the regions."""
    with tempfile.TemporaryDirectory() as scratch:
        vidsal.encode(source, output := Path(scratch, "out.mp4"), **options)
        errors, counts = np.zeros(2), np.zeros(2)
        for number, (ours, theirs) in enumerate(zip(lumas(output), lumas(source), strict=True)):
            if number in regions:
                squared, inside = (ours.astype(np.float32) - theirs) ** 2, regions[number]
                errors += squared[inside].sum(), squared[~inside].sum()
                counts += inside.sum(), (~inside).sum()
        with av.open(output) as container:
            size = sum(packet.size for packet in container.demux(video=0))
    return np.log(size), *(10 * np.log10(255**2 * counts / errors))


def figures_of(clip, faces):
    source, regions = clip / "video.mp4", regions_of(clip, faces)
    size, subject, background = measured(source, regions, crf=30)
    sizes, subjects, backgrounds = np.array(
        [measured(source, regions, crf=crf, strength=0) for crf in PLAIN_CRFS[::-1]]
    ).T
    saving = 1 - np.exp(size - np.interp(subject, subjects, sizes))
    return saving, subject - np.interp(size, sizes, subjects), np.interp(size, sizes, backgrounds) - background


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faces", action="store_true")
    options = parser.parse_args()
    clips = [figures_of(video.parent, options.faces) for video in sorted(options.folder.glob("*/video.mp4"))]
    print("saving {:.3f}, subject's gain {:.2f} dB, background's loss {:.2f} dB".format(*np.mean(clips, axis=0)))
