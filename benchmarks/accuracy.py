"""The accuracy tables of docs/benchmarks.md, as Markdown: one column for each folder of labelled clips."""

import argparse
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import vidsal_av as vidsal
from vidsal_av.analysis.chain_file import build_filter, locate, read_tables
from vidsal_av.analysis.filters.camera import SPEED
from vidsal_av.analysis.filters.regions import SCORES
from vidsal_av.vision.arrays import stretch


class Centre(vidsal.Step):
    adds = ("saliency",)

    def apply(self, frame):
        bell = np.exp(-(np.linspace(-2, 2, 64, dtype=np.float32) ** 2) / 2)
        return replace(frame, saliency=np.outer(bell, bell))


@dataclass
class Alone(vidsal.Step):
    """One feature in place of the integrator."""

    name: str
    adds = ("scores",)

    def apply(self, frame):
        return frame.with_signal(SCORES, stretch(frame.feature(self.name)))


class NoMotion(vidsal.Step):
    def apply(self, frame):
        return frame.with_signal(SPEED, 0 * frame[SPEED])


def variant(name, without=(), **changes):
    """A built-in chain less some filters. A change is new parameters for a filter, or filters to stand in for it."""
    filters = []
    for table in read_tables(locate(name)):
        change = changes.get(table["name"], {})
        if table["name"] not in without:
            filters += change if isinstance(change, list) else [build_filter(table | change)]
    return vidsal.Chain(filters)


def tables():
    chains = {name: name for name in ("default", "fine", "fast", "fused", "classic", "fu2014", "singh2015")}
    yield "chains", chains | {"a blob in the centre": vidsal.Chain([Centre()])}

    features = ("colour", "motion", "objectness", "boundary")
    rows = {
        f"{name} alone": variant("singh2015", {"saliency_flow", *features} - {name}, integrator=[Alone(name)])
        for name in features
    }
    yield "singh", rows | {"fused by the SVM": variant("singh2015", ["saliency_flow"]), "+ saliency flow": "singh2015"}

    rows = {"appearance": variant("fu2014", ["smoother"], graph={"motion_weight": 0})}
    rows["+ motion"] = variant("fu2014", ["smoother"])
    rows |= {f"+ smoothing, lambda = {each}": variant("fu2014", smoother={"strength": each}) for each in (1, 1000)}
    yield "fu", rows | {"geodesic ranker instead": variant("fu2014", manifold=[build_filter({"name": "geodesic"})])}

    still = [build_filter({"name": "camera"}), NoMotion()]
    on_every_frame = partial(variant, "default", ["pace", "carry", "refine"], flow={"per_second": None})
    rows = {"network on every frame, no motion input": on_every_frame(camera=still)}
    rows["+ motion input"] = on_every_frame()
    rows["+ pace and carry"] = variant("default", ["refine"])
    rows["+ refine (`default`)"] = "default"
    rows["+ tracker, features and integrator"] = variant("fused", ["smoother", "saliency_flow"])
    rows["+ smoother"] = variant("fused", ["saliency_flow"])
    yield "ablation", rows | {"+ saliency flow (`fused`)": "fused"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--table", action="append", choices=["chains", "singh", "fu", "ablation"])
    options = parser.parse_args()
    for title, rows in tables():
        if not options.table or title in options.table:
            print(f"\n| {title} |", " maxF | MAE | S | flicker |" * len(options.folders))
            for name, chain in rows.items():
                scores = [vidsal.evaluate(folder, chain=chain).overall for folder in options.folders]
                cells = [f"{value:.3f} |" for s in scores for value in (s.max_f, s.mae, s.s_measure, s.flicker)]
                print(f"| {name} |", *cells, flush=True)


if __name__ == "__main__":
    main()
