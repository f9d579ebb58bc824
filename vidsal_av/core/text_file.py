"""Reading the text files that people edit: chain files and crop paths."""

import io
import json
from pathlib import Path
from typing import Any

from .errors import OptionError, reason
from .options import FileName
from .storage import StoredFile, is_stored


def read_text(name: FileName, most_bytes: int) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file, with any line endings."""
    try:
        with io.BufferedReader(StoredFile(str(name))) if is_stored(name) else Path(name).open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise OptionError(reason(error)) from None
    if len(data) > most_bytes:
        raise OptionError(f"the file is past the limit of {most_bytes >> 20} MB")
    # Only comments hold anything but ASCII, so a legacy code page changes nothing.
    text = data.decode(json.detect_encoding(data), "replace").replace("\N{NO-BREAK SPACE}", " ")
    return "\n".join(text.splitlines())


def check_version(document: Any, version: int) -> None:
    given = document.get("version", version) if isinstance(document, dict) else version
    if str(given).removesuffix(".0") not in map(str, range(1, version + 1)):
        raise OptionError(f"its version is {given!r:.20}, but this release reads up to version {version}")


def folded(value: Any) -> Any:
    """Parsed data with every key in lower case, and underscores for its dashes."""
    if isinstance(value, list):
        return [folded(item) for item in value]
    if not isinstance(value, dict):
        return value
    table = {key.strip().lower().replace("-", "_"): folded(item) for key, item in value.items()}
    if len(table) < len(value):
        raise OptionError(f"two of these keys are the same but for their spelling: {', '.join(value)}")
    return table
