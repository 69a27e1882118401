import json
import math
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import TINY, save_stroke3, scribbles, slow, tiny_settings

from sketchrnn import Drawing, InputError, build, load
from sketchrnn.data.source import Source
from sketchrnn.draw.network import Network
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.ink.transforms import scale
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import evaluate
from sketchrnn.runs.fit import fit
from sketchrnn.runs.settings import Optim
from sketchrnn.train.checkpoints import Progress
from sketchrnn.train.loader import Batches


def weights(path):
    return torch.load(path, weights_only=True)["weights"]


def custom(folder, **splits):
    return Source(name="custom", path=str(save_stroke3(folder / "data.npz", **splits)))


def test_a_run_of_one_step_holds_everything(tmp_path):
    result = fit(tiny_settings(1), tmp_path)
    assert {"best.ckpt", "last.ckpt", "metrics.csv", "samples.svg", "samples.png"} < {
        p.name for p in tmp_path.iterdir()
    }
    assert result == json.loads((tmp_path / "result.json").read_text())
    (row,) = read_metrics(tmp_path)
    assert (result["steps"], result["nll"]) == (1, pytest.approx(row["valid/nll"]))
    assert row["train/nll"] == pytest.approx(row["train/offsets"] + row["train/pen"] + row["train/kl"])


@pytest.mark.parametrize("option", [{"limit_val_batches": 0}, {"check_val_every_n_epoch": 5}, {"min_epochs": 9}])
def test_the_last_step_is_validated_and_saved_whatever_the_trainer_is_told(run, tmp_path, option):
    assert fit(tiny_settings(trainer=option), tmp_path)["best_step"] == 6
    torch.testing.assert_close(weights(tmp_path / "last.ckpt"), weights(run / "last.ckpt"))


def test_one_seed_gives_one_result(run, tmp_path):
    fit(tiny_settings(), tmp_path / "same")
    fit(tiny_settings(seed=1), tmp_path / "other")
    torch.testing.assert_close(weights(run / "last.ckpt"), weights(tmp_path / "same/last.ckpt"), rtol=0, atol=0)
    assert not torch.equal(*(weights(folder / "last.ckpt")["head.bias"] for folder in (run, tmp_path / "other")))


@pytest.mark.parametrize(("stop", "accumulate"), [slow(3, 1), slow(4, 1), (3, 2)])
def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(tmp_path, stop, accumulate):
    options = {"augment": Augment(scale=0.2, drop=0.1), "trainer": {"accumulate_grad_batches": accumulate}}
    fit(tiny_settings(8, **options), tmp_path / "whole")
    fit(tiny_settings(stop, **options), tmp_path / "parts")
    assert fit(tiny_settings(8, resume=str(tmp_path / "parts"), **options), tmp_path / "parts")["steps"] == 8
    torch.testing.assert_close(*(weights(tmp_path / name / "last.ckpt") for name in ("whole", "parts")), rtol=0, atol=0)
    assert [row["step"] for row in read_metrics(tmp_path / "parts")] == [stop, 8]


def test_a_second_training_into_a_run_is_refused_and_touches_nothing(run):
    before = {path: path.read_bytes() for path in run.iterdir()}
    with pytest.raises(InputError, match="already holds a checkpoint"):
        fit(tiny_settings(), run)
    with pytest.raises(InputError, match="seed=0"):
        fit(tiny_settings(seed=5, resume=str(run)), run)
    assert {path: path.read_bytes() for path in run.iterdir()} == before


def test_resuming_on_changed_drawings_is_refused(tmp_path):
    settings = tiny_settings(1, dataset=custom(tmp_path, train=scribbles(20)))
    fit(settings, tmp_path / "run")
    custom(tmp_path, train=scribbles(20, seed=1))
    with pytest.raises(InputError, match="other drawings"):
        fit(replace(settings, resume=str(tmp_path / "run")), tmp_path / "run")


def test_init_from_starts_at_the_donors_weights(run, tmp_path):
    fit(tiny_settings(1, seed=9, init_from=str(run), optim=Optim(rate=0, final_rate=0)), tmp_path / "a")
    torch.testing.assert_close(weights(tmp_path / "a/best.ckpt"), weights(run / "best.ckpt"))
    with pytest.raises(InputError, match=r"model\.decoder_size=24"):
        fit(tiny_settings(init_from=str(run), model=replace(TINY, decoder_size=8)), tmp_path / "b")


def test_a_set_smaller_than_a_batch_trains_validates_on_all_and_samples_once_it_is_gone(tmp_path):
    large = [scale(drawing, 1000) for drawing in scribbles(27)]
    source = custom(tmp_path, train=large[:20], valid=large[20:])
    result = fit(tiny_settings(dataset=source, batch_size=100, augment=Augment(scale=0.5)), tmp_path / "run")
    scores = evaluate(tmp_path / "run", tmp_path / "data.npz")
    assert (scores["drawings"], scores["nll"]) == (7, pytest.approx(result["nll"]))
    (tmp_path / "data.npz").unlink()
    moves = np.concatenate([to_stroke3(drawing)[:, :2] for drawing in load(tmp_path / "run").sample(50, 1.0)])
    assert 3_000 < moves.std() < 30_000


