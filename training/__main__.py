"""Make the shipped networks. Each step skips what is done, so run it again to resume. docs/model.md has the data."""

import argparse
import subprocess
from pathlib import Path

from . import subject
from .data.sources import SETS, Folders, gather
from .faces import negatives, reader
from .material import MASKED, VIEWED, Material, for_attention_teacher, for_people_teacher, names_in
from .speech import models as speech
from .teachers import attention, faces, features, motion, people

MODELS = Path(__file__).parents[1] / "vidsal_av" / "models"
GAZE_CLIPS = ("BQSquare", "BasketballDrill", "Keiba", "PartyScene", "hall", "mobile", "soccer")


def gather_pictures(folders: Folders) -> None:
    for name in SETS:
        gather(name, folders)
    faces.label(folders.work, names_in(folders.work, *SETS))
    motion.gather(folders.work, [folders.data / "gaze" / name for name in GAZE_CLIPS])


def label_attention(folders: Folders) -> None:
    work = folders.work
    viewed, frames = names_in(work, *VIEWED), names_in(work, "gaze")
    names = viewed + frames + for_attention_teacher(work)
    features.extract(work, names)
    attention.label(work, viewed, names)
    motion.fit(work, frames)


def label_people(folders: Folders) -> None:
    work = folders.work
    selfie = [work / "mediapipe/bin/python", "-m", "training.teachers.selfie"]
    subprocess.run([*selfie, work, *MASKED, "seated", "everyday", "wider"], check=True)
    people.label(work, names_in(work, *MASKED), for_people_teacher(work))


def train_objectness(folders: Folders) -> None:
    material = Material(folders)
    network = subject.train(material, folders.work / "objectness.pt")
    subject.save(network, material, MODELS / "objectness.onnx")


def label_faces(folders: Folders) -> None:
    python = folders.work / "mediapipe/bin/python"
    subprocess.run([python, "-m", "training.teachers.mesh", folders.data, folders.work], check=True)
    negatives.mine(folders.work)


def train_face_reader(folders: Folders) -> None:
    reader.train(folders.work, MODELS)


def train_speech(folders: Folders) -> None:
    speech.train(folders.data, folders.work, MODELS)


_IN_ORDER = (
    gather_pictures,
    label_attention,
    label_people,
    train_objectness,
    label_faces,
    train_face_reader,
    train_speech,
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
