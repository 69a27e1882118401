"""JSON that is not one object a line: an array of them, or objects that are spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import IO

from sketchrnn.errors import InputError, require

MAX_BYTES = 256 << 20
_BETWEEN = re.compile(r"[\s,]*")


def rows_as_lines(file: IO[bytes]) -> Iterator[bytes]:
    """A line for each row. They are decoded one at a time, since a number takes eight times its text in memory."""
    content = file.read(MAX_BYTES + 1)
    require(len(content) <= MAX_BYTES, f"it is past the limit of {MAX_BYTES >> 20} MiB. Write one object a line")
    text, decoder = content.decode(json.detect_encoding(content)).strip(), json.JSONDecoder()
    at, end = (1, len(text) - 1) if text.startswith("[") and text.endswith("]") else (0, len(text))
    while (at := _after_commas(text, at)) < end:
        try:
            row, stop = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno} is not a JSON object with a drawing ({error.msg})") from error
        if not (isinstance(row, dict) and "drawing" in row):
            raise InputError(f"line {text.count(chr(10), 0, at) + 1} is not a JSON object with a drawing")
        yield json.dumps(row, separators=(",", ":")).encode() + b"\n"
        at = stop


def _after_commas(text: str, at: int) -> int:
    found = _BETWEEN.match(text, at)
    return found.end() if found else at