@pytest.mark.slow
def test_exact_rectangles_and_diagonals_stay_finite_for_500_steps(tmp_path):
    sides = np.random.default_rng(0).uniform(5, 50, (100, 2))
    shapes = [[(0, 0), (w, 0), (w, h), (0, h), (0, 0)] for w, h in sides] + [[(0, 0), (w, w)] for w, _ in sides]
    source = custom(tmp_path, train=[Drawing.from_strokes([shape]) for shape in shapes])
    fit(tiny_settings(500, dataset=source, batch_size=12, patience=None, optim=Optim(rate=0.01)), tmp_path / "run")
    rows = read_metrics(tmp_path / "run")
    assert rows[-1]["step"] == 500
    assert min(row["train/nll"] for row in rows) < rows[0]["train/nll"] - 3
    assert all(row["skipped"] == 0 and all(map(math.isfinite, row.values())) for row in rows)


@pytest.mark.parametrize("last_bad_batch", [3, 99])
def test_a_loss_that_is_not_finite_never_reaches_a_checkpoint(tmp_path, monkeypatch, last_bad_batch):
    forward, seen = Network.forward, []

    def poisoned(network, shards):
        losses = forward(network, shards)
        seen.extend([1] * network.training)
        return (
            losses._replace(pen=losses.pen * math.nan)
            if network.training and 3 <= len(seen) <= last_bad_batch
            else losses
        )

    monkeypatch.setattr(Network, "forward", poisoned)
    settings = tiny_settings(8, trainer={"val_check_interval": 2})
    if last_bad_batch == 3:
        fit(settings, tmp_path)
        assert sum(row["skipped"] for row in read_metrics(tmp_path)) == 1
    else:
        with pytest.raises(InputError, match="not finite at step 4"):
            fit(settings, tmp_path)
    assert all(w.isfinite().all() for name in ("best", "last") for w in weights(tmp_path / f"{name}.ckpt").values())


def test_a_run_that_overfits_stops_and_keeps_its_best(tmp_path):
    source = custom(tmp_path, train=scribbles(3), valid=scribbles(5, seed=1))
    options = {"patience": 3, "optim": Optim(rate=0.02, warmup=0), "trainer": {"val_check_interval": 5}}
    result = fit(tiny_settings(400, dataset=source, **options), tmp_path / "run")
    assert result["stopped"] == "overfitted"
    assert result["steps"] == result["best_step"] + 15
    assert evaluate(tmp_path / "run", tmp_path / "data.npz")["nll"] == pytest.approx(result["nll"])


def test_both_curves_rising_is_not_overfitting():
    progress = Progress(data=0)
    for step, nll in enumerate([5.0, 5.1, 5.2]):
        progress.judge(step, {"nll": nll}, train_nll=nll)
    assert (progress.best_step, progress.overfit) == (0, 0)


def first_batch(folder, drawings, **settings):
    """Its drawings' rows as they are stored, and as they are trained on."""
    source = replace(custom(folder, train=drawings, valid=scribbles(2, seed=9)), **settings.pop("allowed", {}))
    dataset = build(tiny_settings(dataset=source, **settings))[1].dataset
    batches = Batches(dataset, batch_size=16)
    assert batches.indices(0).tolist() != batches.indices(2).tolist()
    return [(to_stroke3(dataset.drawings[i]), batches.example(0, i).rows) for i in batches.indices(0).tolist()]


def test_epochs_differ_in_order_and_augmentation_changes_the_numbers(tmp_path):
    assert all(np.array_equal(*pair) for pair in first_batch(tmp_path, scribbles(32)))
    assert not any(np.allclose(*pair) for pair in first_batch(tmp_path, scribbles(32), augment=Augment(0.15)))


@pytest.mark.parametrize("allowed", [{}, {"mirror": True}, {"reverse": True}])
def test_mirroring_and_reversing_wait_for_the_data_sets_consent(tmp_path, allowed):
    pairs = first_batch(tmp_path, scribbles(32), augment=Augment(mirror=True, reverse=True), allowed=allowed)
    assert all(np.array_equal(*pair) for pair in pairs) == (not allowed)


def test_a_checkpoint_that_names_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"sketchrnn": 1, "weights": Trap()}, tmp_path / "best.ckpt")
    with pytest.raises(InputError, match=r"best\.ckpt"):
        load(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_fit_trains_on_a_machine_with_only_the_numerical_libraries(tmp_path):
    absent = "hydra omegaconf wandb PIL matplotlib skimage joblib pymatching pypdfium2 requests"
    absent += " shapely tinycss2 cssselect2 charset_normalizer rmscene threadpoolctl"
    program = f"""
import pathlib, sys
import lightning  # which uses matplotlib if it is installed
sys.modules.update(dict.fromkeys({absent.split()}))
from sketchrnn.data.source import Source
from sketchrnn.runs.fit import Settings, fit
fit(Settings(logger="csv", dataset=Source(count=4), trainer={{"max_steps": 1}}), pathlib.Path(sys.argv[1]))
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)
    assert (tmp_path / "samples.svg").exists()


def test_a_full_disk_is_named_and_leaves_the_earlier_checkpoint_whole(run, tmp_path):
    (tmp_path / "best.ckpt").write_bytes((run / "best.ckpt").read_bytes())
    program = """
import pathlib, resource, sys, torch
from sketchrnn.nn.checkpoint import save_checkpoint
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
save_checkpoint(pathlib.Path(sys.argv[1]), {"weights": torch.zeros(100_000)})
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "best.ckpt"], capture_output=True, text=True)
    assert "best.ckpt could not be written: File too large" in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [(run / "best.ckpt").read_bytes()]
