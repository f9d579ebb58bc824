import gc
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from footage import DEMO, sliding, write
from hypothesis import HealthCheck, settings
from people import conversation, syllables, voice_of

import vidsal_av as vidsal

settings.register_profile(
    "seeded", derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
cv2.setNumThreads(1)
os.environ.setdefault("PYTHONWARNINGS", "default::UserWarning")  # The command would hide warnings from the tests.


@pytest.fixture(autouse=True)
def short_collections():
    """Each file function ends with a collection, which would else go through every library that any test loads."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """One second of a sliding cup, with sound."""
    return write(tmp_path_factory.mktemp("clip") / "clip.mp4", sliding(24)[0], sound=True)


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """Three labelled clips in our layout."""
    root = tmp_path_factory.mktemp("labelled")
    for name, start, ground in (("a", 0.3, "grass"), ("b", 0.7, "gravel"), ("c", 0.4, "gravel")):
        images, masks = sliding(10, start, 0.5, ground=ground)
        (root / name / "masks").mkdir(parents=True)
        write(root / name / "video.mp4", images)
        for number, mask in enumerate(masks):
            cv2.imwrite(str(root / name / "masks" / f"{number:05d}.png"), mask * np.uint8(255))
    return root


@pytest.fixture
def run(tmp_path, labelled):
    """Runs a command in a folder that holds the files that examples name. It must print no Python warning."""
    (tmp_path / "clips").mkdir()
    for name in ("clip.mp4", "clips/a.mp4"):
        shutil.copy(DEMO, tmp_path / name)
    (tmp_path / "labelled").symlink_to(labelled)

    def run(*line, **environment):
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment["PYTHONWARNINGS"] = "default"
        settings = {"cwd": tmp_path, "env": os.environ | environment, "stdin": subprocess.DEVNULL}
        done = subprocess.run(line, capture_output=True, text=True, **settings)
        assert done.returncode == 0, done.stderr
        assert not re.search(r"\wWarning: ", done.stderr), done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    """Five seconds: the person on the left speaks for the first half, and the one on the right for the second."""
    speech, silence = syllables(2.5), np.zeros(60)
    left, right = np.r_[speech, silence], np.r_[silence, speech]
    video = conversation(tmp_path_factory.mktemp("talk") / "talk.mp4", left, right, voice_of(left + right))
    vidsal.analyze(video, video.with_suffix(".mkv"))
    return video
