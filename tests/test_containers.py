"""Life in a container: a quota of CPU time, and no writable home."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import vidsal_av as vidsal
from vidsal_av.media import cores


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, (2, 5)),
        ("0::/", {"cpu.max": "max 100000"}, (64, 0)),
        ("0::/pod/job", {"pod/cpu.max": "800000 100000", "pod/job/cpu.max": "max 100000"}, (8, 11)),
        ("4:cpu:/docker/1\n3:memory:/", {"cpu/cpu.cfs_quota_us": "5000", "cpu/cpu.cfs_period_us": "10000"}, (1, 4)),
        ("4:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "10000"}, (64, 0)),
    ],
)
def test_threads_keep_to_the_quota_on_a_large_machine(tmp_path, monkeypatch, groups, files, expected):
    for name, text in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_ALL_GROUPS", tmp_path)
    monkeypatch.setattr(cores, "_visible_cores", lambda: 64)
    assert (cores.cores(), cores.frame_threads()) == expected


def test_compiled_code_is_kept_in_a_private_temporary_folder(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from vidsal_av.vision.jit import compiled\n"
        "twice = compiled(lambda x: 2 * x)\n"
        "print(twice(2), len(twice.stats.cache_hits))\n"
    )
    (tmp_path / "__pycache__").touch()  # Not even root can make a folder where a file is.
    environment = {"HOME": tmp_path / "__pycache__", "TMPDIR": tmp_path}

    def run():
        return subprocess.check_output([sys.executable, tmp_path / "loop.py"], env=environment, text=True)

    assert [run(), run()] == ["4 0\n", "4 1\n"]
    (tmp_path / f"vidsal-av-cache-{os.getuid()}").chmod(0o777)
    assert run() == "4 0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="scheduling policies are Linux's")
def test_an_av1_encode_takes_no_real_time_priority(clip, tmp_path):
    """Only root can, as a container's user often is."""
    policies, before = set(), os.sched_getscheduler(0)

    def note_policies(*_):
        for thread in Path("/proc/self/task").iterdir():
            with suppress(ProcessLookupError):
                policies.add(os.sched_getscheduler(int(thread.name)))

    vidsal.overlay(clip, tmp_path / "out.mkv", codec="av1", chain="fast", progress=note_policies)
    note_policies()
    assert policies == {before}
