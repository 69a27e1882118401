"""Adding a class to a trained classifier, and classes of unequal sizes."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import guess_settings, save_ndjson

from sketchrnn import InputError, build, compose, fit, load
from sketchrnn.data.source import Source
from sketchrnn.guess.config import ClassifierConfig
from sketchrnn.guess.memory import Memory
from sketchrnn.guess.metrics import recognised_share
from sketchrnn.nn.checkpoint import save_checkpoint
from sketchrnn.synth.faces import faces
from sketchrnn.synth.shapes import shapes

SHAPES = shapes(60, seed=5)
SITTERS = [replace(face, label="sitter") for face in faces(40)]


def teaching(base, path, *more):
    return compose("experiment=teach", f"init_from={base}", f"dataset.path={path}", "logger=csv", "device=cpu", *more)


def test_a_few_doodles_add_a_class_and_change_no_other_and_the_run_resumes(guess_run, tmp_path):
    settings = teaching(guess_run, save_ndjson(tmp_path / "a.ndjson", SITTERS[:6]), "optim.steps=80", "guess.keep=null")
    fit(replace(settings, trainer=settings.trainer | {"max_steps": 5}), tmp_path / "run")
    fit(replace(settings, resume=str(tmp_path / "run")), tmp_path / "run")
    before, after = load(guess_run), load(tmp_path / "run")
    assert after.labels == [*before.labels, "sitter"] and len(after.memory.means) == len(after.labels)
    assert np.allclose(
        after.probabilities(SHAPES, among=before.labels)[:, :-1], before.probabilities(SHAPES), atol=1e-5
    )
    assert recognised_share(after, SITTERS[6:]) > 0.8 and recognised_share(after, SHAPES) > 0.85


def test_other_classes_replace_the_models_if_asked_or_if_it_has_no_memory(guess_run, tmp_path):
    path = save_ndjson(tmp_path / "a.ndjson", SITTERS[:6] + SHAPES[::6])
    save_checkpoint(old := tmp_path / "old.ckpt", type(model := load(guess_run))(model.network).to_checkpoint())
    for base, keep in ((guess_run, "false"), (old, "null")):
        assert build(teaching(base, path, f"guess.keep={keep}"))[0].network.labels == sorted(
            ["sitter", SHAPES[0].label]
        )
    with pytest.raises(InputError, match="no memory of its classes"):
        build(teaching(old, path))


@pytest.mark.slow
def test_balance_shows_small_classes_more_and_leans_towards_none(tmp_path):
    twins = [replace(face, label="many" if number % 10 else "few") for number, face in enumerate(faces(400))]
    source = Source(name="custom", path=str(save_ndjson(tmp_path / "a.ndjson", twins)), valid_share=0.2)
    config = ClassifierConfig(width=4, head_width=3, handed=False, balance=0.5, smoothing=0.1, dropout=0.1)
    dataset, rng = (
        build(settings := guess_settings(30, guess=config, dataset=source))[1].dataset,
        np.random.default_rng(0),
    )
    shown = Counter(dataset.drawing(index, 0, rng).label for index in range(len(dataset.lengths)))
    assert shown["many"] / shown["few"] == pytest.approx(3, abs=0.5)
    fit(settings, tmp_path / "run")
    # The two classes are the same drawings, so nothing but their sizes could tell them apart.
    assert load(tmp_path / "run").probabilities(faces(50, seed=3)).mean(0) == pytest.approx([0.5, 0.5], abs=0.08)


def test_memory_gives_features_like_those_that_it_saw():
    torch.manual_seed(0)
    class_ids = torch.arange(4000) % 2
    features = torch.randn(4000, 2) @ torch.tensor([[1.0, 2], [0, 1]]) + 5 * class_ids[:, None]
    memory = Memory.of(features, class_ids, 2)
    assert torch.allclose(memory.around(memory.means.float()[class_ids]).T.cov(), features.T.cov(), rtol=0.1)
