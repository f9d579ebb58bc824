import functools
import http.server
import json
import os
import pty
import resource
import signal
import subprocess
import termios
import threading
import time

import av
import numpy as np
import pytest
from click.testing import CliRunner
from footage import DEMO, VIDSAL, command, pictures, sliding, times_of, write

from vidsal_av.cli.commands import vidsal
from vidsal_av.jobs.catalogue import LEARNING_JOBS, VIDEO_JOBS


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    return write(tmp_path_factory.mktemp("stream") / "in.mkv", sliding(48)[0], sound=True)


@pytest.mark.parametrize("name", [*VIDEO_JOBS, *LEARNING_JOBS, "batch crop"])
def test_help_has_an_example_and_json(name):
    text = CliRunner().invoke(vidsal, [*name.split(), "--help"]).output
    assert f"Example: vidsal {name}" in text
    assert "--json" in text


@pytest.mark.parametrize("asked", ["", "default"])
def test_a_library_s_warning_is_printed_only_if_asked_for(asked):
    script = "import warnings, vidsal_av.cli as cli; cli.vidsal.main = lambda **_: warnings.warn('odd'); cli.main()"
    line = [VIDSAL[0], "-c", script]
    done = subprocess.run(line, env=os.environ | {"PYTHONWARNINGS": asked}, capture_output=True, check=True)
    assert (b"odd" in done.stderr) == bool(asked)


