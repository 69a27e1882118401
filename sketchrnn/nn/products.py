"""Matrix products, which are most of the work, each sent to what does it fastest.

On x86, one core or a small product takes `gemm`'s kernels. The rest take oneDNN, as does bf16. On Intel, large products
in float32 take the MKL behind `@`, which on AMD can have half the speed. Anywhere else they are all plain torch.

A `rounding` of `torch.bfloat16` or `torch.int16` rounds the factors. What is not for `gemm` ignores int16.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.nn import gemm, onednn
from sketchrnn.nn.factors import Factors
from sketchrnn.nn.scratch import aligned, scratch
from sketchrnn.nn.tile import IS_AMD, IS_FAST, LINE, WIDTH

Rounding = torch.dtype | None

# Blocks of this many rows stay in cache, and repeat a shape, for each of which oneDNN compiles a kernel.
_BLOCK = 512
_BAND = 144  # rows, or columns of a strip, that `gemm` keeps in cache while a whole weight goes by
# Up to so many multiplications, one core is done sooner than several, which must meet at every step.
_SMALL: dict[Rounding, int] = {torch.int16: 20_000_000, None: 5_000_000 if IS_AMD else 0}


class Panels:
    """A weight laid out for `gemm.multiply`."""

    def __init__(self, weight: Tensor, rounding: Rounding = None) -> None:
        self.columns, self.is_whole = len(weight), len(weight) % WIDTH == 0
        count, depth = -(-len(weight) // WIDTH), -(-weight.shape[1] // (2 if rounding == torch.int16 else 1))
        words = torch.from_numpy(aligned(count * depth * WIDTH)).view(count, depth, WIDTH)
        words[-1:] = 0  # the columns that the last panel has to spare
        self.panels = _factors(words, count * WIDTH, rounding)
        self.band = _factors(words.new_empty(_BAND, depth + LINE), _BAND, rounding)  # wider, or rows evict one another
        if weight.stride(1) == 1:
            gemm.lay_out_transposed(_array(weight), self.panels, self.band)
        else:
            gemm.lay_out(_array(weight.T), np.arange(weight.shape[1]), self.panels)

    def __call__(self, x: Tensor) -> Tensor:
        out = np.empty((len(x), len(self.panels.scales)), np.float32)
        gemm.multiply(_array(x), self.panels, self.band, out[:0], out)
        return torch.from_numpy(out[:, : self.columns])


def _factors(room: Tensor, vectors: int, rounding: Rounding) -> Factors:
    return Factors(
        room.numpy().view(np.uint32 if rounding == torch.int16 else np.float32), np.ones(vectors, np.float32)
    )


def _array(x: Tensor) -> np.ndarray:
    return x.detach().contiguous().numpy()


def matmul_by(weight: Tensor, *, rows: int, rounding: Rounding = None) -> Callable[[Tensor], Tensor]:
    """`x -> x @ weight.T`, made ready for many calls with about that many rows. In bf16, the result is too."""
    is_small = rows * weight.numel() <= _SMALL.get(rounding, 0)
    if _suits_gemm(weight, rounding) and (is_small or torch.get_num_threads() == 1):
        return Panels(weight, rounding)
    dtype = _float_type(weight, rounding)
    weight = weight.detach().to(dtype)
    if rows > 1 and onednn.suits(weight):
        packed = onednn.pack_linear(weight, rows)
        return lambda x: onednn.linear(x.to(dtype), packed)
    turned = weight.T
    return lambda x: torch.mm(x.to(dtype), turned)


def _float_type(x: Tensor, rounding: Rounding) -> torch.dtype:
    return torch.bfloat16 if rounding == torch.bfloat16 else x.dtype


def _suits_gemm(x: Tensor, rounding: Rounding) -> bool:
    return IS_FAST and x.is_cpu and _float_type(x, rounding) == torch.float32


def _is_for_gemm(x: Tensor, rounding: Rounding) -> bool:
    return (rounding == torch.int16 or IS_AMD) and _suits_gemm(x, rounding) and torch.get_num_threads() == 1


def _is_for_onednn(x: Tensor, rounding: Rounding) -> bool:
    return (rounding == torch.bfloat16 or IS_AMD) and onednn.suits(x.new_empty(0, dtype=_float_type(x, rounding)))


def project(x: Tensor, weight: Tensor, *, rounding: Rounding = None) -> Tensor:
    """`x @ weight.T` for very many rows."""
    if _is_for_gemm(x, rounding):
        return Panels(weight, rounding)(x)
    if not _is_for_onednn(x, rounding):
        return x @ weight.T
    multiply, out = matmul_by(weight, rows=_BLOCK, rounding=rounding), x.new_empty(len(x), len(weight))
    for block, into in zip(x.split(_BLOCK), out.split(_BLOCK), strict=True):
        into.copy_(multiply(_rounded(block))[: len(block)])
    return out


def outer_sum(a: Tensor, b: Tensor, b_rows: Tensor | None = None, *, rounding: Rounding = None) -> Tensor:
    """`a.T @ b[b_rows]`: a weight's gradient over very many rows. `b` is transposed, so make it the narrower."""
    if _is_for_gemm(a, rounding):
        return _outer_sum_by_gemm(a, b, torch.arange(len(b)) if b_rows is None else b_rows, rounding)
    if not _is_for_onednn(a, rounding):
        return a.T @ (b if b_rows is None else torch.index_select(b, 0, b_rows, out=scratch(b, len(a), b.shape[1])))
    dtype = _float_type(a, rounding)
    total = a.new_zeros(b.shape[1], a.shape[1])  # blocks add up in float32, however they are multiplied
    for start in range(0, len(a), _BLOCK):
        span = slice(start, start + _BLOCK)
        block = b[span] if b_rows is None else b.index_select(0, b_rows[span])
        total += onednn.linear(_rounded(block.to(dtype)).T, _rounded(a[span].to(dtype)).contiguous().T)
    return total.T


