"""Signals as JSON. A stored one stays raw until it is asked for, since only its key knows its type."""

import io
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np


def encoded(value: object) -> msgspec.Raw:
    return value if isinstance(value, msgspec.Raw) else msgspec.Raw(msgspec.json.encode(value, enc_hook=_plain))


def decoded(raw: msgspec.Raw, kind: Any) -> Any:
    return _decoded(bytes(raw), kind or Any)


@lru_cache(maxsize=32)
def _decoded(text: bytes, kind: Any) -> Any:
    """Most signals stay the same for several frames, and are asked for several times."""
    return msgspec.json.decode(text, type=kind, dec_hook=_array)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    np.save(file := io.BytesIO(), value, allow_pickle=False)
    return file.getvalue()


def _array(_kind: type, text: str) -> Any:
    return np.load(io.BytesIO(msgspec.convert(text, bytes)), allow_pickle=False)