def test_completion():
    assert b"_VIDSAL_COMPLETE" in command("completion", "bash").stdout
    asked = {"_VIDSAL_COMPLETE": "bash_complete", "COMP_WORDS": "vidsal crop a.mp4 --camera s", "COMP_CWORD": "4"}
    assert command(env=os.environ | asked).stdout.split() == [b"plain,still"]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("overlay missing.mp4 -o out.mp4", 3, "No such file"),
        ("overlay {} -o none/out.mp4", 4, "No such file"),
        ("overlay {} -o out.xyz", 2, "cannot tell a format"),
        ("overlay {} -o out.mp4 --opacty 1", 2, "--opacity"),
        ("overlay {} -o out.mp4 --opacity much", 2, "opacity cannot be 'much'"),
        ("overlay {} -o out.mp4 --crf 20 --crf 30", 2, "--crf is given 2 times"),
        ("crop {} -o out.mp4 --aspect 1:1 --save-path x.edl", 2, "end it in"),
        ("overlay {}", 2, "--output"),
        ("overlai {}", 2, "did you mean 'overlay'"),
        ("crop {} -o out.mp4 --aspect 9:0", 2, "width:height"),
        ("crop {} -o out.mp4 --size 99999x99999", 2, "16K"),
        ("crop {} -o out.mp4 --path /dev/zero", 2, "past the limit"),
        ("mask {} -o out.mkv --chain /dev/zero", 2, "past the limit"),
        ("mask {} -o out.png", 2, "%05d"),
    ],
)
def test_one_line_an_exit_code_and_no_output_under_a_memory_cap(clip, tmp_path, arguments, code, cause):
    cap = functools.partial(resource.setrlimit, resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    done = command(*arguments.format(clip).split(), cwd=tmp_path, preexec_fn=cap, text=True)
    assert (done.returncode, done.stderr.count("\n"), done.stdout) == (code, 1, "")
    assert cause in done.stderr
    assert not any(tmp_path.iterdir())


def test_a_disk_that_fills_leaves_the_old_file(tmp_path):
    (tmp_path / "out.mp4").write_text("old")
    cap = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000))
    done = command("overlay", DEMO, "-o", "out.mp4", "--overwrite", cwd=tmp_path, preexec_fn=cap, text=True)
    assert (done.returncode, done.stderr) == (4, "vidsal: cannot write out.mp4: File too large\n")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.mp4", "old")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_recording_of_a_pipe_that_has_fallen_silent(stream, tmp_path, number):
    (tmp_path / "out.mp4").write_text("old")
    line = [*VIDSAL, "overlay", "-", "-o", "out.mp4", "--overwrite", "--lookahead", "0"]
    with subprocess.Popen(line, cwd=tmp_path, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(stream.read_bytes()[:-3000])
        process.stdin.flush()
        while not list(tmp_path.glob(".vidsal-*/0")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait(30) == 128 + number
        assert f"({len(pictures(tmp_path / 'out.mp4'))} frames)".encode() in process.stderr.read()
    assert [path.name for path in tmp_path.iterdir()] == ["out.mp4"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_job_on_a_file_leaves_the_old_output_and_after_a_rerun_nothing_else(clip, tmp_path, number):
    (tmp_path / "out.mp4").write_text("old")
    with subprocess.Popen(
        [*VIDSAL, "overlay", DEMO, "-o", "out.mp4", "--overwrite", "--preset", "slow"], cwd=tmp_path
    ) as process:
        while not list(tmp_path.glob(".vidsal-*/0")):
            time.sleep(0.01)
        process.send_signal(number)
    assert (tmp_path / "out.mp4").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == (2 if number == signal.SIGKILL else 1)
    command("mask", clip, "-o", "out.mp4", "--overwrite", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["out.mp4"]


def test_standard_streams_that_are_files(clip, tmp_path):
    (lines := tmp_path / "all.jsonl").write_text("first\n")
    with lines.open("ab") as appended:
        subprocess.run([*VIDSAL, "mask", clip, "-o", "/dev/stdout", "--format", "jsonl"], stdout=appended, check=True)
    assert lines.read_text().startswith('first\n{"frame": 0')
    (own := tmp_path / "own.mp4").write_bytes(clip.read_bytes())
    with own.open("rb") as source:
        assert b"is an input" in command("overlay", "-", "-o", own, "--overwrite", stdin=source).stderr
    assert own.read_bytes() == clip.read_bytes()


def test_a_camera_takes_options(tmp_path):
    (raw := tmp_path / "raw").write_bytes(bytes(3 * 64 * 48))
    options = [
        word for text in ("video_size=64x48", "pixel_format=gray", "framerate=5") for word in ("--input-option", text)
    ]
    command("mask", raw, "--input-format", "rawvideo", *options, "-o", tmp_path / "out.mkv")
    assert times_of(tmp_path / "out.mkv") == pytest.approx([0, 0.2, 0.4])


@pytest.mark.parametrize("format", ["matroska", "mp4"])
def test_a_piped_run_gives_the_same_frames_as_a_file_run(stream, tmp_path, format):
    # Lossless, as x264's AVX-512 code does not give the same bytes twice at every width.
    options = "--aspect", "9:16", "--format", format, "--json", "--crf", 0
    piped = command("crop", "-", "-o", "-", *options, input=stream.read_bytes())
    (tmp_path / "piped").write_bytes(piped.stdout)
    assert json.loads(command("crop", stream, "-o", tmp_path / "file", *options).stdout)["frames"] == 48
    assert json.loads(piped.stderr)["frames"] == 48
    assert np.array_equal(pictures(tmp_path / "piped"), pictures(tmp_path / "file"))


def test_a_closed_pipe_ends_the_run_quietly():
    line = [*VIDSAL, "mask", DEMO, "-o", "-", "--format", "matroska"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(100)
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_live_output_is_one_frame_behind_its_input():
    line = [*VIDSAL, "mask", "-", "-o", "-", "--format", "jsonl", "--chain", "fast", "--lookahead", "0"]
    frames = [b"FRAME\n" + av.VideoFrame.from_ndarray(i).to_ndarray(format="yuv420p").tobytes() for i in sliding(12)[0]]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        process.stdin.write(b"YUV4MPEG2 W320 H180 F24:1 C420\n" + b"".join(frames[:6]))
        process.stdin.flush()
        assert [json.loads(process.stdout.readline())["frame"] for _ in range(5)] == [0, 1, 2, 3, 4]
        for number, frame in enumerate(frames[6:], 6):
            process.stdin.write(frame)
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["frame"] == number - 1
        process.stdin.close()
        assert json.loads(process.stdout.read())["frame"] == 11
        watchdog.cancel()


def test_a_url_and_a_device(stream, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=stream.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{stream.name}"
        command("mask", url, "-o", tmp_path / "url.mkv", env=os.environ | {"no_proxy": "127.0.0.1"})
        server.shutdown()
    command("mask", "testsrc=size=64x48:rate=10", "--input-format", "lavfi", "--end", 1, "-o", tmp_path / "device.mkv")
    assert [len(pictures(tmp_path / name)) for name in ("url.mkv", "device.mkv")] == [48, 10]


def test_a_terminal_gets_a_progress_bar_and_word_of_compiling(tmp_path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    line = [*VIDSAL, "analyze", DEMO, "-o", tmp_path / "a.mkv", "--chain", "fu2014", "--end", "2"]
    subprocess.run(line, stderr=theirs, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert "compiling" in shown
    assert "% |" in shown
