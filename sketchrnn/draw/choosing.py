"""Choose by likelihood: a beginning's size, place, class and z, and which drawings are best."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from sketchrnn.draw import passes
from sketchrnn.draw.architecture import Habits
from sketchrnn.draw.input_transform import InputTransform
from sketchrnn.draw.latent import Prior
from sketchrnn.draw.network import Network
from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints
from sketchrnn.ink.raster import rasterise
from sketchrnn.ink.seeds import generators
from sketchrnn.ink.stroke3 import to_stroke3

USUAL = 0.4  # oddness
_TRIES = 12  # values of z for each ending
_POINTS_TO_PLACE, _POINTS_TO_CHOOSE_Z = 24, 64  # every try costs so many steps, however long the beginning
_SHARES, _MIDDLE_SHARE = np.geomspace(0.2, 1, 8), 0.6  # of a finished drawing's size, that its beginning may have


class Chooser(Protocol):
    def best(self, drawings: Sequence[Drawing], n: int, is_odd: Flags) -> Ints:
        """The places of the `n` to keep, best first."""


def likeliest_size(network: Network, prior: Prior, drawing: Drawing, label: str | None) -> float:
    """Of the finished drawing, in its own units. Only the same points can be compared, so all sizes share them."""
    middle = InputTransform.beginning(drawing, network.habits, drawing.size / _MIDDLE_SHARE)
    best = likeliest_place(network, prior, [middle.zoomed(share / _MIDDLE_SHARE) for share in _SHARES], label)
    return network.habits.size / float(best.zoom)


def likeliest_place(
    network: Network, prior: Prior, placings: list[InputTransform], label: str | None
) -> InputTransform:
    if network.encoder:
        placings = placings * 3  # since z is not known either
    natives = [_first(placing.native, _POINTS_TO_PLACE, label) for placing in placings]
    nats = passes.nll(network, natives, prior(generators(len(natives), 0), [label] * len(natives)))
    # Densities compare only in the user's own units.
    zooms = np.array([np.log(np.abs(placing.zoom)).mean() for placing in placings])
    return placings[(nats - 2 * (len(natives[0].points) - 1) * zooms).argmin()]


def class_shares(network: Network, prior: Prior, beginning: InputTransform) -> dict[str, float]:
    """How likely each class is to begin so, likeliest first."""
    labels, tries = list(network.encoding.class_ids), 3 if network.encoder else 1
    natives = [_first(beginning.native, _POINTS_TO_CHOOSE_Z, label) for label in labels * tries]
    nats = passes.nll(network, natives, prior(generators(len(natives), 0), labels * tries)).reshape(tries, -1)
    shares = np.exp(nats.min() - nats).sum(0)
    return {labels[i]: float(shares[i] / shares.sum()) for i in np.argsort(-shares, kind="stable")}


def dealt(shares: dict[str, float], count: int) -> list[str | None]:
    """So many labels, in proportion to their shares and in their order."""
    labels, ends = list(shares), np.cumsum(list(shares.values()))
    return [labels[i] for i in ends.searchsorted(ends[-1] * np.arange(count) / count, "right")]


def likeliest_z(
    network: Network, prior: Prior, beginning: InputTransform, labels: Sequence[str | None],
    rngs: list[np.random.Generator],
) -> Floats:  # fmt: skip
    """For each generator and its label, the best of a few draws."""
    if not network.encoder:
        return np.empty((len(rngs), 0))
    each = [label for label in labels for _ in range(_TRIES)]
    z = prior([rng for rng in rngs for _ in range(_TRIES)], each)
    nats = passes.nll(network, [_first(beginning.native, _POINTS_TO_CHOOSE_Z, label) for label in each], z)
    return z[_TRIES * np.arange(len(rngs)) + nats.reshape(-1, _TRIES).argmin(1)]


def ranked(network: Network, drawings: Sequence[Drawing]) -> Ints:
    """The likeliest first, and those of unusual length or size last."""
    losses, habits = passes.losses(network, drawings), network.habits
    nats = ((losses.offsets + losses.pen + losses.kl) / losses.points).numpy()
    # Tiny moves have a high density whatever they draw, so measure each move in its own length.
    nats -= [np.log(np.square(to_stroke3(d)[:, :2]).sum(1) + (habits.scale / 10) ** 2).mean() for d in drawings]
    return np.lexsort((nats, np.maximum(oddness(habits, drawings), USUAL)))


def oddness(habits: Habits, drawings: Sequence[Drawing]) -> Floats:
    """How far each is from the usual number of points or size, as a log."""
    points, sizes = np.array([(len(drawing.points), drawing.size) for drawing in drawings]).reshape(-1, 2).clip(1e-9).T
    return np.maximum(abs(np.log(points / habits.mean_points)), 2 * abs(np.log(sizes / habits.size)))


def nearest_to(target: Drawing, drawings: Sequence[Drawing]) -> Drawing:
    picture = rasterise(target)
    return min(drawings, key=lambda drawing: float(np.square(rasterise(drawing) - picture).sum()))


def _first(drawing: Drawing, points: int, label: str | None) -> Drawing:
    return replace(drawing.where(np.arange(len(drawing.points)) < points), label=label)
