"""Text in a format that names no encoding."""

import io
from pathlib import Path
from typing import IO

from sketchrnn.errors import require
from sketchrnn.formats.compressed import open_bytes

ENCODINGS = "text in UTF-8, UTF-16 or Windows-1252"
_SAMPLE = 1 << 22
_HIGH_BYTES = bytes(range(128, 256))


def open_text(path: Path) -> IO[str]:
    from charset_normalizer import from_bytes  # a bare training machine has none

    with open_bytes(path) as file:
        sample = file.read(_SAMPLE)
    sample = sample.rstrip(_HIGH_BYTES) if len(sample) == _SAMPLE else sample  # never half a character
    found = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, language_threshold=1).best()
    require(found is not None, f"it is not {ENCODINGS}")
    assert found is not None
    return io.TextIOWrapper(open_bytes(path), found.encoding.replace("utf_8", "utf_8_sig"), newline="")
