"""Train and score the arms, one to a device. An arm is finished once its scores are on the disk."""

import json
import logging
import os
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from filelock import FileLock

from sketchrnn.errors import InputError
from sketchrnn.files import replacing
from sketchrnn.formats.read import read_drawings
from sketchrnn.nn.checkpoint import LAST
from sketchrnn.nn.measures import Measure
from sketchrnn.parallel import Background
from sketchrnn.runs.devices import pick_device
from sketchrnn.runs.evaluate import measures
from sketchrnn.runs.load import load
from sketchrnn.runs.settings import Settings

log = logging.getLogger(__name__)

SCORES = "scores.npz"


class Outcome(NamedTuple):
    measures: dict[str, Measure]  # of each dev example
    facts: dict[str, Any]


def read_outcome(run: Path) -> Outcome:
    with np.load(run / SCORES, allow_pickle=False) as arrays:
        found = {name: Measure(*arrays[name]) for name in arrays if name != "facts"}
        return Outcome(found, json.loads(arrays["facts"].tobytes()))


def train_all(runs: Mapping[Path, Settings], *, jobs: int | None) -> None:
    waiting = [(run, settings) for run, settings in runs.items() if not (run / SCORES).exists()]
    if len(waiting) < len(runs):
        log.info(f"{len(runs) - len(waiting)} of {len(runs)} runs are finished already.")
    if not waiting:
        return
    device, cores = pick_device(waiting[0][1].device), torch.get_num_threads()
    gpus = torch.cuda.device_count() * (device == "cuda")
    # Cores that share a run wait for each other, and cores with a run each do not.
    seats = min(jobs or gpus or (min(cores, 8) if device == "cpu" else 1), len(waiting))
    if seats == 1:
        for run, settings in waiting:
            log.info(_train(run, settings, cores))
        return
    running: dict[int, Background] = {}
    try:
        while waiting or running:
            for seat in sorted(set(range(seats)) - set(running))[: len(waiting)]:
                run, settings = waiting.pop(0)
                seated = replace(settings, trainer=settings.trainer | {"devices": [seat % gpus]}) if gpus else settings
                running[seat] = Background(partial(_train, run, seated, max(cores // seats, 1)))
            ready = wait([job.pipe for job in running.values()])
            for seat in [seat for seat, job in running.items() if job.pipe in ready]:
                log.info(running.pop(seat).result())
    finally:
        for job in running.values():
            job.stop()


def _train(run: Path, settings: Settings, cores: int) -> str:
    from sketchrnn.runs.fit import fit

    torch.set_num_threads(min(cores, os.cpu_count() or 1))
    run.mkdir(parents=True, exist_ok=True)
    with FileLock(run / ".lock"):  # a worker of a pilot that was killed may take a moment to follow it
        try:
            result = fit(replace(settings, resume=str(run) if (run / LAST).exists() else None), run, quiet=True)
        except InputError as error:
            raise InputError(f"{run.name}: {error}") from error
        if result["stopped"] == "interrupted":
            raise KeyboardInterrupt
        began = time.perf_counter()
        found = measures(load(run, settings.device), read_drawings(str(settings.dataset.valid)))
        facts = {"seed": settings.seed, "seconds": result["seconds"] + time.perf_counter() - began}
        facts["epoch"] = -(-result["best_step"] // settings.trainer["val_check_interval"])
        arrays: dict[str, Any] = {name: np.array(measure) for name, measure in found.items()}
        with replacing(run / SCORES) as file:
            np.savez(file, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8), **arrays)
    return f"{run.name} is finished, after {facts['seconds']:.0f} s."
