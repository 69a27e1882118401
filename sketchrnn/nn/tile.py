"""The innermost loop of a matrix product on x86. numba has neither vectors nor prefetches, so this is LLVM code.

It multiplies the words of `factors.py`: floats in an array of floats, and pairs of int16 in an array of integers.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
IS_FAST = "+avx2" in _FEATURES and "+fma" in _FEATURES and not config.DISABLE_JIT
IS_AMD = "+sse4a" in _FEATURES  # which no Intel core has
# The rows and columns of a tile, whose sums fill three quarters of the vector registers.
HEIGHT, WIDTH = 6, 64 if "+avx512f" in _FEATURES else 16
LINE = 16  # words in a cache line
_INT, _INDEX = ir.IntType(32), ir.IntType(64)
_FLOATS, _WORDS = ir.VectorType(ir.FloatType(), LINE), ir.VectorType(_INT, LINE)


@intrinsic
def multiply_tile(_typing: Any, x: Any, weights: Any, start: Any, out: Any, scales: Any, places: Any) -> Any:
    """`out = start + x[top:, left:] @ weights`, as far as those reach, for `places` of (top, left, ahead, pace).

    `scales` are those of the tile's rows and of its columns. With row k of the weights it asks for what lies
    `ahead + k * pace` words on. `x` comes whole, because a slice's strides are unknown, and the loop would then move
    a pointer for every row.
    """

    kinds = x, weights, start, out

    def write(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        given = zip((*kinds, *scales), (*values[:4], *cgutils.unpack_tuple(builder, values[4])), strict=True)
        rows, *arrays, of_rows, of_columns = (context.make_array(kind)(context, builder, v) for kind, v in given)
        top, left, ahead, pace = cgutils.unpack_tuple(builder, values[5])

        def factor(row: Any, k: Any) -> Any:
            place = [builder.add(top, row), builder.add(left, k)]
            return builder.load(cgutils.get_item_pointer(context, builder, x, rows, place))

        kind = _Pairs(builder, of_rows, of_columns) if isinstance(x.dtype, types.Integer) else _Floats(builder)
        for height in range(1, HEIGHT + 1):
            with builder.if_then(builder.icmp_signed("==", builder.extract_value(arrays[-1].shape, 0), _INDEX(height))):
                _write_tile(builder, kind, height, factor, ahead, pace, *arrays)

    return types.void(*kinds, scales, places), write


def _write_tile(
    builder: Any, kind: Any, height: int, factor: Any, ahead: Any, pace: Any, weights: Any, start: Any, out: Any
) -> None:
    def at(array: Any, row: Any, column: Any) -> Any:
        first = cgutils.pointer_add(builder, array.data, builder.mul(row, builder.extract_value(array.strides, 0)))
        return builder.bitcast(builder.gep(first, [column]), _FLOATS.as_pointer())

    def weights_from(*offsets: Any) -> Any:
        return builder.bitcast(builder.gep(weights.data, [builder.add(*offsets)]), kind.line.as_pointer())

    def prefetch(line: Any) -> None:  # to be read, into the second-level cache, as data
        line = builder.bitcast(line, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), line, _INT(0), _INT(2), _INT(1))

    columns = [_INDEX(column) for column in range(0, WIDTH, LINE)]
    places = list(product(map(_INDEX, range(height)), columns))
    sums = [cgutils.alloca_once_value(builder, kind.line(None)) for _ in places]
    for place in places:
        prefetch(at(start, *place))
        prefetch(at(out, *place))
    with cgutils.for_range(builder, builder.extract_value(weights.shape, 0)) as loop:
        for column in columns[:2]:
            prefetch(weights_from(builder.add(ahead, builder.mul(loop.index, pace)), column))
        for (row, column), total in zip(places, sums, strict=True):
            line = builder.load(weights_from(builder.mul(loop.index, _INDEX(WIDTH)), column), align=4)
            builder.store(kind.add(builder.load(total), _copies(builder, factor(row, loop.index)), line), total)
    results = [kind.result(builder.load(total), *place) for place, total in zip(places, sums, strict=True)]
    with builder.if_else(cgutils.is_true(builder, start.nitems)) as (with_start, without):
        with with_start:
            for place, result in zip(places, results, strict=True):
                builder.store(builder.fadd(result, builder.load(at(start, *place), align=4)), at(out, *place), align=4)
        with without:
            for place, result in zip(places, results, strict=True):
                builder.store(result, at(out, *place), align=4)


class _Floats:
    line = _FLOATS

    def __init__(self, builder: Any) -> None:
        self._builder = builder

    def add(self, total: Any, a: Any, b: Any) -> Any:
        return _call(self._builder, "llvm.fmuladd.v16f32", _FLOATS, a, b, total)

    def result(self, total: Any, _row: Any, _column: Any) -> Any:
        return total


class _Pairs:
    line = _WORDS

    def __init__(self, builder: Any, of_rows: Any, of_columns: Any) -> None:
        self._builder, self._of_rows, self._of_columns = builder, of_rows, of_columns
        # For Intel's cores LLVM would take VNNI's instruction apart again, to shorten a wait that a tile does not have.
        for attribute in ("noinline", f'"target-features"="{",".join([*_FEATURES, "+fast-dpwssd"])}"'):
            set.add(builder.function.attributes, attribute)

    def add(self, total: Any, a: Any, b: Any) -> Any:
        """LLVM knows this as `vpmaddwd` and an addition, which with VNNI are one instruction."""
        builder, halves = self._builder, ir.VectorType(ir.IntType(16), 2 * LINE)
        both = builder.mul(*(builder.sext(builder.bitcast(v, halves), ir.VectorType(_INT, 2 * LINE)) for v in (a, b)))
        even, odd = (builder.shuffle_vector(both, both, _WORDS(list(range(k, 2 * LINE, 2)))) for k in (0, 1))
        return builder.add(total, builder.add(even, odd))

    def result(self, total: Any, row: Any, column: Any) -> Any:
        builder, one = self._builder, ir.FloatType()(1)
        of_row = builder.load(builder.gep(self._of_rows.data, [row]))
        of_columns = builder.bitcast(builder.gep(self._of_columns.data, [column]), _FLOATS.as_pointer())
        # Division is slow, and these few reciprocals serve the whole tile.
        total = builder.fmul(builder.sitofp(total, _FLOATS), _copies(builder, builder.fdiv(one, of_row)))
        return builder.fmul(total, builder.fdiv(_copies(builder, one), builder.load(of_columns, align=4)))


def _copies(builder: Any, value: Any) -> Any:
    line = builder.insert_element(ir.VectorType(value.type, LINE)(None), value, _INT(0))
    return builder.shuffle_vector(line, line, _WORDS(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
