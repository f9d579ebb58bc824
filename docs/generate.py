"""Writes what is made from the source: the stub that editors read, and the API reference. Run it after a change."""

import ast
import inspect
import itertools
import re
import subprocess
import sys
import textwrap
import typing
from dataclasses import MISSING, dataclass, is_dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import vidsal_av
from vidsal_av.core.declarations import parameters_of
from vidsal_av.core.options import Options
from vidsal_av.jobs.catalogue import FUNCTIONS, job_class
from vidsal_av.vision.arrays import Array

ROOT = Path(__file__).parents[1]
NOTE = "Made by docs/generate.py from the source; do not edit."
IMPORTS = """
import threading
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import IO, Any, Literal
from vidsal_av.analysis.chain import Chain
from vidsal_av.pipeline.result import Progress
from vidsal_av.render.look import Look
"""


def type_name(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return type_name(arguments[0])
    if origin in (typing.Union, type(int | str)):
        return " | ".join(map(type_name, arguments))
    text = "None" if hint is type(None) else hint.__name__ if origin is None else str(hint)
    text = re.sub(r"(?:\w+\.)+(\w+)", r"\1", text).replace("Event", "threading.Event")
    if getattr(origin, "__name__", "") == "Sequence":  # One will do where several may be given.
        return f"{type_name(arguments[0])} | Sequence[{type_name(arguments[0])}] | None"
    return text


def result_type(job):
    returned = typing.get_type_hints(job.run)["return"]
    return typing.get_args(job.__orig_bases__[0])[0] if isinstance(returned, typing.TypeVar) else returned


def stub():
    lines = [f'"""{NOTE}"""', IMPORTS]
    for name in FUNCTIONS:
        function, job = getattr(vidsal_av, name), job_class(name)
        declared, result, words = parameters_of(job), result_type(job), []
        for each in inspect.signature(function).parameters.values():
            words += ["*"] * (each.kind is each.KEYWORD_ONLY and "*" not in words)
            default = "" if each.default is each.empty else f" = {each.default!r}"
            words.append(f"{each.name}: {type_name(declared[each.name].type)}{default}")
        text = "\n".join(textwrap.fill(line, 112, subsequent_indent=" " * 8) for line in function.__doc__.split("\n"))
        lines.insert(2, f"from {result.__module__} import {result.__name__}")
        lines.append(f"def {name}({', '.join(words)}) -> {result.__name__}:")
        lines.append(textwrap.indent(f'"""{text}\n"""', "    "))
    text = "\n".join(lines)
    for step in (["check", "-q", "--select", "I", "--fix"], ["format"]):
        line = [sys.executable, "-m", "ruff", *step, "--stdin-filename", "vidsal_av/functions.pyi"]
        text = subprocess.run(line, input=text, capture_output=True, text=True, check=True, cwd=ROOT).stdout
    return text


@dataclass
class Entry:
    """A public class, key or function, or a member of such a class."""

    name: str
    signature: str
    hints: list
    text: str


def entry(name, thing):
    if isinstance(thing, vidsal_av.Key):
        stub = (ROOT / "vidsal_av" / "__init__.pyi").read_text()
        module = import_module(re.search(rf"from (\S+) import {name} ", stub)[1], "vidsal_av")
        hint = typing.get_type_hints(module)[name]
        return Entry(name, f"{name}: {shown(hint)}", [hint], strings_under_names(module)[name])
    if name in FUNCTIONS:
        hints = [result_type(job_class(name)), *(each.type for each in parameters_of(job_class(name)).values())]
        return Entry(name, name, hints, thing.__doc__.partition("\n\nArgs:")[0])
    if not inspect.isclass(thing):
        return function_entry(name, thing)
    text = "" if thing.__doc__ is None or thing.__doc__.startswith(f"{name}(") else inspect.cleandoc(thing.__doc__)
    if issubclass(thing, Options):
        return Entry(name, name, [each.type for each in parameters_of(thing).values()], text)
    if is_dataclass(thing) or "__init__" not in vars(thing) or typing.is_protocol(thing):
        return Entry(name, name, [], text)
    return replace(function_entry(name, thing.__init__), text=text)


def function_entry(name, function):
    hints, words = typing.get_type_hints(function), []
    for each in inspect.signature(function).parameters.values():
        if each.name in hints:
            words += ["*"] * (each.kind is each.KEYWORD_ONLY and "*" not in words)
            default = (
                "" if each.default is each.empty else f" = {getattr(each.default, '__name__', repr(each.default))}"
            )
            words.append(f"{'*' * (each.kind is each.VAR_POSITIONAL)}{each.name}: {shown(hints[each.name])}{default}")
    result = "" if hints["return"] is type(None) else f" -> {shown(hints['return'])}"
    return Entry(name, f"{name}({', '.join(words)}){result}", list(hints.values()), inspect.getdoc(function) or "")


def members(kind):
    """Lists a class's fields, properties and methods, with those that it inherits. Options are listed apart."""
    if issubclass(kind, Options):
        return [function_entry("render", kind.render)] if kind is vidsal_av.Look else []
    found = {}
    for ancestor in (each for each in reversed(kind.__mro__) if each.__module__.startswith("vidsal_av")):
        for each in own_members(ancestor):
            found[each.name] = each if each.text else found.get(each.name, each)  # An override inherits its words.
    return [each for each in found.values() if ":meta private:" not in each.text]


def own_members(kind):
    hints = typing.get_type_hints(kind)
    for name, text in strings_under_names(kind).items():
        hint = hints.get(name, type(getattr(kind, name, None)))
        yield Entry(name, f"{name}: {shown(hint)}", [hint], text)
    for name, member in vars(kind).items():
        if name.startswith("_"):
            continue
        if isinstance(member, property | cached_property):
            getter = function_entry(name, getattr(member, "fget", None) or member.func)
            yield replace(getter, signature=getter.signature.replace("() ->", ":"))
        elif inspect.isfunction(function := getattr(member, "__func__", member)):
            yield function_entry(name, function)


@cache
def strings_under_names(scope):
    """Finds the public names that a module or class assigns, each with the string under it, which Python discards."""
    tree = ast.parse(inspect.getsource(scope))
    found = {}
    for statement, following in itertools.pairwise([*(tree.body[0] if inspect.isclass(scope) else tree).body, None]):
        match statement:
            case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]) if not name.startswith("_"):
                found[name] = inspect.cleandoc(following.value.value) if isinstance(following, ast.Expr) else ""
    return found


