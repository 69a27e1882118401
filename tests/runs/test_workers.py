import multiprocessing
import os
import signal
import subprocess
import sys

import pytest
import torch
from lightning import Trainer
from lightning.pytorch.callbacks import LambdaCallback
from support import tiny_settings

from sketchrnn import build
from sketchrnn.runs.fit import fit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))


def at_second_step(action):
    """Calls it with the processes that the run has started."""
    others = set(multiprocessing.active_children())

    def hook(trainer, *_):
        if trainer.global_step == 2:
            action(set(multiprocessing.active_children()) - others)

    return {"callbacks": [LambdaCallback(on_train_batch_end=hook)]}


def test_by_default_one_worker_prepares_the_same_batches_and_needs_no_files_in_shared_memory(
    run, tmp_path, monkeypatch
):
    monkeypatch.setattr(torch.UntypedStorage, "_share_fd_cpu_", None)
    seen = []
    fit(tiny_settings(workers=None, trainer=at_second_step(seen.extend)), tmp_path)
    assert len(seen) == 1
    torch.testing.assert_close(*(torch.load(f / "last.ckpt")["weights"] for f in (tmp_path, run)), rtol=0, atol=0)


def test_a_run_outlives_signals_that_another_program_sends_to_its_worker(tmp_path):
    def signal_them(workers):
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1):
            subprocess.run(["sh", "-c", f"kill -{int(number)} {next(iter(workers)).pid}"], check=True)

    assert fit(tiny_settings(12, workers=1, trainer=at_second_step(signal_them)), tmp_path)["steps"] == 12


def test_the_run_itself_can_end_a_worker_as_python_does_at_exit():
    others, data = set(multiprocessing.active_children()), build(tiny_settings(workers=1))[1]
    next(iter(data.train_dataloader()))
    (worker,) = set(multiprocessing.active_children()) - others
    worker.terminate()
    worker.join(60)
    assert worker.exitcode == 0
    data.teardown("fit")


@pytest.mark.parametrize("reason", ["a transform", "a pool's process", "no spare core"])
def test_there_is_no_worker_by_default_where_one_would_break_the_program_or_gain_nothing(reason, monkeypatch):
    data = build(tiny_settings(workers=None))[1]
    data.trainer = Trainer(accelerator="cpu", logger=False)
    assert data.default_workers() == 1
    if reason == "a transform":
        data.transform = lambda drawing, rng: drawing
    elif reason == "no spare core":
        data.dataset.shards = 8
    else:
        monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert data.default_workers() == 0
