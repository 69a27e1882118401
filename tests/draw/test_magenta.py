import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import circle, plain_network, public, save_ndjson, scribbles, tiny_settings

from sketchrnn import Drawing, InputError, fit, load
from sketchrnn.draw.architecture import Architecture
from sketchrnn.draw.magenta import to_magenta
from sketchrnn.runs.evaluate import evaluate


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.gen.json").write_text(to_magenta(plain_network(), "a"))
    return tmp_path / "a.gen.json"


def test_export_then_import_is_the_identity_to_the_formats_rounding(file):
    before, after = plain_network(), load(file, "cpu").network
    torch.testing.assert_close(after.state_dict(), before.state_dict(), atol=5.01 / 32767, rtol=0)
    assert (after.habits.scale, after.habits.longest) == (before.habits.scale, before.habits.longest)


def test_import_then_export_gives_googles_own_file():
    path = public("magenta/pig.gen.json")
    assert json.loads(load(path).to_magenta("pig")) == json.loads(path.read_bytes())


def test_googles_cat_draws_cats_and_finishes_a_circle_at_its_size():
    cat, guesser, head = (
        load(public("magenta/cat.gen.json")),
        load("guess"),
        Drawing.from_strokes([circle(40, 300, (1000, 1000))]),
    )
    assert np.mean([guesser.guess(drawing)[0][0] == "cat" for drawing in cat.sample(30)]) > 0.7
    assert np.median([whole.size for whole in cat.complete(head, 9)]) == pytest.approx(900, abs=300)


def test_a_run_can_start_from_one_and_evaluate_scores_one(file, tmp_path):
    settings = replace(tiny_settings(steps=1), model=Architecture(), init_from=str(file))
    fit(settings, tmp_path / "run")
    torch.testing.assert_close(
        load(tmp_path / "run").network.state_dict(), plain_network().state_dict(), atol=0.01, rtol=0
    )
    save_ndjson(tmp_path / "a.ndjson", scribbles(5))
    assert evaluate(file, tmp_path / "a.ndjson", samples=0)["L_KL"] == 0


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-99], "damaged"),
        (lambda text: "{}", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace("[24, 123]", "[123, 24]"), "damaged"),
        (lambda text: text.replace('"mode": 2', '"mode": 1'), ".gen.json file"),
        (lambda text: text.replace('"scale_factor": ', '"scale_factor": -'), "scale_factor"),
        (lambda text: text.replace('"max_seq_len": ', '"max_seq_len": 99999'), "max_seq_len"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(file, spoil, cause):
    file.write_text(spoil(file.read_text()))
    with pytest.raises(InputError, match=f"a.gen.json .*{cause}"):
        load(file)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_draws_the_same(file, encoding):
    before = load(file).sample(2)
    file.write_text(json.dumps(json.loads(file.read_text()), indent=2), encoding, newline="\r\n")
    assert load(file).sample(2) == before
