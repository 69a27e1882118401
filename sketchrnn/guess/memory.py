"""What a classifier keeps of its classes, so that it can learn one more without their drawings."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Memory:
    """Each class's features, as normal distributions with one covariance."""

    means: Tensor  # (classes, features)
    spread: Tensor  # (features, features): normal noise times this has that covariance

    @classmethod
    def of(cls, features: Tensor, class_ids: Tensor, classes: int) -> "Memory":
        means = _means(features, class_ids, classes)
        variances, axes = torch.linalg.eigh((features - means[class_ids]).T.cov(correction=0))
        return cls(means.half(), (axes * variances.clamp(0).sqrt()).T.half().contiguous())

    def with_more(self, features: Tensor, class_ids: Tensor, classes: int) -> "Memory":
        """The classes that it has stay as they are."""
        new = _means(features, class_ids, classes)[len(self.means) :]
        return Memory(torch.cat([self.means, new.half()]), self.spread)

    def around(self, centres: Tensor) -> Tensor:
        """Features as unlike these as two doodles of one class are."""
        return centres + torch.randn_like(centres) @ self.spread.to(centres)


def _means(features: Tensor, class_ids: Tensor, classes: int) -> Tensor:
    sums = features.new_zeros(classes, features.shape[1]).index_add(0, class_ids, features)
    return sums / class_ids.bincount(minlength=classes).clamp(1)[:, None]
