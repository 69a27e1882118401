import json
from dataclasses import replace

import pytest
import torch
from support import save_stroke3, tiny_settings

from sketchrnn import load, read_drawings
from sketchrnn.data.source import Source
from sketchrnn.runs.compare import compare
from sketchrnn.runs.evaluate import measures
from sketchrnn.runs.fit import fit
from sketchrnn.synth.faces import faces

PAGES = faces(24)


@pytest.fixture
def train(tmp_path):
    def train(name, train=PAGES[:16], valid=PAGES[16:], recipe=None, **changes):
        source = Source(
            name="custom", path=str(save_stroke3(tmp_path / f"{name}.npz", train=train, valid=valid)), recipe=recipe
        )
        fit(tiny_settings(1, dataset=source, **changes), tmp_path / "runs" / name)
        return tmp_path / "runs" / name

    return train


def test_runs_on_one_set_get_their_own_validation_scores_even_once_the_data_is_gone(shell, train, tmp_path):
    runs = train("a"), train("<b>", seed=1)
    for path in tmp_path.glob("*.npz"):
        path.unlink()
    figures = json.loads(shell("sketchrnn", "compare", tmp_path / "runs", "--json"))
    assert figures["curves_compare"]
    for entry, run in zip(figures["runs"], runs, strict=True):
        assert entry["nll"] == pytest.approx(json.loads((run / "result.json").read_text())["nll"])
        assert set(entry["settings"]) == {"seed", "dataset.path"}
    assert "<b>" not in (tmp_path / figures["report"]).read_text()
    assert "compare-2.html" in shell("sketchrnn", "compare", *runs)


def test_a_page_that_any_run_trained_on_is_left_out_whatever_its_recipe(train, tmp_path):
    raw, cooked = train("raw"), train("cooked", train=PAGES[:20], valid=PAGES[20:], recipe="20231214")
    figures = compare([raw, cooked])[0]
    assert (figures["held_out"], figures["curves_compare"]) == (4, False)
    common = save_stroke3(tmp_path / "common.npz", train=PAGES[20:])
    assert figures["runs"][1]["nll"] == pytest.approx(measures(load(cooked), read_drawings(common))["nll"].mean)
    assert compare([raw, cooked], on=save_stroke3(tmp_path / "all.npz", train=PAGES))[0]["held_out"] == 4


def test_what_a_donor_trained_on_counts_too(train):
    heir = train("heir", init_from=str(train("donor", train=PAGES[:22], valid=PAGES[22:])))
    assert compare([heir, train("fresh")])[0]["held_out"] == 2


def test_runs_with_nothing_held_out_in_common_get_curves_and_no_scores(train):
    figures, page = compare([train("a"), train("b", train=PAGES[8:], valid=PAGES[:8])])
    assert [entry["nll"] for entry in figures["runs"]] == [None, None]
    assert "do not compare" in page
    assert all(f"<!-- {label} -->" in page for label in ("1: a", "2: b"))  # each run's curve, in the plot's legend


def test_different_published_files_are_never_vouched_for(train):
    runs = train("a"), train("b", valid=PAGES[20:])
    assert compare(list(runs))[0]["comparable"]
    content = torch.load(runs[0] / "best.ckpt", weights_only=True)
    content["settings"]["dataset"] = vars(replace(Source(), name="20231214", url="published"))
    torch.save(content, runs[0] / "best.ckpt")
    assert "published file" in compare(list(runs))[0]["notes"][0]
