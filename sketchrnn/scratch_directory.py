"""Temporary directories for the user's private files, which a later process removes if their owner was killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "sketchrnn-scratch-"
_LOCK_NAME = "owner.lock"
_CONTENT_NAME = "content"


@contextmanager
def create_scratch_directory() -> Iterator[Path]:
    """Yield an empty directory that only this user can read, and remove it on exit.

    The process holds a file lock meanwhile. The operating system releases it however the process ends.
    """
    from filelock import FileLock

    remove_stale_scratch_directories()
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as root,
        FileLock(Path(root, _LOCK_NAME), thread_local=False),
    ):
        # It exists only under the lock, so a root that has it and is unlocked is stale.
        content_directory = Path(root, _CONTENT_NAME)
        content_directory.mkdir()
        try:
            yield content_directory
        finally:
            shutil.rmtree(content_directory, ignore_errors=True)


def remove_stale_scratch_directories() -> None:
    """Remove this user's scratch directories that no running process has locked."""
    with suppress(FileNotFoundError):  # the machine has no usable temporary directory
        for root in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
            with suppress(OSError):  # including filelock's Timeout, which means that the owner is running
                _remove_if_stale(root)


def _remove_if_stale(root: Path) -> None:
    from filelock import FileLock

    is_other_users = hasattr(os, "getuid") and root.lstat().st_uid != os.getuid()
    if is_other_users or root.is_symlink() or not (root / _CONTENT_NAME).is_dir():
        return
    with FileLock(root / _LOCK_NAME, timeout=0):
        shutil.rmtree(root / _CONTENT_NAME)
    shutil.rmtree(root)
