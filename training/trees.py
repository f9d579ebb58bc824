"""Fit the boosted trees of the classic chain on labelled stills. It needs no PyTorch."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from scenes import HALF, SIZE, Stills, scene
from sklearn.ensemble import HistGradientBoostingClassifier

from vidsal_av.models.trees import BUILT_IN
from vidsal_av.vision.arrays import Array, resize
from vidsal_av.vision.cues import Cues
from vidsal_av.vision.slic import grid_points, lab_planes, seeds_at, slic

REGIONS, COMPACTNESS, LEAVES = 200, 20, 48


def examples(
    stills: Stills, indices: range, seed: int, first: HistGradientBoostingClassifier | None
) -> tuple[Array, Array]:
    """A random half of each scene's regions, since neighbours say much the same."""
    random, tables, labels = np.random.default_rng([seed, indices.start]), [], []
    for index in indices:
        image, speed, (subject, _) = scene(stills, index, random, crowded=False)
        lab = lab_planes(image)
        regions = slic(lab, seeds_at(lab, grid_points(SIZE, REGIONS)), REGIONS, COMPACTNESS, 3)
        cues = Cues(regions, resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), HALF), speed)
        table = cues.with_context(first.predict_proba(cues.table)[:, 1]) if first else cues.table
        chosen = random.random(len(regions)) < 0.5
        tables.append(table[chosen])
        labels.append(regions.mean(subject)[chosen] > 0.5)
    return np.concatenate(tables), np.concatenate(labels)


def as_arrays(model: HistGradientBoostingClassifier) -> tuple[Array, Array]:
    """scikit-learn has no public way to these trees."""
    links = np.zeros((model.n_iter_, 2 * LEAVES - 1, 3), np.uint8)
    values = np.zeros(links.shape[:2], np.float32)
    for tree, (predictor,) in enumerate(model._predictors):
        nodes = predictor.nodes
        results = nodes["value"] + model._baseline_prediction.item() / model.n_iter_
        links[tree, : len(nodes)] = np.column_stack([nodes["feature_idx"], nodes["left"], nodes["right"]])
        values[tree, : len(nodes)] = np.where(nodes["is_leaf"], results, nodes["num_threshold"])
    return links, values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path, help="a folder of zip files with images/NAME.webp and masks/NAME.png")
    parser.add_argument("-o", "--output", type=Path, default=BUILT_IN)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    stills, arrays, model = Stills(options.stills), {}, None
    for stage in (0, 1):  # Each stage gets its own stills, so that the second meets the first one's real mistakes.
        table, labels = examples(stills, range(stage, len(stills), 2), options.seed, model)
        model = HistGradientBoostingClassifier(
            learning_rate=0.12,
            max_iter=90,
            max_leaf_nodes=LEAVES,
            min_samples_leaf=300,
            max_features=0.4,
            early_stopping=False,
            random_state=options.seed,
        ).fit(table, labels)
        arrays[f"links{stage}"], arrays[f"values{stage}"] = as_arrays(model)
        print(f"stage {stage}: {table.shape[1]} cues, {model.score(table[::9], labels[::9]):.3f} right", flush=True)
    np.savez_compressed(options.output, **arrays)


if __name__ == "__main__":
    main()
