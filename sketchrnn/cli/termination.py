"""Make SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that temporary files and workers are cleaned up."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from sketchrnn.parallel import kill_pool_workers

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(SystemExit):
    """Raised in the main thread by a termination signal. `code` is 128 plus the signal's number."""


@contextmanager
def exit_on_termination() -> Iterator[None]:
    """Raise `Terminated` on SIGTERM or SIGHUP.

    A signal that is ignored (as under nohup) or already has a handler (as under a job scheduler) is left unchanged.
    Code within the block may install its own handler, as training does.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    signal_numbers = [number for number in _SIGNALS if is_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in signal_numbers:
        signal.signal(number, _raise_terminated)
    try:
        yield
    except Terminated:
        kill_pool_workers()  # otherwise the interpreter waits for their queued jobs before it exits
        raise
    finally:
        is_terminating = isinstance(sys.exception(), Terminated)
        for number in signal_numbers:
            # A closing terminal sends SIGHUP twice, and the second must not interrupt the cleanup at exit.
            signal.signal(number, signal.SIG_IGN if is_terminating else signal.SIG_DFL)


def _raise_terminated(signal_number: int, _frame: FrameType | None) -> None:
    if not isinstance(sys.exception(), Terminated):
        raise Terminated(128 + signal_number)
