"""Which of a source's tags go into an output, and what tells where it was recorded."""

import io
import re
from fractions import Fraction

from vidsal_av.media.timecode import later_timecode

_LOCATION_KEY = re.compile(
    r"location|gps|xyz|latitude|longitude|altitude|coordinate|iso.?6709|geo(?!metr)|(?<![a-z])(lat|lon|lng|loci)(?![a-z])"
    r"|(?<![a-z])xmp",
    re.IGNORECASE,
)
_COORDINATES = re.compile(
    r"[+-]\d{1,6}\.\d{2,}[+-]\d{1,7}\.\d{2,}"  # ISO 6709
    r"|(gps|rtk|home|geo|lat|latitude|lon|long|longt?itude)\W{1,4}[NSEW]?\W{0,2}\d{1,3}\.\d{3,}"
    r"|\d{1,3}\.\d{4,}\W{0,2}[NSEW]?[\s,;/]{1,3}[-+NSEW]?\W?\d{1,3}\.\d{4,}"
    r"|\$G[A-Z](RMC|GGA),",  # NMEA, as dashboard cameras write it
    re.IGNORECASE,
)
_TRACK_LOG = re.compile(r"\.(gpx|kml|kmz|nmea|fit|tcx|geojson|xmp)$", re.IGNORECASE)
# These describe the old file or its encoding, and would be false of the new one.
_STALE = re.compile(
    r"(major_brand|minor_version|compatible_brands|encoder|duration|bps|number_of_\w+|_statistics_\w+|alpha_mode"
    r"|vendor_id|rotate|variant_bitrate|vidsal_\w+)(-\w+)?",
    re.IGNORECASE,
)


def carried_tags(
    tags: dict[str, str], keep_location: bool, start: float = 0, rate: Fraction | None = None
) -> dict[str, str]:
    """For an output that begins `start` seconds into a video of that frame rate."""
    kept = {key: value for key, value in tags.items() if not _STALE.fullmatch(key)}
    if "name" in kept:  # MP4's word for a track's title.
        kept.setdefault("title", kept.pop("name"))
    if keep_location and "com.apple.quicktime.location.ISO6709" in kept:
        kept.setdefault("location", kept["com.apple.quicktime.location.ISO6709"])
    if start and rate:
        kept |= {key: later_timecode(value, start, rate) for key, value in kept.items() if key.lower() == "timecode"}
    if keep_location:
        return kept
    return {key: value for key, value in kept.items() if not (_LOCATION_KEY.search(key) or has_coordinates(value))}


def has_coordinates(text: str) -> bool:
    return _COORDINATES.search(text) is not None


def is_track_log(name: str, data: bytes) -> bool:
    """Whether an attachment tells where the video was recorded."""
    is_text = b"\0" not in data[:1024]
    return bool(_TRACK_LOG.search(name)) or (is_text and has_coordinates(data[: 1 << 20].decode("latin-1")))


def without_metadata(picture: bytes) -> bytes | None:
    """Cover art without its EXIF and XMP, which may hold a place. None if it cannot be read."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture)) as image:
            image.load()
            if not (image.getexif() or image.info.keys() & {"xmp", "photoshop"} or getattr(image, "text", None)):
                return picture
            kept = {"icc_profile": image.info.get("icc_profile"), "quality": "keep" if image.format == "JPEG" else 95}
            image.info = {}
            image.save(cleaned := io.BytesIO(), image.format, **kept)
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        return None
    return cleaned.getvalue()
