"""A million drawings against ten thousand, once their store is built. It reads /proc, so it needs Linux."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import ROOT, Row, training_rate

from sketchrnn import read_drawings
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.set_file import write_splits
from sketchrnn.runs.curves import read_metrics


def rows(shared: Path) -> Iterator[Row]:
    kanji, rng = read_drawings(shared / "data/sketches/short_kanji.npz", "train"), np.random.default_rng(0)
    measured = []
    for copies in (1, 100):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            drawings = [d.moved(d.points * stretch) for stretch in rng.uniform(0.9, 1.1, (copies, 2)) for d in kanji]
            write_splits(folder / "data.npz", {"train": Drawings(drawings)})
            del drawings
            train(folder, "build", 2)
            measured.append(train(folder, "run", 200))
    (_, small_rate, small_memory), (start, rate, memory) = measured
    against = f"step time {small_rate / rate:.2f} x and private memory {memory / small_memory:.2f} x those of 10,000"
    yield "train, `model=small`", "1,000,000 drawings", f"starts in {start:.1f} s", against


def train(folder: Path, name: str, steps: int) -> tuple[float, float, int]:
    """Seconds until training begins, points a second, and the peak of anonymous memory."""
    options = ["dataset=custom", "dataset.path=data.npz", "model=small", "device=cpu", "logger=csv"]
    options += [f"trainer.max_steps={steps}", f"hydra.run.dir={name}"]
    environment, began = os.environ | {"SKETCHRNN_CACHE": str(folder / "cache")}, time.perf_counter()
    start, memory = 0.0, 0
    with subprocess.Popen(
        [sys.executable, ROOT / "train.py", *options], cwd=folder, env=environment, stderr=subprocess.DEVNULL
    ) as job:
        while job.poll() is None:
            start = start or (folder / name / "last.ckpt").exists() * (time.perf_counter() - began)
            status = Path(f"/proc/{job.pid}/status").read_text()
            memory = max([memory, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            time.sleep(0.05)
    if job.returncode:
        sys.exit(f"training on {folder / 'data.npz'} failed")
    return start, training_rate(read_metrics(folder / name)) if steps > 20 else 0.0, memory
