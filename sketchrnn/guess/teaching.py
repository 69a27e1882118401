"""The loss that adds classes to a classifier from a few doodles, and changes nothing else."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from sketchrnn.guess.memory import Memory
from sketchrnn.guess.network import Classifier, own_side

_REHEARSED = 512  # remembered features at each step


def teaching_loss(
    network: Classifier, memory: Memory, taught: Tensor, features: Tensor, class_ids: Tensor, sides: Tensor
) -> tuple[Tensor, Tensor]:
    """The loss, and each doodle's nats. Only the `taught` classes' outputs learn, against remembered features."""

    def nats(centres: Tensor, truth: Tensor, sides: Tensor) -> Tensor:
        logits = network.tally(own_side(network.classify(memory.around(centres)), sides)) / network.temperature
        return cross_entropy(logits.where(taught, logits.detach()), truth, reduction="none")

    # With noise, a handful of doodles stand for a whole class, and are not learned by heart.
    shown = torch.arange(_REHEARSED // 4, device=sides.device) % len(sides)
    losses = nats(features[shown], class_ids[shown], sides[shown])
    old = torch.randint(len(memory.means), (_REHEARSED,), device=sides.device)
    old_sides = torch.randint(network.sides, (_REHEARSED,), device=sides.device)
    rehearsed = nats(memory.means.to(losses)[old], old, old_sides)
    return taught.sum() * losses.mean() + len(memory.means) * rehearsed.mean(), losses[: len(sides)]
