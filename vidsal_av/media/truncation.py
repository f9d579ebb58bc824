"""Whether a file is shorter than its own header says."""

import os
from typing import IO

from av.container import InputContainer

_SEGMENT = bytes.fromhex("18538067")


def is_cut_short(file: IO[bytes], container: InputContainer) -> bool:
    """MP4 indexes its samples; Matroska and AVI state their size. Other formats make no promise."""
    place, size = file.tell(), file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(256)
    file.seek(place)
    if "mov" in container.format.name:
        lasts = [stream.index_entries[-1] for stream in container.streams if len(stream.index_entries)]
        return any(entry.pos + entry.size > size for entry in lasts)
    if container.format.name == "avi":
        return size < int.from_bytes(head[4:8], "little") < 0xFFFFFFFF
    if "matroska" in container.format.name and (rest := head.partition(_SEGMENT)[2]):
        digits = 9 - rest[0].bit_length()
        unknown = (1 << 7 * digits) - 1  # All ones, as live recorders write it.
        stated = int.from_bytes(rest[:digits]) & unknown
        return stated != unknown and len(head) - len(rest) + digits + stated > size
    return False
