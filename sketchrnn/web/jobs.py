"""Training that the page asks for. It runs in a process that gives way to the server."""

import os
import threading
from collections.abc import Callable
from functools import partial

import torch

from sketchrnn.errors import InputError
from sketchrnn.parallel import Background
from sketchrnn.web.fields import Answer


class Job:
    def __init__(self) -> None:
        self.status: Answer = {"state": "idle"}
        self._lock = threading.Lock()
        self._process: Background | None = None

    @property
    def is_running(self) -> bool:
        return self.status["state"] == "running"

    def start(self, plan: Callable[[], Callable[[], Answer]], conclude: Callable[[Answer], Answer]) -> None:
        """`plan` gives the work, and `conclude` takes its result. A call while it runs joins that run."""
        with self._lock:
            if not self.is_running:
                self._process, self.status = Background(partial(_politely, plan())), {"state": "running"}
                threading.Thread(target=self._finish, args=(self._process, conclude), daemon=True).start()

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    def _finish(self, process: Background, conclude: Callable[[Answer], Answer]) -> None:
        try:
            self.status = {"state": "done", **conclude(process.result())}
        except InputError as error:
            self.status = {"state": "failed", "error": str(error)}


def _politely(work: Callable[[], Answer]) -> Answer:
    if hasattr(os, "nice"):
        os.nice(10)
    torch.set_num_threads(max(torch.get_num_threads() - 1, 1))
    return work()
