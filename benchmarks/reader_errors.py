"""A reader's character error on UNIPEN's dev files, before and after personalising.

    python benchmarks/reader_errors.py HANDWRITING_FOLDER RUN

Only the `choosing` writers took part in any choice of recipe or epoch.
"""

import logging
import sys
import tempfile
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from sketchrnn import load, read_drawings
from sketchrnn.ink.transforms import scale
from sketchrnn.read.metrics import errors, transcribe
from sketchrnn.runs.personalise import personalise

CHOOSING = "lex-0[1-6]", "kar-?[02468]"
TAUGHT, FEWEST = 100, 129


def scored(model, lines) -> np.ndarray:
    """For each line: its edits with the beam, its edits greedily, and its characters."""
    truths, beam, greedy, _ = zip(*transcribe(model, lines), strict=True)
    return np.column_stack([errors(truths, beam).losses, *errors(truths, greedy)])


def show(name: str, rows: np.ndarray, lines) -> None:
    choosing = np.array([any(fnmatchcase(line.writer, pattern) for pattern in CHOOSING) for line in lines])
    parts = {"all": rows, "choosing": rows[choosing], "kept out": rows[~choosing]}
    rates = {part: own[:, :2].sum(0) / own[:, 2].sum() for part, own in parts.items()}
    print(name, *(f"{part} {beam:.2%} (greedy {greedy:.2%})" for part, (beam, greedy) in rates.items()), sep="   ")


def main(folder: str, run: str) -> None:
    logging.getLogger("sketchrnn.read.upright").disabled = True
    model, by_writer = load(run), defaultdict(list)
    for name in ("dev-words", "dev-lines"):
        lines = list(read_drawings(Path(folder, f"{name}.ndjson.gz")))
        show(name, scored(model, lines), lines)
        show("with y up", scored(model, [scale(line, (1, -1)) for line in lines]), lines)
    for index in np.random.default_rng(0).permutation(len(lines)):
        by_writer[lines[index].writer].append(lines[index])
    rest, after, seconds = [], [], []
    for own in (own for own in by_writer.values() if len(own) >= FEWEST):
        with tempfile.TemporaryDirectory() as out:
            seconds.append(personalise(run, own[:TAUGHT], Path(out))["seconds"])
            after.append(scored(load(out), own[TAUGHT:]))
        rest += own[TAUGHT:]
    show("before personalising", scored(model, rest), rest)
    show(f"after, {np.mean(seconds):.0f} s each", np.concatenate(after), rest)


if __name__ == "__main__":
    main(*sys.argv[1:])
