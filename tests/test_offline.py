"""A job on a file tries no connection, and leaves nothing but its outputs and our own cache."""

import os
import shutil
import subprocess
import sys

import pytest

TRACE = ["unshare", "--map-root-user", "--net", "strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmmsg"]
can_trace = shutil.which("unshare") and subprocess.run([*TRACE, "true"], capture_output=True).returncode == 0

# The program ends before the library loads, so nothing is sent even if the test fails.
AS_THE_LIBRARY_LOADS = """
import os, sys

def report(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)

sys.addaudithook(report)
import vidsal_av.models.runtime
"""

JOBS = """
import sys
import pillow_heif
import vidsal_av as vidsal
from PIL import Image

clip, labelled = sys.argv[1:]
pillow_heif.from_pillow(Image.new("RGB", (64, 64))).save("photo.heic")
vidsal.thumbnail("photo.heic", "photo.jpg")
vidsal.crop(clip, "crop.mp4", aspect="1:1", end=0.3)
vidsal.evaluate(labelled, chain="fast", plot="plot.png")
vidsal.batch("thumbnail", [clip], "batch", workers=1)
"""


def test_telemetry_is_off_before_onnx_runtime_loads():
    line = [sys.executable, "-c", AS_THE_LIBRARY_LOADS]
    assert subprocess.run(line, env={}, capture_output=True, text=True).stdout == "1\n"


@pytest.mark.skipif(not can_trace, reason="needs strace, and a network namespace to keep a failure from sending")
def test_jobs_and_their_workers_try_no_connection_and_leave_nothing(clip, labelled, tmp_path):
    home, temporary, work = folders = [tmp_path / name for name in ("home", "temporary", "work")]
    for folder in folders:
        folder.mkdir()
    # Libraries keep quiet where they see a CI service's variables, so none is passed on.
    environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": temporary}
    line = [*TRACE, "-o", tmp_path / "calls", sys.executable, "-c", JOBS, clip, labelled]
    subprocess.run(line, env=environment, cwd=work, check=True)

    assert "AF_INET" not in (tmp_path / "calls").read_text()
    assert not list(temporary.iterdir())
    left = {path.parent.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()}
    assert left == {".cache/matplotlib"}  # The list of fonts, for the plot.
    assert {path.name for path in work.iterdir()} == {"photo.heic", "photo.jpg", "crop.mp4", "plot.png", "batch"}
