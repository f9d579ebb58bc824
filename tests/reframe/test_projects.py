"""Plans for editing programs."""

import json
import shutil
import subprocess
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree

import pytest
from editors import ODD, difference
from footage import ffmpeg, needs_ffmpeg
from people import planned

import vidsal_av as vidsal


def video_clips(node):
    """Those in a part of an OpenTimelineIO file."""
    for child in node.get("tracks", node).get("children", []):
        if node.get("kind") == "Video" and child["OTIO_SCHEMA"].startswith("Clip"):
            yield child
        yield from video_clips(child)


@needs_ffmpeg
@pytest.mark.skipif(not shutil.which("otioconvert"), reason="needs OpenTimelineIO's otioconvert")
@pytest.mark.parametrize(("ending", "adapter"), [("xml", "fcp_xml"), ("fcpxml", "fcpx_xml")])
def test_editors_formats_read_back(talk, tmp_path, ending, adapter):
    source, project = tmp_path / ODD, tmp_path / f"plan.{ending}"
    ffmpeg("-i", talk, "-r", "30000/1001", "-timecode", "01:00:00;00", "-preset", "ultrafast", source)
    path = planned(source, tmp_path, aspect="9:16", save_path=project)
    subprocess.run(["otioconvert", "-i", project, "-I", adapter, "-o", tmp_path / "read.otio"], check=True)
    clips = list(video_clips(json.loads((tmp_path / "read.otio").read_text())))
    starts = [time["value"] / time["rate"] for time in (each["source_range"]["start_time"] for each in clips)]
    assert len(clips) == len(path.shots) == 2
    assert starts[0] == pytest.approx(3600, rel=0.002)
    assert starts[1] - starts[0] == pytest.approx(path.shots[1].start, abs=0.1)
    # The FCPXML adapter predates media-rep, so the name is read from the file.
    addresses = [
        each.get("src") or each.text
        for each in ElementTree.parse(project).iter()
        if each.tag in ("media-rep", "pathurl")
    ]
    assert [unquote(urlparse(each).path) for each in addresses] == [str(source)]


@needs_ffmpeg
@pytest.mark.parametrize("options", [{"fit": "split"}, {"fit": "pad", "pad": "black"}, {"zoom": 1.5}], ids=str)
def test_the_filter_script_covers_every_layout(talk, tmp_path, options):
    script, stored = tmp_path / "crop.txt", talk.with_suffix(".mkv")
    vidsal.crop(talk, tmp_path / "ours.mp4", size="180x320", save_filter=script, analysis=stored, **options)
    ffmpeg("-i", talk, "-filter_script:v", script, "-preset", "ultrafast", "-crf", 10, tmp_path / "theirs.mp4")
    assert difference(tmp_path / "ours.mp4", tmp_path / "theirs.mp4").max() < 5


def test_an_unknown_ending_is_refused(talk, tmp_path):
    with pytest.raises(vidsal.OptionError, match="fcpxml"):
        vidsal.crop(talk, tmp_path / "out.mp4", aspect="1:1", save_path=tmp_path / "plan.edl")
