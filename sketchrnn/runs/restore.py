"""Put a module, its data and a Trainer back as a run's last checkpoint has them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.errors import require
from sketchrnn.nn.checkpoint import LAST
from sketchrnn.runs.load import model_in
from sketchrnn.runs.resume import continuing
from sketchrnn.runs.settings import Settings
from sketchrnn.runs.tasks import TASKS
from sketchrnn.train.checkpoints import Progress
from sketchrnn.train.data import TaskDataModule
from sketchrnn.train.module import TaskModule


def restore(settings: Settings, checkpoint: dict[str, Any], run: Path) -> tuple[TaskModule, TaskDataModule, Progress]:
    settings, task, training = continuing(settings, checkpoint), TASKS[settings.task], checkpoint["training"]
    model, section = model_in(checkpoint, run / LAST), task.sections[0]
    settings = replace(settings, **{section: replace(model.network.config, **checkpoint["settings"][section])})
    data, module, stored = task.data(settings, model), task.module(model, settings), dict(training["progress"])
    module.network.load_state_dict(training["weights"])
    module.seconds, module.points = stored.pop("seconds"), stored.pop("points")
    progress, advice = Progress(**stored), "To change them, use init_from and not resume."
    require(progress.data == data.digest, f"{settings.resume} was trained on other drawings, or stars. {advice}")
    is_relabelled = progress.annotations not in (None, data.splits.annotations)
    require(not is_relabelled, f"{settings.resume} was trained on other labels or texts. {advice}")
    return module, data, progress


def wind_forward(trainer: Any, checkpoint: dict[str, Any], data: TaskDataModule) -> None:
    """Set Lightning's counters, from which the batches, the schedules and every callback take their place."""
    step, batches, loop = checkpoint["step"], checkpoint["training"]["batches"], trainer.fit_loop.epoch_loop
    loop.automatic_optimization.optim_progress.optimizer.step.total.completed = loop._batches_that_stepped = step
    loop.batch_progress.total.ready = batches
    trainer.fit_loop.epoch_progress.current.processed = batches // data.batches_per_epoch
