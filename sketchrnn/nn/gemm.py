"""Matrix products for one x86 core, made for the few rows of a time step.

A recurrent weight is larger than the core's own cache, so every step reads it anew. oneDNN and MKL wait for each
part of it and then multiply. This asks for the next part while it multiplies by the present one.
"""

from typing import Any

from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel, prefer_wide_vectors
from sketchrnn.nn.factors import Factors, Words, fill_across, fill_row, per_word, scale_columns
from sketchrnn.nn.tile import HEIGHT, IS_AMD, LINE, WIDTH, multiply_tile

_DEPTH = 640  # the most rows of a panel in one part, so that two parts fit in the cache
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


@kernel(**_OPTIONS)
def lay_out(matrix: Floats, rows: Ints, panels: Factors) -> int:
    """Cut `matrix[rows]` into (panels, depth, WIDTH), and return the depth that it takes."""
    prefer_wide_vectors()
    scale_columns(matrix, rows, panels)
    depth = -(-len(rows) // per_word(panels.words))
    for k in range(depth):
        for p in range(len(panels.words)):
            fill_across(matrix, rows, k, slice(p * WIDTH, (p + 1) * WIDTH), panels.scales, panels.words[p, k])
    return depth


@kernel(**_OPTIONS)
def lay_out_transposed(matrix: Floats, panels: Factors, band: Factors) -> None:
    """The same for `matrix.T`, which goes through the band so as to be turned in cache."""
    band.words[:] = 0
    for p in range(len(panels.words)):
        own = matrix[p * WIDTH : (p + 1) * WIDTH]
        for column in range(len(own)):
            panels.scales[p * WIDTH + column] = fill_row(own[column], band.words[column])
        for k in range(panels.words.shape[1]):
            for column in range(WIDTH):
                panels.words[p, k, column] = band.words[column, k]


@kernel(**_OPTIONS)
def multiply(x: Floats, panels: Factors, band: Factors, start: Floats, out: Floats) -> None:
    """`out = start + x @ matrix`, for a matrix that is laid out. A `start` with no rows is zero.

    `band` is room for as many rows of `x` as should stay in cache while the matrix goes by.
    """
    for first in range(0, len(x), len(band.words)):
        rows = min(len(band.words), len(x) - first)
        for row in range(rows):
            band.scales[row] = fill_row(x[first + row], band.words[row])
        _sweep(band.words, band.scales, panels, panels.words.shape[1], start[first:], out[first : first + rows])


@kernel(**_OPTIONS)
def outer_sum(a: Floats, a_rows: Ints, b: Floats, b_rows: Ints, strip: Factors, panels: Factors, out: Floats) -> None:
    """`out = a[a_rows].T @ b[b_rows]`, a block of rows at a time. `strip` and `panels` are room for one block."""
    prefer_wide_vectors()
    height, width = per_word(strip.words) * len(strip.words), strip.words.shape[1]
    for first in range(0, len(a_rows), height):
        rows, depth = a_rows[first : first + height], lay_out(b, b_rows[first : first + height], panels)
        scale_columns(a, rows, strip)
        for left in range(0, a.shape[1], width):
            for k in range(depth):  # in place, a's rows are a power of two apart and evict one another
                fill_across(a, rows, k, slice(left, left + width), strip.scales, strip.words[k])
            into = out[left : left + width]
            _sweep(strip.words.T, strip.scales[left:], panels, depth, into if first else into[:0], into)


@kernel(**_OPTIONS)
def _sweep(x: Words, scales: Floats, panels: Factors, depth: int, start: Floats, out: Floats) -> None:
    rows = len(out)
    tiles, parts = -(-rows // HEIGHT), -(-depth // _DEPTH)
    # The tiles share the asking, but AMD's cores can lose a fifth of their speed if they ask for a line many times.
    askers = min(tiles, WIDTH // LINE) if IS_AMD else tiles
    pace = min(2 * LINE, -(-WIDTH // askers))
    for p in range(len(panels.words)):
        columns = slice(p * WIDTH, (p + 1) * WIDTH)
        for part in range(parts):
            span = slice(part * depth // parts, (part + 1) * depth // parts)
            weights, before = panels.words[p, span], out if part else start
            for tile in range(tiles):
                own = slice(tile * rows // tiles, (tile + 1) * rows // tiles)
                ahead = weights.size + tile * len(weights) * pace if tile < askers else 0
                places = own.start, span.start, ahead, pace
                both = scales[own], panels.scales[columns]
                multiply_tile(x, weights, before[own, columns], out[own, columns], both, places)
