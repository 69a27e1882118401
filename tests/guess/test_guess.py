import json
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from support import guess_settings, public, save_ndjson, tiny_settings

from sketchrnn import Drawing, InputError, load, read_drawings
from sketchrnn.data.source import Source
from sketchrnn.formats.drawings import Drawings
from sketchrnn.guess.config import ClassifierConfig
from sketchrnn.guess.data import GuessDataset
from sketchrnn.guess.metrics import calibration_error, metrics
from sketchrnn.guess.stages import changing_strokes, stage
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import scale
from sketchrnn.runs.evaluate import evaluate
from sketchrnn.runs.fit import fit
from sketchrnn.runs.load import locate
from sketchrnn.synth.shapes import shapes

SHAPES = shapes(36, seed=5)


def custom(path, **options):
    return Source(name="custom", path=str(path), **options)


def test_a_small_classifier_learns_the_built_in_shapes(guess_run, tmp_path):
    scores = evaluate(guess_run, save_ndjson(tmp_path / "a.ndjson", SHAPES))
    assert scores["top3"] >= scores["map3"] >= scores["top1"] > 0.9 > scores["top1_first"]
    assert (guess_run / "samples.png").exists()


@pytest.mark.parametrize("network", ["picture_and_path", "tutorial"])
def test_a_drawing_gets_the_same_guess_alone_and_among_longer_ones(network, tmp_path):
    fit(guess_settings(2, guess=ClassifierConfig(network, width=4)), tmp_path)
    model = load(tmp_path)
    assert np.allclose(model.probabilities(SHAPES)[4], model.probabilities(SHAPES[4:5])[0], atol=1e-5)


def test_the_folded_network_agrees_with_the_one_that_was_trained():
    model = load("guess")
    assert np.allclose(model.logits(SHAPES), model.network.vote(*model.inputs(SHAPES).values()).detach(), atol=1e-3)


def test_size_and_sampling_rate_do_not_change_a_guess():
    model = load("guess")
    raw = [subdivide(scale(drawing, 4), spacing=3) for drawing in SHAPES[:6]]
    assert np.allclose(model.probabilities(raw), model.probabilities(SHAPES[:6]), atol=0.02)


@pytest.mark.parametrize(("stages", "expected"), [("every", [1, 2, 3, 1, 2]), ("finished", [3, 2])])
def test_stages_are_examples(stages, expected, monkeypatch):
    two = Drawings(SHAPES[:2])
    dataset = GuessDataset(two, ClassifierConfig(stages=stages, mirror=False), Augment(), two.labels)
    monkeypatch.setattr(dataset, "view", lambda doodle: doodle)
    rng = np.random.default_rng(0)
    doodles = [dataset.example(dataset.drawing(index, 0, rng), rng)[0] for index in range(len(dataset.lengths))]
    assert [doodle.stroke_count for doodle in doodles] == expected
    assert all(doodle.size > 250 for doodle in doodles)


@pytest.mark.slow
def test_mirror_images_teach_without_confusing_a_shape_with_its_mirror(tmp_path):
    rng, hook = np.random.default_rng(0), np.array([(0, 0), (0, 9), (5, 9), (5, 5), (0, 5)])
    letters = [
        Drawing.from_strokes([hook * (way, 1) + rng.normal(0, 0.3, hook.shape)], label=label)
        for _ in range(30)
        for label, way in (("b", 1), ("d", -1))
    ]
    fit(guess_settings(40, dataset=custom(save_ndjson(tmp_path / "a.ndjson", letters))), tmp_path / "run")
    assert evaluate(tmp_path / "run", tmp_path / "a.ndjson")["top1"] == 1


def test_metrics_follow_their_definitions():
    class Fixed:
        labels = ("a", "b", "c", "d")

        def probabilities(self, drawings):
            return np.array([[0.4, 0.3, 0.2, 0.1] for _ in drawings])

    found = metrics(Fixed(), [replace(SHAPES[0], label=label) for label in "abcdd"])
    assert [found[name] for name in ("top1", "top3", "map3", "ece")] == pytest.approx([0.2, 0.6, 11 / 30, 0.2])
    assert found["confusions"][0] == {"drawn": "d", "guessed": "a", "count": 2}
    assert calibration_error(np.array([0.95, 0.95, 0.5, 0.5]), np.array([1, 1, 1, 0], bool)) == pytest.approx(0.025)


def test_unlabelled_and_unknown_drawings_are_counted_and_one_class_is_refused(guess_run, tmp_path, caplog):
    path = save_ndjson(tmp_path / "a.ndjson", [*SHAPES, *(replace(SHAPES[0], label=label) for label in (None, "yak"))])
    assert evaluate(guess_run, path)["drawings"] == len(SHAPES)
    assert "2 drawings left out" in caplog.text
    with pytest.raises(InputError, match="two or more classes"):
        fit(guess_settings(dataset=custom(save_ndjson(path, SHAPES[::6]))), tmp_path / "run")


def test_a_resumed_run_ends_as_an_unbroken_one_does(tmp_path):
    settings = guess_settings(6)
    whole = fit(settings, tmp_path / "whole")
    fit(replace(settings, trainer=settings.trainer | {"max_steps": 3}), tmp_path / "broken")
    fit(replace(settings, resume=str(tmp_path / "broken")), tmp_path / "broken")
    ends = [load(tmp_path / name / "last.ckpt").logits(SHAPES) for name in ("whole", "broken")]
    assert whole["steps"] == 6 and np.allclose(*ends, atol=1e-5)


