"""Compile functions with numba, and keep them for the next start."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.extending import lower_builtin, type_callable

_SOURCES: dict[str, set[str]] = {}  # for each module with kernels, the files whose code they can hold


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached and without the GIL.

    numba copies the kernels that one calls into it, but watches only the caller's file. So the cache's name also
    holds a digest of the files that kernels were imported from.
    """
    if function is None:
        return partial(kernel, **options)
    home, file = function.__module__, function.__code__.co_filename
    if home not in _SOURCES:
        imported = (_SOURCES.get(_home_of(value), ()) for value in function.__globals__.values())
        _SOURCES[home] = {file}.union(*imported)
    if others := _SOURCES[home] - {file}:
        function.__qualname__ += "_" + _digest(frozenset(others))
    # Left unset, these would be those of whichever kernel called it first, and so could its results.
    compiled = njit(nogil=True, **{"fastmath": False, "error_model": "python"} | options)(function)
    with suppress(RuntimeError, AttributeError):  # nowhere can be written to, or numba is switched off
        compiled.enable_caching()
    return compiled


def _home_of(value: Any) -> str:
    return value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", "")


@cache
def _digest(files: frozenset[str]) -> str:
    return hashlib.blake2b(b"".join(Path(file).read_bytes() for file in sorted(files)), digest_size=4).hexdigest()


def prefer_wide_vectors() -> None:
    """Call it in a kernel that is all arithmetic. On Intel's cores LLVM otherwise uses half of each vector register."""


@type_callable(prefer_wide_vectors)
def _type_of_preference(_context: Any) -> Any:
    return lambda: types.void


@lower_builtin(prefer_wide_vectors)
def _mark_caller(_context: Any, builder: Any, *_: Any) -> None:
    set.add(builder.function.attributes, '"prefer-vector-width"="512"')  # llvmlite's own `add` does not know it
