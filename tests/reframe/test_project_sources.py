"""What Premiere's, Resolve's and Final Cut's projects say of their source, and what no project can show."""

from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from editors import every_layout, three_shots
from footage import ffmpeg, needs_ffmpeg, scene, sliding, write
from PIL import Image

import vidsal_av as vidsal

pytestmark = needs_ffmpeg
KINDS = ["mlt", "kdenlive", "xml", "fcpxml"]


def project(source, folder, kind, path=None, **options):
    vidsal.crop(source, folder / f"plan.{kind}", path=path or three_shots(folder), overwrite=True, **options)
    return ElementTree.parse(folder / f"plan.{kind}")


def test_sound_tracks_are_laid_panned_and_linked(clip, tmp_path):
    source = tmp_path / "in.mov"
    ffmpeg("-i", clip, "-map", 0, "-map", "0:a", "-c:v", "copy", "-ac:a:1", 2, source)
    asset = project(source, tmp_path, "fcpxml").find("resources/asset")
    assert (asset.get("audioSources"), asset.get("audioChannels")) == ("2", "3")
    media = project(source, tmp_path, "xml").find("sequence/media")
    assert [each.text for each in media.iterfind(".//file/media/audio/channelcount")] == ["1", "2"]
    laid = [
        (track.findtext("clipitem/sourcetrack/trackindex"), track.findtext("outputchannelindex"))
        for track in media.iterfind("audio/track")
    ]
    assert laid == [("1", None), ("2", "1"), ("3", "2")]
    items = list(media.iter("clipitem"))
    for item in items:
        linked = []
        for link in item.iterfind("link"):
            kind, track, place, id = map(link.findtext, ("mediatype", "trackindex", "clipindex", "linkclipref"))
            linked.append(media.find(f"{kind}/track[{track}]/clipitem[{place}]"))
            assert linked[-1].get("id") == id
        assert linked == [other for other in items if other.findtext("start") == item.findtext("start")]


@pytest.mark.parametrize(
    ("rate", "gaps", "offered", "in_mlt"),
    [
        (25, [1], 25, 25),
        (15, [1], 30, 15),
        (Fraction(30000, 1001), [1], Fraction(30000, 1001), Fraction(30000, 1001)),
        (60, [1, 1, 25, 2, 13], 60, 60),
        (1000, [23, 7, 410, 38, 219], 30, 30),
    ],
)
def test_the_timeline_has_a_rate_that_editors_offer(tmp_path, rate, gaps, offered, in_mlt):
    frames = np.cumsum([0, *gaps * 30])[:31]
    source = write(tmp_path / "in.mp4", [scene()[0]] * 31, rate=rate, times=frames / float(rate))
    if gaps == [1]:
        ffmpeg("-r", rate, "-i", source, "-preset", "ultrafast", source := tmp_path / "steady.mp4")
    assert 1 / Fraction(project(source, tmp_path, "fcpxml").find(".//format").get("frameDuration")[:-1]) == offered
    profile = project(source, tmp_path, "mlt").find("profile")
    assert Fraction(int(profile.get("frame_rate_num")), int(profile.get("frame_rate_den"))) == in_mlt


def test_pixel_aspect_and_hdr_are_stated(tmp_path):
    """The editor shows 320x162 narrow pixels as 288x162, and we as 320x180."""
    tags = {"sample_aspect_ratio": Fraction(9, 10), "color_trc": 18, "color_primaries": 9, "colorspace": 9}
    source = write(tmp_path / "in.mp4", sliding(24, size=(320, 162))[0], format="yuv420p10le", **tags)
    final_cut = project(source, tmp_path, "fcpxml")
    output, picture = final_cut.iterfind("resources/format")
    assert [picture.get(name) for name in ("width", "height", "paspH", "paspV")] == ["320", "162", "9", "10"]
    assert picture.get("colorSpace") == output.get("colorSpace") == "9-18-9 (Rec. 2020 HLG)"
    assert final_cut.find("library").get("colorProcessing") == "wide-hdr"
    assert final_cut.find(".//adjust-transform").get("scale") == "1.111111 1.111111"
    premiere = project(source, tmp_path, "xml")
    assert premiere.findtext(".//file//pixelaspectratio") == "NTSC-601"
    assert float(premiere.findtext(".//parameter[parameterid='scale']/value")) == pytest.approx(100 * 180 / 162)


