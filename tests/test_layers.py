import ast
import subprocess
import sys

from footage import ROOT

LAYERS = [
    "errors",
    "options",
    "text_file",
    "vision",
    "models",
    "media",
    "render",
    "frame",
    "intake",
    "chain",
    "filters",
]
LAYERS += ["chain_file", "framing", "graph", "jobs", "learning", "cli", "__main__", "__init__"]


def test_each_part_imports_only_from_those_before_it():
    for path in (ROOT / "vidsal_av").rglob("*.py"):
        parts = path.relative_to(ROOT / "vidsal_av").with_suffix("").parts
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                assert LAYERS.index((node.module or node.names[0].name).split(".")[0]) < LAYERS.index(parts[0]), path
            if isinstance(node, ast.ImportFrom) and parts[0] == "filters" and node.level == 1:
                assert node.module is None, f"{path} calls another filter"


def loaded_by(code):
    line = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    return set(subprocess.run(line, capture_output=True, text=True, check=True).stdout.split())


def test_heavy_libraries_load_only_when_needed():
    assert not {"numba", "sklearn", "scipy"} & loaded_by("import vidsal_av as v; v.crop, v.Graph()")
    assert not {"numpy", "av"} & loaded_by("from vidsal_av.cli import vidsal; vidsal(['-h'], standalone_mode=False)")
