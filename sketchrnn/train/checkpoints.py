"""Callbacks that keep a run's best and last models, and stop it when it overfits.

Lightning's own would not do: `EarlyStopping` does not look at the training curve, and `ModelCheckpoint` cannot
save the start of a run, or an interruption before it is validated.
"""

import math
import time
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lightning import Callback, Trainer
from lightning.pytorch.callbacks import Checkpoint

from sketchrnn.errors import require
from sketchrnn.nn.checkpoint import BEST, LAST, save_checkpoint

_SECONDS_A_SAVE = 300  # at the most, where validations are far apart


@dataclass(eq=False)
class Progress(Callback):
    """How far a run has come. Every rank keeps the same books, and so reaches the same decisions."""

    data: int  # a digest of the drawings, so that a run resumes on the same ones
    annotations: int | None = None  # and of their labels and texts, where the run recorded it
    identity: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    best_step: int = 0
    best: dict[str, float] = field(default_factory=dict)  # the validation's metrics then
    train_nll_at_best: float = math.inf
    overfit: int = 0  # validations since the best that were worse while training was better

    def on_train_start(self, trainer: Trainer, _: Any) -> None:
        self.validated_step = trainer.global_step

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.sanity_checking or trainer.global_step == self.validated_step:
            return
        step = self.validated_step = trainer.global_step
        logged = {name: float(value) for name, value in trainer.callback_metrics.items()}
        advice = "The checkpoints are from before. Try a lower optim.rate."
        is_finite = math.isfinite(logged["train/mean_nll"] + logged["valid/nll"])
        require(is_finite, f"The loss is not finite at step {step}. {advice}")
        metrics = {name.removeprefix("valid/"): value for name, value in logged.items() if name.startswith("valid/")}
        self.judge(step, metrics, logged["train/mean_nll"], by=module.monitor)

    def judge(self, step: int, metrics: dict[str, float], train_nll: float, *, by: str = "nll") -> None:
        """`nll` settles a tie."""
        if (metrics[by], metrics["nll"]) < (self.best.get(by, math.inf), self.best.get("nll", math.inf)):
            self.best_step, self.best, self.train_nll_at_best, self.overfit = step, metrics, train_nll, 0
        elif train_nll < self.train_nll_at_best:  # while a low KL weight lets z grow costly, both curves rise
            self.overfit += 1


class StopOnOverfit(Callback):
    def __init__(self, progress: Progress, patience: int | None) -> None:
        self.progress, self.patience, self.stopped = progress, patience, False

    def on_validation_end(self, trainer: Trainer, _: Any) -> None:
        if self.patience and self.progress.overfit >= self.patience and not trainer.sanity_checking:
            trainer.should_stop = self.stopped = True


class Checkpoints(Checkpoint):
    """Each is written whole or not at all. `optimiser_state` is that of the run that this one resumes."""

    def __init__(self, folder: Path, progress: Progress, optimiser_state: dict[int, Any] | None = None) -> None:
        self.folder, self.progress, self._optimiser_state = folder, progress, optimiser_state

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        if self._optimiser_state:
            (optimiser,) = trainer.optimizers
            optimiser.load_state_dict(optimiser.state_dict() | {"state": self._optimiser_state})
        self._save(trainer, module, LAST)

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        """An interruption saves before it validates, in case a kill follows."""
        is_whole = (trainer.fit_loop.batch_idx + 1) % trainer.accumulate_grad_batches == 0
        is_interrupted = trainer.should_stop and trainer.global_step != trainer.max_steps
        if is_whole and (is_interrupted or time.perf_counter() - self._saved > _SECONDS_A_SAVE):
            self._save(trainer, module, LAST)

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.sanity_checking:
            return
        if self.progress.best_step == trainer.global_step > 0:
            self._save(trainer, module, BEST)
        self._save(trainer, module, LAST)

    def _save(self, trainer: Trainer, module: Any, name: str) -> None:
        self._saved = time.perf_counter()
        if not (trainer.is_global_zero and all(weight.isfinite().all() for weight in module.network.parameters())):
            return
        content = module.to_checkpoint(module.model())
        if name == LAST:
            content["training"] = {
                "weights": module.network.state_dict(),
                "optimizer": trainer.optimizers[0].state_dict(),
                "batches": trainer.fit_loop.total_batch_idx + 1,
                "progress": asdict(self.progress) | {"seconds": module.seconds, "points": module.points},
            }
        save_checkpoint(self.folder / name, content)
