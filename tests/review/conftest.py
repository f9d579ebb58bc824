import shutil
from fractions import Fraction

import pytest
from editor import RATE, Editor, numbered, shot, write_path
from footage import write
from playwright.sync_api import sync_playwright

import vidsal_av as vidsal


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a page in a fresh profile. The page may raise no error and ask for no other file."""
    contexts, problems = [], []

    def opened(file, size=(1000, 640), **options):
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: note(request))
        page.goto(file.as_uri())
        return Editor(page, tmp_path)

    def note(request):
        if not (request.is_navigation_request() or request.url.startswith(("blob:", "data:"))):
            problems.append(request.url)

    yield opened
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """Three seconds at 29.97 frames a second, whose times do not fall on milliseconds."""
    name = tmp_path_factory.mktemp("review") / "source.mp4"
    return write(name, [numbered(number) for number in range(90)], rate=Fraction(30000, 1001))


@pytest.fixture(scope="session")
def page_file(source):
    """A still shot, a pan, and two panes, of 30 frames each. The first and the last have a doubt."""
    half = {"width": 102, "height": 90}
    top, bottom = ({"x": 0, "y": y, "width": 90, "height": 80} for y in (0, 80))
    lower = {**half, "into": bottom, "keyframes": [{"time": 2, "x": 200, "y": 80}]}
    shots = [
        shot(0, (0, 40)),
        shot(round(30 / RATE, 6), (1, 20), (1.5, 120), (2, 140)),
        shot(round(60 / RATE, 6), (2, 10), **half, into=top, panes=[lower]),
    ]
    box = {"left": 0.7, "top": 0.4, "right": 0.8, "bottom": 0.6}
    doubts = [
        {"start": 0.2, "end": 0.8, "reason": "two equal candidates", "mend": "--follow 75%,50%@0.2-0.8", "time": 0.5},
        {"start": 2.2, "end": 2.9, "reason": "text is cut", "mend": "--layout pad@2.2-2.9", "time": 2.4},
    ]
    path = write_path(source.with_name("path.json"), shots, [doubt | {"box": box} for doubt in doubts])
    vidsal.crop(source, source.with_name("same.json"), path=path, review=source.with_name("page.html"), chain="fast")
    return source.with_name("page.html")


@pytest.fixture
def editor(opened, page_file):
    return opened(page_file)
