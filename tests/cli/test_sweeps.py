import json
from contextlib import ExitStack

import pytest
import wandb
from support import TINY_RUN, save_stroke3, start

from sketchrnn.runs import devices
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.devices import free_gpu
from sketchrnn.synth.faces import faces

SWEEP = ["-m", *TINY_RUN, "trainer.max_steps=2", "hydra.sweep.dir=sweep"]


def results(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob("sweep/*/result.json"))]


def test_the_sweep_over_named_sets_works_as_typed_and_names_jobs_by_what_differs(shell, tmp_path, monkeypatch):
    started, init = [], wandb.init
    monkeypatch.setattr(wandb, "init", lambda **given: started.append(given) or init(**given | {"mode": "disabled"}))
    pages = save_stroke3(tmp_path / "pages.npz", train=faces(12))
    typed = ["dataset=v2-splicedata,20231214,20231214-filtered", "augment=none,paper", f"dataset.pages={pages}"]
    shell("train.py", *SWEEP, *typed, "logger=wandb")
    assert len(results(tmp_path)) == 6
    assert {given["group"] for given in started} == {"sweep"}
    assert [given["name"] for given in started][2:4] == [
        "augment=none,dataset=20231214",
        "augment=paper,dataset=20231214",
    ]


def test_a_sweep_goes_on_when_a_job_fails_and_says_so_at_the_end(shell, tmp_path):
    with pytest.raises(SystemExit, match="batch_size must be at least 1"):
        shell("train.py", *SWEEP, "batch_size=4,0,8")
    assert len(results(tmp_path)) == 2


def test_several_devices_a_job_are_refused_in_a_sweep(shell):
    with pytest.raises(SystemExit, match="only on Slurm"):
        shell("train.py", *SWEEP, "seed=0,1", "trainer.devices=2")


@pytest.mark.slow
def test_optuna_minimises_the_validation_loss(shell, tmp_path):
    shell("train.py", *SWEEP, "experiment=search", "hydra.sweeper.n_trials=3")
    best = (tmp_path / "sweep/optimization_results.yaml").read_text().split("best_value:")[1]
    assert float(best) == min(result["nll"] for result in results(tmp_path))


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
@pytest.mark.slow
def test_a_launcher_runs_jobs_together_and_they_build_their_set_once(tmp_path, launcher):
    pages = save_stroke3(tmp_path / "pages.npz", train=faces(12))
    options = [f"hydra/launcher={launcher}", "seed=0,1", "dataset=20231214", f"dataset.pages={pages}"]
    with start("train.py", *SWEEP, *options, cwd=tmp_path, SKETCHRNN_CACHE=str(tmp_path / "cache")) as process:
        printed = process.communicate(timeout=400)[0]
    assert process.returncode == 0, printed
    assert len({result["nll"] for result in results(tmp_path)}) == 2
    assert len(list(tmp_path.glob("cache/sets/*.npz"))) == 1


def test_jobs_spread_over_gpus_and_reuse_the_one_that_came_free(tmp_path):
    with ExitStack() as jobs:
        assert jobs.enter_context(free_gpu(tmp_path, 3)) == 0
        with free_gpu(tmp_path, 3) as second:
            assert (second, jobs.enter_context(free_gpu(tmp_path, 3))) == (1, 2)
        assert [jobs.enter_context(free_gpu(tmp_path, 3)) for _ in range(2)] == [1, 0]


def test_a_process_keeps_one_gpu_for_all_its_jobs(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "_OWN_GPU", [])
    with free_gpu(tmp_path, 2):
        assert devices.own_gpu(tmp_path, 2) == 1
    assert devices.own_gpu(tmp_path, 2) == 1


@pytest.mark.slow
def test_a_sweep_that_is_run_again_skips_finished_jobs_and_resumes_the_rest(shell, tmp_path):
    shell("train.py", *SWEEP, "seed=0,1")
    first, written = results(tmp_path), (tmp_path / "sweep/0/last.ckpt").stat().st_mtime_ns
    (tmp_path / "sweep/1/result.json").unlink()  # as a kill would leave it
    shell("train.py", *SWEEP, "seed=0,1,2")
    assert [result["nll"] for result in results(tmp_path)][:2] == [result["nll"] for result in first]
    assert len(results(tmp_path)) == 3 and (tmp_path / "sweep/0/last.ckpt").stat().st_mtime_ns == written
    shell("train.py", *SWEEP, "seed=0,1", "trainer.max_steps=3")
    assert [row["step"] for row in read_metrics(tmp_path / "sweep/1")] == [2, 3]
    with pytest.raises(SystemExit, match="was trained with seed=0"):
        shell("train.py", *SWEEP, "seed=5,1")


def test_a_search_goes_on_after_a_trial_fails(shell, tmp_path):
    shell("train.py", *SWEEP, "experiment=search", "hydra.sweeper.n_trials=5", "patience=choice(0,8)")
    assert 0 < len(results(tmp_path)) < 5
