"""Preparing data: whole commands with their start-up, and joining beside vpype."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import vpype
from measure import Row, seconds, sketchrnn_command

from sketchrnn import Drawing
from sketchrnn.prep.join import join


def prepare_new_set(path: Path, recipe: str) -> None:
    """Each call has its own output, or it would reuse the stored traces."""
    with tempfile.TemporaryDirectory() as directory:
        sketchrnn_command("prepare", path, "--recipe", recipe, "--out", Path(directory, "a.npz"))


def rows(shared: Path) -> Iterator[Row]:
    pages, photo = shared / "data/sketches/look_f16.npz", shared / "data/scans/garlic.png"
    for name, path, recipe in (
        ("1,600 pages", pages, "20231214-filtered"),
        ("1,600 pages", pages, "sketchbook"),
        ("a 12-megapixel photo", photo, "sketchbook"),
        ("a 12-megapixel HEIC photo", shared / "data/devices/iphone_arrow.heic", "sketchbook"),
    ):
        took = seconds(partial(prepare_new_set, path, recipe), 3)
        yield f"`prepare`, {recipe}", name, f"{took:.1f} s", ""

    with tempfile.TemporaryDirectory() as directory:
        command = "prepare", shared / "data/scans/look/sb44", "--out", Path(directory, "a.npz")
        first_seconds = sketchrnn_command(*command)
        again_seconds = sketchrnn_command(*command)
    yield "`prepare`", "115 real scans", f"{first_seconds:.0f} s", ""
    yield (
        "`prepare` again",
        "115 real scans",
        f"{again_seconds:.1f} s",
        f"{first_seconds / again_seconds:.0f} x the first",
    )

    # 1,000 random walks, cut into segments, turned at random and shuffled.
    rng = np.random.default_rng(0)
    walks = rng.uniform(0, 2000, (1000, 1, 2)) + rng.normal(0, 3, (1000, 101, 2)).cumsum(1)
    segments = rng.permutation(np.stack([walks[:, :-1], walks[:, 1:]], 2).reshape(-1, 2, 2))
    segments[::2] = segments[::2, ::-1]
    drawing, lines = Drawing.from_strokes(segments), vpype.LineCollection(segments @ (1, 1j))
    ours = seconds(lambda: join(drawing, max_gap=0.05), 3)
    theirs = seconds(lambda: vpype.LineCollection(lines).merge(0.05, flip=True), 1)
    yield "`join`", "100,000 segments", f"{ours:.2f} s", f"{theirs / ours:.0f} x vpype's `linemerge`"
