"""Keep NumPy's decompositions quick on a busy machine."""

from contextlib import AbstractContextManager


def on_one_thread() -> AbstractContextManager[object]:
    """BLAS's threads spin for one another at every column, which beside a training takes tens of times as long."""
    from threadpoolctl import threadpool_limits  # which plain training does without

    return threadpool_limits(1, "blas")
