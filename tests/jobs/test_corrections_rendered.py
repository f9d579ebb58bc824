"""For random corrections and options, the rendered frames show what was asked, or nothing is written.

The ground's red and green say where in the source a pixel is from, and two discs with blue in them move over it.
"""

import io
import math

import av
import cv2
import numpy as np
import pytest
from footage import write
from hypothesis import example, given, settings
from hypothesis import strategies as st

import vidsal_av as vidsal

SIZE, RATE, FRAMES = (192, 108), 8, 24
COLOURS = (255, 255, 255), (0, 0, 255)


def place_of(disc, frame):
    """They pass each other, at different heights."""
    return (20 + 6 * frame, 25) if disc == 0 else (170 - 5 * frame, 80 + round(8 * math.sin(frame / 4)))


def picture(frame):
    rows, columns = np.indices(SIZE[::-1])
    image = np.dstack([40 + columns, 30 + 2 * rows, 0 * rows]).astype(np.uint8)
    for disc, colour in enumerate(COLOURS):
        cv2.circle(image, place_of(disc, frame), 7, colour, -1)
    return image


PICTURES = [picture(frame) for frame in range(FRAMES)]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    video = write(tmp_path_factory.mktemp("discs") / "discs.mov", PICTURES, RATE, codec="png", format="rgb24")
    vidsal.analyze(video, video.with_suffix(".mkv"))
    return video


def shows(rendered, frame, x, y, levels=4):
    return np.abs(rendered.astype(int) - PICTURES[frame][y, x]).max(axis=2).min() <= levels


def timed(frames):
    return f"@{frames.start / RATE}-{frames.stop / RATE}"


stretches = st.builds(lambda first, count: range(first, first + count), st.integers(0, FRAMES - 1), st.integers(1, 20))
zones = st.tuples(st.integers(0, 130), st.integers(0, 60), st.integers(8, 60), st.integers(8, 46))
corrections = st.fixed_dictionaries(
    {
        "keep": st.lists(st.tuples(zones, stretches), max_size=2),
        "follow": st.lists(st.tuples(st.integers(0, 1), stretches), max_size=3),
        "layout": st.lists(st.tuples(st.sampled_from(["window", "pad", "split", "strip"]), stretches), max_size=2),
    }
)
options = st.fixed_dictionaries(
    {
        "fit": st.sampled_from(["auto", "crop", "split"]),
        "camera": st.sampled_from(["auto", "still", "track"]),
        "zoom": st.sampled_from([1, 3]),
        "aspect": st.sampled_from(["9:16", "1:1", "3:1"]),
        "safe_area": st.booleans(),
        "lookahead": st.sampled_from([None, None, 0.5]),
        "cut": st.lists(st.sampled_from([0.75, 1.5, 2.2]), max_size=1),
        "ignore": st.lists(st.sampled_from(["0,0,50%,100%", "0,0,100%,40%@1-2"]), max_size=1),
    }
)
PLAIN = {"fit": "auto", "aspect": "9:16", "safe_area": False}
SAFE_SQUARE = {"fit": "auto", "aspect": "1:1", "safe_area": True}


@settings(max_examples=40)
@given(corrections, options)
@example({"keep": [], "follow": [(0, range(24))], "layout": [("split", range(2, 20))]}, PLAIN)
@example({"keep": [], "follow": [(1, range(24))], "layout": [("strip", range(2, 20))]}, PLAIN)
@example({"keep": [((75, 54, 11, 20), range(24))], "follow": [], "layout": [("strip", range(24))]}, SAFE_SQUARE)
@example({"keep": [], "follow": [(1, range(9, 24))], "layout": []}, PLAIN | {"cut": [2.2]})
def test_the_output_shows_what_was_asked_or_nothing_is_written(source, tmp_path, asked, options):
    words = {
        "keep": ["{},{},{},{}".format(*zone) + timed(frames) for zone, frames in asked["keep"]],
        "follow": ["{},{}".format(*place_of(disc, frames.start)) + timed(frames) for disc, frames in asked["follow"]],
        "layout": [kind + timed(frames) for kind, frames in asked["layout"]],
    }
    output = io.BytesIO()
    fixed = {"format": "mov", "codec": "png", "pad": "black", "analysis": source.with_suffix(".mkv")}
    try:
        vidsal.crop(source, output, **words, **options, **fixed, save_path=tmp_path / "path.json", overwrite=True)
    except vidsal.OptionError as error:
        assert output.getvalue() == b""
        assert options["fit"] != "auto" or any(kind != "pad" for kind, _ in asked["layout"]), error
        assert asked["keep"] or len(asked["follow"]) > 1 or options["aspect"] == "3:1", error
        return
    with av.open(io.BytesIO(output.getvalue())) as container:
        rendered = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len(rendered) == FRAMES
    path = vidsal.CropPath.load(tmp_path / "path.json")
    for frame, image in enumerate(rendered):
        now = {name: [each for each in given if frame in each[1]] for name, given in asked.items()}
        for (x, y, width, height), _ in now["keep"]:
            corners = [(x + across, y + down) for across in (2, width - 3) for down in (2, height - 3)]
            assert all(shows(image, frame, *each) for each in corners if not PICTURES[frame][each[::-1]][2]), frame
        for disc, frames in now["follow"]:
            assert frames != now["follow"][-1][1] or shows(image, frame, *place_of(disc, frame), levels=30), frame
        for kind, _ in now["layout"][-1:]:
            if kind == "pad":
                assert all(shows(image, frame, *each, levels=12) for each in [(3, 3), (188, 104)]), frame
            assert len(path.view(frame / RATE).panes) == 1 + (kind in ("split", "strip")), frame
            assert kind != "window" or options["safe_area"] or image.max(axis=2).min() > 20, frame
