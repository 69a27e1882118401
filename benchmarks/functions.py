"""Each public function, on an input of the usual size and on one ten times as large."""

import tempfile
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from inputs import Inputs
from measure import Row, duration, seconds

import sketchrnn
from sketchrnn.ink.simplify import simplify
from sketchrnn.prep.join import join
from sketchrnn.prep.retrace import retrace
from sketchrnn.prep.separate import separate
from sketchrnn.prep.splice import splice


def rows(shared: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        data, (drawer, guesser, reader) = Inputs(shared), (sketchrnn.load(t, "cpu") for t in ("draw", "guess", "read"))
        pages, face = sketchrnn.read_drawings(data.pages(1000)), drawer.sample(1)[0]
        doodler = sketchrnn.load("doodle", "cpu")
        steps = join, splice, retrace, separate, simplify, sketchrnn.to_svg
        doodling = sketchrnn.simplify_doodle, sketchrnn.encode_doodle, guesser.guess, guesser.guess_each_stroke
        reading = sketchrnn.split_lines, reader.read
        for function, usual, things, arguments in (
            (sketchrnn.read_drawings, 1000, "pages in an `.npz`", lambda n: [data.pages(n)]),
            (sketchrnn.read_drawings, 10, "sketches in an SVG", lambda n: [data.svg(n)]),
            (sketchrnn.read_drawings, 10, "sketches in an SVG, as pressure segments", lambda n: [data.segments(n)]),
            (sketchrnn.read_drawings, 10, "sketches in a PDF, as paths", lambda n: [data.pdf(n)]),
            (sketchrnn.read_drawings, 1000, "doodles in a JSON array", lambda n: [data.array(n)]),
            (doodler.complete, 4, "endings by `doodle`", lambda n: [doodler.sample(1)[0].pick(np.arange(1)), n]),
            *((step, 10, "sketches on a page", lambda n: [data.sheet(n)]) for step in steps),
            (sketchrnn.sheet_svg, 100, "drawings", lambda n: [pages[:n]]),
            (sketchrnn.write_sheet, 100, "drawings, as PNG", lambda n: ["a.png", pages[:n]]),
            (drawer.sample, 16, "drawings", lambda n: [n]),
            *((method, 4, "drawings", lambda n: [face, n]) for method in (drawer.complete, drawer.vary)),
            (drawer.interpolate, 10, "drawings", lambda n: [face, pages[0], n]),
            (drawer.encode, 100, "drawings", lambda n: [pages[:n]]),
            (drawer.decode, 16, "rows of z", lambda n: [drawer.encode([face] * n)]),
            (drawer.best, 100, "drawings", lambda n: [pages[:n], 8]),
            *((step, 1, "sketch", lambda n: [data.sheet(n)]) for step in doodling),
            *((step, 10, "lines on a page", lambda n: [data.letter(n)]) for step in reading),
        ):  # fmt: skip
            small, large = (seconds(partial(function, *arguments(n)), 3) for n in (usual, 10 * usual))
            against = f"ten times as many: {large / small:.1f} x the time"
            yield f"`{function.__name__}()`", f"{usual:,} {things}", duration(small), against
