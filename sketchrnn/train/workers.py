"""Processes that prepare batches ahead of the run."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from functools import partial
from threading import Thread
from typing import Any

import torch
from torch.utils.data import DataLoader

from sketchrnn.train.slots import Parcel, Slots

_AHEAD = 2  # batches for each worker


def has_room_for_one(*, busy_cores: int) -> bool:
    """A worker gains nothing without a spare core, is slow to start unless forked, and is forbidden to a daemon."""
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return can_fork and len(os.sched_getaffinity(0)) > busy_cores


def prepared_ahead(batches: Any, numbers: range, *, workers: int, pinned: bool) -> Iterator[Any]:
    """`batches[number]` for each in turn. The workers end when the iterator is dropped."""
    batches[numbers[0]]  # compile once, here, and not in every worker
    ahead = partial(
        DataLoader, batch_size=None, num_workers=workers, prefetch_factor=_AHEAD, worker_init_fn=_heed_only_the_run,
        generator=torch.Generator(),
    )  # fmt: skip
    if sys.platform != "linux":
        return iter(ahead(batches, sampler=numbers, multiprocessing_context="spawn"))
    # A fork shares the mapped drawings and the slots. One more is asked for just before a batch is taken.
    slots = Slots(_AHEAD * workers + 1, pinned=pinned)

    def parcel(number: Any) -> Parcel:
        return slots.put(number, batches[number])

    every: Any = range(sys.maxsize)
    return map(slots.take, ahead(every, sampler=numbers, collate_fn=parcel, multiprocessing_context="fork"))


def _heed_only_the_run(_worker: int) -> None:
    """Ctrl-C, Slurm and pkill signal every process, but the run still needs batches until it has saved."""
    if sys.platform != "win32":
        os.setpgrp()
    if sys.platform == "linux":

        def wait() -> None:  # a run that exits without closing its loader ends the workers with SIGTERM
            while signal.sigwaitinfo([signal.SIGTERM]).si_pid != os.getppid():
                pass
            os._exit(0)

        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
        Thread(target=wait, daemon=True).start()
