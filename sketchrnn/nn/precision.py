"""How exactly a network multiplies."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from sketchrnn.nn import onednn


def has_bf16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and onednn.has_bf16()


@contextmanager
def products_in(precision: str) -> Iterator[None]:
    """On CUDA, whatever is not in bf16 is in TF32, unless float32 is asked for."""
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    before = matmul.allow_tf32, cudnn.allow_tf32
    matmul.allow_tf32 = cudnn.allow_tf32 = precision != "float32"
    try:
        yield
    finally:
        matmul.allow_tf32, cudnn.allow_tf32 = before


@contextmanager
def without_denormals() -> Iterator[None]:
    """In this thread. The momentum of a dead unit decays to numbers that take a hundred times as long to multiply."""
    before = not torch.tensor(1e-30) * 1e-10
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(before)


def convolving_in(precision: str, device: torch.device) -> torch.autocast:
    halved = precision == "bf16" or (precision == "auto" and has_bf16(device))
    return torch.autocast(device.type if halved else "cpu", torch.bfloat16, enabled=halved)
