"""A long video is analysed in pieces. Here the pieces are made short, so that five seconds count as long."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import av
import distributed
import numpy as np
import pytest
from footage import as_frames, packets, pictures, scene, sliding, write

import vidsal_av as vidsal
from vidsal_av.analysis.stored.packing import Packer
from vidsal_av.analysis.stored.reading import StoredAnalysis
from vidsal_av.core.frame import SUBJECTS, Observation
from vidsal_av.core.subject import Face, Subject
from vidsal_av.jobs import whole
from vidsal_av.jobs.batch import workers
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.media.read.video import VideoReader
from vidsal_av.media.span import Span
from vidsal_av.pipeline import delay, processes
from vidsal_av.pipeline.pieces import division
from vidsal_av.pipeline.pieces.analysing import Brief, Report, Task
from vidsal_av.pipeline.pieces.joining import joined
from vidsal_av.vision.box import Box

SHORT = {"WARM_UP_SECONDS": 0.5, "SHORTEST_VIDEO_SECONDS": 2, "SHORTEST_PIECE_SECONDS": 1}
RATE, FRAMES, CUT = 12, 60, 36
KEYFRAMES = {"g": "6", "sc_threshold": "0", "crf": "16", "preset": "veryfast"}


@pytest.fixture(scope="module", autouse=True)
def short_pieces():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in SHORT.items():
            patch.setattr(division, name, value)
        yield


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """A cup slides for three seconds, across two joins. Two more then stand still across the third."""
    images = sliding(CUT)[0] + [scene((0.25, 0.5), (0.75, 0.5), ground="gravel")[0]] * (FRAMES - CUT)
    return write(tmp_path_factory.mktemp("long") / "long.mp4", images, RATE, sound=True, options=KEYFRAMES)


@pytest.fixture(scope="module")
def alone(long):
    """What one process finds in the pieces."""
    vidsal.analyze(long, long.with_suffix(".mkv"), workers=1)
    return contents(long.with_suffix(".mkv"))


@pytest.fixture
def started(monkeypatch):
    """The worker processes, as they start."""
    found, start = [], processes._Worker.__init__
    monkeypatch.setattr(processes._Worker, "__init__", lambda worker: (start(worker), found.append(worker._process))[0])
    return found


def contents(analysis):
    with av.open(analysis) as file:
        return file.metadata["VIDSAL_ANALYSIS"], file.streams[1].data, packets(analysis, video=0)


def observed(analysis):
    with closing(StoredAnalysis(analysis)) as stored:
        found = stored.observations(stored.facts.size)
        return [(seen.time, seen.shot, [each.id for each in seen.subjects]) for seen in found]


def test_pieces_start_at_keyframes_and_cover_the_span():
    def pieces(duration, span=Span(), apart=2):  # noqa: B008
        reader = object.__new__(VideoReader)
        reader.info = SimpleNamespace(duration=duration, cut_short=False)
        reader.keyframe_times = lambda times: [time // apart * apart for time in times]
        with pytest.MonkeyPatch.context() as patch:
            for name, value in zip(SHORT, (3, 80, 25), strict=True):
                patch.setattr(division, name, value)
            return division.pieces_of(reader, span)

    assert [len(pieces(seconds)) for seconds in (79, 240, 600, 7200)] == [1, 8, 16, 128]
    assert [(each.start, each.end) for each in pieces(240, Span(50, 100))] == [(50, 63), (60, 93), (90, np.inf)]
    assert len(pieces(7200, apart=1000)) == 1


def test_pieces_find_what_one_pass_finds(long, alone, tmp_path, monkeypatch):
    monkeypatch.setattr(division, "SHORTEST_VIDEO_SECONDS", 100)
    vidsal.analyze(long, tmp_path / "whole.mkv")
    assert contents(tmp_path / "whole.mkv") != alone
    files = long.with_suffix(".mkv"), tmp_path / "whole.mkv"
    ours, theirs = map(observed, files)
    assert ours == theirs
    assert (ours[0][1:], ours[-1][1:]) == ((0, [1]), (1, [2, 3]))
    assert np.abs(np.subtract(*(pictures(file, "gray") / 255 for file in files))).mean() < 0.01


def test_a_lost_worker_costs_only_its_piece_and_progress_goes_on(long, alone, tmp_path, started):
    reported, killed = [], []

    def progress(now):
        reported.append((now.done, threading.current_thread()))
        if now.done > 0 and not killed:
            killed.append(started[1].pid)
            os.kill(started[1].pid, signal.SIGKILL)

    vidsal.analyze(long, tmp_path / "a.mkv", workers=2, progress=progress)
    assert contents(tmp_path / "a.mkv") == alone
    assert len(started) == 3
    assert not any(process.is_alive() for process in started)
    done, threads = zip(*reported, strict=True)
    assert (list(done), set(threads)) == (sorted(done), {threading.current_thread()})
    assert done[-1] == pytest.approx(5, abs=0.1)


def test_cancelling_ends_the_workers(long, tmp_path, started):
    cancel = threading.Event()
    with pytest.raises(vidsal.CancelledError):
        vidsal.analyze(long, tmp_path / "a.mkv", workers=2, cancel=cancel, progress=lambda _: started and cancel.set())
    for process in started:
        process.join(10)
        assert process.exitcode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_a_script_needs_no_main_guard(long, alone, tmp_path):
    script = f"""
