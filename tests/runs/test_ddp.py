import pytest
import torch
from support import TINY_RUN, save_stroke3, scribbles, start

from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import evaluate


def first_moments(run):
    """After one step, Adam's first moment is a tenth of the gradient."""
    state = torch.load(run / "last.ckpt", weights_only=True)["training"]["optimizer"]["state"]
    return [10 * entry["exp_avg"] for entry in state.values()]


def test_two_processes_get_the_gradients_and_the_scores_of_one(shell, tmp_path):
    data = save_stroke3(tmp_path / "data.npz", train=scribbles(30), valid=scribbles(7, seed=1))
    options = [*TINY_RUN, "dataset=custom", f"dataset.path={data}", "batch_size=7", "trainer.max_steps=1"]
    options += ["model.dropout=0", "model.layer_norm=false", "objective.free_nats=0", "trainer.gradient_clip_val=0"]
    shell("train.py", *options, "hydra.run.dir=one")
    with start("train.py", *options, "trainer.devices=2", "logger=wandb", "hydra.run.dir=two", cwd=tmp_path) as process:
        printed = process.communicate(timeout=400)[0]
    assert process.returncode == 0, printed

    torch.testing.assert_close(first_moments(tmp_path / "two"), first_moments(tmp_path / "one"), atol=1e-5, rtol=1e-3)
    (one,), (two,) = (read_metrics(tmp_path / run) for run in ("one", "two"))
    assert two | {"seconds": 0} == pytest.approx(one | {"seconds": 0}, rel=1e-4, abs=1e-6)
    assert len(list(tmp_path.rglob("run-*.wandb"))) == printed.count("Samples:") == 1


@pytest.mark.parametrize("task", ["guess", "read"])
@pytest.mark.slow
def test_two_processes_train_the_other_tasks_and_score_every_drawing_once(tmp_path, task):
    options = [f"task={task}", *TINY_RUN, "dataset.count=13", "batch_size=6", "optim.steps=2", "trainer.devices=2"]
    with start("train.py", *options, "hydra.run.dir=two", cwd=tmp_path) as process:
        printed = process.communicate(timeout=400)[0]
    assert process.returncode == 0, printed
    name = {"guess": "top1", "read": "cer_greedy"}[task]
    scores = evaluate(tmp_path / "two", tmp_path / "two/held_out.npz")
    assert read_metrics(tmp_path / "two")[-1][f"valid/{name}"] == pytest.approx(scores[name], abs=1e-4)
