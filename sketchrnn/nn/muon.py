"""AdamW, with Muon for the groups that ask for it. torch's own Muon takes no convolutions."""

from typing import Any

import torch
from torch import Tensor

from sketchrnn.nn.precision import products_in
from sketchrnn.nn.shards import cores_taken_back

_MOMENTUM, _STEPS = 0.9, 4
_QUINTIC = 3.4445, -4.775, 2.0315  # Keller Jordan's coefficients


class MuonAdamW(torch.optim.AdamW):
    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad(), cores_taken_back(), products_in("float32"):
            for group in self.param_groups:
                for weight in group["params"] if group.get("muon") else ():
                    if weight.grad is None:  # frozen
                        continue
                    momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                    self.state[weight].setdefault("step", torch.zeros(()))  # AdamW looks for one on loading
                    update = _orthogonal(weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM))
                    weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])
                    weight.grad = None  # so that AdamW passes it over
        super().step()
        return loss


def _orthogonal(update: Tensor) -> Tensor:
    """Every singular value pushed towards 1, by Newton-Schulz steps.

    Each step multiplies by a polynomial of the small Gram matrix, so the wide one is multiplied only by their product.
    That needs float32: rounded further, the Gram matrix has negative eigenvalues, which the steps would blow up.
    """
    a, b, c = _QUINTIC
    if update.ndim == 2 and len(update) > update.shape[1]:  # the same, with a smaller Gram matrix
        return _orthogonal(update.T).T
    x = update.flatten(1) / (update.norm() + 1e-7)

    def polynomial(gram: Tensor) -> Tensor:
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        return factor

    gram = x @ x.T
    product = factor = polynomial(gram)
    for _ in range(_STEPS - 1):
        gram = factor @ gram @ factor
        factor = polynomial(gram)
        product = factor @ product
    return (product @ x).reshape_as(update)
