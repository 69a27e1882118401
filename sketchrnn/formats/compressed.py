"""Open files that may be compressed, and refuse those that expand out of all proportion."""

import gzip
import io
from pathlib import Path
from typing import IO, Any

import numpy as np

from sketchrnn.errors import require

_MOST_TIMES, _ALWAYS = 200, 64 << 20  # real ink expands 2 to 4 times
_LINE = 64  # bytes that a line costs to take in, however short it is


def allowance(stored: int) -> int:
    """The most bytes that so many may expand to."""
    return max(_ALWAYS, _MOST_TIMES * stored)


def require_proportion(expanded: int, stored: int) -> None:
    require(expanded <= allowance(stored), f"it expands past the limit of {_MOST_TIMES} times its size")


def open_bytes(path: Path) -> IO[bytes]:
    return io.BufferedReader(_Unzipped(path), 1 << 16) if path.suffix.lower() in (".gz", ".svgz") else path.open("rb")


class _Unzipped(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._stored = path.open("rb")
        self._expanded, self._weight = gzip.GzipFile(fileobj=self._stored), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._expanded.readinto(memoryview(buffer)[: 1 << 21])
        self._weight += count + _LINE * int(np.count_nonzero(np.frombuffer(buffer, np.uint8, count) == ord("\n")))
        require_proportion(self._weight, self._stored.tell())
        return count

    def close(self) -> None:
        if hasattr(self, "_stored"):  # not if opening failed
            self._stored.close()
        super().close()
