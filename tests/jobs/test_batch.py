import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import distributed
import pytest
from footage import DEMO, VIDSAL, command, sliding, times_of, write

import vidsal_av as vidsal


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_structure_failures_and_reruns(clip, tmp_path):
    inputs, out = tmp_path / "in", tmp_path / "out"
    (inputs / "day 2").mkdir(parents=True)
    for name in ("a.mp4", "day 2/a.mov"):
        shutil.copy(clip, inputs / name)
    (inputs / "bad.mp4").write_text("not video")
    (inputs / "notes.txt").write_text("not video")
    done = command("batch", "crop", inputs, "-o", out, "--aspect", "1:1", "--save-path", "plan.json")
    assert (done.returncode, done.stdout) == (1, b"2 done, 0 skipped, 1 failed\n")
    assert files(out) == ["a.mp4", "a.plan.json", "day 2/a.mov", "day 2/a.plan.json", "vidsal-report.jsonl"]
    report = [json.loads(line) for line in (out / "vidsal-report.jsonl").read_text().splitlines()]
    assert ["not a video" in item["error"] for item in report if item["status"] == "failed"] == [True]

    def rerun(**options):
        items = vidsal.batch("crop", [inputs], out, {"aspect": "1:1", "save_path": "plan.json"} | options).items
        return [item.status for item in items]

    shutil.copy(clip, inputs / "bad.mp4")
    assert rerun() == ["skipped", "done", "skipped"]
    assert rerun(aspect="2:1") == ["failed"] * 3  # Other options, but nothing is replaced unasked.
    (inputs / "a.mp4").touch()
    assert rerun(overwrite=True) == ["done", "skipped", "skipped"]


def test_colliding_names_are_refused_up_front(clip, tmp_path):
    for name in ("a.mp4", "A.mov"):
        shutil.copy(clip, tmp_path / name)
    with pytest.raises(vidsal.OptionError, match="would both be written"):
        vidsal.batch("thumbnail", [tmp_path], tmp_path / "out")
    with pytest.raises(vidsal.OptionError, match="would replace an input"):
        vidsal.batch("overlay", [tmp_path / "a.mp4"], tmp_path, {"overwrite": True})
    assert files(tmp_path) == ["A.mov", "a.mp4"]


def test_a_cluster_survives_a_killed_worker(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    for number in range(4):
        shutil.copy(DEMO, inputs / f"{number}.mp4")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, out = f"tcp://127.0.0.1:{port}", tmp_path / "out"
    with ExitStack() as stack:

        def start(*line):
            process = stack.enter_context(
                subprocess.Popen(list(map(str, line)), stderr=subprocess.DEVNULL, cwd=tmp_path)
            )
            stack.callback(process.kill)
            return process

        dask, local = (
            (sys.executable, "-m", "dask"),
            ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"),
        )
        start(*dask, "scheduler", "--port", port, *local)
        workers = [start(*dask, "worker", address, "--nthreads", 1, "--no-nanny", *local) for _ in range(2)]
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        batch = start(*VIDSAL, "batch", "overlay", inputs, "-o", out, "--scheduler", address)
        while len(list(out.glob(".vidsal-*/0"))) < 2:  # Both are now part-way through a file.
            assert batch.poll() is None
            time.sleep(0.02)
        workers[0].kill()
        assert batch.wait(120) == 0
    assert sorted(path.name for path in out.iterdir()) == ["0.mp4", "1.mp4", "2.mp4", "3.mp4", "vidsal-report.jsonl"]
    assert [len(times_of(path)) for path in out.glob("*.mp4")] == [120] * 4
    assert len(Path(out, "vidsal-report.jsonl").read_text().splitlines()) == 4


def test_a_truncated_input_is_reported_alike_on_a_rerun(tmp_path):
    source = write(tmp_path / "cut.mkv", sliding(48)[0], options={"g": "6"})
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 2 // 3])
    for _ in range(2):
        (item,) = vidsal.batch("overlay", [source], tmp_path / "out").items
        assert (item.status, item.outputs) == ("failed", [str(tmp_path / "out" / "cut.mkv")])
        assert "is cut short" in item.error


def test_a_rerun_finishes_after_a_kill_a_cut_report_or_a_move(tmp_path):
    (inputs := tmp_path / "in").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (inputs / "linked").symlink_to(tmp_path / "elsewhere")
    (inputs / "circle").symlink_to(inputs)
    for name in ("50%discount", "b", "c", "d", "linked/e"):
        write(inputs / f"{name}.mp4", sliding(2)[0])
    out, report = tmp_path / "out", tmp_path / "out/vidsal-report.jsonl"
    with subprocess.Popen([*VIDSAL, "batch", "thumbnail", inputs, "-o", out], stdout=subprocess.PIPE) as batch:
        while not (out / "b.jpg").exists():
            time.sleep(0.002)
        batch.kill()
        batch.stdout.read()  # It ends only when the workers, which share it, have gone too.
    assert vidsal.batch("thumbnail", [inputs], out).failed == []
    assert files(out) == ["50%discount.jpg", "b.jpg", "c.jpg", "d.jpg", "linked/e.jpg", "vidsal-report.jsonl"]
    lines = {json.loads(line)["input"]: line for line in report.read_text().splitlines()}
    report.write_text("\n".join(lines.values())[:-20])
    assert vidsal.batch("thumbnail", [inputs], out).summary() == "1 done, 4 skipped, 0 failed"
    moved = vidsal.batch("thumbnail", [inputs.rename(tmp_path / "in2")], out.rename(tmp_path / "out2"))
    assert moved.summary() == "0 done, 5 skipped, 0 failed"
    assert all(Path(name).exists() for item in moved.items for name in (item.input, *item.outputs))
