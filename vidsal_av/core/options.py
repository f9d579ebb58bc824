"""Options are declared once, as dataclass fields. Checks, `--help` and chain files all read them there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta

from .errors import OptionError, suggestion

FileName = str | PathLike[str]
Unit = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=10)]


def option[T](default: T, text: str, metavar: str | None = None) -> T:
    """A field that users set. Its value must fit its type."""
    return field(default=default, metadata={"help": text, "metavar": metavar})


def file_option[T](default: T, text: str) -> T:
    """A field that names a file, and is checked when that is opened."""
    return field(default=default, metadata={"help": text, "metavar": "FILE", "file": True})


def python_option[T](default: T, text: str) -> T:
    """A field that takes an object, and so has no flag."""
    return field(default=default, metadata={"help": text, "python_only": True})


def argument(text: str) -> Any:
    """A field that has no default."""
    return field(metadata={"help": text, "python_only": True})


def group[T](default: T) -> T:
    """A field that holds a group of options, which users give one by one."""
    return field(default=default, metadata={"group": True})


def checked(name: str, value: object, hint: Any) -> Any:
    """The value as the hinted type. Numbers may come as text, and choices in any letter case."""
    if get_origin(hint) is Literal:
        choice = str(value).strip().lower()
        if choice not in get_args(hint):
            raise OptionError(f"{name} cannot be '{value}': {suggestion(choice, get_args(hint))}")
        return choice
    if get_origin(hint) is Sequence:  # One will do where several may be given.
        several = value if isinstance(value, list | tuple) else () if value is None else (value,)
        return tuple(checked(name, each, *get_args(hint)) for each in several)
    try:
        return msgspec.convert(value.item() if hasattr(value, "item") else value, hint, strict=False)
    except msgspec.ValidationError as error:
        wanted = str(error).replace("`", "").replace(" | null", "").replace("Expected", "expected")
        raise OptionError(f"{name} cannot be {value!r:.60}: {wanted}") from None


def parse_time(name: str, value: str | float) -> float:
    """Seconds, from a number, MM:SS or HH:MM:SS."""
    text = f"{value:f}" if isinstance(value, float) else str(value).strip().removesuffix("s")
    if not re.fullmatch(r"(\d{1,9}:){0,2}(\d{1,9}\.?\d*|\.\d+)", text):
        raise OptionError(f"{name} cannot be '{value}': give seconds, MM:SS or HH:MM:SS")
    return sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def key_values(name: str, texts: Sequence[str]) -> dict[str, str]:
    if wrong := next((text for text in texts if "=" not in text), None):
        raise OptionError(f"{name} cannot be '{wrong}': write KEY=VALUE")
    return dict(text.split("=", 1) for text in texts)


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options that checks itself when it is made."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if each.metadata and not each.metadata.keys() & {"file", "python_only", "group"}:
                object.__setattr__(self, each.name, checked(each.name, getattr(self, each.name), each.type))
