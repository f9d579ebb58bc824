"""Whether a file is shorter than its own header says."""

from av.container import InputContainer

_SEGMENT = bytes.fromhex("18538067")


def is_cut_short(head: bytes, size: int, container: InputContainer) -> bool:
    """MP4 indexes its samples; Matroska and AVI state their size. A stated duration is only the writer's hope."""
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
