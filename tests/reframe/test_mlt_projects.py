"""Projects for Shotcut and Kdenlive, played by their engine and compared with our own crop."""

import json
import os
import subprocess
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from editors import ODD, difference, every_layout, melt, needs, three_shots
from footage import ffmpeg, needs_ffmpeg, pictures, sliding, write
from PIL import Image

import vidsal_av as vidsal

pytestmark = needs_ffmpeg
SOURCES = ["plain", "turned", "mirrored", "turned and mirrored", "wide pixels", "late picture", "second", "images"]
OPEN_AND_SAVE = """
kdenlive "$1" &
tell="dbus-send --session --print-reply --dest=org.kde.kdenlive-$! /kdenlive/MainWindow_1"
for second in $(seq 300); do
    sleep 1
    grep -q kdenliveversion "$1" && break
    $tell org.freedesktop.DBus.Properties.Get string:org.qtproject.Qt.QWidget string:windowTitle | grep -q plan &&
        $tell/actions/file_save org.qtproject.Qt.QAction.trigger
done
kill -KILL $!
"""


def awkward(kind, folder):
    """A source that shows the same second of video, and the options that read it."""
    images = sliding(24, 0.2, 0.8)[0]
    if kind == "images":
        for number, image in enumerate(images, 1001):
            Image.fromarray(image).save(folder / f"{number:05}.png")
        return folder / "%05d.png", {"rate": 24}
    if "turned" in kind:
        images = [np.ascontiguousarray(np.rot90(each, -1)) for each in images]
    turn = {"turned": (90,), "mirrored": (0, True), "turned and mirrored": (90, True)}.get(kind)
    plain, other = write(folder / ODD, images, turn=turn, sound=True), folder / "other.mkv"
    if kind == "wide pixels":
        ffmpeg("-i", plain, "-vf", "scale=240:180,setsar=4/3", "-crf", 10, "-an", other)
    elif kind == "late picture":
        ffmpeg("-itsoffset", 0.5, "-i", plain, "-i", plain, "-map", "0:v", "-map", "1:a", "-c", "copy", other)
    elif kind == "second":
        ffmpeg("-i", plain, "-map", "0:v", "-map", "0:v", "-filter:v:0", "negate", "-c:v:1", "copy", other)
    return other if other.exists() else plain, {"stream": 1} if kind == "second" else {}


def with_three_sounds(folder):
    """Tones of 300 and 700 Hz that play together, and one of 1500 Hz in another language."""
    tones = [word for pitch in (300, 700, 1500) for word in ("-f", "lavfi", "-i", f"sine={pitch}:d=1")]
    tracks = "-map", 0, "-map", 1, "-map", 2, "-map", 3, "-c:v", "copy"
    languages = "-metadata:s:a:0", "language=eng", "-metadata:s:a:2", "language=fra"
    ffmpeg("-i", write(folder / "silent.mp4", sliding(24, 0.2, 0.8)[0]), *tones, *tracks, *languages, folder / "in.mov")
    return folder / "in.mov"


def tones_in(video):
    with av.open(video) as container:
        frames = [frame.to_ndarray()[0, ::2] for frame in container.decode(audio=0)]
    levels = np.abs(np.fft.rfft(np.concatenate(frames), 48000))
    return [pitch for pitch in (300, 700, 1500) if levels[pitch] > 0.2 * levels.max()]


@needs("melt")
@pytest.mark.parametrize("kind", SOURCES)
def test_melt_renders_our_own_crop(tmp_path, kind):
    source, options = awkward(kind, tmp_path)
    options |= {"path": three_shots(tmp_path, start=0.5 if kind == "late picture" else 0)}
    vidsal.crop(source, tmp_path / "ours.mkv", codec="ffv1", save_path=tmp_path / "plan.mlt", **options)
    vidsal.crop(source, tmp_path / "plan.kdenlive", **options)
    for project in "plan.mlt", "plan.kdenlive":
        assert difference(tmp_path / "ours.mkv", melt(tmp_path / project)).max() < 6, project


@needs("melt")
def test_melt_and_ffmpeg_render_every_layout(clip, tmp_path):
    ours, script, options = tmp_path / "ours.mkv", tmp_path / "f.txt", {"path": every_layout(tmp_path), "pad": "black"}
    vidsal.crop(clip, ours, codec="ffv1", save_path=tmp_path / "plan.mlt", save_filter=script, **options)
    vidsal.crop(clip, tmp_path / "plan.kdenlive", **options)
    ffmpeg("-i", clip, "-filter_script:v", script, "-c:v", "ffv1", tmp_path / "script.mkv")
    for theirs in tmp_path / "script.mkv", melt(tmp_path / "plan.mlt"), melt(tmp_path / "plan.kdenlive"):
        rows = np.abs(pictures(theirs, "gray").astype(int) - pictures(ours, "gray")).reshape(24, 13, -1)
        assert rows.mean(axis=2).max() < 10, theirs  # By bands, so that a wrong strip is not lost in the mean.


