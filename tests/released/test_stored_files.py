"""What release 0.1.0 stored still opens whole. tests/test_docs.py runs that release's examples."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from footage import left_edges, pictures

import vidsal_av as vidsal
from vidsal_av.core.declarations import from_flat
from vidsal_av.jobs.batch.fingerprints import first_key_of
from vidsal_av.jobs.catalogue import job_class

FILES = Path(__file__).with_name("files")
CLIP = FILES / "clip.mp4"


def test_an_analysis(tmp_path):
    result = vidsal.analyze(CLIP, tmp_path / "again.mkv", analysis=FILES / "analysis.mkv", end=1)
    assert np.array_equal(pictures(tmp_path / "again.mkv", "gray"), pictures(FILES / "analysis.mkv", "gray"))
    assert [shot.first_frame for shot in result.shots] == [0, 18]
    vidsal.crop(CLIP, tmp_path / "path.json", analysis=FILES / "analysis.mkv", end=1, aspect="9:16")
    assert [shot.start for shot in vidsal.CropPath.load(tmp_path / "path.json").shots] == [0, 0.75]


def test_a_crop_path(tmp_path):
    vidsal.crop(CLIP, tmp_path / "out.mkv", path=FILES / "path.json", codec="ffv1")
    lefts = left_edges(pictures(CLIP, "gray"), pictures(tmp_path / "out.mkv", "gray"))
    shots = json.loads((FILES / "path.json").read_text())["shots"]
    assert lefts[[0, 18]].tolist() == [shot["keyframes"][0]["x"] for shot in shots]


@pytest.mark.parametrize("chain", sorted(FILES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_chain_file(tmp_path, chain):
    assert vidsal.analyze(CLIP, tmp_path / "out.mkv", chain=chain, end=0.5).shots[0].confidence > 0.5


@pytest.mark.parametrize(
    ("line", "command", "options"),
    [(0, "crop", {"size": "72x128", "save_path": "plan.json"}), (1, "cutout", {}), (2, "thumbnail", {"count": 2})],
)
def test_a_batch_report(tmp_path, line, command, options):
    """Its keys hold the folder that it was made in, so they are checked there and then made for this one."""
    item = json.loads((FILES / "vidsal-report.jsonl").read_text().splitlines()[line])
    source = Path(shutil.copy(CLIP, tmp_path))
    os.utime(source, ns=(10**18, 10**18))
    output = {"crop": "clip.mp4", "cutout": "clip.webm", "thumbnail": "clip.jpg"}[command]

    def key_in(folder):
        files = {"save_path": folder / "out/clip.plan.json"} if command == "crop" else {}
        job = from_flat(
            job_class(command), options | files | {"input": folder / "clip.mp4", "output": folder / "out" / output}
        )
        object.__setattr__(job, "files_read", lambda: [source])
        return first_key_of(job)

    assert key_in(Path(item["input"]).parent) == item["key"]
    (tmp_path / "out").mkdir()
    for name in item["outputs"]:
        (tmp_path / "out" / Path(name).name).write_text("finished")
    (tmp_path / "out/vidsal-report.jsonl").write_text(json.dumps(item | {"key": key_in(tmp_path)}) + "\n")
    assert vidsal.batch(command, [source], tmp_path / "out", options).summary() == "0 done, 1 skipped, 0 failed"
