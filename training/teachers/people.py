"""Label the main people in photos and talking clips: DETR finds them, and SAM 2.1 outlines them."""

import argparse
import zipfile
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
import torch
from transformers import DetrForObjectDetection, Sam2Model

from training.datasets import FacePhotos
from vidsal_av.vision.arrays import Array, size_of

PERSON = 1  # Among DETR's classes.
SAM_SIDE, DETR_SIDE = 1024, 512
SMALLEST_FACE, MOST_FACES = 0.09, 3  # Of the photo's height. Crowds have no main people.
MAIN_SHARE = 0.4  # Of the largest person's area.
LEAST_QUALITY = 0.9  # SAM's own estimate of its overlap with the truth.


class Teacher:
    def __init__(self) -> None:
        self._finder = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
        self._outliner = Sam2Model.from_pretrained("facebook/sam2.1-hiera-tiny").eval()

    @torch.inference_mode()
    @torch.autocast("cpu", torch.bfloat16)
    def mask(self, rgb: Array) -> Array | None:
        """None where either teacher is unsure."""
        boxes = self._main_people(rgb)
        if not 0 < len(boxes) <= MOST_FACES:
            return None
        found = self._outliner(_tensor(rgb, (SAM_SIDE, SAM_SIDE)), input_boxes=boxes[None] * SAM_SIDE)
        quality, best = found.iou_scores[0].float().max(dim=1)
        if quality.min() < LEAST_QUALITY:
            return None
        logits = found.pred_masks[0, torch.arange(len(best)), best].float().amax(dim=0).numpy()
        return np.uint8(255) * (cv2.resize(logits, size_of(rgb), interpolation=cv2.INTER_CUBIC) > 0)

    def _main_people(self, rgb: Array) -> torch.Tensor:
        """Rows of left, top, right and bottom, in shares of the picture."""
        scale = DETR_SIDE / max(size_of(rgb))
        found = self._finder(_tensor(rgb, tuple(round(side * scale) for side in size_of(rgb))))
        people = found.pred_boxes[0].float()[found.logits[0].float().softmax(dim=1)[:, PERSON] > 0.9]
        if not len(people):
            return people
        areas = people[:, 2] * people[:, 3]
        centres, sizes = people[areas > MAIN_SHARE * areas.max()].split(2, dim=1)
        return torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, 1)


def _tensor(rgb: Array, size: tuple[int, ...]) -> torch.Tensor:
    normal = (cv2.resize(rgb, size) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return torch.from_numpy(normal).float().permute(2, 0, 1)[None]


def pictures(people: Path, photos: int) -> Iterator[tuple[str, Array]]:
    """The middle frame of each talker, then photos of a few people seen from near."""
    for path in sorted(path for path in people.glob("talkers/*.mp4") if not path.name.startswith("grid")):
        with av.open(path) as container:
            frames = list(container.decode(video=0))
        yield path.stem, frames[len(frames) // 2].to_ndarray(format="rgb24")
    faces = FacePhotos(people / "faces.zip")
    for index in np.random.default_rng(0).permutation(len(faces)):
        image, boxes = faces[index]
        if photos and 0 < len(boxes) <= MOST_FACES and (boxes[:, 3] - boxes[:, 1]).max() > SMALLEST_FACE * len(image):
            photos -= 1
            yield f"photo-{index}", image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a folder with faces.zip and talkers/*.mp4")
    parser.add_argument("output", type=Path, help="the zip file of images and masks to write")
    parser.add_argument("--photos", type=int, default=450)
    options = parser.parse_args()
    teacher = Teacher()
    with zipfile.ZipFile(options.output, "w") as archive:
        for name, rgb in pictures(options.people, options.photos):
            if (mask := teacher.mask(rgb)) is not None:
                packed = cv2.imencode(".webp", rgb[..., ::-1], [cv2.IMWRITE_WEBP_QUALITY, 92])[1]
                archive.writestr(f"images/{name}.webp", packed.tobytes())
                archive.writestr(f"masks/{name}.png", cv2.imencode(".png", mask)[1].tobytes())
            print(name, "unsure" if mask is None else "labelled", flush=True)


if __name__ == "__main__":
    main()
