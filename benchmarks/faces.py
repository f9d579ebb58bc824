"""Precision and recall for faces of a twenty-fifth of the height or more, on the photos kept out of training.

With --mediapipe it scores that detector's full-range model, and is run in MediaPipe's own environment.
"""

import argparse
import json
import time
import zipfile

import cv2
import numpy as np

HELD_OUT_EVERY, SMALLEST, SAME_FACE = 10, 1 / 25, 0.3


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


def main(archive, find):
    labels, hits, false, wanted, seconds = json.loads(archive.read("boxes.json")), 0, 0, 0, []
    for name in sorted(labels)[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]:
        image = cv2.imdecode(np.frombuffer(archive.read(f"images/{name}.webp"), np.uint8), cv2.IMREAD_COLOR)
        truth, started = np.reshape(labels[name], (-1, 4)) / (image.shape[1::-1] * 2), time.process_time()
        found = find(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        seconds.append(time.process_time() - started)
        matches = np.array([overlaps(np.array(box), truth) > SAME_FACE for box in found]).reshape(
            len(found), len(truth)
        )
        counts = truth[:, 3] - truth[:, 1] >= SMALLEST
        hits, wanted = hits + matches.any(axis=0)[counts].sum(), wanted + counts.sum()
        false += (~matches.any(axis=1)).sum()
    print(f"{len(seconds)} photos, {wanted} faces: precision {hits / (hits + false):.3f}, recall {hits / wanted:.3f},")
    print(f"{1000 * np.median(seconds):.1f} CPU ms a photo")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=zipfile.ZipFile, help="images/NAME.webp, and boxes.json")
    parser.add_argument("--mediapipe", action="store_true")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    main(options.photos, mediapipe_finder() if options.mediapipe else our_finder())
