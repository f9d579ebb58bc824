"""How quickly the review page of a one-hour video opens and answers. Needs Chromium, playwright and ffmpeg.

A real page is made of the source, and its shots, runners-up, doubts and video are then repeated to fill the hour.
"""

import argparse
import base64
import json
import re
import shutil
import tempfile
import time
from itertools import cycle
from pathlib import Path

import msgspec
from playwright.sync_api import sync_playwright
from timing import DEMO, FFMPEG, VIDSAL, timed

from vidsal_av.export.review.facts import Facts
from vidsal_av.export.review.writing import write_review

SECONDS = 3600
OPTIONS = "--aspect", "9:16", "--fit", "crop"  # One window leaves the most in doubt.
VIDEO_BITS, SOUND_BITS = 133_000, 32_000  # A second. An hour's copy is capped at these.
# Presses keys, and waits until the result shows the frame that the page is then on.
PRESS = """async (keys) => {
    for (const key of keys) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    do await new Promise(requestAnimationFrame);
    while (document.querySelector("#result").dataset.frame !== document.querySelector("#frame").textContent);
}"""


def shifted(value, seconds):
    """The same shots, runners-up or doubts, so many seconds later."""
    if isinstance(value, list):
        return [shifted(each, seconds) for each in value]
    if not isinstance(value, dict):
        return value
    times = {key: value[key] + seconds for key in ("start", "end", "time") if value.get(key) is not None}
    return {key: shifted(each, seconds) for key, each in value.items()} | times


def hour_long(source, folder):
    page, video = folder / "page.html", folder / "hour.mp4"
    timed([*VIDSAL, "crop", source, "-o", folder / "path.json", *OPTIONS, "--review", page])
    facts = json.loads(re.search(r'id="facts"[^>]*>([^<]*)', page.read_text())[1])
    copy = re.findall(r'class="video">([^<]*)', page.read_text())
    (folder / "copy.mp4").write_bytes(b"".join(map(base64.b64decode, copy)))
    rates = ["-b:v", VIDEO_BITS, "-maxrate", VIDEO_BITS, "-bufsize", VIDEO_BITS, "-x264-params", "filler=1"]
    look = ["-vf", "scale=480:-2", "-g", 48, "-bf", 0, "-t", facts["end"]]
    sound = ["-af", "aeval=random(0)/4:c=same", "-b:a", SOUND_BITS]
    timed([*FFMPEG, "-i", folder / "copy.mp4", *rates, *look, *sound, folder / "piece.mp4"])
    timed([*FFMPEG, "-stream_loop", -1, "-i", folder / "piece.mp4", "-t", SECONDS, "-c", "copy", video])

    starts = [lap * facts["end"] for lap in range(int(SECONDS / facts["end"]))]
    for offer in [*facts["runnersUp"][-1], *filter(None, facts["mends"])]:
        offer["end"] = offer["end"] or facts["end"]
    for holder, key in ((facts["path"], "shots"), (facts["path"], "doubts"), (facts, "runnersUp"), (facts, "mends")):
        holder[key] = [each for start in starts for each in shifted(holder[key], start)]
    facts["times"] = [round(start + each, 6) for start in starts for each in facts["times"]]
    facts["subjects"] = [(round(start + each, 6), marks) for start in starts for each, marks in facts["subjects"]]
    facts["end"] += starts[-1]
    with page.open("wb") as file, video.open("rb") as looped:
        write_review(file, msgspec.convert(facts, Facts), looped)
    shots, doubts = (len(facts["path"][key]) for key in ("shots", "doubts"))
    print(f"{page.stat().st_size / 1e6:.0f} MB, {len(facts['times'])} frames, {shots} shots, {doubts} doubts")
    return page


def measure(file):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, tools = browser.new_page(), browser.new_browser_cdp_session()

        def report(name, action, count=1):
            """The CPU time is that of all the browser's processes, which draw in software here."""
            clocks = time.perf_counter, lambda: cpu_seconds(tools)
            before = [clock() for clock in clocks]
            for _ in range(count):
                action()
            wall, cpu = ((clock() - then) / count for clock, then in zip(clocks, before, strict=True))
            print(f"{name}: {wall:.3f} s, and {cpu:.3f} s of CPU time")

        page.wait_for_timeout(5000)  # The browser is still starting.
        report("opening", lambda: (page.goto(file.as_uri(), timeout=0), page.wait_for_selector("#result[data-frame]")))
        page.evaluate(PRESS, ["ArrowDown", "2"] * 200)
        print(f"with {page.locator('#changes li').count()} changes:")
        framings = cycle("21")
        report("next doubt", lambda: page.evaluate(PRESS, ["n"]), 20)
        report("next shot", lambda: page.evaluate(PRESS, ["ArrowDown"]), 20)
        report("a change", lambda: page.evaluate(PRESS, [next(framings)]), 20)


def cpu_seconds(tools):
    return sum(each["cpuTime"] for each in tools.send("SystemInfo.getProcessInfo")["processInfo"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, default=DEMO)
    with tempfile.TemporaryDirectory() as folder:
        measure(hour_long(parser.parse_args().source, Path(folder)))
