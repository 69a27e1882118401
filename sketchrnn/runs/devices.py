"""Choose where a model runs."""

import itertools
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from sketchrnn.errors import require

log = logging.getLogger(__name__)

_SEATS, _OWN_GPU = ExitStack(), list[int]()  # held until the process ends


def pick_device(name: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        if not present["cuda"]:
            _say_why_not_cuda()
        return "cuda" if present["cuda"] else "cpu"  # MPS has only the plain cell, and cannot train two of the tasks
    require(name in present, f"device must be auto, cpu, cuda or mps, not {name}.")
    require(present[name], f"device={name} is not available: torch finds no {name.upper()} device. Try device=auto.")
    return name


@cache
def _say_why_not_cuda() -> None:
    if not Path("/proc/driver/nvidia").exists() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return
    cause = f"its driver may be too old for this torch's CUDA {torch.version.cuda}"
    if not torch.version.cuda:
        cause = "this torch was built without CUDA"
    log.warning(f"This machine has an NVIDIA GPU, but the CPU is used: {cause}.")


@contextmanager
def free_gpu(sweep: Path, gpus: int) -> Iterator[int]:
    """The GPU that has the fewest of a sweep's processes, so that they spread evenly however they finish."""
    with ExitStack() as held:
        for seat in itertools.count():
            with suppress(Timeout):
                held.enter_context(FileLock(sweep / f".seat-{seat}.lock", timeout=0))
                break
        yield seat % gpus


def own_gpu(sweep: Path, gpus: int) -> int:
    """One GPU for all the jobs of this process, since torch keeps a single stream for capturing graphs."""
    if not _OWN_GPU:
        _OWN_GPU.append(_SEATS.enter_context(free_gpu(sweep, gpus)))
    return _OWN_GPU[0]
