"""The data check: synthetic ink beside real ink, in figures and on a sheet."""

from collections.abc import Mapping, Sequence

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.prep.level import level
from sketchrnn.report.page import Markup, page, table, tag
from sketchrnn.report.sheet import LINE, sheet_svg

REAL = "real"
_TOLERANCE = {"loops": 1.5, "points": 3.0, "strokes": 1.5, "length": 1.25}  # as ratios; tablets differ in rate
_SMALLEST_LOOP, _LONGEST_LOOP = 0.1, 200  # its area when levelled, and its points
_SHOWN = 6


def ink_figures(lines: Sequence[Drawing]) -> dict[str, float]:
    """Loops, points, strokes and path length for each letter. Length is in standard deviations of the ink's height."""
    sums = np.zeros(len(_TOLERANCE))
    for line in lines:
        even = level(line)
        sums += _loops(even.points, even.offsets), len(line.points), line.stroke_count, even.length
    letters = sum(len("".join((line.text or "").split())) for line in lines)
    return dict(zip(_TOLERANCE, (sums / max(letters, 1)).tolist(), strict=True))


def ink_warnings(figures: Mapping[str, float], real: Mapping[str, float]) -> list[str]:
    return [
        f"It has {figures[name]:.2f} {name} a letter, and the real ink {real[name]:.2f}."
        for name, ratio in _TOLERANCE.items()
        if not real[name] / ratio <= figures[name] <= real[name] * ratio
    ]


def check_page(sources: Mapping[str, Sequence[Drawing]], figures: Mapping[str, Mapping[str, float]]) -> str:
    rows = [
        [name, *(f"{value:.2f}" for value in own.values()), " ".join(ink_warnings(own, figures[REAL]))]
        for name, own in figures.items()
    ]
    return page(
        "Synthetic ink beside real ink",
        table(["for each letter", *_TOLERANCE, "warnings"], rows),
        tag("p", "The same words from each source, with a colour for each stroke."),
        table(["source", ""], ([name, lines_sheet(lines)] for name, lines in sources.items())),
    )


def lines_sheet(lines: Sequence[Drawing]) -> Markup:
    return Markup(sheet_svg(lines[:_SHOWN], columns=2, colours=True, cell=LINE, width=950))


@kernel
def _loops(points: Floats, offsets: Ints) -> int:
    """Where a stroke crosses itself around some paper. Going back over a stem encloses none."""
    x, y, count = points[:, 0], points[:, 1], 0

    def side(a: int, b: int) -> float:
        return (x[a + 1] - x[a]) * (y[b] - y[a]) - (y[a + 1] - y[a]) * (x[b] - x[a])

    for stroke in range(len(offsets) - 1):
        since = offsets[stroke]
        for i in range(since, offsets[stroke + 1] - 1):
            area = 0.0
            for j in range(i - 2, max(since, i - _LONGEST_LOOP) - 1, -1):
                area += ((x[j] - x[i]) * (y[j + 1] - y[i]) - (y[j] - y[i]) * (x[j + 1] - x[i])) / 2
                if side(i, j) * side(i, j + 1) < 0 and side(j, i) * side(j, i + 1) < 0 and abs(area) > _SMALLEST_LOOP:
                    count, since = count + 1, i
                    break
    return count
