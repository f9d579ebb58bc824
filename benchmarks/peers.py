"""The analysis alone beside MediaPipe, smartcrop and OpenCV, on labelled clips. Each peer gets its own environment."""

import argparse
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import numpy as np

PEERS = {
    "smartcrop": ["smartcrop"],
    "mediapipe": ["mediapipe==0.10.21"],
    "spectral-residual": ["opencv-contrib-python-headless"],
    "fine-grained": ["opencv-contrib-python-headless"],
}
SAMPLES = 12  # Peers look at frames one by one, so a sample of them says as much.


def peer_maps(name, images):
    """Runs in the peer's environment. smartcrop's map is its detail, skin and saturation under its own weights."""
    if name == "smartcrop":
        import smartcrop
        from PIL import Image

        peer = smartcrop.SmartCrop()
        for image in images:
            skin, detail, colour = np.moveaxis(
                np.array(peer.prepare_features_image(Image.fromarray(image))) / 255, 2, 0
            )
            weighted = skin * (detail + peer.skin_bias) * peer.skin_weight + detail * peer.detail_weight
            yield weighted + colour * (detail + peer.saturation_bias) * peer.saturation_weight
    elif name == "mediapipe":
        import mediapipe

        peer = mediapipe.solutions.selfie_segmentation.SelfieSegmentation(model_selection=0)
        yield from (peer.process(image).segmentation_mask.copy() for image in images)
    else:
        import cv2

        cv2.setNumThreads(1)
        kind = "SpectralResidual" if name == "spectral-residual" else "FineGrained"
        peer = getattr(cv2.saliency, f"StaticSaliency{kind}_create")()
        yield from (peer.computeSaliency(image[..., ::-1].copy())[1] for image in images)


def run_peer(name, folder):
    seconds = 0
    for path in folder.glob("images-*.npy"):
        made = peer_maps(name, np.load(path))
        first, started = next(made), time.process_time()  # Its start-up is not counted.
        maps = np.array([first, *made])
        seconds += (time.process_time() - started) * len(maps) / max(len(maps) - 1, 1)
        np.save(
            folder / path.name.replace("images", "maps"), np.round(255 * maps / max(maps.max(), 1e-9)).astype(np.uint8)
        )
    print(seconds)


def main(data, environments):
    import cv2

    import vidsal_av as vidsal
    from vidsal_av.learning.clips import find_clips
    from vidsal_av.learning.metrics import Measures

    cv2.setNumThreads(1)
    clips, truths = find_clips(data), []
    with tempfile.TemporaryDirectory() as scratch:
        folder, videos = Path(scratch), []
        for index, clip in enumerate(clips):
            labelled = list(clip.labelled(vidsal.Chain.load("fast")))
            labelled = labelled[:: max(len(labelled) // SAMPLES, 1)]
            np.save(folder / f"images-{index}.npy", [frame.image for frame, _ in labelled])
            truths.append({frame.number: mask for frame, mask in labelled})
            videos.append([frame.image for _, frame in clip.analysed(vidsal.Chain.load("fast"))])

        def row(name, maps, milliseconds):
            measures = [
                Measures.of(zip(each, masks.values(), strict=True)) for each, masks in zip(maps, truths, strict=True)
            ]
            print(f"| {name} | {Measures.mean(measures).scores().max_f:.3f} | {milliseconds:.1f} |", flush=True)

        print("| method | maxF | CPU ms per frame |")
        for chain in ("default", "fast", "classic"):
            list(vidsal.saliency(videos[0][:3], chain))
            started = time.process_time()
            maps = [[frame.map for frame in vidsal.Chain.load(chain, rate=24).run(images)] for images in videos]
            milliseconds = 1000 * (time.process_time() - started) / sum(map(len, videos))
            row(
                chain,
                [[np.uint8(255 * each[n]) for n in masks] for each, masks in zip(maps, truths, strict=True)],
                milliseconds,
            )
        for name, packages in PEERS.items():
            python = environments / packages[0] / "bin" / "python"
            if not python.exists():
                venv.create(python.parents[1], with_pip=True)
                subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
            seconds = float(subprocess.check_output([python, __file__, folder, "--peer", name]))
            row(
                name,
                [np.load(folder / f"maps-{i}.npy") for i in range(len(clips))],
                1000 * seconds / sum(map(len, truths)),
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--environments", type=Path, default=Path("build/peers"), help="where they are kept")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    sys.exit(run_peer(options.peer, options.folder) if options.peer else main(options.folder, options.environments))
