"""Files stored by released versions. Never regenerate these: add new ones when a format changes."""

import json
import shutil
import zlib

import pytest
from support import ROOT

from sketchrnn import Drawing, load, read_drawings
from sketchrnn.read.language import Language
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import evaluate, measures

FORMAT_1, FORMAT_2 = (ROOT / f"tests/fixtures/format-{number}" for number in (1, 2))


def test_a_data_set_of_format_1_opens_whole():
    known = {"times": [0, 5, 9], "label": "été", "text": "hi", "writer": "ann", "source": "page 1"}
    assert read_drawings(FORMAT_1 / "set.npz", "train") == [
        Drawing.from_strokes([[(0.5, 1)], [(1, 2), (3, 4)]], **known)
    ]
    assert [len(drawing.points) for drawing in read_drawings(FORMAT_1 / "set.npz", "valid")] == [7, 7]


@pytest.mark.parametrize("name", ["best.ckpt", "last.ckpt"])
def test_a_checkpoint_of_format_1_scores_as_it_did(name):
    scores = evaluate(FORMAT_1 / name, FORMAT_1 / "set.npz", samples=0)
    assert scores["nll"] == pytest.approx(read_metrics(FORMAT_1)[-1]["valid/nll"], 1e-4)


def test_a_run_of_format_1_resumes(shell, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "run")
    shell("train.py", "resume=run", "dataset.path=run/set.npz", "trainer.max_steps=4")
    assert [row["step"] for row in read_metrics(tmp_path / "run")] == [3, 4]


@pytest.mark.parametrize("task", ["draw", "guess", "read"])
def test_a_run_of_format_2_scores_as_it_did_and_resumes(shell, tmp_path, task):
    shutil.copytree(FORMAT_2 / task, tmp_path / "run")
    stored = json.loads((FORMAT_2 / "scores.json").read_text())[task]
    found = measures(load("run/last.ckpt"), read_drawings(FORMAT_2 / "set.npz", "valid"))
    assert found["nll"].mean == pytest.approx(stored, 1e-3)
    shell("train.py", "resume=run", f"dataset.path={FORMAT_2 / 'set.npz'}", "trainer.max_steps=4")
    assert read_metrics(tmp_path / "run")[-1]["step"] == 4


def test_a_language_model_of_format_1_opens_whole():
    """The figures are what the release that wrote it reads."""
    stored = Language.open(FORMAT_2 / "language.npz")
    assert stored.words == ["one", "summer", "un", "été"] and len(stored.trie.log_probs) == 77
    assert (stored.trie.log_probs.sum(), stored.trie.backoffs.sum()) == pytest.approx((-91.883057, -13.753418))
    assert zlib.crc32(stored.trie.log_probs.tobytes() + stored.trie.backoffs.tobytes()) == 12937501


def test_a_review_of_format_1_still_applies():
    kept, starred = (read_drawings(FORMAT_2 / "reviewed/set.npz", starred=starred) for starred in (False, True))
    assert sorted(d.origin for d in kept) == [f"pages/{number}.svg" for number in range(1, 6)]
    assert [d.origin for d in starred] == ["pages/1.svg"]


def test_a_sketchbook_model_keeps_its_kind_and_critic_and_a_classifier_its_memory():
    stored, drawings = (
        json.loads((FORMAT_2 / "reviewed/scores.json").read_text()),
        read_drawings(FORMAT_2 / "reviewed/set.npz"),
    )
    drawer, guesser = load(FORMAT_2 / "reviewed/draw.ckpt"), load(FORMAT_2 / "reviewed/guess.ckpt")
    members = [drawer.kind.form(drawing) for drawing in drawings]
    assert measures(drawer, members)["nll"].mean == pytest.approx(stored["nll"], 1e-3)
    assert drawer.critic.details.likeness(members) == pytest.approx(stored["likeness"], 1e-3)
    assert guesser.probabilities(drawings[:1])[0] == pytest.approx(stored["probabilities"], 1e-3)
    assert len(guesser.memory.means) == len(guesser.labels)
