"""Guessing, reading, the beam search and synthetic ink."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from measure import ROOT, Row, seconds, sketchrnn_command

from sketchrnn import load, read_drawings
from sketchrnn.guess.config import ClassifierConfig
from sketchrnn.guess.model import Guesser
from sketchrnn.guess.network import Tutorial
from sketchrnn.guess.stages import stage
from sketchrnn.read.beam import HOPELESS

LINES = 60_000
FLASHLIGHT = ROOT / ".venv/flashlight/bin/python", ROOT / "benchmarks/flashlight_beam.py"  # `make bench` installs it


def rows(shared: Path) -> Iterator[Row]:
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    yield from guessing(shared / "data")
    yield from reading(shared / "data")
    torch.set_num_threads(cores)
    with tempfile.TemporaryDirectory() as folder:
        texts = (shared / "data/text" / name for name in ("eng.txt.gz", "fra.txt.gz"))
        took = sketchrnn_command("synth", "-n", LINES, "--text", *texts, "--out", Path(folder, "a.ndjson.gz"))
    yield "`synth`", f"{LINES:,} lines", f"{took:.0f} s", ""


def each(work: Callable[[object], object], inputs: Sequence[object]) -> np.ndarray:
    """Milliseconds for every input, with none seen before."""
    work(inputs[-1])
    times = []
    for given in inputs[:-1]:
        start = time.perf_counter()
        work(given)
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times)


def spread(times: np.ndarray) -> str:
    return f"{np.median(times):.1f} ms, {np.percentile(times, 95):.1f} at the 95th percentile"


def guessing(data: Path) -> Iterator[Row]:
    raw = read_drawings(data / "quickdraw/raw-twins.ndjson.gz")[::3]
    stages, model = [stage(d, k + 1) for d in raw for k in range(d.stroke_count)], load("guess", "cpu")
    tutorial = Guesser(Tutorial(ClassifierConfig("tutorial", mirror=False), model.labels))
    ours, theirs = each(model.guess, stages), each(tutorial.guess, stages)
    yield "guess, one core", "a raw stroke", spread(ours), f"{theirs.mean() / ours.mean():.1f} x the tutorial's network"


def reading(data: Path) -> Iterator[Row]:
    lines = [line for line in read_drawings(data / "handwriting/train-lines.ndjson.gz") if 48 <= len(line.text) <= 52]
    model = load("read", "cpu")
    yield "read, one core", "a real line of 50 characters", spread(each(model.read, lines)), ""
    frames = [np.ascontiguousarray(rows) for rows in model.frames(lines)]
    for width in (16, 100):
        ours = seconds(lambda width=width: [model.decode(rows, width=width) for rows in frames])
        with tempfile.TemporaryDirectory() as folder:
            np.savez(file := Path(folder, "frames.npz"), *frames)
            options = file, width, 1 + model.alphabet.index(" "), HOPELESS
            theirs = float(subprocess.check_output([*FLASHLIGHT, *map(str, options)]))
        against = f"{theirs / ours:.1f} x flashlight-text"
        yield f"beam search, width {width}", "the same lines", f"{1000 * ours / len(frames):.2f} ms", against
