"""A plug-in's author can import, and read about, all that the API reference shows."""

import re
import runpy
import typing

import pytest
from footage import ROOT

import vidsal_av as vidsal

GENERATOR = runpy.run_path(str(ROOT / "docs" / "generate.py"))
# A fragment such as "Of the first pane." opens with one of these, and a plain statement seldom does.
FRAGMENT = r"(Of|In|Or|Nor|And|For|From|Like|Only|What|Whether|Where|When|How|Seconds)\b"


def entries(name):
    thing = getattr(vidsal, name)
    return [GENERATOR["entry"](name, thing), *(GENERATOR["members"](thing) if isinstance(thing, type) else [])]


def classes_in(hint):
    if isinstance(hint, typing.TypeAliasType):
        return classes_in(hint.__value__)
    parts = hint if isinstance(hint, list) else [*typing.get_args(hint), *filter(None, [typing.get_origin(hint)])]
    return {hint} if isinstance(hint, type) else {found for part in parts for found in classes_in(part)}


@pytest.mark.parametrize("name", vidsal.__all__)
def test_each_class_in_a_signature_is_exported(name):
    ours = [each for entry in entries(name) for each in classes_in(entry.hints) if "vidsal_av" in each.__module__]
    assert [each for each in ours if getattr(vidsal, each.__name__, None) is not each] == []


@pytest.mark.parametrize("name", vidsal.__all__)
def test_each_description_opens_with_a_sentence(name):
    def is_sentence(text):
        return re.match(r"[A-Z`]\S*( \S+)+\.(\s|$)", text) and not re.match(FRAGMENT, text)

    assert {entry.name: entry.text for entry in entries(name) if not is_sentence(entry.text)} == {}


@pytest.mark.parametrize(("name", "member"), [("Filter", "push"), ("Frame", "subjects"), ("Step", "apply")])
def test_methods_and_inherited_properties_are_listed(name, member):
    assert member in [entry.name for entry in entries(name)]


def test_the_classes_in_a_signature_are_found():
    assert vidsal.DrawableFrame in classes_in(entries("saliency")[0].hints)
    assert vidsal.Window in classes_in([entry.hints for entry in entries("View")])
