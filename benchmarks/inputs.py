"""Inputs of any size, made of public data. Files go in the working folder."""

import gzip
import math
import shutil
from dataclasses import replace
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from sketchrnn import Drawing, read_drawings, to_svg, write_drawings
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.ink.transforms import rescale, scale


class Inputs:
    def __init__(self, shared: Path) -> None:
        self.data = shared / "data"
        self.sketches = read_drawings(self.data / "sketches/look_i16__minn10_epsilon1.npz", "train")

    def pages(self, count: int) -> Path:
        stretches = np.random.default_rng(0).uniform(0.9, 1.1, (count, 2))
        pages = map(scale, cycle(self.sketches), stretches)
        np.savez(path := Path(f"pages-{count}.npz"), train=np.fromiter(map(to_stroke3, pages), object))
        return path

    def scans(self, count: int) -> Path:
        (folder := Path(f"scans-{count}")).mkdir(exist_ok=True)
        for number, path in zip(range(count), cycle(sorted(self.data.glob("scans/amateur_*"))), strict=False):
            shutil.copy(path, folder / f"{number}{path.suffix}")
        return folder

    def doodles(self, count: int) -> Path:
        return self._rows("quickdraw/mixed-dev.ndjson.gz", count)

    def lines(self, count: int) -> Path:
        return self._rows("handwriting/dev-lines.ndjson.gz", count)

    def sentences(self, count: int) -> Path:
        return self._rows("text/fra.txt.gz", count)

    def sheet(self, count: int) -> Drawing:
        """One drawing of sketches in a grid."""
        corners = (220 * np.array(divmod(index, math.isqrt(count))) for index in range(count))
        cells = zip(self.sketches, corners, strict=False)
        return Drawing.from_strokes(stroke + at for sketch, at in cells for stroke in rescale(sketch, size=200).strokes)

    def svg(self, count: int) -> Path:
        (path := Path(f"sheet-{count}.svg")).write_text(to_svg(self.sheet(count)))
        return path

    def segments(self, count: int) -> Path:
        pairs = (pair for stroke in self.sheet(count).strokes for pair in pairwise(stroke.round(2).tolist()))
        lines = (f'<path d="M{a} {b}L{c} {d}" stroke-width="1.{i % 7}"/>' for i, ((a, b), (c, d)) in enumerate(pairs))
        (path := Path(f"segments-{count}.svg")).write_text(f'<svg fill="none" stroke="black">{"".join(lines)}</svg>')
        return path

    def pdf(self, count: int) -> Path:
        axes = (figure := Figure()).add_axes((0, 0, 1, 1))
        axes.add_collection(LineCollection(self.sheet(count).strokes, linewidths=0.2))
        axes.autoscale()
        axes.set_axis_off()
        figure.savefig(path := Path(f"sheet-{count}.pdf"))
        return path

    def array(self, count: int) -> Path:
        (path := Path(f"array-{count}.json")).write_text(f"[{','.join(self.doodles(count).read_text().splitlines())}]")
        return path

    def of_a_new_class(self, count: int) -> Path:
        write_drawings(path := Path(f"new-{count}.npz"), [replace(d, label="figure") for d in self.sketches[:count]])
        return path

    def letter(self, count: int) -> Drawing:
        """One drawing of lines of handwriting."""
        return Drawing.from_strokes(
            (stroke - line.bounds[0]) / np.ptp(line.points[:, 1]) + (0, 1.5 * row)
            for row, line in enumerate(read_drawings(self.lines(count)))
            for stroke in line.strokes
        )

    def _rows(self, name: str, count: int) -> Path:
        rows = gzip.decompress((self.data / name).read_bytes()).splitlines(keepends=True)
        with (path := Path(f"{count}-{Path(name).stem}")).open("wb") as file:
            # A dot of its own makes each round of copies other drawings.
            for number, row in enumerate(islice(cycle(rows), count)):
                dot = b"[[%d],[%d]]," % divmod(number // len(rows), 32) * (number >= len(rows))
                file.write(row.replace(b'"drawing":[', b'"drawing":[' + dot))
        return path
