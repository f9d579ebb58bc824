"""Retrain the networks. Run it again to resume. docs/model.md describes the data."""

import argparse
from pathlib import Path

from . import faces, subject

MODELS = Path(__file__).parents[1] / "vidsal_av" / "models"
PRESENTERS = ["dialog1b", "full1", "half2", "half5", "head1", "prompt2", "side2"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the labelled material")
    parser.add_argument("work", type=Path, help="a folder with the teachers' labels, which also gets the checkpoints")
    parser.add_argument("-o", "--output", type=Path, default=MODELS, help="the folder for the networks")
    parser.add_argument("--only", choices=["objectness", "faces"])
    parser.add_argument(
        "--start", type=Path, help="an objectness network to go on from, instead of ImageNet's features"
    )
    parser.add_argument("--steps", type=int, default=15000, help="of the objectness network")
    parser.add_argument("--face-steps", type=int, default=14000)
    parser.add_argument("--presenters", nargs="*", default=PRESENTERS, help="the talking clips that may be trained on")
    options = parser.parse_args()
    if options.only != "faces":
        material = subject.Material(options.data, options.work / "people.zip", options.presenters)
        network = subject.train(material, options.steps, options.work / "objectness.pt", options.start)
        subject.save(network, material, options.start, options.output / "objectness.onnx")
    if options.only != "objectness":
        cuttings = faces.Cuttings(options.work / "faces.npz")
        reader = faces.train(cuttings, options.face_steps, options.work / "faces.pt")
        faces.save(reader, cuttings, options.output / "faces.onnx")


if __name__ == "__main__":
    main()
