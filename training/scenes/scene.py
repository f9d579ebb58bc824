"""One example for the network, and how pictures are placed and pasted to make it."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator

from training.data.pool import Picture
from vidsal_av.vision.arrays import Array, size_of

from .pictures import EVERYTHING, HEIGHT, NOTHING, SIZE, WIDTH, blend, framing, viewed, without_subject


def _nothing() -> Array:
    return NOTHING


def _everything() -> Array:
    return EVERYTHING


@dataclass(frozen=True)
class Scene:
    """Maps are float32 from 0 to 1, at the image's size."""

    image: Array
    subject: Array = field(default_factory=_nothing)
    subject_known: Array = field(default_factory=_everything)
    speed: Array = field(default_factory=_nothing)
    prior: Array = field(default_factory=_nothing)
    """The map that the network gave before."""
    pick: Array = field(default_factory=_nothing)
    """1 on the one person who is wanted, and -1 on those who are not."""
    text: Array = field(default_factory=_nothing)
    text_known: Array = field(default_factory=_everything)
    caption: Array = field(default_factory=_nothing)
    """The text that viewers must read, unlike a logo or a score."""
    inset: Array = field(default_factory=_nothing)
    screen: Array = field(default_factory=_nothing)
    attention: Array | None = None
    """Before motion is allowed for."""
    faces: Array = field(default_factory=lambda: np.empty((0, 4)))
    """Rows of x, y and size in pixels, and how sure the face is."""
    faces_known: Array = field(default_factory=_everything)
    """It also bounds what is known of attention."""


def placed(picture: Picture, mask: Array | None, random: Generator, zoom: float) -> Scene:
    """Frames a picture at random, with `mask` as its subject."""
    own_size = np.array(size_of(picture.image))
    scale = zoom * np.sqrt(WIDTH * HEIGHT / own_size.prod())
    slack = (np.abs(SIZE - scale * own_size) / 2 + 8) / scale
    centre = own_size / 2 + random.uniform(-slack, slack)
    if mask is not None and mask[-2].mean() > 25:  # A bust stands on the frame's lower edge.
        centre[1] = min(centre[1], own_size[1] - HEIGHT / 2 / scale)
    return seen_through(picture, mask, framing(random, centre, scale))


def seen_through(picture: Picture, mask: Array | None, matrix: Array) -> Scene:
    """The picture under an affine matrix. Past its edges lies its own mirrored background."""
    own_size = size_of(picture.image)
    corners = picture.faces[:, :4].reshape(-1, 2, 2) * own_size
    sizes = np.sqrt(np.abs((corners[:, 1] - corners[:, 0]).prod(axis=1) * np.linalg.det(matrix[:, :2])))
    scene = Scene(
        viewed(picture.image, matrix),
        faces=np.column_stack([corners.mean(axis=1) @ matrix[:, :2].T + matrix[:, 2], sizes, picture.faces[:, 4]]),
        text_known=NOTHING if picture.may_hold_text else EVERYTHING,
        faces_known=warped(np.full(own_size[::-1], 255, np.uint8), matrix, cv2.BORDER_CONSTANT),
    )
    if picture.attention is not None:
        scene = replace(scene, attention=warped(cv2.resize(picture.attention, own_size), matrix) ** 2)
    if mask is None:
        return replace(scene, subject_known=NOTHING)
    subject, own = warped(mask, matrix), warped(mask, matrix, cv2.BORDER_CONSTANT)
    # A subject that the picture's edge cuts carries on in the mirror; separate copies of it are erased.
    count, parts = cv2.connectedComponents((subject > 0.1).astype(np.uint8))
    copies = (np.bincount(parts[own > 0.1], minlength=count) == 0)[parts] & (subject > 0.1)
    if copies.any():
        scene = replace(scene, image=without_subject(scene.image, copies))
    return replace(scene, subject=subject * ~copies)


def warped(levels: Array, matrix: Array, border: int = cv2.BORDER_REFLECT) -> Array:
    """A map of bytes under the matrix, as 0 to 1."""
    return cv2.warpAffine(levels, matrix, SIZE, borderMode=border).astype(np.float32) / 255


def pasted(under: Scene, over: Scene, alpha: Array) -> Scene:
    """Part of one scene in front of another."""
    names = ("image", "subject", "subject_known", "text", "text_known", "inset", "screen", "faces_known")
    mixed = {name: blend(getattr(under, name), getattr(over, name), alpha) for name in names}
    has_attention = under.attention is not None and over.attention is not None
    faces = [under.faces[_at(alpha, under.faces) < 0.5], over.faces[_at(alpha, over.faces) >= 0.5]]
    attention = blend(under.attention, over.attention, alpha) if has_attention else None
    return replace(under, **mixed, attention=attention, faces=np.concatenate(faces))


def emptied(scene: Scene) -> Scene:
    """The scene with its subject painted out."""
    kept = scene.faces[_at(scene.subject, scene.faces) < 0.5]
    return replace(
        scene, image=without_subject(scene.image, scene.subject), subject=NOTHING, faces=kept, attention=None
    )


def faces_on(mask: Array, scene: Scene) -> Array:
    x, y = scene.faces[:, :2].T
    return scene.faces[(_at(mask, scene.faces) >= 0.5) & (x > 0) & (x < WIDTH) & (y > 0) & (y < HEIGHT)]


def _at(values: Array, faces: Array) -> Array:
    x, y = faces[:, :2].clip(0, (WIDTH - 1, HEIGHT - 1)).astype(int).T
    return values[y, x]