@needs("melt")
def test_a_planned_part(talk, tmp_path):
    options = {"size": "180x320", "analysis": talk.with_suffix(".mkv"), "start": 2, "end": 3}
    vidsal.crop(talk, tmp_path / "ours.mp4", save_path=tmp_path / "plan.mlt", **options)
    assert difference(tmp_path / "ours.mp4", melt(tmp_path / "plan.mlt")).max() < 8


@needs("melt")
@pytest.mark.parametrize("name", ["plan.mlt", "plan.kdenlive"])
def test_every_sound_track_arrives_and_another_language_is_muted(tmp_path, name):
    vidsal.crop(with_three_sounds(tmp_path), tmp_path / name, path=three_shots(tmp_path))
    streams = {each.text for each in ElementTree.parse(tmp_path / name).iterfind(".//property[@name='audio_index']")}
    assert (streams, tones_in(melt(tmp_path / name))) == ({"1", "2", "3"}, [300, 700])


def check_as_kdenlive_reads(project):
    """Of three_shots, for a source with three sound tracks."""
    root = ElementTree.parse(project).getroot()
    by_id = {each.get("id"): each for each in root}

    def value(element, name):
        return element.findtext(f"property[@name='kdenlive:{name}']")

    bin = by_id["main_bin"]
    (clip,) = (by_id[each.get("producer")] for each in bin.findall("entry"))
    black, *tracks = (by_id[each.get("producer")] for each in root.findall("tractor")[-1].findall("track"))
    playlists = [[by_id[each.get("producer")] for each in track.findall("track")] for track in tracks]
    assert (value(bin, "docproperties.version"), black.get("id")) == ("1.04", "black_track")
    assert [value(track, "audio_track") for track in tracks] == ["1", "1", "1", None, None]
    assert [[len(each.findall("entry")) for each in pair] for pair in playlists] == [[3, 0]] * 4 + [[1, 0]]
    entries = [entry for pair in playlists for entry in pair[0].findall("entry")]
    assert {value(by_id[entry.get("producer")], "id") for entry in entries} == {value(clip, "id")}
    effects = [each.text for entry in entries for each in entry.findall("filter/property[@name='kdenlive_id']")]
    assert effects == ["qtblend"] * 3 + ["qtcrop", "qtblend", "qtcrop"]
    assert sorted(len(each["children"]) for each in json.loads(value(bin, "docproperties.groups"))) == [4, 4, 5]
    guides = json.loads(value(bin, "docproperties.guides"))
    assert [(each["pos"], each["comment"]) for each in guides] == [(12, "a face is cut")]


def test_a_kdenlive_project_has_a_bin_tracks_groups_and_guides(tmp_path):
    vidsal.crop(with_three_sounds(tmp_path), tmp_path / "plan.kdenlive", path=three_shots(tmp_path))
    check_as_kdenlive_reads(tmp_path / "plan.kdenlive")


def saved_by_kdenlive(project):
    """Opens it on a display of its own, and waits until Kdenlive has written it again."""
    (home := project.with_name("home")).mkdir(0o700)
    environment = dict.fromkeys(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"], home)
    environment |= {"PATH": os.environ["PATH"], "SDL_AUDIODRIVER": "dummy"}
    line = ["xvfb-run", "-a", "-s", "-screen 0 1280x800x24", "dbus-run-session", "sh", "-c", OPEN_AND_SAVE, "sh"]
    subprocess.run([*line, project], env=environment, check=True)
    assert "kdenliveversion" in project.read_text()
    return project


@needs("kdenlive", "melt", "xvfb-run", "dbus-send", "dbus-run-session")
def test_kdenlive_opens_it_and_saves_the_same_film(tmp_path):
    source, project = with_three_sounds(tmp_path), tmp_path / "plan.kdenlive"
    vidsal.crop(source, tmp_path / "ours.mkv", codec="ffv1", path=three_shots(tmp_path), save_path=project)
    check_as_kdenlive_reads(saved_by_kdenlive(project))
    theirs = melt(project, "out=23")  # Kdenlive saves minutes of black after the end.
    assert difference(tmp_path / "ours.mkv", theirs).max() < 6
    assert tones_in(theirs) == [300, 700]
