"""A run reports what it did, refuses to go on as another, and leaves its host as it was."""

import csv
import json
import logging
import multiprocessing
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
import torch
from lightning.pytorch.callbacks import LambdaCallback
from lightning.pytorch.loggers import CSVLogger
from support import (
    TINY,
    batch,
    guess_settings,
    save_ndjson,
    save_stroke3,
    scribbles,
    tiny_network,
    tiny_settings,
    write,
)

from sketchrnn import InputError, load, write_drawings
from sketchrnn.data.source import Source
from sketchrnn.draw import latent
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.transforms import scale, translate
from sketchrnn.nn.precision import products_in
from sketchrnn.read.data import ReadDataset
from sketchrnn.read.metrics import likelihood
from sketchrnn.runs import devices
from sketchrnn.runs.compare import compare
from sketchrnn.runs.evaluate import evaluate
from sketchrnn.runs.fit import fit
from sketchrnn.runs.trainer import build_trainer
from sketchrnn.synth.faces import faces
from sketchrnn.synth.shapes import shapes


def custom(path, **options):
    return Source(name="custom", path=str(path), **options)


def test_a_logger_and_a_callback_from_python_work_and_the_checkpoints_open(tmp_path):
    steps, logger = [], CSVLogger(tmp_path / "logs")
    callback = LambdaCallback(on_train_batch_end=lambda *_: steps.append(1))
    fit(tiny_settings(3, trainer={"logger": logger, "callbacks": [callback]}), tmp_path / "run")
    with (tmp_path / "logs/lightning_logs/version_0/metrics.csv").open() as file:
        *_, row = csv.DictReader(file)
    assert float(row["valid/nll"]) == json.loads((tmp_path / "run/result.json").read_text())["nll"] and len(steps) == 3
    assert all(load(tmp_path / "run" / name).sample(1) for name in ("best.ckpt", "last.ckpt"))


def test_resuming_refuses_other_labels_clipping_or_accumulation(tmp_path):
    path, run = save_ndjson(tmp_path / "a.ndjson", shapes(24)), tmp_path / "run"
    fit(guess_settings(2, dataset=custom(path)), run)
    for option in ({"gradient_clip_val": 0.1}, {"accumulate_grad_batches": 2}):
        with pytest.raises(InputError, match=next(iter(option))):
            fit(guess_settings(2, dataset=custom(path), resume=str(run), trainer=option), run)
    path.write_text(path.read_text().replace("clock", "watch"))
    with pytest.raises(InputError, match="other labels or texts"):
        fit(guess_settings(2, dataset=custom(path), resume=str(run)), run)


@pytest.mark.parametrize("options", [{"max_points": 40}, {"recipe": "whole"}])
def test_evaluate_and_compare_prepare_a_file_as_the_run_did_and_know_what_it_trained_on(tmp_path, options):
    path, run = save_stroke3(tmp_path / "a.npz", train=faces(30)), tmp_path / "run"
    result = fit(tiny_settings(2, dataset=custom(path, **options)), run)
    scores = evaluate(run, path, samples=0)
    assert (scores["drawings"], scores["trained_on"]) == (3, 27)
    assert scores["nll"] == pytest.approx(result["nll"]) == evaluate(run, run / "held_out.npz", samples=0)["nll"]
    assert compare([run], on=path)[0]["held_out"] == 3


def test_a_few_vast_drawings_are_named_and_leave_the_scale_alone_except_in_the_papers_recipe(tmp_path, caplog):
    usual = faces(100)
    write_drawings(
        tmp_path / "a.npz", {"train": [*usual, *(scale(d, 100) for d in faces(2, seed=7))], "valid": faces(2, seed=1)}
    )
    write_drawings(tmp_path / "b.npz", {"train": usual, "valid": faces(2, seed=1)})
    sources = custom(tmp_path / "a.npz"), custom(tmp_path / "b.npz"), custom(tmp_path / "a.npz", robust_scale=False)
    scales = []
    for number, source in enumerate(sources):
        fit(tiny_settings(1, dataset=source), tmp_path / str(number))
        scales.append(load(tmp_path / str(number)).network.habits.scale)
    assert scales[0] == scales[1] < scales[2] / 10 and "faces#7/1" in caplog.text


