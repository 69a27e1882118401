"""Text files with one sentence a line, gzipped or not."""

import zlib
from pathlib import Path

from sketchrnn.errors import InputError, cause_of, require
from sketchrnn.formats.text_file import ENCODINGS, open_text

MAX_CHARACTERS, MAX_LINES = 100_000_000, 4_000_000  # of all the files together


def read_sentences(*paths: Path) -> list[str]:
    sentences, room = list[str](), MAX_CHARACTERS
    for path in paths:
        text = _text(path, room + 1)
        room -= len(text)
        require(room >= 0, f"{path} takes the text past the limit of {MAX_CHARACTERS:,} characters.")
        fits = len(sentences) + max(text.count("\n"), text.count("\r")) <= MAX_LINES
        require(fits, f"{path} takes the text past the limit of {MAX_LINES:,} lines.")
        own = [line for line in map(str.strip, text.splitlines()) if line]
        require(own, f"{path} has no sentences.")
        sentences += own
    return sentences


def _text(path: Path, most: int) -> str:
    require(path.is_file(), f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    try:
        with open_text(path) as file:
            text = file.read(most)
    except UnicodeError as error:
        raise InputError(f"{path} cannot be read as {ENCODINGS}.") from error
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {cause_of(error)}.") from error
    require("\0" not in text, f"{path} cannot be read as {ENCODINGS}.")
    return text
