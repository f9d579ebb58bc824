"""The commands by name. Their modules are imported only when needed, so that `--help` answers at once."""

from importlib import import_module
from typing import Any

VIDEO_JOBS = {
    "crop": "Reframe a video or image around its subject.",
    "thumbnail": "Write the best stills.",
    "cutout": "Cut the subject out of its background.",
    "encode": "Encode with more of the bits on the subject.",
    "overlay": "Draw the saliency map over a video.",
    "heatmap": "Write the saliency map alone, in colour.",
    "mask": "Write the map as a gray video, images or boxes.",
    "analyze": "Store the analysis for other commands to reuse.",
    "subjects": "List and number the people and objects in each shot.",
    "inspect": "Show each stage of a chain side by side.",
}
LEARNING_JOBS = {
    "evaluate": "Score a chain on labelled clips.",
    "train": "Fit a chain's integrator to labelled clips.",
}
FUNCTIONS = [*VIDEO_JOBS, "draw", "batch", *LEARNING_JOBS]


def job_class(name: str) -> Any:
    module = import_module(f"vidsal_av.{'learning' if name in LEARNING_JOBS else 'jobs'}.{name}")
    return getattr(module, f"{name.title()}Job")
