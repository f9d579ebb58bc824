"""Fit the boosted trees of the classic chain on drawn scenes. It needs no PyTorch and no data."""

import argparse
from pathlib import Path

import cv2
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from vidsal_av.models.trees import BUILT_IN
from vidsal_av.vision.arrays import Array, resize
from vidsal_av.vision.cues import Cues, table_of
from vidsal_av.vision.slic import grid_points, lab_planes, seeds_at, slic

from .scenes.drawn import drawn_scene
from .scenes.pictures import HALF, SIZE

REGIONS, COMPACTNESS, LEAVES = 200, 20, 48


def examples(count: int, seed: int, first: HistGradientBoostingClassifier | None) -> tuple[list[str], Array, Array]:
    """The cues' names, and a random half of each scene's regions, since neighbours say much the same."""
    random, tables, labels = np.random.default_rng(seed), [], []
    for _ in range(count):
        scene = drawn_scene(random)
        lab = lab_planes(scene.image)
        regions = slic(lab, seeds_at(lab, grid_points(SIZE, REGIONS)), REGIONS, COMPACTNESS, 3)
        cues = Cues(regions, resize(cv2.cvtColor(scene.image, cv2.COLOR_RGB2GRAY), HALF), scene.speed)
        columns = cues.columns
        if first:
            columns = cues.with_context(first.predict_proba(table_of(columns, columns))[:, 1])
        chosen = random.random(len(regions)) < 0.5
        tables.append(table_of(columns, columns)[chosen])
        labels.append(regions.mean(scene.subject)[chosen] > 0.5)
    return list(columns), np.concatenate(tables), np.concatenate(labels)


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
    parser.add_argument("--scenes", type=int, default=2500, help="for each of the two stages")
    parser.add_argument("-o", "--output", type=Path, default=BUILT_IN)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    arrays, model = {}, None
    for stage in (0, 1):  # Each stage gets its own scenes, so that the second meets the first one's real mistakes.
        names, table, labels = examples(options.scenes, 2 * options.seed + stage, model)
        model = HistGradientBoostingClassifier(
            learning_rate=0.12,
            max_iter=90,
            max_leaf_nodes=LEAVES,
            min_samples_leaf=300,
            max_features=0.4,
            early_stopping=False,
            random_state=options.seed,
        ).fit(table, labels)
        arrays[f"cues{stage}"] = names
        arrays[f"links{stage}"], arrays[f"values{stage}"] = as_arrays(model)
        print(f"stage {stage}: {table.shape[1]} cues, {model.score(table[::9], labels[::9]):.3f} right", flush=True)
    np.savez_compressed(options.output, **arrays)


if __name__ == "__main__":
    main()
