"""The commands by name. Their modules are imported only when needed, so that `--help` answers at once."""

from importlib import import_module
from typing import Any

VIDEO_JOBS = {
    "overlay": "Draw the saliency map over a video.",
    "heatmap": "Write the saliency map alone, in colour.",
    "mask": "Write the map as a gray video, images or boxes.",
    "analyze": "Store the analysis for other commands to reuse.",
    "crop": "Reframe a video or image around its subject.",
    "thumbnail": "Write the best stills.",
    "encode": "Encode with more of the bits on the subject.",
    "cutout": "Cut the subject out of its background.",
    "inspect": "Show each stage of a chain side by side.",
}
LEARNING_JOBS = {
    "evaluate": "Score a chain on labelled clips.",
    "train": "Fit a chain's integrator to labelled clips.",
}


def job_module(name: str) -> Any:
    return import_module(f"vidsal_av.{'learning' if name in LEARNING_JOBS else 'jobs'}.{name}")


def job_class(name: str) -> Any:
    return getattr(job_module(name), f"{name.title()}Job")
