"""The LightningModule that every task builds on.

A task gives its loss and its metrics as named totals. Those add up exactly over steps, chunks and devices, and
reading them only when they are logged means that no step waits for a GPU.
"""

import copy
import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer
from torch import Tensor

from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.checkpoint import VERSION, read_checkpoint
from sketchrnn.train.callbacks import Resources
from sketchrnn.train.data import TaskDataModule
from sketchrnn.train.optimiser import build_optimiser, build_scheduler, clear_bad_gradients, update_ema
from sketchrnn.train.ranks import summed
from sketchrnn.train.settings import Optim, TrainSettings

log = logging.getLogger(__name__)

Totals = dict[str, Any]  # numbers or tensors


class TaskModule(LightningModule, ABC):
    model_type: ClassVar[Any]
    settings_type: ClassVar[type[TrainSettings]]
    monitor = "nll"  # the validation metric that picks the best checkpoint; lower is better
    shows_data: ClassVar[bool] = True  # whether its pictures are of the user's ink, and not of its own work
    sharded: ClassVar[bool] = False  # whether it gives each core its own share of a batch
    devices: ClassVar[tuple[str, ...]] = "cpu", "cuda"

    def __init__(self, model: Any, settings: Any) -> None:
        super().__init__()
        self.save_hyperparameters(settings.to_plain())
        self.network, self.settings = model.network.train(), settings
        self.ema = copy.deepcopy(self.network).requires_grad_(False)  # what is validated and saved
        self.points, self.seconds = 0, 0.0  # of training so far
        self._unlogged: list[Totals] = []
        self._unvalidated: list[tuple[float, int]] = []  # the nll and the points of each logged stretch
        self._validated: list[Totals] = []

    @classmethod
    @abstractmethod
    def from_config(cls, settings: Any, data: Any, pretrained: Any = None) -> Self:
        """With a network that suits the DataModule, from the weights of a `pretrained` model if there is one."""

    @classmethod
    def load_from_checkpoint(cls, checkpoint_path: str | Path) -> Self:  # type: ignore[override]
        content = read_checkpoint(Path(checkpoint_path))
        task = cls.model_type.task
        require(content.get("task") == task, f"{checkpoint_path} holds no model for task={task}.")
        settings = cls.settings_type.from_plain(content.get("settings", {}) | {"task": task})
        return cls(cls.model_type.from_checkpoint(content), settings)

    def model(self) -> Any:
        """The EMA of the network, as `sketchrnn.load` would give it."""
        return self.model_type(self.ema)

    @abstractmethod
    def loss(self, batch: Any) -> tuple[Tensor, Totals]:
        """What to minimise, and this device's totals, with `points` among them."""

    @abstractmethod
    def train_metrics(self, totals: Totals) -> dict[str, float]:
        """`nll` must be among them."""

    @abstractmethod
    def validation_totals(self, drawings: Sequence[Drawing]) -> Totals: ...

    @abstractmethod
    def validation_metrics(self, totals: Totals) -> dict[str, float]: ...

    @abstractmethod
    def write_picture(self, model: Any, valid: Drawings, path: Path, *, final: bool) -> Path:
        """Show what the model does at `path`, or beside it, and say where."""

    def finish(self, model: Any, data: Any, *, final: bool) -> bool:
        """Give a model what it needs only once it is kept, or is the `final` one, and say whether that changed it."""
        return False

    def configure_callbacks(self) -> list[Callback]:
        return [Resources()]

    def optim_settings(self) -> Optim:
        return self.settings.optim

    def configure_optimizers(self) -> Any:
        optimiser = build_optimiser(self.network, self.optim_settings())
        scheduler = build_scheduler(optimiser, self.settings.optim, self.global_step)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: float | None = None, gradient_clip_algorithm: str | None = None
    ) -> None:
        """The recipe's clipping, unless the Trainer has its own."""
        if gradient_clip_val is None:
            gradient_clip_val = self.settings.trainer["gradient_clip_val"]
            gradient_clip_algorithm = gradient_clip_algorithm or self.settings.trainer["gradient_clip_algorithm"]
        self.clip_gradients(optimizer, gradient_clip_val, gradient_clip_algorithm)

    @classmethod
    def check_device(cls, device: str) -> None:
        require(device in cls.devices, f"task={cls.model_type.task} cannot train on {device.upper()}. Use the CPU.")

    def check_trainer(self, trainer: Trainer) -> None:
        self.check_device(trainer.strategy.root_device.type)
        advice = "Use the setting precision=bf16 or precision=tf32."
        require(trainer.precision == "32-true", f"trainer.precision would round the norms and the mixture. {advice}")

    def setup(self, stage: str) -> None:
        self.check_trainer(self.trainer)

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        if not self.trainer.training:
            return batch  # drawings, which the model encodes as it does a user's
        return super().transfer_batch_to_device(batch, device, dataloader_idx)

    def on_train_start(self) -> None:
        self._began = time.perf_counter() - self.seconds

    def training_step(self, batch: Any, batch_idx: int) -> Tensor:
        # On a CPU, dropout follows from the batch's number, like everything else about the batch.
        entropy = [self.settings.seed, self.trainer.fit_loop.total_batch_idx, self.global_rank]
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
            loss, totals = self.loss(batch)
        totals |= {"loss": loss, "batches": 1}
        self._unlogged.append({name: torch.as_tensor(value).detach() for name, value in totals.items()})
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        clear_bad_gradients(self.network)

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        trainer: Any = self.trainer
        update_ema(self.ema, self.network, self.settings.optim.average, self.global_step)
        self._rate = trainer.optimizers[0].param_groups[0]["lr"]
        step = self.global_step + 1  # Lightning counts it after this hook
        if step == trainer.max_steps:
            trainer.should_stop = True  # so that Lightning logs and validates the last step
        if trainer.should_stop or step % (trainer.log_every_n_steps or math.inf) == 0:
            self._log_training()
        elif step == 1:  # so that callbacks find every metric from the start
            self._log_all(self._unlogged_metrics()[0])

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        if self.trainer.should_stop and self._unlogged:  # a callback has just asked for that
            self._log_training()

    def _log_all(self, metrics: dict[str, float]) -> None:
        for name, value in metrics.items():
            exact = torch.tensor(value, dtype=torch.float64)
            self.log(name, exact, prog_bar=name in ("train/nll", f"valid/{self.monitor}"))

    def _unlogged_metrics(self) -> tuple[dict[str, float], int]:
        """Means over the finite batches since the last log, and the points of them all."""
        columns = self._columns(self._unlogged)
        is_finite = torch.stack(list(columns.values())).isfinite().all(0)
        totals = {name: column[is_finite].sum() for name, column in columns.items()}
        means = self.train_metrics(totals) | {"loss": float(totals["loss"] / totals["batches"])}
        metrics = {"skipped": float((~is_finite).sum()), "rate": self._rate}
        return metrics | {f"train/{name}": mean for name, mean in means.items()}, int(columns["points"].sum())

    def _log_training(self) -> None:
        metrics, points = self._unlogged_metrics()
        self._unlogged = []
        self.points, self.seconds = self.points + points, time.perf_counter() - self._began
        self._unvalidated.append((metrics["train/nll"], points))
        if metrics["skipped"]:
            log.warning(
                f"Skipped {metrics['skipped']:.0f} batches near step {self.global_step}: the loss was not finite."
            )
        self._log_all(metrics | {"seconds": self.seconds, "points": self.points})

    def on_validation_epoch_start(self) -> None:
        if self._unlogged:
            self._log_training()
        if self._unvalidated:
            nlls, points = torch.tensor(self._unvalidated).T
            self.log("train/mean_nll", (nlls * points).nansum() / points[~nlls.isnan()].sum())
        self._unvalidated = []

    def validation_step(self, batch: Sequence[Drawing], batch_idx: int) -> None:
        self._validated.append(self.validation_totals(batch))

    def on_validation_epoch_end(self) -> None:
        totals = {name: column.sum(0) for name, column in self._columns(self._validated).items()}
        self._validated = []
        self._log_all({f"valid/{name}": value for name, value in self.validation_metrics(totals).items()})

    def _columns(self, rows: list[Totals]) -> dict[str, Tensor]:
        """Each total's values, summed over the devices."""
        columns = {name: torch.stack([torch.as_tensor(row[name]) for row in rows]) for name in rows[0]}
        return {name: summed(column, self.device).cpu().double() for name, column in columns.items()}

    def to_checkpoint(self, model: Any) -> dict[str, Any]:
        about = {"sketchrnn": VERSION, "step": self.global_step, "settings": self.settings.to_plain()}
        return about | model.to_checkpoint()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """What `sketchrnn.load` reads goes beside Lightning's own entries."""
        model, data = self.model(), self.trainer.datamodule  # type: ignore[attr-defined]
        if isinstance(data, TaskDataModule):
            self.finish(model, data, final=False)
        checkpoint.update(self.to_checkpoint(model), points=self.points, seconds=self.seconds)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        require("state_dict" in checkpoint, "ckpt_path takes what a Trainer saved. For a run, use resume or init_from.")
        self.points, self.seconds = checkpoint["points"], checkpoint["seconds"]
