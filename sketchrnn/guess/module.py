"""The LightningModule that trains a classifier of doodles."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from sketchrnn.formats.drawings import Drawings
from sketchrnn.guess.calibration import Calibration
from sketchrnn.guess.config import GuessSettings
from sketchrnn.guess.data import GuessDataModule
from sketchrnn.guess.memory import Memory
from sketchrnn.guess.model import Guesser
from sketchrnn.guess.network import classifier_type, own_side
from sketchrnn.guess.stages import SCORED, scored_stages
from sketchrnn.guess.teaching import teaching_loss
from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.nn.precision import convolving_in
from sketchrnn.report.sheet import write_picture
from sketchrnn.train.module import TaskModule, Totals
from sketchrnn.train.settings import Optim

_REMEMBERED = 40  # drawings of each class


class GuessModule(TaskModule):
    """Each validation also finds the temperature that calibrates the model, and `nll` is taken at that.

    If the data lacks some of the model's classes, only the outputs for those that it has are trained, against
    features drawn from the model's memory. So nothing else changes.
    """

    model_type, settings_type = Guesser, GuessSettings

    def __init__(self, model: Guesser, settings: GuessSettings) -> None:
        super().__init__(model, settings)
        self.memory = model.memory
        self._taught: Tensor | None = None  # for each class, whether the data has it

    @classmethod
    def from_config(cls, settings: GuessSettings, data: GuessDataModule, pretrained: Guesser | None = None) -> Self:
        if pretrained and data.is_teaching:
            return cls(Guesser(pretrained.network.with_classes(data.labels), pretrained.memory), settings)
        network = classifier_type(settings.guess)(settings.guess, data.labels)
        if pretrained:
            weights = pretrained.network.state_dict()
            if pretrained.labels != network.labels:  # other classes start afresh
                weights = {name: w for name, w in weights.items() if not name.startswith(("heads", "log_counts"))}
            network.load_state_dict(weights, strict=False)
        if settings.guess.balance:
            network.log_counts = torch.tensor(data.dataset.counts).log()
        return cls(Guesser(network), settings)

    def model(self) -> Guesser:
        return Guesser(self.ema, self.memory)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        data = self.trainer.datamodule  # type: ignore[attr-defined]
        if isinstance(data, GuessDataModule) and data.is_teaching:
            self._taught = torch.tensor(data.dataset.counts > 0)
            for name, weight in self.network.named_parameters():
                weight.requires_grad_(name.startswith("heads"))

    def optim_settings(self) -> Optim:
        optim = self.settings.optim
        return optim if self._taught is None else replace(optim, weight_decay=0, muon=0)

    def loss(self, batch: list[Tensor]) -> tuple[Tensor, Totals]:
        facts, *views = batch
        class_ids, sides, points = facts.T
        if self._taught is None:
            loss, losses = self._learning_loss(views, class_ids, sides)
        else:
            assert self.memory
            taught, features = self._taught.to(self.device), self.ema.eval().features(*views)
            loss, losses = teaching_loss(self.network, self.memory, taught, features, class_ids, sides)
        return loss, {"points": points.sum(), "nats": losses.sum(), "drawings": len(losses)}

    def _learning_loss(self, views: list[Tensor], class_ids: Tensor, sides: Tensor) -> tuple[Tensor, Tensor]:
        config = self.settings.guess
        with convolving_in(self.settings.precision, self.device):
            logits = own_side(self.network(*views), sides)
        if config.balance:  # so that the network need not learn how often each class is shown
            logits = logits + (1 - config.balance) * self.network.log_counts
        truth = class_ids[:, None].expand(logits.shape[:2])
        losses = cross_entropy(logits.mT, truth, reduction="none", label_smoothing=config.smoothing)
        return losses.mean(0).sum(), losses.mean(1)

    def train_metrics(self, totals: Totals) -> dict[str, float]:
        return {"nll": float(totals["nats"] / totals["drawings"])}

    def _calibration(self) -> Calibration:
        """A few doodles of new classes must not change it."""
        return Calibration(self.ema, fixed=self._taught is not None)

    def validation_totals(self, drawings: Sequence[Drawing]) -> Totals:
        logits = self.model().logits(stage for drawing in drawings for stage in scored_stages(drawing))
        class_ids = {label: index for index, label in enumerate(self.ema.labels)}
        truth = torch.tensor([class_ids[drawing.label] for drawing in drawings for _ in SCORED], dtype=torch.long)
        right = (logits.argmax(1) == truth).view(-1, len(SCORED)).sum(0)
        nats, stages = self._calibration().nats(logits, truth), truth.bincount(minlength=len(class_ids))
        return {"right": right, "nats": nats, "stages": stages, "drawings": len(drawings)}

    def validation_metrics(self, totals: Totals) -> dict[str, float]:
        nll, temperature = self._calibration().apply_best(totals["nats"], totals["stages"])
        shares = (totals["right"] / totals["drawings"]).tolist()
        top1 = {f"top1{ending}": share for ending, share in zip(SCORED, shares, strict=True)}
        return {"nll": nll, **top1, "temperature": temperature}

    def finish(self, model: Guesser, data: GuessDataModule, *, final: bool) -> bool:
        """The final model gets a memory of its classes, at all their stages."""
        if not final:
            return False
        drawings, labels = data.dataset.of_each_class(_REMEMBERED), model.labels
        features = model.features(drawings).flatten(0, 1)
        class_ids = torch.tensor([data.dataset.class_ids[str(drawing.label)] for drawing in drawings])
        remember = self.memory.with_more if self.memory and data.is_teaching else Memory.of
        model.memory = remember(features, class_ids.repeat_interleave(model.network.sides), len(labels))
        return True

    def write_picture(self, model: Guesser, valid: Drawings, path: Path, *, final: bool) -> Path:
        drawings = spread(valid, 24)
        captions = ["{} {:.0%}".format(*model.guess(drawing)[0]) for drawing in drawings]
        return write_picture(path, drawings, captions=captions, columns=6)
