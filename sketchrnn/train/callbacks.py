"""Callbacks that work in any Trainer."""

import gc
import signal
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import ProgressBar
from lightning.pytorch.loggers import TensorBoardLogger, WandbLogger
from tqdm.auto import tqdm

from sketchrnn.nn.precision import products_in, without_denormals
from sketchrnn.nn.scratch import reusing_buffers
from sketchrnn.nn.shards import cores_lent_to_shards
from sketchrnn.train.ranks import summed


class Resources(Callback):
    """Set the process up for speed while a Trainer runs, and put it back afterwards."""

    def setup(self, trainer: Trainer, module: Any, stage: str) -> None:
        self._held = ExitStack()
        self._held.enter_context(products_in(module.settings.precision))
        self._held.enter_context(without_denormals())
        self._held.enter_context(reusing_buffers())
        if module.sharded:
            self._held.enter_context(cores_lent_to_shards(processes=trainer.num_devices))
        gc.freeze()  # or every full collection walks all of torch
        self._held.callback(gc.unfreeze)

    def teardown(self, *_: Any, **__: Any) -> None:
        vars(self).pop("_held", ExitStack()).close()

    on_exception = teardown


class StopOnSignal(Callback):
    """On Ctrl-C, SIGTERM or SIGUSR1, stop once the step is whole. A second Ctrl-C stops at once."""

    def __init__(self) -> None:
        self.stopped = self._signalled = False

    def on_train_start(self, *_: Any) -> None:
        """Lightning puts the earlier handlers back when it is done."""
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, self._handle)
            signal.signal(signal.SIGTERM, self._handle)
            if hasattr(signal, "SIGUSR1") and signal.getsignal(signal.SIGUSR1) == signal.SIG_DFL:
                signal.signal(signal.SIGUSR1, self._handle)  # Slurm's usual warning, unless a launcher has taken it

    def _handle(self, *_: Any) -> None:
        self._signalled = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def on_train_batch_end(self, trainer: Any, module: Any, outputs: Any, batch: Any, batch_idx: int) -> None:
        is_whole = (batch_idx + 1) % trainer.accumulate_grad_batches == 0
        # Ranks must stop together, and asking them costs a wait.
        is_due = trainer.world_size == 1 or trainer.global_step % trainer.log_every_n_steps == 0
        if is_whole and is_due and summed(torch.tensor(int(self._signalled)), module.device):
            trainer.should_stop = self.stopped = True


class Pictures(Callback):
    """Write what the model does into `folder` at `every` so many validations, and log it to wandb or TensorBoard."""

    def __init__(self, folder: str | Path, every: int = 5, *, upload_ink: bool = False) -> None:
        self.folder, self.every, self.upload_ink, self._validations = Path(folder), every, upload_ink, 0

    def on_validation_end(self, trainer: Any, module: Any) -> None:
        if trainer.is_global_zero and not (trainer.sanity_checking or trainer.should_stop):
            self._validations += 1
            if self._validations % self.every == 0:
                path = self.folder / f"step-{trainer.global_step:06}.png"
                self.write(trainer, module, module.model(), trainer.datamodule, path)

    def write(self, trainer: Any, module: Any, model: Any, data: Any, path: Path, *, final: bool = False) -> Path:
        path = module.write_picture(model, data.valid, path, final=final)
        for logger in trainer.loggers if path.suffix == ".png" else ():
            if isinstance(logger, WandbLogger) and (self.upload_ink or not module.shows_data):
                logger.log_image("samples", [str(path)], trainer.global_step)
            elif isinstance(logger, TensorBoardLogger):
                from PIL import Image

                with Image.open(path) as image:
                    pixels = np.array(image.convert("RGB"))
                logger.experiment.add_image("samples", pixels, trainer.global_step, dataformats="HWC")
        return path


class StepBar(ProgressBar):
    """One bar for the whole run. A sketchbook's epoch is over too soon to have its own."""

    _bar: Any = None

    def on_train_start(self, trainer: Trainer, _: Any) -> None:
        total = trainer.max_steps if 0 < trainer.max_steps < 10**6 else None
        hidden = not trainer.is_global_zero
        self._bar = tqdm(initial=trainer.global_step, total=total, unit="step", mininterval=1, disable=hidden)

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        self._bar.update(trainer.global_step - self._bar.n)

    def on_validation_end(self, trainer: Trainer, _: Any) -> None:
        if self._bar is not None:
            self._bar.set_postfix(trainer.progress_bar_metrics)

    def disable(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.disable()

    on_exception = on_train_end
