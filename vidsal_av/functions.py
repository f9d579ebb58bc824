"""The file functions, made from the jobs' declarations when they are first used. functions.pyi is for editors."""

import gc
from collections.abc import Callable
from dataclasses import MISSING
from inspect import Parameter as InSignature
from inspect import Signature, cleandoc
from typing import Any

from vidsal_av.core.declarations import Parameter, from_flat, parameters_of
from vidsal_av.jobs.catalogue import FUNCTIONS, job_class


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in FUNCTIONS:
        raise AttributeError(name)
    return globals().setdefault(name, _function(name, job_class(name)))


def _function(name: str, job: Any) -> Callable[..., Any]:
    parameters = parameters_of(job)
    signature = Signature([_in_signature(each) for each in parameters.values()])

    def function(*arguments: Any, **options: Any) -> Any:
        try:
            return from_flat(job, signature.bind(*arguments, **options).arguments).run()
        finally:
            gc.collect()  # PyAV's codecs sit in reference cycles, and keep their threads and frames until collected.

    explained = "\n".join(f"    {each.name}: {each.help}" for each in parameters.values())
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{cleandoc(job.__doc__).partition(chr(10) + 'Example:')[0].strip()}\n\nArgs:\n{explained}"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _in_signature(parameter: Parameter) -> InSignature:
    by_place = parameter.default is MISSING or parameter.name == "options"
    kind = InSignature.POSITIONAL_OR_KEYWORD if by_place else InSignature.KEYWORD_ONLY
    default = InSignature.empty if parameter.default is MISSING else parameter.default
    return InSignature(parameter.name, kind, default=default)
