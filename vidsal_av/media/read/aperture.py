"""The edges that a container tells players to hide: MOV's clean aperture, and Matroska's crop."""

import io
import re
from contextlib import suppress

import av
from av.video import VideoStream

Margins = tuple[int, int, int, int]
"""Left, top, right and bottom, in stored pixels."""
NO_MARGINS = (0, 0, 0, 0)
_CROP_ELEMENTS = b"\xcc", b"\xbb", b"\xdd", b"\xaa"


def hidden_margins(video: VideoStream) -> Margins:
    """PyAV does not show what FFmpeg read of them, but a Matroska header made from the stream does."""
    header = io.BytesIO()
    with suppress(av.FFmpegError, ValueError), av.open(header, "w", "matroska") as trial:
        trial.add_stream_from_template(video, opaque=True)
        trial.start_encoding()
    after_size = rb"\xb0(?:\x81.|\x82..)\xba(?:\x81.|\x82..).{0,24}?((?:\x54[\xaa\xbb\xcc\xdd](?:\x81.|\x82..))+)"
    if not (found := re.search(after_size, header.getvalue(), re.DOTALL)):
        return NO_MARGINS
    elements = dict(re.findall(rb"\x54(.)(\x81.|\x82..)", found[1], re.DOTALL))
    left, top, right, bottom = (int.from_bytes(elements.get(name, b"")[1:]) for name in _CROP_ELEMENTS)
    fits = left + right < video.codec_context.width and top + bottom < video.codec_context.height
    return (left, top, right, bottom) if fits else NO_MARGINS
