"""The LightningModule that trains a SketchRNN."""

import gc
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from sketchrnn.draw.batch import Shard
from sketchrnn.draw.config import DrawSettings
from sketchrnn.draw.data import DrawDataModule
from sketchrnn.draw.encoders import LayoutEncoder
from sketchrnn.draw.graphs import cuda_capture
from sketchrnn.draw.guard import Guarded, check_for_inference
from sketchrnn.draw.metrics import as_in_the_paper, per_point, totals_of
from sketchrnn.draw.model import SketchRNN
from sketchrnn.draw.network import Losses, Network
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.nn.recurrence import configure
from sketchrnn.report.sheet import write_picture, write_sheet
from sketchrnn.train.module import TaskModule, Totals
from sketchrnn.train.ranks import summed, world_size

_TEMPERATURES = 0.2, 0.3, 0.5
_ROUNDINGS = {"auto": torch.int16, "bf16": torch.bfloat16}
_JUDGED, _LAYOUTS = 256, 8000


class DrawModule(TaskModule):
    model_type, settings_type = SketchRNN, DrawSettings
    sharded, shows_data, devices = True, False, ("cpu", "cuda", "mps")
    _graphed: Guarded | None = None

    def __init__(self, model: SketchRNN, settings: DrawSettings) -> None:
        super().__init__(model, settings)
        self.kind, self.temperature = model.kind, model.temperature
        self.network.jump_weight = settings.objective.jumps
        self.monitor = "unlikeness" if settings.choose else settings.objective.pick_by

    @classmethod
    def from_config(cls, settings: DrawSettings, data: DrawDataModule, pretrained: SketchRNN | None = None) -> Self:
        network = Network(settings.model, data.habits)
        if pretrained:
            weights = pretrained.network.state_dict()
            if pretrained.network.encoding.class_ids != network.encoding.class_ids:  # other classes start afresh
                weights.pop("from_kind.weight", None)
            network.load_state_dict(weights, strict=False)
        elif isinstance(network.encoder, LayoutEncoder):
            network.encoder.fit(spread(data.typical, _LAYOUTS))
        return cls(SketchRNN(network, kind=data.kind, temperature=settings.own_temperature), settings)

    def model(self) -> SketchRNN:
        return SketchRNN(self.ema, kind=self.kind, temperature=self.temperature)

    def on_fit_start(self) -> None:
        is_bf16 = self.settings.precision == "bf16"
        configure(self.network, rounding=_ROUNDINGS.get(self.settings.precision))
        if self.device.type == "cuda":
            check_for_inference(self.model().network)
            self._graphed = Guarded(self.network, cuda_capture, tolerance=0.1 if is_bf16 else 0.02)

    def teardown(self, stage: str) -> None:
        if self._graphed:
            self._graphed = None
            gc.collect()  # its graphs must be gone before the next run captures any

    def loss(self, batch: list[Shard]) -> tuple[Tensor, Totals]:
        losses = (self._graphed or self.network)(batch)
        # Means over the whole batch. DDP averages the ranks' gradients, so each rank's share counts that many times.
        own = torch.stack([*losses, torch.ones_like(losses.kl)]).sum(1)
        *sums, count = summed(own, self.device) + world_size() * (own - own.detach())
        reconstruction, kl = self.terms(Losses(*(total / count for total in sums)))
        self.kl_weight = self.settings.objective.kl_weight(self.global_step)
        return reconstruction + self.kl_weight * kl, totals_of(losses) | {"L_R": reconstruction, "L_KL": kl}

    def terms(self, means: Losses) -> tuple[Tensor, Tensor]:
        """L_R and L_KL from the means of a batch. Neither is divided by that batch's own lengths."""
        objective, habits, latent = self.settings.objective, self.network.habits, self.network.encoding.latent_size
        reconstruction = means.offsets + means.pen - 2 * math.log(habits.scale) * means.points
        kl = means.kl.clamp(min=max(objective.kl_floor * latent, objective.free_nats)) if latent else means.kl
        if objective.per == "longest":
            return reconstruction / habits.longest, kl / max(latent, 1)
        return reconstruction / habits.mean_points, kl / habits.mean_points

    def train_metrics(self, totals: Totals) -> dict[str, float]:
        self.log("kl_weight", self.kl_weight)
        return per_point(totals) | {name: float(totals[name] / totals["batches"]) for name in ("L_R", "L_KL")}

    def validation_totals(self, drawings: Sequence[Drawing]) -> Totals:
        return totals_of(self.model().losses(drawings))

    def validation_metrics(self, totals: Totals) -> dict[str, float]:
        reconstruction, kl = self.terms(Losses(*(totals[name] / totals["drawings"] for name in Losses._fields)))
        metrics = per_point(totals) | as_in_the_paper(totals, self.network)
        metrics["loss"] = float(reconstruction + self.settings.objective.kl_end * kl)
        return metrics | (self._by_pictures() if self.settings.choose else {})

    def _by_pictures(self) -> dict[str, float]:
        """The temperature whose samples agree best becomes the model's own. Unlikeness is the mean over all."""
        model, data = self.model(), self.trainer.datamodule  # type: ignore[attr-defined]
        model.fit_prior(data.typical)
        count = min(_JUDGED, len(data.dataset.lengths))
        scores = {warmth: data.critic.metrics(model.sample(count, warmth)) for warmth in _TEMPERATURES}
        self.temperature = max(scores, key=lambda warmth: scores[warmth]["agreement"])
        unlikeness = sum(each["unlikeness"] for each in scores.values()) / len(scores)
        return scores[self.temperature] | {"unlikeness": unlikeness, "temperature": self.temperature}

    def finish(self, model: SketchRNN, data: DrawDataModule, *, final: bool) -> bool:
        has_codes = model.fit_prior(data.typical)
        model.critic = data.critic if final and self.settings.choose else None
        return has_codes or model.critic is not None

    def write_picture(self, model: SketchRNN, valid: Drawings, path: Path, *, final: bool) -> Path:
        count, temperature = 24 if final else 16, None if self.settings.choose else self.settings.temperature
        drawings = model.sample(model.tries(count), temperature)
        drawings = model.best(drawings, count) if model.critic else drawings
        picture = write_picture(path, drawings[:16])
        if final:
            write_sheet(path.with_suffix(".svg"), drawings, columns=6)
        return picture