import vidsal_av as vidsal
from vidsal_av.pipeline.pieces import division
vars(division).update({SHORT})
print("once", vidsal.analyze({str(long)!r}, "a.mkv", workers=2).frames)
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"once {FRAMES}\n", "")
    assert contents(tmp_path / "a.mkv") == alone


def test_what_no_other_process_can_take_gets_the_same_pieces(long, alone, tmp_path, started, monkeypatch):
    with long.open("rb") as file:
        vidsal.analyze(file, tmp_path / "object.mkv", workers=2)
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    vidsal.analyze(long, tmp_path / "daemon.mkv", workers=2)
    assert (contents(tmp_path / "object.mkv"), contents(tmp_path / "daemon.mkv"), started) == (alone, alone, [])


class Counting:
    """A task that ends any worker that it is sent to."""

    def __init__(self, count):
        self.count = count

    def __reduce__(self):
        return os._exit, (1,)

    def __call__(self):
        return range(1, 6 // self.count)


def test_a_task_that_no_worker_can_do_is_done_here():
    results = processes.in_processes([Counting(2), Counting(0)], 2, lambda _: None, lambda: None)
    assert next(results) == [1, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_a_worker_takes_a_file_that_has_grown_but_not_another(long, clip, tmp_path):
    with closing(open_reader(long)) as reader:
        fingerprint = str(reader.fingerprint())
    brief = Brief(partial(vidsal.Chain.load, "fast"), Span(0, 0.2), False, None)
    (grown := tmp_path / "grown.mp4").write_bytes(long.read_bytes() + b"\0\0\0\x08free")
    assert len(next(Task(brief, division.Piece(0), grown, Opening(), fingerprint)()).frames) == 3
    with pytest.raises(vidsal.InputError, match="changed while it was read"):
        next(Task(brief, division.Piece(0), clip, Opening(), fingerprint)())


def test_a_cluster_gives_the_same(long, alone, tmp_path):
    local = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        options = {"scheduler": cluster.scheduler_address}
        with distributed.Client(cluster, set_as_default=False) as client, distributed.get_task_stream(client) as tasks:
            vidsal.analyze(long, tmp_path / "a.mkv", **options)
        assert (contents(tmp_path / "a.mkv"), len(tasks.data)) == (alone, 4)
        with long.open("rb") as file, pytest.raises(vidsal.OptionError, match="a cluster cannot read"):
            vidsal.crop(file, tmp_path / "no.mp4", aspect="1:1", **options)


def test_a_crop_from_pieces_is_that_from_their_stored_analysis(long, alone, tmp_path, started):
    for name, options in {"fresh": {"workers": 2}, "stored": {"analysis": long.with_suffix(".mkv")}}.items():
        vidsal.crop(long, tmp_path / f"{name}.mp4", aspect="9:16", save_path=tmp_path / f"{name}.json", **options)
    assert len(started) == 2
    assert (tmp_path / "fresh.json").read_text() == (tmp_path / "stored.json").read_text()
    assert packets(tmp_path / "fresh.mp4") == packets(tmp_path / "stored.mp4")
    assert packets(tmp_path / "fresh.mp4", audio=0) == packets(long, audio=0)


def test_a_mask_from_pieces_is_that_from_their_stored_analysis(long, alone, tmp_path, monkeypatch):
    monkeypatch.setattr(whole, "_CORES_A_MEGAPIXEL", -100)
    result = vidsal.mask(long, tmp_path / "fresh.mkv", workers=1, cut=1)
    vidsal.mask(long, tmp_path / "stored.mkv", analysis=long.with_suffix(".mkv"))
    assert np.array_equal(pictures(tmp_path / "fresh.mkv", "gray"), pictures(tmp_path / "stored.mkv", "gray"))
    assert [shot.first_frame for shot in result.shots] == [0, RATE, CUT]


def test_follow_means_the_subject_that_was_listed_in_any_part(long, tmp_path):
    listed = vidsal.subjects(long, tmp_path / "s.json", workers=1, start=4).subjects
    assert [each.id for each in listed] == [2, 3]
    vidsal.crop(long, tmp_path / "p.json", aspect="9:16", follow=3, start=4, workers=1)
    window = vidsal.CropPath.load(tmp_path / "p.json").window(4.5)
    assert listed[1].box.centred_in(window.box((320, 180)))


def test_a_sheet_is_the_same_whether_its_portraits_are_cut_at_once_or_read_again(clip, tmp_path, monkeypatch):
    vidsal.analyze(clip, tmp_path / "a.mkv")
    vidsal.subjects(clip, tmp_path / "again.png", analysis=tmp_path / "a.mkv")
    monkeypatch.setattr(VideoReader, "frames", None)
    assert vidsal.subjects(clip, tmp_path / "once.png").subjects
    assert (tmp_path / "once.png").read_bytes() == (tmp_path / "again.png").read_bytes()


def test_a_filter_of_ones_own_gets_the_video_whole(long, tmp_path):
    numbers = []

    class Count(vidsal.Step):
        def apply(self, frame):
            numbers.append(frame.number)
            return frame

    vidsal.analyze(long, tmp_path / "a.mkv", chain=vidsal.Chain([*vidsal.Chain.load("fast").filters, Count()]))
    assert numbers == list(range(FRAMES))


def test_frames_too_large_to_hold_are_decoded_again_and_never_written(clip, tmp_path, monkeypatch):
    vidsal.crop(clip, tmp_path / "held.mp4", aspect="9:16")
    monkeypatch.setattr(delay, "MOST_BYTES_OF_A_FILE", 500_000)
    monkeypatch.setattr(delay, "Spool", None)
    vidsal.crop(clip, tmp_path / "twice.mp4", aspect="9:16")
    assert packets(tmp_path / "twice.mp4", video=0) == packets(tmp_path / "held.mp4", video=0)


def test_a_change_of_size_and_damage_count_as_in_one_pass(tmp_path, monkeypatch):
    video, images = tmp_path / "in.mkv", sliding(36)[0]
    with av.open(video, "w") as output:
        stream = output.add_stream("mjpeg", RATE, width=320, height=180, pix_fmt="yuvj420p")
        stream.set_display_rotation(90)
        for number, frame in enumerate(as_frames(images, RATE)):
            encoder = av.CodecContext.create("mjpeg", "w")
            encoder.width, encoder.height = (320, 180) if number < 6 else (160, 120)
            encoder.pix_fmt, encoder.time_base = "yuvj420p", Fraction(1, RATE)
            packet = av.Packet(b"?" * 99 if number == 21 else bytes((encoder.encode(frame) + encoder.encode())[0]))
            packet.stream, packet.pts, packet.time_base, packet.is_keyframe = stream, number, Fraction(1, RATE), True
            output.mux(packet)
    in_pieces = vidsal.analyze(video, tmp_path / "a.mkv", workers=1, chain="fast")
    monkeypatch.setattr(division, "SHORTEST_VIDEO_SECONDS", 100)
    at_once = vidsal.analyze(video, tmp_path / "b.mkv", chain="fast")
    assert (in_pieces.frames, in_pieces.damaged, in_pieces.warnings) == (35, 1, at_once.warnings)
    assert pictures(tmp_path / "a.mkv", "gray").shape == pictures(tmp_path / "b.mkv", "gray").shape == (35, 320, 180)


def test_a_batch_shares_its_workers_out(clip, tmp_path, monkeypatch):
    shares = []

    def submit(_, job):
        shares.append(job.spread.workers)
        (future := workers.Future()).set_result(workers.Outcome())
        return future

    monkeypatch.setattr(workers, "_Worker", lambda: SimpleNamespace(pool=SimpleNamespace(submit=submit), stop=int))
    for name in "abc":
        (tmp_path / f"{name}.mp4").symlink_to(clip)
    for most in (2, 7):
        vidsal.batch("analyze", [tmp_path], tmp_path / f".{most}", workers=most)
    assert shares == [1, 1, 1, 2, 2, 2]


def numbers_after_joining(*pieces):
    """Each piece is a list of frames: a time, and where each person is by the piece's own numbers, or "cut"."""
    reports = []
    for number, frames in enumerate(pieces):
        packer, packed = Packer(), []
        for time, places, *cut in frames:
            boxes = {id: Box(x, 0.2, x + 0.1, 0.4) for id, x in places.items()}
            seen = Observation(number=0, time=time, size=(16, 16), starts_shot=bool(cut), map=np.zeros((16, 16)))
            subjects = tuple(Subject(id, box, 1, Face(box)) for id, box in boxes.items())
            packed.append(packer.packed(seen.with_signal(SUBJECTS, subjects)))
        reports.append(Report(division.Piece(number), packed))
    return [{each.id: each.box.left for each in seen.subjects} for seen in joined(reports)]


def test_people_keep_their_numbers_across_a_join():
    before = [(0, {1: 0.1, 2: 0.5, 3: 0.8}), (1, {1: 0.1, 2: 0.5})]
    after = [(2, {1: 0.52, 2: 0.12}), (5, {1: 0.52, 3: 0.3, 4: 0.8}), (6, {5: 0.1}, "cut")]
    assert numbers_after_joining(before, after)[2:] == [{1: 0.12, 2: 0.52}, {2: 0.52, 3: 0.8, 4: 0.3}, {5: 0.1}]
    assert numbers_after_joining(before, [(30, {1: 0.8})])[-1] == {4: 0.8}
    assert numbers_after_joining(before, [(2, {1: 0.1}, "cut")])[-1] == {4: 0.1}