def premiere_panes(document, picture, output):
    """Gives each clip's first frame, with the edges in the output of what it shows then."""
    for item in document.iterfind("sequence/media/video/track/clipitem"):
        values = {each.findtext("parameterid"): each.find(".//value") for each in item.iter("parameter")}
        centre = output / 2 + picture * [float(each.text) for each in values["center"]]
        trim = [float(values[side].text) / 100 if side in values else 0 for side in ("left", "top", "right", "bottom")]
        yield int(item.findtext("start")), shown(centre, picture * float(values["scale"].text) / 100, trim, output)


def final_cut_panes(document, picture, output):
    for item in document.iter("asset-clip"):
        transform, rectangle = item.find("adjust-transform"), item.find("adjust-crop/trim-rect")
        position, scale = (np.array(transform.get(name).split(), float) for name in ("position", "scale"))
        sides = [0 if rectangle is None else float(rectangle.get(side)) for side in ("left", "top", "right", "bottom")]
        trim = np.array(sides) / 100 * picture[1] / np.tile(picture, 2)
        centre = output / 2 + position * (1, -1) * output[1] / 100
        yield round(24 * Fraction(item.get("start")[:-1])), shown(centre, picture * scale, trim, output)


def shown(centre, size, trim, output):
    edges = [centre - size / 2 + size * trim[:2], centre + size / 2 - size * trim[2:]]
    return np.clip(edges, 0, output).round().ravel().tolist()


@pytest.mark.parametrize(("kind", "panes_of"), [("xml", premiere_panes), ("fcpxml", final_cut_panes)])
def test_each_pane_of_every_layout_fills_its_own_place(clip, tmp_path, kind, panes_of):
    path = vidsal.CropPath.load(every_layout(tmp_path))
    expected = [
        (round(24 * shot.start), [into.x, into.y, into.x + into.width, into.y + into.height])
        for shot in path.shots
        for _, into in path.view(shot.start).panes
    ]
    document = project(clip, tmp_path, kind, tmp_path / "path.json")
    assert sorted(panes_of(document, np.array(path.source.size), np.array(path.output.size))) == sorted(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_a_path_that_does_not_suit_is_refused(clip, tmp_path, kind):
    with pytest.raises(vidsal.OptionError, match="640x360 picture"):
        project(clip, tmp_path, kind, three_shots(tmp_path, source={"width": 640, "height": 360}))
    with pytest.raises(vidsal.OptionError, match=r"runs from 0\.5 s"):
        project(clip, tmp_path, kind, three_shots(tmp_path, 0.5))
    with pytest.raises(vidsal.OptionError, match="no frame"):
        project(clip, tmp_path, kind, three_shots(tmp_path, 10), start=10)
    assert not (tmp_path / f"plan.{kind}").exists()


def test_a_project_holds_the_part_that_is_asked_for(clip, tmp_path):
    track = project(clip, tmp_path, "xml", three_shots(tmp_path, end=0.5), start=0.25).find(".//video/track")
    assert [(each.findtext("in"), each.findtext("out")) for each in track] == [("6", "8"), ("8", "12")]


def test_a_recording_that_states_no_length(clip, tmp_path):
    (tmp_path / "in.mkv").write_bytes(ffmpeg("-i", clip, "-an", "-c", "copy", "-live", 1, "-f", "matroska", "-"))
    assert project(tmp_path / "in.mkv", tmp_path, "xml").findtext("sequence/duration") == "24"


@pytest.mark.parametrize("kind", ["xml", "fcpxml"])
def test_what_a_format_cannot_describe_is_refused(clip, tmp_path, kind):
    Image.fromarray(scene()[0]).save(tmp_path / "1.png")
    ffmpeg("-i", clip, "-map", "0:v", "-map", "0:v", "-c", "copy", tmp_path / "two.mp4")
    cases = [
        (tmp_path / "%d.png", {"rate": 24}, "numbered images"),
        (write(tmp_path / "mirror.mp4", [scene()[0]], turn=(0, True)), {}, "mirrored"),
        (tmp_path / "two.mp4", {"stream": 1}, "default video stream"),
    ]
    for source, options, message in cases:
        with pytest.raises(vidsal.OptionError, match=message):
            project(source, tmp_path, kind, **options)
