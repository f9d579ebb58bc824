import json

import cv2
import numpy as np
import pytest
from footage import command, pictures, scene

import vidsal_av as vidsal
from vidsal_av.learning import spreading
from vidsal_av.learning.clips import Clip
from vidsal_av.learning.metrics import Measures

MASK = scene((0.4, 0.5))[1]


def test_known_answers():
    perfect = Measures.of([(MASK * np.uint8(255), MASK)] * 2).scores()
    assert (perfect.max_f, perfect.mae, perfect.s_measure, perfect.roc_area, perfect.flicker) == (1, 0, 1, 1, 0)
    truth, half = np.zeros((2, 10, 10), bool)
    truth[:, :4], half[:, :2] = True, True
    scores = Measures.of([(half * np.uint8(255), truth)]).scores()
    assert (scores.max_f, scores.mae, scores.roc_area) == pytest.approx((1.3 * 0.5 / 0.8, 0.2, 0.75))
    assert Measures.of([(half * np.uint8(255), truth), (truth * np.uint8(255), truth)]).scores().flicker == 0.5


@pytest.mark.parametrize("shift", [0, 15, 90])
def test_against_pysodmetrics(shift):
    reference = pytest.importorskip("py_sod_metrics", reason="pip install --no-deps pysodmetrics")
    guess = cv2.GaussianBlur(np.roll(MASK, shift, 1) * np.uint8(255), (0, 0), 6)
    theirs = (
        reference.Smeasure(),
        reference.MAE(),
        reference.FmeasureV2({"f": reference.FmeasureHandler(True, False, beta=0.3)}),
    )
    for metric in theirs:
        metric.step(guess, MASK * np.uint8(255))
    structure, error, f = (metric.get_results() for metric in theirs)
    ours = Measures.of([(guess, MASK)]).scores()
    assert (ours.s_measure, ours.mae, ours.max_f) == pytest.approx(
        (structure["sm"], error["mae"], f["f"]["dynamic"].max()), abs=2e-4
    )


def test_evaluate_reads_both_layouts_and_plots(labelled, tmp_path):
    ours = json.loads(command("evaluate", labelled, "--json", "--plot", tmp_path / "curves.png").stdout)
    assert list(ours["clips"]) == ["a", "b", "c"]
    assert ours["overall"]["max_f"] > 0.9
    assert cv2.imread(str(tmp_path / "curves.png")).std() > 10
    for kind in ("JPEGImages", "Annotations"):
        (tmp_path / kind / "480p/a").mkdir(parents=True)
    for number, image in enumerate(pictures(labelled / "a/video.mp4", "bgr24")):
        cv2.imwrite(f"{tmp_path}/JPEGImages/480p/a/{number:05d}.jpg", image)
        red = cv2.imread(f"{labelled}/a/masks/{number:05d}.png") & np.array([0, 0, 128], np.uint8)
        cv2.imwrite(f"{tmp_path}/Annotations/480p/a/{number:05d}.png", red)
    assert vidsal.evaluate(tmp_path).overall.max_f == pytest.approx(ours["clips"]["a"]["max_f"], abs=0.02)
    with pytest.raises(vidsal.InputError, match="no labelled clips"):
        vidsal.evaluate(tmp_path / "JPEGImages")


@pytest.mark.parametrize("online", [False, True])
def test_training_mends_bad_weights(labelled, tmp_path, online):
    (tmp_path / "bad.toml").write_text(
        """filters = [{ name = "superpixels" }, { name = "colour" }, { name = "boundary" },
        { name = "integrator", weights = { colour = -0.5 } }, { name = "paint" }]"""
    )
    training = vidsal.train(labelled, tmp_path / "my.toml", chain=tmp_path / "bad.toml", online=online)
    assert list(training.integrator.weights) == ["colour", "boundary"]
    assert training.cross_validated.overall.max_f > 0.8
    assert vidsal.evaluate(labelled, chain=tmp_path / "bad.toml").overall.max_f < 0.3
    assert vidsal.evaluate(labelled, chain=tmp_path / "my.toml").overall.max_f > 0.8


@pytest.mark.parametrize("chain", ["default", "classic"])
def test_a_chain_without_an_integrator_gets_one(labelled, tmp_path, chain):
    assert vidsal.train(labelled, tmp_path / "my.toml", chain=chain).cross_validated.overall.max_f > 0.9
    assert "integrator" in (tmp_path / "my.toml").read_text()


def test_attention_is_scored_against_fixations(talk, tmp_path):
    for name, first, second in (("speaker", 160, 480), ("wall", 320, 320)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "video.mp4").symlink_to(talk)
        turns = (0.5, 2, first), (3.5, 5, second)
        fixations = [[viewer, start, end, x + viewer - 5, 125] for viewer in range(10) for start, end, x in turns]
        (tmp_path / name / "people.json").write_text(json.dumps({"fixations": fixations}))
    scores = vidsal.evaluate(tmp_path, map="attention").clips
    assert scores["speaker"].nss > 5 > 0.5 > scores["wall"].nss
    assert scores["speaker"].cc > 0.6 > 0.1 > scores["wall"].cc


def test_workers_give_the_scores_of_one_process(labelled, monkeypatch):
    monkeypatch.setattr(spreading, "_CLIPS_A_WORKER", 1)
    alone = vidsal.evaluate(labelled, chain="fast", workers=1)
    monkeypatch.setattr(Clip, "labelled", None)  # Only another process can read a clip now.
    assert vidsal.evaluate(labelled, chain="fast", workers=2) == alone
