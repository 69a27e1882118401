"""Read the pickles inside `.npy` files without running them.

NumPy's own constructors can be driven to read raw memory, so a pickle never reaches them. The few
names that NumPy writes are bound to inert records, and arrays are then built from their bytes.
"""

import io
import pickle
import pickletools
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sketchrnn.errors import InputError, require
from sketchrnn.ink.drawing import Ints
from sketchrnn.kernels import kernel

_STOP, _PUT, _LONG_BINPUT = b".pr"  # NumPy never writes PUT, whose index is text


def _arguments() -> Ints:
    """What follows each opcode: so many bytes, or a length of so many bytes and then that many, or so many lines."""
    table, lengths = np.zeros((256, 3), np.int64), {-2: 1, -3: 4, -4: 4, -5: 8}
    for opcode in pickletools.opcodes:
        size, pair = (opcode.arg.n, opcode.arg.name.endswith("pair")) if opcode.arg else (0, False)
        table[ord(opcode.code)] = max(size, 0), lengths.get(size, 0), (size == -1) + pair
    return table


_ARGUMENTS = _arguments()


class _Dtype:
    def __init__(self, code: str, *_flags: object) -> None:
        self.code, self.order = code, "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = state[1]


class _Array:
    def __init__(self, *_placeholder: object) -> None:
        self.state: tuple[Any, ...] = ()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.state = state[-4:]  # shape, dtype, Fortran order, data


def _from_buffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str) -> _Array:
    array = _Array()
    array.state = shape, dtype, order == "F", data
    return array


def _scalar(dtype: _Dtype, data: bytes) -> _Array:
    return _from_buffer(data, dtype, (), "C")


def _latin1(text: str, _encoding: str) -> bytes:
    return text.encode("latin1")


_STAND_INS = {
    ("numpy", "dtype"): _Dtype,
    ("numpy", "ndarray"): _Array,
    ("numpy.core.multiarray", "_reconstruct"): _Array,
    ("numpy.core.multiarray", "scalar"): _scalar,
    ("numpy.core.numeric", "_frombuffer"): _from_buffer,
    # How Python 3 spells bytes, and no bytes, in a pickle that Python 2 can read.
    ("_codecs", "encode"): _latin1,
    ("__builtin__", "bytes"): lambda: b"",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("numpy._core", "numpy.core"), name
        if key not in _STAND_INS:
            raise InputError(f"its pickle names {f'{module}.{name}'[:80]!r}, and only NumPy arrays are allowed")
        return _STAND_INS[key]


def unpickle(file: IO[bytes]) -> object:
    data = file.read()
    require(_is_modest(np.frombuffer(data, np.uint8), _ARGUMENTS), "its pickle is damaged")
    return _Unpickler(io.BytesIO(data), encoding="latin1").load()


@kernel
def _is_modest(data: Ints, arguments: Ints) -> bool:
    """Whether each length and memo index could be true. pickle sets memory aside for them without looking."""
    at = steps = 0
    while at < len(data) and data[at] != _STOP and data[at] != _PUT:
        code, at, steps = data[at], at + 1, steps + 1
        (fixed, counted, lines), value = arguments[code], 0
        if at + fixed + counted > len(data):
            return False
        for i in range(at + fixed + counted - 1, at - 1, -1):
            value = min(256 * value + int(data[i]), 1 << 50)
        if code == _LONG_BINPUT and value > steps:
            return False
        at += fixed + counted + value * (counted > 0)
        while lines and at < len(data):
            lines, at = lines - (data[at] == 10), at + 1
    return at < len(data) and data[at] == _STOP


def items(record: object) -> list[Any]:
    """The members of a pickled object array, along its first axis."""
    if not isinstance(record, _Array):
        raise InputError("its pickle is not a NumPy array")
    shape, _, _, data = record.state
    require(isinstance(data, list) and len(shape) > 0, "it is not a list of drawings")
    return data if len(shape) == 1 else list(numbers(record, 3))


def numbers(record: Any, depth: int = 2) -> NDArray[Any]:
    """A pickled array, or rows of plain numbers, as a numeric array."""
    if isinstance(record, int | float | np.ndarray):
        return np.asarray(record)
    single = isinstance(record, _Array) and record.state[0] == ()
    require((depth > 0 or single) and isinstance(record, list | tuple | _Array), "it is not an array of numbers")
    if not isinstance(record, _Array):
        rows = []
        for item in record:
            # A pickle can repeat one long list for a few bytes, so stop at the first that is no row.
            rows.append(numbers(item, depth - 1))
            require(rows[-1].size <= 5, "it is not rows of dx, dy and pen")
        return np.array(rows, np.float64)
    shape, dtype, fortran, data = record.state
    if isinstance(data, list):
        members = numbers(data, depth - len(shape) + 1)
        return members.reshape(*shape, *members.shape[1:])
    require(dtype.code[0] in "biuf" and dtype.code[1:].isdigit(), "it is not an array of numbers")
    raw = data.encode("latin1") if isinstance(data, str) else data
    return np.frombuffer(raw, dtype.order + dtype.code).reshape(shape, order="F" if fortran else "C")
