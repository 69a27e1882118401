"""How likely a SketchRNN finds drawings."""

import math
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from sketchrnn.draw.model import SketchRNN
from sketchrnn.draw.network import Losses, Network
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.measures import Measure


def scorable(model: SketchRNN, drawings: Drawings, *_: Any) -> Drawings:
    return drawings


def measures(model: SketchRNN, drawings: Sequence[Drawing]) -> dict[str, Measure]:
    offsets, pen, kl, points = (part.numpy() for part in model.losses(drawings))
    parts = {"nll": offsets + pen + kl, "offsets": offsets, "pen": pen, "kl": kl}
    return {name: Measure(nats, points) for name, nats in parts.items()}


def metrics(model: SketchRNN, drawings: Sequence[Drawing]) -> dict[str, Any]:
    totals = totals_of(model.losses(drawings))
    return {"points": int(totals["points"]), **per_point(totals), **as_in_the_paper(totals, model.network)}


def totals_of(losses: Losses) -> dict[str, Any]:
    """Sums that add up over batches and devices."""
    return {name: each.detach().sum() for name, each in losses._asdict().items()} | {"drawings": len(losses.kl)}


def per_point(totals: dict[str, Tensor]) -> dict[str, float]:
    """`nll` and its parts, in nats for each real point."""
    parts = {name: float(totals[name] / totals["points"]) for name in ("offsets", "pen", "kl")}
    return {"nll": sum(parts.values()), **parts}


def as_in_the_paper(totals: dict[str, Tensor], network: Network) -> dict[str, float]:
    """L_R is of normalised offsets, over the length of the longest training drawing. L_KL is for one dimension of z."""
    habits, drawings = network.habits, totals["drawings"]
    nats = totals["offsets"] + totals["pen"] - 2 * math.log(habits.scale) * totals["points"]
    kl = totals["kl"] / max(network.encoding.latent_size, 1)
    return {"L_R": float(nats / drawings / habits.longest), "L_KL": float(kl / drawings)}
