"""The sets of pictures, and how each is read. docs/model.md credits them and gives their terms.

A reader yields a name, and a function that gives that picture's layers:

    image      RGB, or the bytes of a small picture file
    subject    the salient object's mask
    people     the mask of all people
    persons    each person's own number, from 1
    faces      rows of left, top, right and bottom in shares of the picture, and how sure the face is
    fixations  rows of x and y in shares of the picture
"""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import scipy.io
from PIL import Image

from vidsal_av.vision.arrays import Array, fit_long_side, size_of

from .repository import Files, Repository
from .store import Layer

HELD_OUT_EVERY = 10
_LONGEST_SIDE = 384
_LAYERS = ("subject", "people", "persons", "faces", "fixations", "image")  # The image is last, and marks it as done.
Layers = dict[str, Array | bytes]
Pictures = Iterator[tuple[str, Callable[[], Layers]]]


@dataclass(frozen=True)
class Folders:
    data: Path
    work: Path


def gather(name: str, folders: Folders) -> None:
    """Copies a set into the store, at no more than the size that training needs."""
    layers = {layer: Layer(folders.work, layer) for layer in _LAYERS}
    readers = {f"{name}/{picture}": read for picture, read in SETS[name](folders)}
    for picture in layers["image"].missing(list(readers)):
        arrays = readers[picture]()
        if not isinstance(arrays["image"], bytes):
            arrays = _shrunk(arrays)
        for layer in (layer for layer in _LAYERS if layer in arrays):
            layers[layer][picture] = arrays[layer]
            if layer != "image":
                layers[layer].commit()


def _shrunk(arrays: Layers) -> Layers:
    size = size_of(arrays["image"])
    size = fit_long_side(*size, min(max(size), _LONGEST_SIDE))
    return {
        layer: cv2.resize(array, size, interpolation=cv2.INTER_NEAREST_EXACT if layer == "persons" else cv2.INTER_AREA)
        if array.dtype == np.uint8
        else array
        for layer, array in arrays.items()
    }


def _rgb(data: bytes) -> Array:
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)


def _gray(data: bytes) -> Array:
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)


def _each(names: list[str], read: Callable[[str], Layers]) -> Pictures:
    return ((Path(name).stem, partial(read, name)) for name in names)


def _zipped_masks(pattern: str, layer: str, folders: Folders) -> Pictures:
    def read(archive: zipfile.ZipFile, name: str) -> Layers:
        return {"image": archive.read(name), layer: _gray(archive.read(f"masks/{Path(name).stem}.png"))}

    for archive in map(zipfile.ZipFile, sorted(folders.data.glob(pattern))):
        yield from _each([name for name in archive.namelist() if name.endswith(".webp")], partial(read, archive))


def _wider(folders: Folders) -> Pictures:
    """Every tenth photo is left out, to score on."""
    archive = zipfile.ZipFile(folders.data / "people/faces.zip")
    boxes = json.loads(archive.read("boxes.json"))

    def read(name: str) -> Layers:
        image = archive.read(f"images/{name}.webp")
        edges = np.reshape(boxes[name], (-1, 4)) / (size_of(_rgb(image)) * 2)
        return {"image": image, "faces": np.column_stack([edges, np.ones(len(edges))]).astype(np.float32)}

    return _each([name for place, name in enumerate(sorted(boxes), 1) if place % HELD_OUT_EVERY], read)


def _fixations(repository: Repository, folders: Folders) -> Pictures:
    """The sets of the National University of Singapore, which hold their fixations in one of two ways."""
    files = repository.opened(folders.work)
    (table,) = files.matching(r"data/(mit/)?(eye|tidy)/fixations\.mat")
    records = scipy.io.loadmat(io.BytesIO(files[table]), simplify_cells=True)["fixations"]
    names = files.matching(r"data/(mit/)?stimuli/.*\.jpe?g")
    if isinstance(records[0], dict):
        by_image = {Path(record["img"]).stem: record for record in records}
        records = [by_image[Path(name).stem] for name in names]

    def read(name: str) -> Layers:
        image, record = _rgb(files[name]), records[names.index(name)]
        if isinstance(record, dict):
            viewers = [np.column_stack([each["fix_x"], each["fix_y"]]) for each in record["subjects"]]
        else:
            viewers = [np.reshape(each, (-1, 4))[:, :2] for each in record]
        # A viewer's first fixation is where the eye rested before the picture appeared.
        points = np.concatenate([each[1:] for each in viewers]) / size_of(image)
        return {"image": image, "fixations": points[((points > 0) & (points < 1)).all(axis=1)].astype(np.float32)}

    return _each(names, read)


def _coco(repository: Repository, annotations: str, folders: Folders) -> Pictures:
    """The pictures of a COCO subset in which people are outlined."""
    files = repository.opened(folders.work)
    paths = {Path(path).name: path for path in files.matching(r".*\d{12}\.jpg")}
    outlines: dict[str, list[list[list[float]]]] = {}
    for table in (json.loads(files[path]) for path in files.matching(annotations)):
        person = next(each["id"] for each in table["categories"] if each["name"] == "person")
        names = {each["id"]: Path(each["file_name"]).name for each in table["images"]}
        people = [each for each in table["annotations"] if each["category_id"] == person]
        crowds = {each["image_id"] for each in people if each["iscrowd"]}
        for each in (each for each in people if each["image_id"] not in crowds):
            outlines.setdefault(paths.get(names[each["image_id"]], ""), []).append(each["segmentation"])

    def read(name: str) -> Layers:
        image = _rgb(files[name])
        persons = np.zeros(image.shape[:2], np.uint8)
        for number, polygons in enumerate(outlines[name], 1):
            for polygon in polygons:
                cv2.fillPoly(persons, [np.reshape(polygon, (-1, 2)).round().astype(np.int32)], number)
        return {"image": image, "persons": persons, "people": np.uint8(255) * (persons > 0)}

    return _each(sorted(filter(None, outlines)), read)