def _outer_sum_by_gemm(a: Tensor, b: Tensor, b_rows: Tensor, rounding: Rounding) -> Tensor:
    count = -(-b.shape[1] // WIDTH)
    strip = _factors(scratch(a, _BLOCK, _BAND), a.shape[1], rounding)
    panels = _factors(scratch(a, count, _BLOCK, WIDTH).zero_(), count * WIDTH, rounding)
    out = a.new_empty(a.shape[1], count * WIDTH)
    gemm.outer_sum(_array(a), np.arange(len(a)), _array(b), _array(b_rows), strip, panels, out.numpy())
    return out[:, : b.shape[1]]


def _rounded(block: Tensor) -> Tensor:
    return nn.functional.pad(block, (0, 0, 0, -len(block) % 64)) if len(block) % 64 else block


class _Project(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, rounding: Rounding) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.rounding = rounding
        return project(x, weight)

    @staticmethod
    def backward(ctx: Any, *d_outs: Tensor) -> tuple[Tensor | None, Tensor, None]:
        (d_out,), (x, weight), rounding = d_outs, ctx.saved_tensors, ctx.rounding
        d_x = project(d_out, weight.T, rounding=rounding) if ctx.needs_input_grad[0] else None
        if x.shape[1] < d_out.shape[1]:
            return d_x, outer_sum(d_out, x, rounding=rounding), None
        return d_x, outer_sum(x, d_out, rounding=rounding).T, None


class Linear(nn.Linear):
    """For layers that see every point."""

    rounding: Rounding = None  # for its gradients alone: a mixture's means need all their bits

    def forward(self, input: Tensor) -> Tensor:
        if torch.compiler.is_compiling() or not input.is_cpu or len(input) < _BLOCK:
            return super().forward(input)
        return _Project.apply(input, self.weight, self.rounding) + self.bias
