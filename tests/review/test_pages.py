"""What review pages hold, and the index of a batch's pages."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from operator import call

import numpy as np
import pytest
from footage import scene, write
from script import Person, Thing, at, observations, plan, shows

import vidsal_av as vidsal
from vidsal_av import Box, Crop, Region
from vidsal_av.analysis.stored.reading import StoredAnalysis
from vidsal_av.pipeline.runners_up import RunnersUp

CAPTION = Region("caption", Box(0.2, 0.85, 0.8, 0.92))


def runners_up(script, **options):
    path = plan(script, **options)
    offers = RunnersUp(path, Crop(**options), list(observations(script, 3, rate=5))).of_shot(0)
    return {offer.name: vidsal.CropPath(source=path.source, output=path.output, shots=offer.shots) for offer in offers}


def test_the_runners_up_are_the_other_subject_a_split_a_strip_and_padding():
    speaker, listener = Person(0.25, speaking=1), Person(0.75)
    offers = runners_up([speaker, listener, CAPTION], fit="crop")
    assert list(offers) == ["Person B", "Split", "Strip", "Padded"]
    assert shows(offers["Person B"], listener.face, 0, 2)
    assert all(shows(offers["Split"], each.face, 0, 2) for each in (speaker, listener))
    assert shows(offers["Strip"], CAPTION.box, 0, 2)
    assert shows(offers["Padded"], Box(), 0, 2)


def test_a_place_that_is_no_subject_is_offered_too():
    other = Thing(at(0.8), pull=0.4, is_on_map=False)
    assert shows(runners_up([Thing(at(0.2)), other], fit="crop")["Elsewhere"], other.box, 0, 2)


def test_every_runner_up_holds_the_zones_to_keep():
    offers = runners_up([Person(0.15, speaking=1), listener := Person(0.75)], keep=["0,0,20%,10%"], fit="crop")
    assert shows(offers["Person B"], listener.face, 0, 2)
    assert all(shows(path, Box(0, 0, 0.2, 0.1), 0, 2) for path in offers.values())


def test_a_mend_leaves_no_sliver_of_a_shot():
    path, seen = plan([Person(0.5)], 9, cuts=[2, 4]), list(observations([Person(0.5)], 9, cuts=[2, 4], rate=5))
    doubts = [vidsal.Doubt(*span, "text is cut", "--layout pad") for span in ((2.4, 4.1), (5.5, 7), (6, 8.5))]
    mends = map(RunnersUp(path, Crop(), seen).mend_of, doubts)
    assert [(each.start, each.end) for each in mends] == [(2, 4), (5.5, 7), (6, np.inf)]


def test_the_page_holds_no_value_of_an_input_option(clip, tmp_path):
    key = "00112233445566778899aabbccddeeff"
    options = {"aspect": "1:1", "end": 0.1, "input_option": f"decryption_key={key}"}
    vidsal.crop(clip, tmp_path / "plan.json", review=tmp_path / "page.html", **options)
    page = (tmp_path / "page.html").read_text()
    assert "decryption_key=VALUE" in page
    assert key not in page


def test_a_path_that_does_not_suit_the_video_gets_no_page(source, tmp_path):
    vidsal.crop(source, tmp_path / "part.json", aspect="1:1", end=0.2, chain="fast")
    with pytest.raises(vidsal.OptionError, match="the crop path runs"):
        vidsal.crop(source, tmp_path / "copy.json", path=tmp_path / "part.json", review=tmp_path / "page.html")
    assert not (tmp_path / "page.html").exists()


def test_a_batch_lists_its_clips_worst_first_and_links_to_their_pages(opened, tmp_path):
    (tmp_path / "in" / "<b> #1").mkdir(parents=True)
    two = scene((0.15, 0.5), (0.85, 0.5))[0]
    for name, image, count in (("a", scene((0.5, 0.5))[0], 8), ("b", two, 8), ("<b> #1/c 100%", two, 16)):
        write(tmp_path / "in" / f"{name}.mp4", [image] * count, rate=8)
    (tmp_path / "in" / "d.mp4").write_text("no video")
    options = {"aspect": "9:16", "fit": "crop", "review": "review.html"}
    for _ in range(2):  # The second run skips them, and still lists them.
        result = vidsal.batch("crop", [tmp_path / "in"], tmp_path / "out", options, workers=1)
    assert result.index == str(tmp_path / "out" / "vidsal-review.html")
    editor = opened(tmp_path / "out" / "vidsal-review.html")
    assert editor.page.locator("tbody th").all_text_contents() == ["d.mp4", "<b> #1/c 100%.mp4", "b.mp4", "a.mp4"]
    editor.page.locator("tbody td a").first.click()
    editor.page.wait_for_selector("#result[data-frame]")
    assert editor.page.title() == "c 100%.mp4"
    assert editor.page.is_visible("#mark")


def test_stored_maps_can_be_read_by_the_planner_and_the_page_at_once(talk):
    with closing(StoredAnalysis(talk.with_suffix(".mkv"))) as stored, ThreadPoolExecutor(4) as threads:
        readers = [seen.map_reader() for seen in stored.observations((640, 360))]
        assert np.array_equal(list(threads.map(call, readers)), list(map(call, readers)))
