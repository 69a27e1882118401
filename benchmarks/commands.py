"""Each command, start-up included, on an input of the usual size and on one ten times as large."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from inputs import Inputs
from measure import MAIN, ROOT, Row, duration, run_python

TRAIN = ROOT / "train.py", "logger=csv", "device=cpu", "hydra.run.dir=out", "trainer.max_steps=1"


def rows(shared: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        data, to_set = Inputs(shared), ("--out", "out/a.npz")
        run_python(*TRAIN, "model=small", "dataset.count=500", "hydra.run.dir=run")
        for name, usual, things, command in (
            ("prepare", 500, "pages", lambda n: (*MAIN, "prepare", data.pages(n), *to_set)),
            ("prepare", 3, "scans", lambda n: (*MAIN, "prepare", data.scans(n), *to_set)),
            ("prepare --recipe none", 100_000, "doodles",
             lambda n: (*MAIN, "prepare", data.doodles(n), "--recipe", "none", *to_set)),
            ("show", 5000, "pages", lambda n: (*MAIN, "show", data.pages(n), "--out", "out/a.svg")),
            ("train.py task=guess, to its first step", 100_000, "doodles",
             lambda n: (*TRAIN, "task=guess", "dataset=custom", f"dataset.path={data.doodles(n)}")),
            ("sample.py mode=plot single_line=true", 100, "pages",
             lambda n: (ROOT / "sample.py", "mode=plot", f"input={data.pages(n)}", "single_line=true", "out=out")),
            ("remix", 200, "remixes", lambda n: (*MAIN, "remix", data.pages(500), "-n", n, "--out", "out")),
            ("sample.py", 100, "drawings", lambda n: (ROOT / "sample.py", f"n={n}", "out=out")),
            ("sample.py checkpoint=doodle", 100, "drawings",
             lambda n: (ROOT / "sample.py", "checkpoint=doodle", f"n={n}", "out=out")),
            ("train.py experiment=teach", 10, "doodles",
             lambda n: (*TRAIN[:-1], "experiment=teach", f"dataset.path={data.of_a_new_class(n)}")),
            ("evaluate draw", 300, "pages", lambda n: (*MAIN, "evaluate", "draw", data.pages(n))),
            ("evaluate guess", 300, "doodles", lambda n: (*MAIN, "evaluate", "guess", data.doodles(n))),
            ("evaluate read", 200, "lines", lambda n: (*MAIN, "evaluate", "read", data.lines(n))),
            ("compare", 2, "runs", lambda n: (*MAIN, "compare", *["run"] * n, "--out", "out/a.html")),
            ("guess", 100, "doodles", lambda n: (*MAIN, "guess", data.doodles(n))),
            ("read", 200, "lines", lambda n: (*MAIN, "read", data.lines(n))),
            ("personalise", 30, "lines", lambda n: (*MAIN, "personalise", data.lines(n), "--out", "out")),
            ("synth", 1000, "lines", lambda n: (*MAIN, "synth", "-n", n, "--out", "out/a.ndjson")),
            ("language", 20_000, "sentences", lambda n: (*MAIN, "language", data.sentences(n), *to_set)),
        ):  # fmt: skip
            _, (small, lean), (large, peak) = (cost(*command(n)) for n in (usual, usual, 10 * usual))
            against = f"ten times as many: {large / small:.1f} x the time, {peak / lean:.1f} x the memory"
            yield f"`{name}`", f"{usual:,} {things}", f"{duration(small)}, {lean:.2f} GB", against
        for name, command in {"--help": ["--help"], "export": ["export", "guess", "--out", "out/a.onnx"]}.items():
            took, peak = cost(*MAIN, *command)
            yield f"`{name}`", "", f"{duration(took)}, {peak:.2f} GB", ""


def cost(*arguments: object) -> tuple[float, float]:
    """Seconds and peak GB, with no earlier output and an empty cache of data sets."""
    shutil.rmtree("out", ignore_errors=True)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as cache:
        peak = run_python(*arguments, SKETCHRNN_CACHE=cache)
        return time.perf_counter() - start, peak
