"""Signals, sound, and the objects that callers hand over."""

import inspect
import pickle
import threading
from fractions import Fraction

import av
import numpy as np
import pytest
from footage import DEMO, as_frames, pictures, sliding

import vidsal_av as vidsal
from vidsal_av.analysis.filters.blank import Blank
from vidsal_av.jobs.catalogue import FUNCTIONS
from vidsal_av.media.read import decoder
from vidsal_av.pipeline import delay
from vidsal_av.pipeline.threads import Stages

HEARD = vidsal.Key("heard", stored_as=np.ndarray)


class Ear(vidsal.Step):
    needs = (vidsal.SOUND,)
    adds = (HEARD,)

    def apply(self, frame):
        return frame.with_signal(
            HEARD, np.array([frame.confidence, np.abs(frame[vidsal.SOUND].samples).max(initial=0)])
        )


class Loudness(vidsal.Look):
    def render(self, frame):
        level = av.VideoFrame.from_ndarray(np.full((16, 16, 3), 255 * frame[HEARD][1], np.uint8))
        level.pts, level.time_base = frame.source.pts, frame.source.time_base
        return level


def click_at(seconds, rate=44100):
    samples = np.zeros((1, rate), np.float32)
    samples[0, round(seconds * rate) :][:400] = np.sin(np.arange(400) / 9)
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
    frame.rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
    return frame


def test_pushed_sound_reaches_the_frame_that_shows_with_it():
    graph = vidsal.Graph(Loudness(), vidsal.Chain([Ear(), Blank()]))
    for each in [click_at(10.4 / 24), *as_frames(sliding(14)[0]), None]:
        graph.push(each)
    assert np.flatnonzero([graph.pull().to_ndarray().max() > 100 for _ in range(14)]).tolist() == [10]


@pytest.mark.parametrize(("name", "piped"), [("in.mp4", False), ("in.mkv", True), ("in.ts", True)])
def test_sound_from_a_file_or_a_pipe_is_stored_and_replayed(tmp_path, name, piped):
    with av.open(tmp_path / name, "w") as output:
        video, sound = (
            output.add_stream("libx264", 24, width=320, height=180),
            output.add_stream("aac", 44100, layout="mono"),
        )
        output.mux(sound.encode(click_at(10.4 / 24)) + sound.encode())
        for frame in [*as_frames(sliding(24)[0]), None]:
            output.mux(video.encode(frame))
    with (tmp_path / name).open("rb") as source:
        source.seekable = lambda: not piped
        vidsal.analyze(source, tmp_path / "a.mkv", chain=vidsal.Chain([Ear(), Blank()]))
    vidsal.draw(tmp_path / name, tmp_path / "out.mp4", Loudness(), analysis=tmp_path / "a.mkv")
    assert np.flatnonzero(pictures(tmp_path / "out.mp4").max(axis=(1, 2, 3)) > 100).tolist() == [10]


def test_only_what_is_needed_is_decoded(clip, tmp_path, monkeypatch):
    monkeypatch.setattr(decoder.TrackDecoder, "decode", None)
    vidsal.analyze(clip, tmp_path / "a.mkv", chain="classic")
    vidsal.crop(clip, tmp_path / "fresh.json", aspect="9:16", chain="classic")
    decode = decoder.Decoder.decode
    monkeypatch.setattr(
        decoder.Decoder, "decode", lambda self, packet: self._name.endswith("a.mkv") and decode(self, packet)
    )
    vidsal.crop(clip, tmp_path / "stored.json", aspect="9:16", analysis=tmp_path / "a.mkv")
    assert (tmp_path / "stored.json").read_text() == (tmp_path / "fresh.json").read_text()


def test_720p_and_4k_give_the_same_plan_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(delay, "MOST_BYTES", 50_000_000)  # Four frames of 4K.
    put, held, places = delay.DelayLine.put, [], {}
    monkeypatch.setattr(delay.DelayLine, "put", lambda line, frame: (put(line, frame), held.append(line.bytes_held)))
    frames = as_frames(sliding(30, 0.2, 0.75, size=(1280, 720))[0], rate=10)
    for scale in (1, 3):
        graph = vidsal.Graph(vidsal.Crop(size="90x160"))
        for frame in [*frames, None]:
            graph.push(frame and frame.reformat(1280 * scale, 720 * scale, interpolation="POINT"))
        path = graph._reframer._planners[0].path()
        places[scale] = (
            [path.window(frame.time).x / scale for frame in frames],
            [graph.pull().to_ndarray() for _ in frames],
        )
    assert np.ptp(places[1][0]) > 400
    assert places[3][0] == pytest.approx(places[1][0], abs=10)
    assert np.abs(np.subtract(places[3][1], places[1][1], dtype=int)).mean() < 6
    assert max(held) <= 50_000_000


def test_a_stage_starts_where_a_filter_says():
    threads = {}

    class Note(vidsal.Step):
        def apply(self, frame):
            threads[self] = threading.get_ident()
            return frame

    notes, stages = [Note() for _ in range(6)], Stages(None)
    notes[1].starts_thread = True
    list(vidsal.Chain([*notes, Blank()]).run(sliding(1)[0], relay=lambda items: stages.ahead(items, 1)))
    assert [threads[note] == threading.get_ident() for note in notes] == [False] + [True] * 5


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_pickles_and_explains_each_parameter(name):
    function = getattr(vidsal, name)
    assert (function.__name__, pickle.loads(pickle.dumps(function))) == (name, function)
    assert all(f"\n    {each}: " in function.__doc__ for each in inspect.signature(function).parameters)


def test_a_part_used_chain_takes_options_and_serves_functions_and_batches(clip, tmp_path):
    chain = vidsal.Chain.load()
    with av.open(DEMO) as source:
        next(chain.run(source.decode(video=0)))
    assert vidsal.mask(clip, tmp_path / "out.mkv", chain=chain).frames == 24
    assert vidsal.batch("mask", [clip], tmp_path / "all", {"chain": chain}).summary().startswith("1 done")
    with pytest.raises(vidsal.OptionError, match="cannot read the model"):
        vidsal.mask(clip, tmp_path / "no.mkv", chain=chain, model=tmp_path / "none.onnx")
    graph = vidsal.Graph(vidsal.Overlay(opacity=0), chain, array_format="bgr24")
    graph.push(np.full((16, 16, 3), (255, 0, 0), np.uint8))
    graph.push(None)
    assert graph.pull().to_ndarray(format="rgb24")[0, 0].tolist() == [0, 0, 255]


def test_a_weight_on_what_is_no_feature(tmp_path):
    names = ", ".join(f'{{ name = "{name}" }}' for name in ("flow", "camera", "superpixels"))
    (tmp_path / "c.toml").write_text(f'filters = [{names}, {{ name = "integrator", weights = {{ speed = 1 }} }}]')
    with pytest.raises(vidsal.OptionError, match="'speed', which is not a feature"):
        vidsal.Chain.load(tmp_path / "c.toml")
