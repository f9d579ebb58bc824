"""Precision and recall for faces of a twenty-fifth of the height or more, on the photos kept out of training.

With --fit it prints the weights that vidsal_av/analysis/filters/faces.py should have for the present networks.
With --mediapipe it scores that detector's full-range model, and is run in MediaPipe's own environment.
"""

import argparse
import json
import time
import zipfile
from itertools import takewhile

import cv2
import numpy as np

HELD_OUT_EVERY = 10
SMALLEST = 1 / 25
SAME_FACE = 0.3
PRECISION = 0.982  # What --fit aims for.


def our_finder():
    import vidsal_av as vidsal

    chain = vidsal.Chain.load()

    def find(rgb):
        (frame,) = chain.run([rgb])
        boxes = [each.face.box for each in frame.subjects if each.face]
        return [(box.left, box.top, box.right, box.bottom) for box in boxes]

    return find


def mediapipe_finder():
    import mediapipe

    detector = mediapipe.solutions.face_detection.FaceDetection(model_selection=1)

    def find(rgb):
        boxes = [each.location_data.relative_bounding_box for each in detector.process(rgb).detections or []]
        return [(box.xmin, box.ymin, box.xmin + box.width, box.ymin + box.height) for box in boxes]

    return find


def overlaps(box, others):
    shared = (np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])).clip(0).prod(axis=1)
    return shared / ((others[:, 2:] - others[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod() - shared)


def held_out(archive):
    """Yields each photo with its true boxes."""
    labels = json.loads(archive.read("boxes.json"))
    for name in sorted(labels)[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]:
        rgb = cv2.imdecode(np.frombuffer(archive.read(f"images/{name}.webp"), np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
        yield rgb.copy(), np.reshape(labels[name], (-1, 4)) / (rgb.shape[1::-1] * 2)


def tally(found, truth):
    """Counts the faces that were found, those that should have been, and the false ones."""
    matches = np.reshape([overlaps(np.array(box), truth) > SAME_FACE for box in found], (len(found), len(truth)))
    counts = truth[:, 3] - truth[:, 1] >= SMALLEST
    return matches.any(axis=0)[counts].sum(), counts.sum(), (matches.sum(axis=1) == 0).sum()


def scores(tallies):
    hits, wanted, false = np.sum(tallies, axis=0)
    return f"{len(tallies)} photos, {wanted} faces: precision {hits / (hits + false):.3f}, recall {hits / wanted:.3f}"


def score(archive, find):
    tallies, seconds = [], []
    for rgb, truth in held_out(archive):
        started = time.process_time()
        found = find(rgb)
        seconds.append(time.process_time() - started)
        tallies.append(tally(found, truth))
    print(f"{scores(tallies)}, {1000 * np.median(seconds):.1f} CPU ms a photo")


def candidates_in(archive):
    """Yields each photo's candidates, as their boxes and their evidence, with its true boxes."""
    import vidsal_av as vidsal
    from vidsal_av.analysis.filters import faces
    from vidsal_av.analysis.filters.pace import Pace

    filters = [step for step in vidsal.Chain.load().filters if not isinstance(step, Pace)]
    chain = vidsal.Chain(takewhile(lambda step: not isinstance(step, faces.Faces), filters))
    for rgb, truth in held_out(archive):
        (frame,) = chain.run([rgb])
        checked = faces.checked(frame[faces.FACE_CANDIDATES], frame)
        boxes = np.reshape([reading.face.box.edges for _, reading in checked], (-1, 4))
        yield boxes, np.reshape([(*faces.evidence(*each, frame), 1) for each in checked], (-1, 4)), truth


def weights_for(photos):
    """Fits a logistic regression, and moves its bias so that a logit of 0 gives the wanted precision."""
    from scipy.optimize import minimize

    evidence = np.concatenate([each for _, each, _ in photos])
    hits, _, false = np.array([tally([box], truth) for boxes, _, truth in photos for box in boxes]).T
    signs = np.where(false, 1, -1)
    weights = minimize(lambda w: np.logaddexp(0, signs * (evidence @ w)).sum() + w[:3] @ w[:3], np.zeros(4)).x
    order = np.argsort(-evidence @ weights)
    precise = hits[order].cumsum() >= PRECISION * (hits + false)[order].cumsum()
    weights[3] -= evidence[order[precise][-1]] @ weights
    return weights


def fit(archive):
    photos, tallies = list(candidates_in(archive)), []
    for half in (0, 1):
        weights = weights_for(photos[half::2])
        tallies += [tally(boxes[each @ weights > 0], truth) for boxes, each, truth in photos[1 - half :: 2]]
    print(f"Each half with the other's weights, {scores(tallies)}")
    names = "_CANDIDATE_WEIGHT", "_READER_WEIGHT", "_MAP_WEIGHT", "_BIAS"
    print(*(f"{name} = {weight:.2f}" for name, weight in zip(names, weights_for(photos), strict=True)), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=zipfile.ZipFile, help="images/NAME.webp, and boxes.json")
    parser.add_argument("--mediapipe", action="store_true")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    if options.fit:
        fit(options.photos)
    else:
        score(options.photos, mediapipe_finder() if options.mediapipe else our_finder())
