"""ICC colour profiles."""

import io
from functools import lru_cache

from PIL import Image, ImageCms


def is_for_rgb(profile: bytes) -> bool:
    return profile[16:20] == b"RGB "


def to_srgb_image(image: Image.Image, profile: bytes) -> Image.Image:
    """A profile that is damaged, or is for other colours than the image has, is passed over, as viewers do."""
    try:
        return ImageCms.applyTransform(image, _transform(profile, image.mode)) or image
    except ImageCms.PyCMSError, OSError:
        return image if image.mode == "RGBA" else image.convert("RGB")


@lru_cache(maxsize=4)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform:
    given = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(given, srgb, mode, "RGBA" if mode == "RGBA" else "RGB")