def test_a_class_is_sampled_near_its_own_codes(tmp_path, monkeypatch):
    fit(
        tiny_settings(2, model=replace(TINY, codes=12), dataset=custom(save_ndjson(tmp_path / "a.ndjson", shapes(60)))),
        tmp_path,
    )
    stored, starts = torch.load(tmp_path / "best.ckpt"), []
    monkeypatch.setattr(latent, "near", lambda codes, _: starts.extend(codes.tolist()) or codes)
    load(tmp_path).sample(20, label="star", max_points=2)
    stars = stored["codes"][np.array(stored["code_labels"]) == "star"].tolist()
    assert len(stars) == 2 and sorted(map(list, set(map(tuple, starts)))) == sorted(stars)


def test_a_record_on_two_lines_is_scored_and_trained_on_as_its_text():
    first, second = write("bring some bread"), write("and a little cheese", 1)
    record = replace(first.then(translate(second, (0, 200))), text="bring some bread\nand a little cheese")
    nats, (reading,) = likelihood(load("read"), [record])
    assert (
        nats.weights[0] == len(record.text) and nats.mean < 0.5 and reading.startswith("bring") and "cheese" in reading
    )
    line = ReadDataset(Drawings([record]), None, 0, 0, None).drawing(0, 0)
    assert np.ptp(line.points[:, 1]) < 0.15 * np.ptp(line.points[:, 0])


def test_a_frozen_encoder_trains_on_two_shards_as_on_one():
    network = tiny_network().eval()
    network.encoder.requires_grad_(False)
    trained, drawings = [weight for weight in network.parameters() if weight.requires_grad], scribbles(16)
    one, two = (torch.autograd.grad(network(batch(network, drawings, n)).offsets.sum(), trained) for n in (1, 2))
    torch.testing.assert_close(one, two, atol=1e-2, rtol=1e-3)


def test_fit_leaves_the_generator_the_warnings_and_no_workers_behind(tmp_path):
    state, filters, level = torch.get_rng_state(), list(warnings.filters), logging.getLogger("lightning.pytorch").level
    children = set(multiprocessing.active_children())
    fit(tiny_settings(2, workers=2), tmp_path)
    assert torch.equal(torch.get_rng_state(), state) and warnings.filters == filters
    assert logging.getLogger("lightning.pytorch").level == level and set(multiprocessing.active_children()) <= children


@pytest.mark.slow
def test_sampling_leaves_new_threads_their_cores():
    program = """
import concurrent.futures, sketchrnn, torch
torch.set_num_threads(2)
sketchrnn.load("draw").sample(16, max_points=5)
print(concurrent.futures.ThreadPoolExecutor().submit(torch.get_num_threads).result())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2\n"


def test_under_slurm_lightning_neither_requeues_nor_looks_for_another_runs_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"NTASKS": "1", "JOB_NAME": "train", "PROCID": "0", "LOCALID": "0", "NODEID": "0"}.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    (tmp_path / "hpc_ckpt_1.ckpt").write_text("another run's")
    assert not build_trainer(
        tiny_settings(), tmp_path / "run", [], steps=1
    )._accelerator_connector.cluster_environment.auto_requeue
    assert fit(tiny_settings(2), tmp_path / "run")["steps"] == 2


def test_a_mac_trains_on_its_cpu_unless_told_and_refuses_what_mps_cannot_do(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert devices.pick_device("auto") == "cpu"
    with pytest.raises(InputError, match="task=guess cannot train"):
        fit(guess_settings(device="mps"), tmp_path)


def test_float32_means_float32_in_cudnn_too():
    with products_in("float32"):
        assert not torch.backends.cudnn.allow_tf32 and not torch.backends.cuda.matmul.allow_tf32
    assert torch.backends.cudnn.allow_tf32
