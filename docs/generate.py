"""Writes what is made from the source: the stub that editors read, and the API reference. Run it after a change."""

import inspect
import re
import subprocess
import sys
import textwrap
import typing
from dataclasses import MISSING, is_dataclass
from pathlib import Path

import vidsal_av
from vidsal_av.core.declarations import parameters_of
from vidsal_av.jobs.catalogue import FUNCTIONS, job_class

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


def table(parameters):
    rows = [f"| `{each.name}` | {default_of(each)} | {each.help} |" for each in parameters]
    return ["| Parameter | Default | |", "|---|---|---|", *rows, ""] if rows else []


def default_of(parameter):
    return "required" if parameter.default is MISSING else f"`{parameter.default!r}`"


def reference():
    declared = {name: parameters_of(job_class(name)) for name in FUNCTIONS}
    shared = [each for each in declared["overlay"].values() if declared["heatmap"].get(each.name) == each]
    shared = [each for each in shared if declared["crop"].get(each.name) == each and each.name != "size"]
    lines = [
        "# API reference",
        "",
        f"<!-- {NOTE} -->",
        "",
        "All names are in `vidsal_av`.",
        "",
        "## File functions",
        "",
    ]
    lines += [
        "Each is also a command, whose flags are these parameters with dashes. Most take these:",
        "",
        *table(shared),
    ]
    for name, parameters in declared.items():
        lacking = [f"`{each.name}`" for each in shared if each.name not in parameters]
        lines += [f"### {name}", "", getattr(vidsal_av, name).__doc__.partition("\n\nArgs:")[0], ""]
        lines += table(each for each in parameters.values() if each not in shared)
        lines += [f"It does not take {', '.join(lacking)}.", ""] if lacking else []
    lines += ["## Classes, keys and helpers", ""]
    for name in sorted(set(vidsal_av.__all__) - set(FUNCTIONS), key=lambda name: (name.lower(), name)):
        lines += described(name, getattr(vidsal_av, name))
    return "\n".join(lines)


def described(name, thing):
    if isinstance(thing, vidsal_av.Key):
        return [f"### {name}", "", f"The `Key` named `{thing.name}`.", ""]
    text = inspect.getdoc(thing) or ""
    lines = [f"### {name}", "", *([] if text.startswith(f"{name}(") else [text, ""])]
    if not inspect.isclass(thing):
        return [*lines[:2], f"`{name}{short_signature(thing)}`", "", *lines[2:]]
    if is_dataclass(thing) and (parameters := parameters_of(thing)):
        return lines + table(parameters.values())
    rows = [f"| `{member}` | {text} |" for member, text in members(thing).items()]
    return lines + (["| | |", "|---|---|", *rows, ""] if rows else [])


def members(kind):
    """Fields with the strings under them, then methods and properties."""
    found = {}
    for ancestor in (each for each in reversed(kind.__mro__) if each.__module__.startswith("vidsal_av")):
        fields = re.findall(r'^    (\w+): .*\n(?:    """(.*)""")?', inspect.getsource(ancestor), re.MULTILINE)
        found |= {name: text for name, text in fields if name in inspect.get_annotations(ancestor)}
        for name, member in vars(ancestor).items():
            function = getattr(member, "__func__", member)
            if not name.startswith("_") and (text := inspect.getdoc(function)):
                if inspect.isfunction(function):
                    found[name + short_signature(function)] = text.partition("\n")[0]
                elif isinstance(member, property) or hasattr(member, "func"):
                    found[name] = text.partition("\n")[0]
    return found


def short_signature(function):
    names = [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]
    return f"({', '.join(names)})"


FILES = {ROOT / "vidsal_av" / "functions.pyi": stub, ROOT / "docs" / "api.md": reference}

if __name__ == "__main__":
    for path, make in FILES.items():
        path.write_text(make())
