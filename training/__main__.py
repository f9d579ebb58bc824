"""Make the shipped networks. Each step skips what is done, so run it again to resume. docs/model.md has the data."""

import argparse
import subprocess
from pathlib import Path

from . import subject
from .data.sources import SETS, Folders, gather
from .material import MASKED, VIEWED, Material, for_attention_teacher, for_people_teacher, names_in
from .teachers import attention, faces, features, motion, people

MODELS = Path(__file__).parents[1] / "vidsal_av" / "models"
GAZE_CLIPS = ("BQSquare", "BasketballDrill", "Keiba", "PartyScene", "hall", "mobile", "soccer")
FIRST_STAGE_STEPS = 2500
SECOND_STAGE_STEPS = 3500  # Counted from the start.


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


def label_with_teachers(folders: Folders) -> None:
    work = folders.work
    features.extract(work, for_attention_teacher(work))
    selfie = [
        work / "mediapipe/bin/python",
        "-m",
        "training.teachers.selfie",
        work,
        *MASKED,
        "seated",
        "everyday",
        "wider",
    ]
    subprocess.run(selfie, check=True)
    people.label(work, names_in(work, *MASKED), for_people_teacher(work))
    attention.label(work, names_in(work, *VIEWED), for_attention_teacher(work))


def train_second_stage(folders: Folders) -> None:
    material = Material(folders)
    material.add_teachers_labels()
    subject.train(material, folders.work / "objectness.pt", SECOND_STAGE_STEPS)


def train_third_stage(folders: Folders) -> None:
    material = Material(folders)
    material.add_teachers_labels()
    material.add_decoys()
    network = subject.train(material, folders.work / "objectness.pt", subject.STEPS)
    subject.save(network, material, MODELS / "objectness.onnx")


_IN_ORDER = (
    gather_pictures,
    fit_attention_teacher,
    train_first_stage,
    label_with_teachers,
    train_second_stage,
    train_third_stage,
)
STEPS = {step.__name__: step for step in _IN_ORDER}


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
