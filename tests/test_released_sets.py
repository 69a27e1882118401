"""Reviewed sets that released versions stored. Never regenerate these: add a new one when the format changes.

Each was prepared from `scans`. Then a.jpg was dropped, b.jpg starred, and stick.svg restored.
"""

import shutil
from pathlib import Path

import pytest
import torch
from reviewing import decide_by_stem, get_stems, list_rows
from support import ROOT, TINY_RUN

from sketchrnn import read_drawings
from sketchrnn.runs.curves import read_metrics

FIXTURES = ROOT / "tests/fixtures/sets"
KEPT = ["b", "c", "d", "stick"]


@pytest.fixture
def copy_fixture(shell, tmp_path):
    def copy(version):
        shutil.copytree(FIXTURES / f"format-{version}", tmp_path, dirs_exist_ok=True)
        shutil.copytree(FIXTURES / "scans", tmp_path / "scans")

    return copy


def assert_decisions_apply(path="set.npz"):
    assert get_stems(read_drawings(path)) == KEPT
    assert get_stems(read_drawings(path, starred=True)) == ["b"]


@pytest.mark.parametrize("version", [1, 2])
def test_set_opens_with_its_decisions_and_pictures(copy_fixture, version):
    copy_fixture(version)
    Path("link.npz").symlink_to("set.npz")
    assert_decisions_apply("link.npz")
    actual = {row["source"]: row["choice"] for row in list_rows("set.npz") if row["picture"]}
    choices = {"a.jpg": "drop", "b.jpg": "star", "c.svg": None, "d.svg": None, "stick.svg": "keep"}
    assert actual == {f"scans/{name}": choice for name, choice in choices.items()}


@pytest.mark.parametrize("version", [1, 2])
def test_decisions_survive_preparing_the_scans_again(copy_fixture, shell, version):
    copy_fixture(version)
    shell("sketchrnn", "prepare", "scans", "--out", "set.npz")
    shutil.copy("set.npz", "copy.npz")
    assert_decisions_apply("copy.npz")
    assert not list(Path("set.review").glob("*.json"))


def test_first_decision_migrates_format_1(copy_fixture):
    copy_fixture(1)
    expected_digests = read_drawings("set.npz").digests.tolist()
    expected_rows = list_rows("set.npz")
    decide_by_stem("set.npz", {"b": "star"})
    shutil.copy("set.npz", "copy.npz")
    assert_decisions_apply("copy.npz")
    assert read_drawings("copy.npz").digests.tolist() == expected_digests
    assert b"scans/" not in Path("copy.npz").read_bytes()
    assert list_rows("set.npz") == expected_rows
    assert not list(Path("set.review").glob("*.json"))


def test_format_1_refuses_one_new_page_since_it_stores_no_traces(copy_fixture, shell):
    copy_fixture(1)
    with pytest.raises(SystemExit, match="would lose 4 drawings from 4 pages"):
        shell("sketchrnn", "prepare", "scans/c.svg", "--out", "set.npz")
    assert_decisions_apply()
    assert len(list(Path("set.review/pictures").iterdir())) == 2


def test_format_2_takes_a_page_without_its_other_files(copy_fixture, shell):
    copy_fixture(2)
    shutil.move("scans/c.svg", "c.svg")
    shutil.rmtree("scans")
    (turned,) = read_drawings("set.npz", starred=True)
    shell("sketchrnn", "prepare", "c.svg", "--out", "set.npz")
    assert_decisions_apply()
    assert read_drawings("set.npz", starred=True)[0].bounds == pytest.approx(turned.bounds, abs=2)


def test_format_1_without_its_directory_is_shared_only_by_force(copy_fixture, shell, caplog):
    copy_fixture(1)
    command = ["sketchrnn", "prepare", "set.npz", "--recipe", "none", "--out"]
    shell(*command, "shared.npz")
    assert_decisions_apply("shared.npz")
    shutil.rmtree("set.review")
    assert get_stems(read_drawings("set.npz")) == ["a", "b", "c", "d"]
    assert "set.review, which is missing" in caplog.text
    with pytest.raises(SystemExit, match=r"set\.review, which is missing"):
        shell(*command, "other.npz")
    shell(*command, "other.npz", "--force")
    assert len(read_drawings("other.npz")) == 4


def test_run_from_before_train_on_stars_resumes_with_its_split(copy_fixture, shell):
    copy_fixture(1)
    decide_by_stem("set.npz", {"c": "star"})  # the validation page
    options = ["dataset=custom", "dataset.path=set.npz", "dataset.train_on_stars=false", "hydra.run.dir=run"]
    shell("train.py", *TINY_RUN, *options, "trainer.max_steps=1")
    checkpoint = torch.load("run/last.ckpt", weights_only=True)
    del checkpoint["settings"]["dataset"]["train_on_stars"]
    torch.save(checkpoint, "run/last.ckpt")
    for step in (2, 3):
        shell("train.py", "resume=run", f"trainer.max_steps={step}")
        assert read_metrics(Path("run"))[-1]["step"] == step
    decide_by_stem("set.npz", {"d": "drop"})
    with pytest.raises(SystemExit, match="trained on other drawings"):
        shell("train.py", "resume=run", "trainer.max_steps=4")
