"""Make the shipped networks. Each step skips what is done, so run it again to resume. docs/model.md has the data."""

import argparse
from pathlib import Path

from . import subject
from .data.sources import SETS, Folders, gather
from .material import VIEWED, Material, names_in
from .teachers import attention, faces, features, motion

MODELS = Path(__file__).parents[1] / "vidsal_av" / "models"
GAZE_CLIPS = ("BQSquare", "BasketballDrill", "Keiba", "PartyScene", "hall", "mobile", "soccer")
FIRST_STAGE_STEPS = 2500


def gather_pictures(folders: Folders) -> None:
    for name in SETS:
        gather(name, folders)
    faces.label(folders.work, names_in(folders.work, *SETS))


def fit_attention_teacher(folders: Folders) -> None:
    work, viewed = folders.work, names_in(folders.work, *VIEWED)
    frames = motion.gather(work, [folders.data / "gaze" / name for name in GAZE_CLIPS])
    features.extract(work, viewed + frames)
    attention.label(work, viewed, viewed + frames)
    motion.fit(work, frames)


def train_first_stage(folders: Folders) -> None:
    subject.train(Material(folders), folders.work / "objectness.pt", FIRST_STAGE_STEPS)


STEPS = {step.__name__: step for step in (gather_pictures, fit_attention_teacher, train_first_stage)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the material that is not in a public repository")
    parser.add_argument("work", type=Path, help="a folder for the pictures, the labels and the checkpoints")
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS, help="run only these steps")
    options = parser.parse_args()
    for name in options.only:
        STEPS[name](Folders(options.data, options.work))


if __name__ == "__main__":
    main()
