"""Codecs as playlists name them (RFC 6381), from the configuration box in an MP4 header."""

from collections.abc import Callable


def _avc(box: bytes) -> str:
    return f"avc1.{box[1:4].hex()}"


def _hevc(box: bytes) -> str:
    """ISO/IEC 14496-15, annex E. The compatibility flags are written in reverse order."""
    compatible = int(f"{int.from_bytes(box[2:6]):032b}"[::-1], 2)
    tier = "H" if box[1] & 0x20 else "L"
    constraints = "".join(f".{byte:02X}" for byte in box[6:12].rstrip(b"\0"))
    return f"hvc1.{box[1] & 0x1F}.{compatible:X}.{tier}{box[12]}{constraints}"


def _av1(box: bytes) -> str:
    tier = "H" if box[2] & 0x80 else "M"
    bits = 12 if box[2] & 0x20 else 10 if box[2] & 0x40 else 8
    return f"av01.{box[1] >> 5}.{box[1] & 0x1F:02}{tier}.{bits:02}"


def _vp9(box: bytes) -> str:
    return f"vp09.{box[4]:02}.{box[5]:02}.{box[6] >> 4:02}"


VIDEO_CODECS: dict[str, tuple[bytes, Callable[[bytes], str]]] = {
    "h264": (b"avcC", _avc),
    "hevc": (b"hvcC", _hevc),
    "av1": (b"av1C", _av1),
    "vp9": (b"vpcC", _vp9),
}


def codec_name(codec: str, header: bytes) -> str:
    if codec == "aac":
        return "mp4a.40.2"  # A ladder's sound is always AAC-LC.
    box, describe = VIDEO_CODECS[codec]
    return describe(header.partition(box)[2])
