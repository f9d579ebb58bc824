"""Fits the integrator's SVM, and the sigmoid that turns its margin into a probability."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from vidsal_av.analysis.filters.regions.integrator import Integrator
from vidsal_av.core.errors import InputError
from vidsal_av.vision.online import balanced

from .examples import Examples

_PENALTY = 1000  # The SVM's C, with the examples' importances summing to 1.


def fit(names: Sequence[str], clips: Sequence[Sequence[Examples]], start: Integrator | None = None) -> Integrator:
    """In one batch or, from the weights of `start`, by the online update. Each clip weighs the same."""
    frames = [frame for clip in clips for frame in clip]
    if not any(frame.subject.any() and not frame.subject.all() for frame in frames):
        raise InputError("no analysed frame has a mask with both subject and background")
    features, subject = (np.concatenate([getattr(frame, name) for frame in frames]) for name in ("features", "subject"))
    areas = np.concatenate([frame.areas / len(clip) for clip in clips for frame in clip])
    if start:
        fitted = Integrator({name: start.weights.get(name, 0) for name in names}, start.bias)
        for index in np.random.default_rng(0).permutation(len(frames)):
            fitted.update(frames[index].features, frames[index].subject, frames[index].areas)
    else:
        scale = features.std(axis=0) + 1e-3
        machine = LinearSVC(C=_PENALTY, dual=False).fit(features / scale, subject, balanced(areas, subject))
        fitted = Integrator(dict(zip(names, (machine.coef_[0] / scale).tolist(), strict=True)), machine.intercept_[0])
    # Classes keep their true sizes here, which is what makes one half a sensible threshold.
    sigmoid = LogisticRegression().fit(fitted.margins(features)[:, None], subject, areas / areas.mean())
    weights = {name: round(float(weight), 3) for name, weight in fitted.weights.items()}
    slope = max(float(sigmoid.coef_[0, 0]), 0.01)
    shift = float(sigmoid.intercept_[0])
    return Integrator(weights, round(float(fitted.bias), 3), round(slope, 3), round(shift, 3))
