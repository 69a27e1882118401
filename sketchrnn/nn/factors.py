"""The factors of `gemm`'s products, as 32-bit words. A word is one float32, or two int16 that are summed together.

Recent x86 cores multiply int16 faster than float32. Each vector that is summed over is scaled to the length of the
largest int16. So no element overflows, and by Cauchy and Schwarz nor does any sum in int32.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel, prefer_wide_vectors

Words = NDArray[np.float32 | np.uint32]

_LENGTH = np.float32(32_760)  # with room for the rounding of a sum of squares
_LEAST = np.float32(1e-30)  # added to such a sum, it outweighs every square that underflows
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}


class Factors(NamedTuple):
    words: Words
    scales: Floats  # what each vector was multiplied by; float32 has no use for them


@kernel(**_OPTIONS)
def per_word(words: Words) -> int:
    return 1 if isinstance(words.flat[0], np.float32) else 2


@kernel(**_OPTIONS)
def fill_row(row: Floats, words: Words) -> Any:
    """Returns its scale. A row that is not finite gets one that makes its products NaN."""
    prefer_wide_vectors()
    if per_word(words) == 1:
        for j in range(len(row)):
            words[j] = row[j]
        return np.float32(1)
    squares, halves = _LEAST, words.view(np.uint16)
    for j in range(len(row)):
        squares += row[j] * row[j]
    scale = _LENGTH / np.sqrt(squares)
    for j in range(len(row)):
        halves[j] = _int16(row[j] * scale)
    return scale


@kernel(**_OPTIONS)
def scale_columns(matrix: Floats, rows: Ints, into: Factors) -> None:
    """Find the scale of each column of `matrix[rows]`."""
    prefer_wide_vectors()
    if per_word(into.words) == 1:
        return
    sums = into.scales
    sums[:] = _LEAST
    for row in rows:
        for j in range(matrix.shape[1]):
            sums[j] += matrix[row, j] * matrix[row, j]
    for j in range(len(sums)):
        sums[j] = _LENGTH / np.sqrt(sums[j])


@kernel(inline="always", **_OPTIONS)
def fill_across(matrix: Floats, rows: Ints, k: int, columns: slice, scales: Floats, words: Words) -> None:
    """Word `k` of each of some columns of `matrix[rows]`."""
    if per_word(words) == 1:
        row = matrix[rows[k]][columns]
        for j in range(len(row)):
            words[j] = row[j]
        return
    has_second = 2 * k + 1 < len(rows)
    first, second, own = matrix[rows[2 * k]][columns], matrix[rows[2 * k + has_second]][columns], scales[columns]
    for j in range(len(first)):
        words[j] = np.uint32(_int16(first[j] * own[j]) | _int16(second[j] * own[j]) * has_second << 16)


@kernel(inline="always", **_OPTIONS)
def _int16(value: Any) -> Any:
    """Its bits, rounded to the nearest. Adding 1.5 * 2**23 leaves them at the end, and unlike a cast takes NaN."""
    return np.uint16(np.float32(value + np.float32(1.5 * 2**23)).view(np.uint32))
