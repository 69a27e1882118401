"""Which drawings share a batch."""

from collections.abc import Iterator

import numpy as np

from sketchrnn.ink.drawing import Ints


def epoch_batches(lengths: Ints, batch_size: int, bucket: int, *, seed: int, epoch: int) -> Ints:
    """One epoch as rows of indices, decided by the arguments alone, so that a resumed run sees the same.

    Every `bucket` batches are sorted by length together. The last batch is topped up from the first.
    """
    rng = np.random.default_rng([seed, epoch])
    batch_size = min(batch_size, len(lengths))
    order = np.resize(rng.permutation(len(lengths)), -(-len(lengths) // batch_size) * batch_size)
    if bucket > 1:
        order = order[np.lexsort((lengths[order], np.arange(len(order)) // (bucket * batch_size)))]
    return rng.permutation(order.reshape(-1, batch_size))


def by_length(lengths: Ints, *, points: int = 10_000) -> Iterator[Ints]:
    """Every index once, in batches of like length that hold about `points` points and at most 100 drawings."""
    order = np.argsort(lengths, kind="stable")
    if len(order):
        yield from np.split(order, np.flatnonzero(np.diff(lengths[order].clip(points / 100).cumsum() // points)) + 1)