def _masked(
    repository: Repository, images: str, mask: str, level: Callable[[bytes], Array], folders: Folders
) -> Pictures:
    """Pictures of people, each with a file that `level` turns into its mask. `mask` is that name, less its stem."""
    files = repository.opened(folders.work)
    present = set(files.matching(mask.format(".*")))

    def read(name: str) -> Layers:
        return {"image": _rgb(files[name]), "people": level(files[mask.format(Path(name).stem)])}

    return _each([name for name in files.matching(images) if mask.format(Path(name).stem) in present], read)


def _clothing_mask(data: bytes) -> Array:
    return np.uint8(255) * (scipy.io.loadmat(io.BytesIO(data))["groundtruth"] > 0)


def _pedestrians(folders: Folders) -> Pictures:
    files = Repository("gmguarino/PennFudan", "4d34ade81762").opened(folders.work)

    def read(name: str) -> Layers:
        persons = np.array(Image.open(io.BytesIO(files[f"data/PennFudanPed/PedMasks/{Path(name).stem}_mask.png"])))
        return {"image": _rgb(files[name]), "persons": persons, "people": np.uint8(255) * (persons > 0)}

    return _each(files.matching(r"data/PennFudanPed/PNGImages/.*\.png"), read)


def _unlabelled(files: Files, names: list[str]) -> Pictures:
    return _each(names, partial(_photo, files))


def _actions(actions: set[str], folders: Folders) -> Pictures:
    files = Repository("umareddy123/Human_activity_recognition", "520a01587444").opened(folders.work)
    rows = csv.DictReader(io.StringIO(files["Training_set.csv"].decode()))
    return _unlabelled(files, [f"train/{Path(row['filename']).name}" for row in rows if row["label"] in actions])


def _everyday_frames(folders: Folders) -> Pictures:
    """One frame of each clip of MSR-VTT. Each file holds two, side by side, most of them squeezed from 16:9."""
    files = Repository("BennoKrojer/imagecode-msrvtt-pairs", "4ecb35fced1f").opened(folders.work)
    by_clip = {re.search(r"video\d+", path)[0]: path for path in files.matching(r"all_concat/.*video\d+.*\.jpg")}

    def read(path: str) -> Layers:
        return {"image": cv2.resize(_rgb(files[path])[:, :320], (384, 240), interpolation=cv2.INTER_CUBIC)}

    return ((clip, partial(read, path)) for clip, path in by_clip.items())


def _photos(repository: Repository, pattern: str, folders: Folders) -> Pictures:
    files = repository.opened(folders.work)
    readable = (name for name in files.matching(pattern) if files[name] and _rgb(files[name]) is not None)
    return ((name, partial(_photo, files, name)) for name in readable)


def _photo(files: Files, name: str) -> Layers:
    return {"image": _rgb(files[name])}


_SEATED = {"sitting", "using_laptop", "eating", "drinking", "texting", "calling", "listening_to_music", "clapping"}
SETS: dict[str, Callable[[Folders], Pictures]] = {
    "duts": partial(_zipped_masks, "stills/*.zip", "subject"),
    "portraits": partial(_zipped_masks, "people/portraits.zip", "people"),
    "wider": _wider,
    "osie": partial(_fixations, Repository("NUS-VIP/predicting-human-gaze-beyond-pixels", "4a467890fcb4")),
    "eyecrowd": partial(_fixations, Repository("NUS-VIP/saliency-in-crowd", "8bb0416ee994")),
    "sun": partial(_fixations, Repository("Yanakz/Scene", "2cf042b01318")),
    "coco-single": partial(
        _coco, Repository("minto5z/coco_yolo", "4715f5ca05a6"), r"annotations/instances_val2017\.json"
    ),
    "clothing": partial(
        _masked,
        Repository("bearpaw/clothing-co-parsing", "fe34fb77721a"),
        r"photos/\d+[02468]\.jpg",
        "annotations/pixel-level/{}.mat",
        _clothing_mask,
    ),
    "coco-tiny": partial(_coco, Repository("zzowenzz/COCO_Tiny", "e7a689f7d6d1"), r".*instances_.*\.json"),
    "coco-mini": partial(_coco, Repository("Obmutescence/COCO-MINI", "644f29e7c1d2"), r".*instances_.*\.json"),
    "selfies": partial(
        _masked,
        Repository("Mr6one/Face-Segmentation", "8b1756e61807"),
        r"data/train/.*\.jpg",
        "data/train_mask/{}.png",
        _gray,
    ),
    "everyday": _everyday_frames,
    "things": partial(_photos, Repository("EliSchwartz/imagenet-sample-images", "bc69043e2862"), r".*\.JPEG"),
    "mit": partial(_fixations, Repository("NUS-VIP/ksvd-saliency", "32732fed9695")),
    "pedestrians": _pedestrians,
    "rooms": partial(_photos, Repository("emanhamed/Houses-dataset", "5e1482195005"), r".*_(bedroom|kitchen)\.jpg"),
    "software": partial(
        _photos, Repository("AppImage/appimage.github.io", "15c63604d3b7"), r"database/.*/screenshot\.png"
    ),
    "slides": partial(
        _photos, Repository("meghamariamkm2002/Slide_Highlight", "e8872ca50a69"), r"Dataset/slides/.*\.png"
    ),
    "seated": partial(_actions, _SEATED),
}
