"""Fit a reader to one person's hand."""

import hashlib
import json
import logging
import math
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.errors import InputError, require
from sketchrnn.files import occupying, write_text
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.outputs import check_output
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.drawing import Drawing, Ints
from sketchrnn.nn.checkpoint import BEST, read_checkpoint, save_checkpoint
from sketchrnn.read.metrics import errors, transcribe
from sketchrnn.read.model import Reader
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import scorable
from sketchrnn.runs.load import load, locate
from sketchrnn.runs.settings import Optim, Settings
from sketchrnn.runs.tuning import tune
from sketchrnn.synth.text import tidy

log = logging.getLogger(__name__)

FEWEST_LINES = 5
_RATE, _EPOCHS, _MINUTES, _BATCH = 1e-3, 6, 10, 4
_EVIDENCE, _MOST_HELD = 60, 1 / 3  # lines to compare readers on, and the share of all that one tuning may go without
_AUGMENT = Augment(scale=0.1, slant=0.12, warp=0.02, shift=0.01)


def personalise(
    base: str | Path,
    lines: Sequence[Drawing],
    out: Path,
    *,
    name: str = "The ink",
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
    rival: Path | None = None,
) -> dict[str, Any]:
    """Leave in `out` the tuned reader, or the base if that reads unseen lines better. Both get the new words.

    `cer_before` is the base's, or that of a `rival` which an earlier personalising left.
    """
    clear_leftovers(out)
    with occupying(out):
        require(not any(out.glob("*.ckpt")), f"{out} already holds a checkpoint. Choose another folder.")
        check_output(out / "result.json", "result", force=force)
        return _personalise(base, lines, out, name, seed, device, rival)


def clear_leftovers(out: Path) -> None:
    """A personalising that was killed leaves a copy of the user's ink. One that still runs is let be."""
    if any(out.glob(".tuning-*")):
        with suppress(InputError), occupying(out):
            for folder in out.glob(".tuning-*"):
                shutil.rmtree(folder)


def _personalise(
    base: str | Path, lines: Sequence[Drawing], out: Path, name: str, seed: int, device: str, rival: Path | None
) -> dict[str, Any]:
    began, before = time.perf_counter(), load(base, device, task="read")
    ink = scorable(before, lines, name, log.warning)
    digests = np.unique(ink.digests)
    require(
        len(digests) >= FEWEST_LINES,
        f"{name} has {len(digests)} lines, and personalising needs at least {FEWEST_LINES}.",
    )

    # Each of the kept lines is read by a reader that was tuned without it.
    kept, with_words, tuned = list[Drawing](), list[float](), list[float]()
    with tempfile.TemporaryDirectory(dir=out, prefix=".tuning-") as folder:
        tuned_on = partial(_tune, base, seed=seed, device=device)
        for number, fold in enumerate(_folds(digests)):
            held = np.isin(ink.digests, fold)
            reader, _ = tuned_on(ink.where(~held), Path(folder, str(number)))
            kept += (own := list(ink.where(held)))
            with_words += _edits(Reader(before.network, reader.language), own)
            tuned += _edits(reader, own)
        after, result = tuned_on(ink, Path(folder, "all"))

    is_tuned = sum(tuned) <= sum(with_words)
    edits = tuned if is_tuned else with_words
    # A later personalising can tell from these how this reader would do on its own lines.
    unseen_edits = dict.fromkeys(map(_key, ink), math.nan) | dict(zip(map(_key, kept), edits, strict=True))
    reader = after if is_tuned else Reader(before.network, after.language)
    save_checkpoint(out / BEST, reader.to_checkpoint() | {"unseen_edits": unseen_edits})

    earlier = np.array(_unseen_edits(rival, kept, device) if rival else _edits(before, kept))
    is_fair = ~np.isnan(earlier)
    characters = max(sum(len(tidy(line.text or "")) for line, fair in zip(kept, is_fair, strict=True) if fair), 1)
    metrics = {
        "lines": len(ink),
        "kept_back": int(is_fair.sum()),
        "steps": result["steps"],
        "seconds": round(time.perf_counter() - began, 3),
    }
    before_rate, after_rate = (float(np.sum(each, where=is_fair)) / characters for each in (earlier, edits))
    metrics |= {"cer_before": before_rate, "cer_after": after_rate, "kept": "tuned" if is_tuned else "base"}
    write_text(out / "result.json", json.dumps(metrics, indent=2) + "\n")
    return metrics


def _folds(digests: Ints) -> list[Ints]:
    """The lowest digests, so that from one personalising to the next they are mostly the same lines."""
    evidence = digests[:_EVIDENCE]
    return np.array_split(evidence, math.ceil(len(evidence) / math.ceil(_MOST_HELD * len(digests))))


def _tune(base: str | Path, lines: Drawings, folder: Path, *, seed: int, device: str) -> tuple[Reader, dict[str, Any]]:
    settings = Settings(
        task="read", seed=seed, batch_size=_BATCH, device=device, init_from=str(locate(base)), augment=_AUGMENT,
        optim=Optim(_steps(len(lines)), _RATE, _RATE / 20, warmup=5, weight_decay=0, muon=3, average=0.9),
        trainer={"max_time": {"minutes": _MINUTES}},
    )  # fmt: skip
    result = tune(settings, lines, folder)
    return load(folder, device, task="read"), result


def _edits(reader: Reader, lines: Sequence[Drawing]) -> list[float]:
    truths, readings, *_ = zip(*transcribe(reader, lines), strict=True)
    return errors(truths, readings).losses.tolist()


def _unseen_edits(run: Path, lines: Sequence[Drawing], device: str) -> list[float]:
    """For a line that it was tuned on, what it made of that line before it was; NaN if that was never tried."""
    known = read_checkpoint(run / BEST).get("unseen_edits", {})
    found = _edits(load(run, device, task="read"), lines)
    return [known.get(_key(line), edits) for line, edits in zip(lines, found, strict=True)]


def _key(line: Drawing) -> str:
    return hashlib.blake2b(f"{line.digest} {line.text}".encode(), digest_size=8).hexdigest()


def share_done(out: Path, lines: int) -> float:
    """About how far a personalising on so many lines has come."""
    done = sum(max((row["step"] for row in read_metrics(run)), default=0) for run in out.glob(".tuning-*/*/"))
    planned = _steps(lines) + sum(_steps(lines - len(fold)) for fold in _folds(np.arange(lines)))
    return min(done / planned, 1)


def _steps(lines: int) -> int:
    return _EPOCHS * math.ceil(lines / _BATCH)
