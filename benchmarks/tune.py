"""Fit the crop's weights to labelled clips, cross-validated by clip: tune.py ANALYSES FOLDER... See framing.py.

Every trial changes all the weights at random, and is scored on every clip. Each weight then moves in the direction in
which the score rises. A fold's move is worked out from the other folds' clips alone, and judged on its own.
"""

import argparse
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from framing import clips_in, line, means

from vidsal_av.reframe.weights import Weights

FOLDS = 5
SPREAD = 0.25  # Of each weight's logarithm, in a trial.
STEP = 0.12  # The move of a weight's logarithm, for each standard error by which it is seen to matter.
NOT_TUNED = ("zoom_gain", "rival_share", "most_risk")
NAMES = [each.name for each in fields(Weights) if each.name not in NOT_TUNED]
# What each figure is worth. The boxes cannot see that padding, panes and needless moves look worse, so those cost.
MERITS = {"clean": 0.5, "subject": 1, "text": 1, "screen": 1, "speaker": 4, "halved": -3, "kept": 4}
MERITS |= {"padded": -0.3, "paned": -0.12, "cuts": -0.015, "travel": -0.006}


def figures_of(clip, weights):
    """The masks say what one window should hold."""
    return clip.figures(clip.planned(weights, fit="crop" if clip.columns else "auto"))


def merit(figures):
    return sum(MERITS.get(name, 0) * value for name, value in figures.items())


def moved(logarithms):
    start = Weights()
    return replace(
        start,
        **{name: round(getattr(start, name) * np.exp(move), 3) for name, move in zip(NAMES, logarithms, strict=True)},
    )


def fitted(trials, merits):
    """By least squares. A slope that chance could give moves nothing."""
    slopes, residual = np.linalg.lstsq(trials, merits - merits.mean())[:2]
    errors = np.sqrt(residual / (len(trials) - len(NAMES)) * np.linalg.inv(trials.T @ trials).diagonal()) + 1e-12
    return moved(np.sign(slopes) * np.clip(STEP * (np.abs(slopes / errors) - 1), 0, 2 * SPREAD))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("analyses", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--trials", type=int, default=100)
    options = parser.parse_args()
    clips = [clip for folder in options.folders for clip in clips_in(folder, options.analyses)]
    random = np.random.default_rng(0)
    trials = random.normal(0, SPREAD, (options.trials // 2, len(NAMES)))
    trials = np.vstack([trials, -trials])
    merits = np.array([[merit(figures_of(clip, moved(trial))) for clip in clips] for trial in trials])
    folds = random.permutation(len(clips)) % FOLDS
    by_fold = [fitted(trials, merits[:, folds != fold].mean(axis=1)) for fold in range(FOLDS)]
    best = fitted(trials, merits.mean(axis=1))
    tried = {
        "before": [Weights()] * len(clips),
        "fitted": [best] * len(clips),
        "cross-validated": [by_fold[fold] for fold in folds],
    }
    for name, weights in tried.items():
        rows = list(map(figures_of, clips, weights, strict=False))
        print(f"{name}: merit {np.mean([merit(row) for row in rows]):.3f}")
        for folder in options.folders:
            print(
                line(
                    f"  {folder}",
                    means([row for row, clip in zip(rows, clips, strict=True) if clip.folder.parent == folder]),
                )
            )
    print(best)
