import subprocess
import sys


def loaded_by(code):
    line = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return set(subprocess.run(line, capture_output=True, text=True, check=True).stdout.split())


def test_heavy_libraries_load_only_when_needed():
    assert not {"numba", "sklearn", "scipy"} & loaded_by("import vidsal_av as v; v.crop, v.Graph()")
    assert not {"numpy", "av"} & loaded_by("from vidsal_av.cli import vidsal; vidsal(['-h'], standalone_mode=False)")