def shown(hint):
    """Writes a type without modules, and with our aliases spelt out."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, typing.TypeAliasType) and hint.__module__.startswith("vidsal_av"):
        return "ndarray" if hint is Array else shown(hint.__value__)
    if origin in (typing.Annotated, typing.ClassVar):
        return shown(arguments[0])
    if origin is typing.Union:
        return " | ".join(map(shown, arguments))
    if isinstance(hint, list):
        return f"[{', '.join(map(shown, hint))}]"
    if origin:
        return f"{origin.__name__}{shown(list(arguments))}"
    return {type(None): "None", ...: "..."}.get(hint) or getattr(hint, "__name__", repr(hint))


def reference():
    declared = {name: parameters_of(job_class(name)) for name in FUNCTIONS}
    shared = [each for each in declared["overlay"].values() if declared["heatmap"].get(each.name) == each]
    shared = [each for each in shared if declared["crop"].get(each.name) == each and each.name != "size"]
    parts = [
        f"# API reference\n\n<!-- {NOTE} -->\n\nAll names are in `vidsal_av`.\n\n## File functions",
        "Each but `draw` is also a command, whose options are these parameters with dashes. Most take these:",
        option_table(shared),
    ]
    for name, parameters in declared.items():
        parts += [f"### {name}", entry(name, getattr(vidsal_av, name)).text]
        parts.append(option_table(each for each in parameters.values() if each not in shared))
        result = result_type(job_class(name)).__name__
        parts.append(f"It returns [`{result}`](#{result.lower()}). {shared_note(shared, parameters)}".strip())
    parts.append("## Classes, keys and helpers")
    for name in sorted(set(vidsal_av.__all__) - set(FUNCTIONS), key=lambda name: (name.lower(), name)):
        parts += described(name, getattr(vidsal_av, name))
    return "\n\n".join(filter(None, parts)) + "\n"


def shared_note(shared, parameters):
    """Names the shared parameters that a function takes, or those that it lacks if they are fewer."""
    taken = [f"`{each.name}`" for each in shared if each.name in parameters]
    lacking = [f"`{each.name}`" for each in shared if each.name not in parameters]
    if len(taken) < len(lacking):
        return f"Of the shared parameters, it takes only {', '.join(taken)}."
    return f"It does not take {', '.join(lacking)}." if lacking else ""


def described(name, thing):
    own = entry(name, thing)
    parts = [f"### {name}", f"`{own.signature}`" * (own.signature != name), own.text]
    if inspect.isclass(thing):
        parts.append(option_table(parameters_of(thing).values() if issubclass(thing, Options) else []))
        parts.append(table(["Member", "Description"], [(f"`{each.signature}`", each.text) for each in members(thing)]))
    return parts


def option_table(parameters):
    rows = [
        (f"`{each.name}`", "required" if each.default is MISSING else f"`{each.default!r}`", each.help)
        for each in parameters
    ]
    return table(["Parameter", "Default", "Description"], rows)


def table(headings, rows):
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *cells]) if rows else ""


FILES = {ROOT / "vidsal_av" / "functions.pyi": stub, ROOT / "docs" / "api.md": reference}

if __name__ == "__main__":
    for path, make in FILES.items():
        path.write_text(make())