def test_the_bundled_model_can_learn_other_classes(shell, tmp_path):
    shell(
        "train.py",
        "task=guess",
        "init_from=guess",
        "guess.keep=false",
        "dataset.count=12",
        "optim.steps=2",
        "logger=csv",
        "hydra.run.dir=a",
    )
    assert load("a").labels == sorted({drawing.label for drawing in SHAPES})
    with pytest.raises(SystemExit, match=r"model\.mixtures has no effect on task=guess"):
        shell("train.py", "task=guess", "model.mixtures=3")
    with pytest.raises(SystemExit, match="task=guess, and this needs task=draw"):
        shell("sample.py", "checkpoint=a")


def test_the_command_guesses_after_every_stroke(shell, tmp_path):
    snail = replace(SHAPES[3], label="\x1b[2Jsnail")
    path = save_ndjson(tmp_path / "a.ndjson", [snail, Drawing.from_strokes([])])
    first, blank = json.loads(shell("sketchrnn", "guess", path, "--json", "--top", 2))["drawings"]
    assert ([len(guesses) for guesses in first["guesses"]], blank["guesses"]) == ([2] * snail.stroke_count, [])
    assert first["guesses"][1][0] == pytest.approx(load("guess").guess(stage(snail, 2))[0]._asdict(), abs=1e-4)
    printed = shell("sketchrnn", "guess", path)
    assert "is blank" in printed and "\x1b" not in printed and printed.count("%") == 3 * snail.stroke_count


def test_the_onnx_graph_gives_the_models_probabilities(shell, guess_run):
    shell("sketchrnn", "export", guess_run, "--out", "a.onnx")
    model, graph = load(guess_run), onnxruntime.InferenceSession("a.onnx")
    (found,) = graph.run(None, {name: part.numpy() for name, part in model.inputs(SHAPES[:1]).items()})
    assert np.allclose(found, model.probabilities(SHAPES[:1]), atol=1e-4)
    assert json.loads(graph.get_modelmeta().custom_metadata_map["sketchrnn"])["labels"] == model.labels


def test_a_sketchrnn_with_classes_is_told_how_often_it_is_recognised(guess_run, tmp_path):
    path = save_ndjson(tmp_path / "a.ndjson", SHAPES)
    fit(tiny_settings(2, dataset=custom(path)), tmp_path / "run")
    scores = evaluate(tmp_path / "run", path, samples=30, judge=str(guess_run))
    assert scores["recognised"] < 0.6 < 0.9 < scores["recognised_real"]


def test_the_bundled_model_is_small_and_still_tells_its_old_classes_apart():
    model, old = load("guess"), read_drawings(public("quickdraw/mixed-dev.ndjson.gz"))
    assert locate("guess").stat().st_size < 8e6 and len(model.labels) == 345
    guessed = np.array(model.labels)[model.probabilities(old[::2], among=old.labels).argmax(1)]
    assert np.mean(guessed == old.notes("label")[::2]) > 0.94


def test_guessing_many_at_once_gives_each_its_own_guesses(guess_run):
    model, drawings = load(guess_run), [*SHAPES[:20], Drawing.from_strokes([]), *SHAPES[20:]]
    for drawing, stages in zip(drawings, model.guess_all(drawings, top=1), strict=True):
        alone = [model.guess(stage(drawing, k + 1))[0].probability for k in range(drawing.stroke_count)]
        assert [guesses[0].probability for guesses in stages] == pytest.approx(alone, abs=1e-4)


def test_past_200_strokes_only_the_longest_are_seen_and_each_stage_is_guessed_as_it_would_be_alone(guess_run):
    model, rng = load(guess_run), np.random.default_rng(0)
    drawing = Drawing.from_strokes(rng.normal(0, 9, (400, 3, 2)).cumsum(1) + rng.uniform(0, 200, (400, 1, 2)))
    guesses, changes = model.guess_each_stroke(drawing), changing_strokes(drawing)
    assert len(guesses) == 400 and changes[:200].all() and 100 < changes[200:].sum() < 180
    for strokes in (1, 200, *range(385, 401)):
        assert dict(guesses[strokes - 1]) == pytest.approx(dict(model.guess(stage(drawing, strokes))), abs=1e-4)


def test_guessing_among_some_classes_shares_all_the_chance_among_them(shell, tmp_path):
    model, (drawing,) = load("guess"), shapes(1)
    chances, among = dict(model.guess(drawing, top=1000)), ["pig", "cat", "pig", "ant"]
    total = sum(chances[label] for label in set(among))
    found = model.guess(drawing, among=among)
    assert dict(found) == pytest.approx({label: chances[label] / total for label in among}, rel=1e-3)
    assert found == sorted(found, key=lambda guess: -guess.probability)
    save_ndjson(tmp_path / "a.ndjson", [drawing])
    printed = json.loads(shell("sketchrnn", "guess", "a.ndjson", "--among", "pig, cat,ant", "--json"))
    assert [guess["label"] for guess in printed["drawings"][0]["guesses"][-1]] == [guess.label for guess in found]
    for bad, cause in (([], "one or more"), ("cat", "a list"), (["cat", "yeti"], "not know: yeti")):
        with pytest.raises(InputError, match=cause):
            model.guess(drawing, among=bad)
