"""A job holds groups of options; its function and its command show them as one flat list."""

import inspect
from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, fields, replace
from typing import Any


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    default: Any
    """MISSING for an argument."""
    help: str
    metavar: str | None = None
    file: bool = False
    """Whether it names a file, which is checked when that is opened."""
    python_only: bool = False


def parameters_of(kind: type, defaults: object = None) -> dict[str, Parameter]:
    """Arguments first, then a class's own options, then those that it shares."""
    found: dict[str, Parameter] = {}
    for each in _own_first(kind):
        default = each.default if defaults is None else getattr(defaults, each.name)
        if each.metadata.get("group"):
            found |= parameters_of(type(default), default)
        else:
            found[each.name] = Parameter(each.name, each.type, default, **each.metadata)
    arguments = {each.name: found[each.name] for each in fields(kind) if each.metadata and each.default is MISSING}
    return arguments | found


def from_flat(kind: Any, given: Mapping[str, Any]) -> Any:
    """An instance with each value in the group that declares it."""
    return kind(**_nested(kind, None, given))


def with_values(instance: Any, **given: Any) -> Any:
    return replace(instance, **_nested(type(instance), instance, given))


def flat_values(instance: Any) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for each in fields(instance):
        value = getattr(instance, each.name)
        values |= flat_values(value) if each.metadata.get("group") else {each.name: value}
    return values


def _nested(kind: Any, base: object, given: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for each in fields(kind):
        if each.metadata.get("group"):
            values[each.name] = with_values(each.default if base is None else getattr(base, each.name), **given)
        elif each.name in given:
            values[each.name] = given[each.name]
    return values


def _own_first(kind: Any) -> list[Field[Any]]:
    declared = {each.name: each for each in fields(kind) if each.metadata}
    names = [name for ancestor in kind.__mro__ for name in inspect.get_annotations(ancestor) if name in declared]
    return [declared[name] for name in dict.fromkeys(names)]
