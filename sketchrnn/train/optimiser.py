"""What happens to a network's weights at each step."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import get_ema_multi_avg_fn

from sketchrnn.nn.muon import MuonAdamW
from sketchrnn.nn.recurrence import LSTM
from sketchrnn.train.settings import Optim


def build_optimiser(network: nn.Module, optim: Optim) -> torch.optim.Optimizer:
    """A group's `initial_lr` is its multiple of the schedule's rate."""
    plain: dict[str, Any] = {"params": [], "initial_lr": 1.0, "weight_decay": 0.0}
    decayed: dict[str, Any] = plain | {"params": [], "weight_decay": optim.weight_decay}
    recurrent = {f"{name}.weight" for name, layer in network.named_modules() if isinstance(layer, LSTM)}
    multiple = optim.muon_recurrent if recurrent else optim.muon  # no network has convolutions too
    muon: dict[str, Any] = decayed | {"params": [], "initial_lr": multiple, "muon": True}
    for name, parameter in network.named_parameters():
        if (optim.muon and parameter.ndim == 4) or (optim.muon_recurrent and name in recurrent):
            muon["params"].append(parameter)
        elif name.endswith("weight") and parameter.ndim > 1:
            decayed["params"].append(parameter)
        elif parameter.numel():  # a layer without norms has no gains
            plain["params"].append(parameter)
    if optim.muon or optim.muon_recurrent:
        return MuonAdamW([plain, decayed, muon], fused=True)
    return torch.optim.AdamW([plain, decayed], fused=True)


def build_scheduler(optimiser: torch.optim.Optimizer, optim: Optim, step: int) -> LambdaLR:
    return LambdaLR(optimiser, lambda step: optim.rate_at(step), last_epoch=step - 1)


def clear_bad_gradients(network: nn.Module) -> None:
    """One bad batch must not poison the weights. Masking, unlike an `if`, does not wait for the device."""
    gradients = [p.grad for p in network.parameters() if p.grad is not None]
    bad = ~torch.stack([gradient.sum() for gradient in gradients]).sum().isfinite()
    if not bad.is_cpu or bad:
        for gradient in gradients:
            gradient.masked_fill_(bad, 0)


def update_ema(ema: nn.Module, network: nn.Module, decay: float, step: int) -> None:
    # A short memory at first, or the average would be stuck near the random start.
    get_ema_multi_avg_fn(min(decay, step / (step + 10)))(_moving(ema), _moving(network), step)


def _moving(network: nn.Module) -> list[Tensor]:
    return [*network.parameters(), *(buffer for name, buffer in network.named_buffers() if ".running_" in name)]
