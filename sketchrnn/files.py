"""Write files so that a crash or a second run never costs the user earlier work."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sketchrnn.errors import InputError, require


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the name `path` only once it is whole and on the disk."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            with suppress(OSError):  # there may be no earlier file, or no permissions on this file system
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except FileExistsError as error:
        raise InputError(f"{path} could not be written: {error.filename} is a file, and not a folder.") from error
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def claim(names: Iterator[Path]) -> Path:
    """Create the first of these files that does not exist. Two callers at once never get the same."""
    while True:
        with suppress(FileExistsError):
            (path := next(names)).touch(exist_ok=False)
            return path


@contextmanager
def occupying(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep every other process of ours out of it. One that stays empty is removed."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock := folder / ".in-use", timeout=0).acquire()
    except Timeout as error:
        raise InputError(f"{folder} is in use by another run, which may be suspended. End that one first.") from error
    with held:
        try:
            yield
        finally:
            if list(folder.iterdir()) == [lock]:
                with suppress(OSError):
                    lock.unlink()
                    folder.rmdir()


def refuse_input_as_output(out: Path, inputs: Iterable[Path]) -> None:
    if out.exists():
        for path in inputs:
            require(not (path.exists() and out.samefile(path)), f"{out} is also an input. Choose another output.")
