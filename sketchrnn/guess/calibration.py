"""Choose the temperature, and the lean away from common classes, that fit the validation drawings best."""

from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from sketchrnn.guess.network import Classifier

_TEMPERATURES, _LEANS = torch.logspace(-1, 2, 61, base=2).tolist(), torch.linspace(-0.2, 1, 13).tolist()


class Calibration:
    """A grid of choices. Their losses add up over batches and ranks, so no logits are kept."""

    def __init__(self, network: Classifier, *, fixed: bool) -> None:
        self._network, self._is_balanced = network, bool(network.config.balance)
        self._lean = network.lean.item() if self._is_balanced else 0.0
        if fixed:
            self._choices = [(self._lean, network.temperature.item())]
        elif self._is_balanced:
            self._choices = list(product(_LEANS, _TEMPERATURES[:41]))
        else:
            self._choices = list(product([0.0], _TEMPERATURES))

    def nats(self, logits: Tensor, truth: Tensor) -> Tensor:
        """(choices, classes), from logits that have the network's present lean."""
        log_counts = self._network.log_counts.cpu() if self._is_balanced else 0
        plain, rows = logits + self._lean * log_counts, []
        for lean, temperature in self._choices:
            losses = cross_entropy((plain - lean * log_counts) / temperature, truth, reduction="none")
            rows.append(truth.bincount(losses, len(self._network.labels)))
        return torch.stack(rows)

    def apply_best(self, nats: Tensor, counts: Tensor) -> tuple[float, float]:
        """Returns its `nll` and temperature. For a balanced network, every class weighs the same."""
        nll = (nats / counts).nanmean(1) if self._is_balanced else nats.sum(1) / counts.sum()
        lean, temperature = self._choices[nll.argmin()]
        self._network.temperature.fill_(temperature)
        if self._is_balanced:
            self._network.lean.fill_(lean)
        return nll.min().item(), temperature
