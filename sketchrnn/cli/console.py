"""What every command says to the person who ran it."""

import atexit
import gc
import io
import json
import logging
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from sketchrnn.cli.termination import exit_on_termination
from sketchrnn.errors import NO_MEMORY, InputError, is_out_of_memory
from sketchrnn.scratch_directory import remove_stale_scratch_directories


def show_log() -> None:
    logger = logging.getLogger("sketchrnn")
    logger.setLevel(logging.INFO)
    if not logger.hasHandlers():
        logger.addHandler(logging.StreamHandler())


@cache
def _collect_seldom() -> None:
    """Looking for garbage among torch's objects, as they load and again at exit, is a third of a short command."""
    gc.set_threshold(50_000)

    @atexit.register
    def leave_garbage() -> None:
        if "triton" not in sys.modules:  # which training imports, and which would list its objects as leaks
            gc.freeze()


@cache
def _announce_compiling() -> None:
    """A first run is silent for many seconds, and would seem to hang."""
    from numba.core import event

    say_once = cache(logging.getLogger("sketchrnn").info)

    class Herald(event.Listener):
        def on_start(self, _: Any) -> None:
            say_once("Compiling kernels. Only a first run waits for this.")

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Herald())


@contextmanager
def short_errors() -> Iterator[None]:
    """One line for what the user can mend. A fault of ours keeps its traceback."""
    show_log()
    _collect_seldom()
    if sys.stderr.isatty():
        _announce_compiling()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a reading may have letters that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    remove_stale_scratch_directories()
    try:
        with exit_on_termination():
            yield
    except InputError as error:
        sys.exit(f"error: {error}")
    except BrokenPipeError:  # as when piped into head
        sys.exit(1)
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}." if error.filename else f"error: {error}")
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        sys.exit(f"error: {NO_MEMORY}. Give it less at once: a smaller batch_size, n or input.")
    except KeyboardInterrupt:
        sys.exit(130)


@contextmanager
def said_once(logger: str) -> Iterator[None]:
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in said
        said.add(record.getMessage())
        return new

    logging.getLogger(logger).addFilter(is_new)
    try:
        yield
    finally:
        logging.getLogger(logger).removeFilter(is_new)


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace another kind of file, though not a checkpoint")


def report(figures: dict[str, Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(figures))
        return
    width = max(map(len, figures))
    for name, value in figures.items():
        print(f"{name:{width}}  {printable(_plainly(value))}")


def printable(text: str) -> str:
    """Labels come from files, and must not steer a terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def _plainly(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_plainly, value)) or "-"
    if isinstance(value, dict) and "count" in value:
        return "{!r} as {!r} x{}".format(*value.values())
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plainly(part)}" for name, part in value.items()) or "-"
    return "-" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
