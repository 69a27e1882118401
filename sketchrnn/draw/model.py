"""A trained SketchRNN, as its users see it."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from lightning_utilities import apply_to_collection
from numpy.typing import ArrayLike
from torch import Tensor

from sketchrnn.collage.critic import Critic
from sketchrnn.collage.kind import Kind
from sketchrnn.draw import magenta, onnx_step, passes
from sketchrnn.draw.architecture import Architecture, Habits
from sketchrnn.draw.choosing import (
    USUAL,
    Chooser,
    class_shares,
    dealt,
    likeliest_place,
    likeliest_size,
    likeliest_z,
    nearest_to,
    oddness,
    ranked,
)
from sketchrnn.draw.guard import check_for_inference
from sketchrnn.draw.input_transform import InputTransform
from sketchrnn.draw.latent import Prior, near, slerp
from sketchrnn.draw.network import Losses, Network
from sketchrnn.draw.sampler import unroll
from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.drawing import Drawing, Floats, spread
from sketchrnn.ink.seeds import generators
from sketchrnn.ink.stroke3 import to_stroke3

_NOTHING = np.empty((0, 3))
_TRIES = 12  # drawings for each that is kept, where a model chooses
_RELATIVE = Augment(scale=0.08, rotate=3, warp=0.015)


class SketchRNN:
    """Every method that draws is seeded, and gives drawings at the data's scale.

    A low `temperature` is tidy; at 1, drawings vary as the data does. By default it is the model's own.
    `max_points` is twice the longest training drawing unless given. `label` is one of `labels`.
    """

    task = "draw"

    def __init__(self, network: Network, *, kind: Kind | None = None, temperature: float = 0.4) -> None:
        self.network, self._prior = network.eval(), Prior(network.encoding.latent_size)
        self.kind, self.temperature = kind, temperature
        self.critic: Chooser | None = None

    @classmethod
    def from_checkpoint(cls, content: dict[str, Any], device: str = "cpu") -> "SketchRNN":
        with torch.device("meta"):  # the weights are about to be replaced
            network = Network(Architecture(**content["architecture"]), Habits(**content["habits"]))
        network.load_state_dict(content["weights"], assign=True)
        if network.float().to(device).device.type == "cuda":
            check_for_inference(network)
        extras = {name: content.get(name) for name in ("codes", "kind", "critic")}
        extras = apply_to_collection(extras, Tensor, Tensor.numpy)
        kind = Kind.from_plain(extras["kind"]) if extras["kind"] else None
        model = cls(network, kind=kind, temperature=float(content.get("temperature", 0.4)))
        model._prior = replace(model._prior, codes=extras["codes"], labels=content.get("code_labels", ()))
        model.critic = Critic.from_plain(extras["critic"]) if extras["critic"] else None
        return model

    def to_checkpoint(self) -> dict[str, Any]:
        net, prior = self.network, self._prior
        content: dict[str, Any] = {"task": self.task, "architecture": asdict(net.config), "habits": asdict(net.habits)}
        content |= {"temperature": self.temperature}
        if prior.codes is not None:
            content |= {"codes": prior.codes, "code_labels": list(prior.labels)}
        if self.kind:
            content["kind"] = asdict(self.kind)
        if isinstance(self.critic, Critic):
            content["critic"] = asdict(self.critic)
        elif self.critic:
            content["judged"] = True  # by the bundled classifier, which `load` gives it
        return apply_to_collection(content, np.ndarray, torch.from_numpy) | {"weights": net.state_dict()}

    def to_onnx(self) -> bytes:
        return onnx_step.to_onnx(self.network)

    def to_magenta(self, name: str) -> str:
        return magenta.to_magenta(self.network, name)

    def fit_prior(self, training: Drawings) -> bool:
        """Sample near the z of these drawings from now on, if the architecture asks for that.

        A z that carries real choices, such as which way round a head goes, leaves gaps in the normal prior
        where the decoder has never been.
        """
        config = self.network.config
        if config.encoder and config.codes:
            places: dict[str | None, list[int]] = {}
            for place, label in enumerate(training.notes("label") if self.labels else [None] * len(training)):
                places.setdefault(label, []).append(place)
            each = max(config.codes // len(places), 1)
            chosen = [training[place] for own in places.values() for place in spread(own, each)]
            labels = [drawing.label or "" for drawing in chosen] if self.labels else []
            self._prior = replace(self._prior, codes=passes.encode(self.network, chosen, noise=1), labels=labels)
        return self._prior.codes is not None

    @property
    def labels(self) -> list[str]:
        """The classes that it can be asked for."""
        return list(self.network.encoding.class_ids)

    def sample(
        self,
        n: int = 16,
        temperature: float | None = None,
        seed: int = 0,
        *,
        label: str | None = None,
        max_points: int | None = None,
    ) -> list[Drawing]:
        """New drawings. With no `label`, a model with classes picks one for each."""
        rngs = generators(n, seed)
        labels = [str(rng.choice(self.labels)) if self.labels and label is None else label for rng in rngs]
        return self._draw(self._prior(rngs, labels), labels, rngs, temperature, max_points)

    def complete(
        self, drawing: Drawing, n: int = 4, temperature: float | None = None, seed: int = 0, *,
        label: str | dict[str, float] | None = None, max_points: int | None = None, size: float | None = None,
        lift: bool = True, may_end: bool = False, choose: bool = True,
    ) -> list[Drawing]:  # fmt: skip
        """The drawing, unchanged, followed by each of `n` endings, in its own units.

        `size` is the `finished_size` unless given. The endings are shared among the classes that it `recognises`,
        unless `label` gives one, or other shares. With `lift=False` the last stroke goes on. With `may_end`, an
        ending may be empty. Unless `choose` is off, a model with a critic draws more, and keeps the best.
        """
        rngs, habits = generators(self.tries(n) if choose else n, seed), self.network.habits
        if not rngs:
            return []
        shares, known = (label, None) if isinstance(label, dict) else (None, self._label(drawing, label))
        transform = self._placed(drawing, known, size)
        if self.labels and not (known or shares):
            shares = class_shares(self.network, self._prior, transform)
        labels = dealt(shares, len(rngs)) if shares else [known] * len(rngs)
        z = likeliest_z(self.network, self._prior, transform, labels, rngs)
        given = to_stroke3(transform.native)
        # A model of single lines has never seen the pen come down again.
        given[-1, 2] = lift and habits.mean_strokes > 1.05
        drawn = self._draw(z, labels, rngs, temperature, max_points, given, may_end=may_end)
        return [transform.ended(whole) for whole in (self.best(drawn, n) if self.critic and choose else drawn)]

    def finished_size(self, drawing: Drawing, label: str | None = None) -> float:
        """How large a drawing that begins so is likely to become, in its own units."""
        net = self.network
        if net.config.anywhere and drawing.stroke_count and drawing.size:
            return likeliest_size(net, self._prior, drawing, label)
        return net.habits.size / float(InputTransform.beginning(drawing, net.habits, None).zoom)

    def recognises(self, drawing: Drawing, *, size: float | None = None) -> dict[str, float]:
        """For each of `labels`, the chance that the drawing is the beginning of one, likeliest first."""
        return class_shares(self.network, self._prior, self._placed(drawing, None, size)) if self.labels else {}

    def encode(self, drawings: Drawing | Sequence[Drawing]) -> Floats:
        """The mean of z: one vector for one drawing, or a row for each of many, in the data's own units."""
        return self.encode([drawings])[0] if isinstance(drawings, Drawing) else passes.encode(self.network, drawings)

    def decode(
        self,
        z: ArrayLike,
        temperature: float | None = None,
        seed: int = 0,
        *,
        label: str | None = None,
        max_points: int | None = None,
    ) -> list[Drawing]:
        """A drawing for each row of `z`."""
        rows, size = np.atleast_2d(np.asarray(z, np.float32)), self.network.encoding.latent_size
        require(rows.shape[1:] == (size,) and np.isfinite(rows).all(), f"z must be rows of {size} finite numbers.")
        return self._draw(rows, [label] * len(rows), generators(len(rows), seed), temperature, max_points)

    def vary(
        self,
        drawing: Drawing,
        n: int = 8,
        temperature: float | None = None,
        seed: int = 0,
        *,
        amount: float = 0.5,
        **options: Any,
    ) -> list[Drawing]:
        """Drawings like this one, which may be of any size. `amount` runs from 0, a reconstruction, to 1, anything."""
        require(0 <= amount <= 1, f"amount must be from 0 to 1, not {amount}.")
        native, options["label"] = self._native(drawing), self._label(drawing, options.get("label"))
        if amount and (self.network.config.layout or not self.network.encoder):
            return [self._redrawn(native, amount, rng, temperature, **options) for rng in generators(n, seed)]
        z = self.encode(native)
        rows = near(z, self._prior(generators(n, seed + 1), [options["label"]] * n), amount)
        return self.decode(rows, temperature, seed, **options)

    def reconstruct(
        self, drawing: Drawing, n: int = 1, temperature: float = 0.1, seed: int = 0, **options: Any
    ) -> list[Drawing]:
        return self.vary(drawing, n, temperature, seed, amount=0, **options)

    def interpolate(
        self, first: Drawing, last: Drawing, n: int = 10, temperature: float = 0.1, seed: int = 0, *,
        label: str | None = None, max_points: int | None = None,
    ) -> list[Drawing]:  # fmt: skip
        """From one drawing to another along the sphere. All share their randomness, so only z differs."""
        ends = self.encode([self._native(drawing) for drawing in (first, last)])
        labels = [self._label(first if 2 * i < n else last, label) for i in range(n)]
        rngs = [generators(1, seed)[0] for _ in generators(n, seed)]
        return self._draw(slerp(ends[0], ends[1], np.linspace(0, 1, n)), labels, rngs, temperature, max_points)

    def temperature_grid(
        self, temperatures: Sequence[float], n: int = 8, seed: int = 0, **options: Any
    ) -> list[list[Drawing]]:
        """A row for each temperature. A column shares its z and its randomness."""
        return [self.sample(n, temperature, seed, **options) for temperature in temperatures]

    def best(self, drawings: Sequence[Drawing], n: int) -> list[Drawing]:
        """By the model's critic if it has one, and else the likeliest of the usual length and size."""
        if self.critic and drawings:
            order = self.critic.best(drawings, n, oddness(self.network.habits, drawings) > USUAL)
        else:
            order = ranked(self.network, drawings)
        return [drawings[i] for i in order[:n]]

    def tries(self, n: int) -> int:
        """How many to draw for the best `n`: more only if it has a critic."""
        return max(n, min(_TRIES * n, 20_000)) if self.critic else n

    def losses(self, drawings: Sequence[Drawing]) -> Losses:
        """What each drawing costs, in nats."""
        return passes.losses(self.network, drawings)

    def _placed(self, drawing: Drawing, label: str | None, size: float | None) -> InputTransform:
        net, size = self.network, self.finished_size(drawing, label) if size is None else size
        placings = InputTransform.beginning(drawing, net.habits, size).placings(net.habits, self.kind)
        return likeliest_place(net, self._prior, placings, label) if len(placings) > 1 else placings[0]

    def _native(self, drawing: Drawing) -> Drawing:
        require(drawing.stroke_count, "The given drawing has no points.")
        return self.kind.form(drawing) if self.kind else InputTransform.whole(drawing, self.network.habits).native

    def _redrawn(
        self, native: Drawing, amount: float, rng: np.random.Generator, temperature: float | None, *,
        label: str | None, max_points: int | None = None,
    ) -> Drawing:  # fmt: skip
        """Where z holds little of a drawing, it bends the drawing, and draws the last part of its line anew."""
        rows = to_stroke3(_RELATIVE(native, rng))
        given, tries = rows[: int((1 - amount) * len(rows))], 4 * _TRIES
        rngs, labels = rng.spawn(tries), [label] * tries
        z = self._prior(rngs, labels)
        z = near(self.encode(native), z, amount) if self.network.encoder else z
        drawn = self._draw(z, labels, rngs, temperature, max_points, given)
        return nearest_to(native, self.best(drawn, _TRIES // 2))

    def _label(self, drawing: Drawing, label: str | None) -> str | None:
        return drawing.label if label is None and drawing.label in self.labels else label

    def _draw(
        self, z: Floats, labels: Sequence[str | None], rngs: list[np.random.Generator],
        temperature: float | None, max_points: int | None, given: Floats = _NOTHING, *, may_end: bool = False,
    ) -> list[Drawing]:  # fmt: skip
        net, known = self.network, self.network.encoding.class_ids
        temperature = self.temperature if temperature is None else temperature
        require(0 <= temperature < math.inf, f"temperature must be 0 or more, not {temperature}.")
        max_points = 2 * net.habits.longest if max_points is None else max_points
        require(1 <= max_points <= 200_000, f"max_points must be from 1 to 200,000, not {max_points}.")
        for label in set(labels) - {None}:
            require(label in known, f"This model has no class {label}. It has: {', '.join(known) or 'none'}.")
        latents = torch.tensor(z, dtype=torch.float32, device=net.device)
        class_ids = torch.tensor([known.get(label or "", 0) for label in labels], device=net.device)
        options: dict[str, Any] = {"temperature": float(temperature), "max_points": max_points}
        drawn = unroll(net, latents, class_ids, rngs, given=given, may_end=may_end, **options)
        return [replace(d, label=label) if label else d for d, label in zip(drawn, labels, strict=True)]
