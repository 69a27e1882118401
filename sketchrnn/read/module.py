"""The LightningModule that trains a handwriting reader."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.nn.precision import convolving_in
from sketchrnn.read.config import ReadSettings
from sketchrnn.read.ctc import ctc_losses
from sketchrnn.read.data import Batch, ReadDataModule
from sketchrnn.read.language import Language
from sketchrnn.read.metrics import errors, likelihood
from sketchrnn.read.model import Reader
from sketchrnn.read.network import ReadNetwork
from sketchrnn.report.sheet import LINE, write_picture
from sketchrnn.synth.text import ALPHABET, tidy
from sketchrnn.train.module import TaskModule, Totals

log = logging.getLogger(__name__)


class ReadModule(TaskModule):
    model_type, settings_type, monitor = Reader, ReadSettings, "cer_greedy"

    def __init__(self, model: Reader, settings: ReadSettings) -> None:
        super().__init__(model, settings)
        self.language, self.unscored = model.language, 0

    @classmethod
    def from_config(cls, settings: ReadSettings, data: ReadDataModule, pretrained: Reader | None = None) -> Self:
        texts = [tidy(text) for text in data.splits.train.words("text")]
        known = pretrained.alphabet if pretrained else ALPHABET
        network = ReadNetwork(settings.read, known + "".join(sorted(set("".join(texts)) - set(known))))
        if pretrained:
            weights, new = pretrained.network.state_dict(), len(network.alphabet) - len(known)
            # New characters start out unlikely.
            weights["head.weight"] = torch.nn.functional.pad(weights["head.weight"], (0, 0, 0, new))
            weights["head.bias"] = torch.nn.functional.pad(weights["head.bias"], (0, new), value=-5)
            network.load_state_dict(weights)
        if settings.read.language:
            language = Language.open(Path(settings.read.language))
        else:
            language = pretrained.language if pretrained else Language.of([*data.dataset.synth.texts.sentences, *texts])
        return cls(Reader(network, language.with_words(texts)), settings)

    def model(self) -> Reader:
        return Reader(self.ema, self.language)

    def loss(self, batch: Batch) -> tuple[Tensor, Totals]:
        with convolving_in(self.settings.precision, self.device):
            log_probs = self.network(batch.strip)
        losses, scored = ctc_losses(log_probs, batch.strip, batch.texts, self.network.alphabet)
        characters, unscored = sum(len(batch.texts[i]) for i in scored), len(batch.texts) - len(scored)
        self.unscored += unscored
        totals = {"points": batch.points, "nats": losses.sum(), "characters": characters, "unscored": unscored}
        return losses.sum() / max(characters, 1), totals

    def train_metrics(self, totals: Totals) -> dict[str, float]:
        return {"nll": float(totals["nats"] / totals["characters"].clamp(min=1)), "unscored": float(totals["unscored"])}

    def validation_totals(self, drawings: Sequence[Drawing]) -> Totals:
        nll, readings = likelihood(self.model(), drawings)
        cer = errors([tidy(drawing.text or "") for drawing in drawings], readings)
        totals = {"nats": nll.losses.sum(), "scored": nll.weights.sum(), "unscored": (nll.weights == 0).sum()}
        return totals | {"edits": cer.losses.sum(), "characters": cer.weights.sum()}

    def validation_metrics(self, totals: Totals) -> dict[str, float]:
        nll, cer = totals["nats"] / totals["scored"].clamp(min=1), totals["edits"] / totals["characters"]
        return {"nll": float(nll), "cer_greedy": float(cer), "unscored": float(totals["unscored"])}

    def on_train_end(self) -> None:
        if self.unscored:
            log.warning(f"Lines left out, for having fewer frames than their text needs: {self.unscored:,}.")

    def write_picture(self, model: Reader, valid: Drawings, path: Path, *, final: bool) -> Path:
        lines = spread(valid, 16)
        return write_picture(path, lines, captions=[model.read(line) for line in lines], columns=2, cell=LINE)
