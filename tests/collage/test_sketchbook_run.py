"""experiment=sketchbook, at a tiny size, on faces that stand on scribbles and look either way."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from reviewing import decide, list_rows
from support import circle, scribble

from sketchrnn import Drawing, build, compose, fit, load, read_drawings, write_drawings
from sketchrnn.collage.critic import Critic
from sketchrnn.collage.kind import Kind
from sketchrnn.ink.transforms import mirror, rescale, reverse
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import evaluate
from sketchrnn.synth.faces import faces


def flag(rng):
    """A pole with a ring to its right."""
    line = np.vstack([np.linspace((0, 200), (0, 50), 20), circle(40, 50, (50, 50))[::-1] * (-1, 1) + (100, 0)])
    return Drawing.from_strokes([line * rng.uniform(0.9, 1.1, 2) + rng.normal(0, 1.5, line.shape)])


RNG = np.random.default_rng(0)
FLAGS = [mirror(flag(RNG)) if i % 2 else flag(RNG) for i in range(30)]
TANGLES = [rescale(scribble(RNG, 70, 1), size=200) for _ in range(30)]


def settings(path, *more):
    small = ["model.decoder_size=16", "model.mixtures=2", "remix.count=32", "remix.reuse=2", "batch_size=16"]
    return compose("experiment=sketchbook", f"dataset.path={path}", "logger=csv", *small, "optim.steps=6", *more)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sketchbook")
    write_drawings(folder / "set.npz", {"train": FLAGS[4:] + TANGLES[4:], "valid": FLAGS[:4] + TANGLES[:4]})
    fit(settings(folder / "set.npz"), folder / "run")
    return folder


def test_the_main_kind_is_found_among_tangles_and_faces_one_way_from_its_upper_end():
    drawings = [replace(d, source=name) for name, own in (("flag", FLAGS), ("tangle", TANGLES)) for d in own]
    members = Kind.find(drawings, count=30, crop=True, mirror=True).members(drawings)
    assert [member.source for member in members] == ["flag"] * 30
    feet = np.array([member.points[-1] for member in members])
    assert (feet[:, 1] > 80).all() and abs(np.sign(feet[:, 0]).sum()) == 30


def test_stars_decide_the_kind(tmp_path):
    drawings = [*FLAGS, *(replace(face, source="face") for face in faces(10))]
    write_drawings(path := tmp_path / "set.npz", {"train": drawings, "valid": TANGLES[:2]})
    keys = [row["key"] for row in list_rows(path) if row["source"] == "face"][-5:]
    decide(path, dict.fromkeys(keys, "star"))
    data = build(settings(path, "remix.kind=8"))[1]
    assert data.stars == 5 and {member.source for member in data.dataset.drawings} == {"face"}
    decide(path, {keys[0]: None})
    assert build(settings(path, "remix.kind=8"))[1].digest != data.digest  # so a run cannot be resumed


def test_remixes_are_renewed_in_turns(folder):
    dataset = build(settings(folder / "set.npz"))[1].dataset
    epochs = [{dataset.drawing(index, epoch, None) for index in range(32)} for epoch in range(3)]
    assert 14 <= len(epochs[0] & epochs[1]) <= 20 and len(epochs[0] & epochs[2]) <= 4


def test_a_run_is_picked_by_its_pictures_evaluates_as_it_validated_and_resumes_exactly(folder, tmp_path):
    result, (row,) = json.loads((folder / "run/result.json").read_text()), read_metrics(folder / "run")
    assert result["picked_by"] == "unlikeness" and load(folder / "run").temperature == row["valid/temperature"]
    assert evaluate(folder / "run", folder / "set.npz", samples=0)["nll"] == pytest.approx(result["nll"])
    fit(settings(folder / "set.npz", "trainer.max_steps=3"), tmp_path)
    fit(compose(f"resume={tmp_path}", "trainer.max_steps=6"), tmp_path)
    torch.testing.assert_close(*(torch.load(run / "last.ckpt")["weights"] for run in (tmp_path, folder / "run")))


def test_sample_py_chooses_unless_told_not_to_and_an_export_keeps_the_critic(folder, shell, tmp_path):
    shell("sketchrnn", "export", folder / "run", "--half", "--out", "model.ckpt")
    for options, out in (([], "chosen"), (["best_of=0"], "plain")):
        shell("sample.py", "checkpoint=model.ckpt", "n=3", f"out={out}", *options)
    model = load("model.ckpt")
    for out, expected in (("chosen", model.best(model.sample(36), 3)), ("plain", model.sample(3))):
        found = [read_drawings(page)[0] for page in sorted(tmp_path.glob(f"{out}/001-0*.svg"))]
        assert [len(d.points) for d in found] == [max(len(d.points), 2) for d in expected]
    assert model.best(model.sample(36), 3) != model.sample(3)


def test_completing_keeps_the_users_ink_and_varying_keeps_a_favourites_beginning(folder):
    model, given = load(folder / "run"), Drawing.from_strokes([circle(20, 300, (900, 900)), [(600, 900), (600, 1500)]])
    for whole in model.complete(given, 2):
        assert np.array_equal(whole.points[:22], given.points) and whole.stroke_count > 2
        assert np.hypot(*(given.points - whole.points[22]).T).min() < 60
    favourite = model.kind.form(FLAGS[0])
    for relative in model.vary(FLAGS[0], 2, amount=0.3):
        assert 0.1 < abs(relative.points[:15] - favourite.points[:15]).max() < 30


def test_a_critic_prefers_what_looks_real_and_puts_off_twins_and_copies():
    examples, new = faces(300), faces(3, seed=5)
    critic = Critic.of(examples[:30], examples)
    assert critic.details.likeness(new).min() > critic.details.likeness(TANGLES).max()
    best = critic.best([examples[0], TANGLES[0], new[0], new[0], new[1]], 5, np.arange(5) == 4).tolist()
    assert best[:2] == [2, 3] and best[-1] == 0
    new, tangled, copied = (critic.metrics(drawings)["agreement"] for drawings in (new, TANGLES, examples[:1]))
    assert new > tangled > copied


def test_unlikeness_grows_with_too_few_kinds_of_detail_and_with_copies():
    examples, new = faces(300), faces(40, seed=5)
    critic, plain = Critic.of(examples[:40], examples), [face.where(np.arange(len(face.points)) < 12) for face in new]
    new, plain, copied = (critic.metrics(drawings)["unlikeness"] for drawings in (new, plain, examples[:40]))
    assert new < min(plain, copied)


def test_z_of_a_layout_tells_drawings_apart_and_is_about_standard(folder):
    model, (_, data) = load(folder / "run"), build(settings(folder / "set.npz"))
    z = model.encode(list(data.typical))
    assert abs(z.mean(0)).max() < 1e-3 and z.var(0)[:10] == pytest.approx(0.8, abs=0.01)
    flag = model.kind.form(FLAGS[0])
    assert model.encode(flag) == pytest.approx(model.encode(rescale(reverse(flag), size=50)), abs=1)
