import numpy as np
import onnx
import pytest
from footage import scene

import vidsal_av as vidsal
from vidsal_av.analysis.chain_file import locate


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "my.toml").write_bytes(text.encode(encoding))
    return vidsal.Chain.load(tmp_path / "my.toml")


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ('{ name = "shots" }, { name = "flw" }', r"my.toml: filter 2 \(flw\).*did you mean 'flow'"),
        ('{ name = "tracker", cont = 5 }', r"filter 1 \(tracker\): unknown key 'cont': did you mean 'count'"),
        ('{ name = "tracker", count = 1000000 }', "count cannot be 1000000: expected int <= 1000"),
        ('{ name = "pace", per_second = nan }', "per_second cannot be nan"),
        ('{ name = "tracker" }, { name = "flow" }', "needs 'flow'.*put 'flow' ahead"),
        ('{ name = "flow" }', "ends without 'saliency'"),
        ('{ name = "flow" }, { name = "pace" }, { name = "camera" }, { name = "network" }', "put 'carry'"),
        ('{ name = "integrator" }', "'weights' is missing"),
        ('{ name = "os.system" }', "no such filter"),
        ("{ count = 3 }", "filter 1 has no name"),
        ('{ name = "flow" },' * 65, "1 to 64 filters"),
        ('{ name = "flow" ', "line 1"),
        ("[" * 5000, "my.toml"),
        ("#" * 2_000_000, "past the limit"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named(tmp_path, filters, message):
    with pytest.raises(vidsal.OptionError, match=message):
        load(tmp_path, f"filters = [{filters}]")


def test_an_unknown_chain_or_version_is_named(tmp_path):
    with pytest.raises(vidsal.OptionError, match="did you mean 'classic'"):
        vidsal.Chain.load("clasic")
    with pytest.raises(vidsal.OptionError, match="version is 2"):
        load(tmp_path, "version = 2")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(tmp_path, encoding):
    text = locate("fu2014").read_text().replace('"flow_histograms"', '"Flow-Histograms"').replace("count =", "Count =")
    assert (
        load(tmp_path, f"# café\n{text}".replace("\n", "\r\n"), encoding).filters == vidsal.Chain.load("FU2014").filters
    )


def own_model(path, operation):
    """Reduces a 64x64 image's channels to one map."""
    image, result = (onnx.helper.make_tensor_value_info(n, 1, [1, c, 64, 64]) for n, c in (("x", 3), ("y", 1)))
    graph = onnx.helper.make_graph([onnx.helper.make_node(operation, ["x"], ["y"], axes=[1])], "own", [image], [result])
    onnx.save(onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 12)]), path)
    return path


def test_a_users_own_model(tmp_path):
    image = np.zeros((180, 320, 3), np.uint8)
    image[60:120, :80] = 255
    frame = next(vidsal.Chain.load("fast", model=own_model(tmp_path / "bright.onnx", "ReduceMean")).run([image]))
    assert frame.map[70:110, :70].min() > 0.9
    assert frame.map[:, 100:].max() == 0
    with pytest.raises(vidsal.OptionError, match="end it with a sigmoid"):
        list(vidsal.Chain.load(model=own_model(tmp_path / "sum.onnx", "ReduceSum")).run([scene((0.5, 0.5))[0]]))
    with pytest.raises(vidsal.OptionError, match="not an ONNX model"):
        vidsal.Chain.load(model=__file__)
    with pytest.raises(vidsal.OptionError, match="no network"):
        vidsal.Chain.load("classic", model=tmp_path / "bright.onnx")
