"""Spread independent jobs over the machine's cores."""

import multiprocessing
import os
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from sketchrnn.errors import InputError

_PARENT_POLL_SECONDS = 0.2
_pool_results = weakref.WeakSet[Generator[Any, None, None]]()


def on_all_cores[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], *, worth_it: bool, bar: str | None
) -> list[Result]:
    """`work` on each job, in order. Workers take a second to start, so the caller says if they are `worth_it`."""
    return list(each_on_all_cores(work, jobs, worth_it=worth_it, bar=bar))


def each_on_all_cores[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], *, worth_it: bool, bar: str | None
) -> Iterator[Result]:
    from tqdm.auto import tqdm  # every command imports this module, and most show no progress bar

    results: Iterable[Result] = map(work, jobs)
    if worth_it:
        from joblib import Parallel, cpu_count, delayed

        calls = (delayed(_in_folder)(Path.cwd(), work, job) for job in jobs)
        pool = Parallel(min(cpu_count(), len(jobs)), return_as="generator", initializer=_start_parent_watchdog)
        results = generator = pool(calls)
        _pool_results.add(generator)
    return iter(tqdm(results, bar, len(jobs), disable=not bar))


def kill_pool_workers() -> None:
    """Abort every unfinished `each_on_all_cores` call. joblib kills the workers when its generator is closed."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # joblib warns of the cancelled jobs
        for generator in list(_pool_results):
            if not generator.gi_running:  # type: ignore[attr-defined]
                generator.close()


def _in_folder[Job, Result](folder: Path, work: Callable[[Job], Result], job: Job) -> Result:
    """Workers are reused, and would read relative paths from where the caller was when they began."""
    os.chdir(folder)
    return work(job)


class Background:
    """One long job in a process of its own, which does not outlive this one."""

    def __init__(self, work: Callable[[], Any]) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would inherit torch's threads
        self.pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(work, theirs))
        self._process.start()
        theirs.close()

    def result(self) -> Any:
        """Wait for it. Its InputError is raised here."""
        try:
            outcome = self.pipe.recv()
        except EOFError:
            outcome = InputError("A worker stopped before it had finished.")
        self._process.join()
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


def _work(work: Callable[[], Any], pipe: Connection) -> None:
    _start_parent_watchdog()
    try:
        pipe.send(work())
    except (InputError, OSError) as error:
        pipe.send(InputError(str(error)))
    except KeyboardInterrupt:
        pass


def _start_parent_watchdog() -> None:
    """Make this worker exit when its parent does, even if the parent was killed."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is None:
        return
    if parent.sentinel is None:  # joblib's workers have none on POSIX, where an orphan gets a new parent
        while os.getppid() == parent.pid:
            time.sleep(_PARENT_POLL_SECONDS)
    else:
        parent.join()
    os._exit(1)
