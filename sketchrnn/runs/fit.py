"""Train a model into a run's folder."""

import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
import yaml
from lightning import Trainer
from lightning.pytorch.utilities import rank_zero_only

from sketchrnn.errors import require
from sketchrnn.files import occupying, write_text
from sketchrnn.formats.outputs import check_output
from sketchrnn.nn.checkpoint import BEST, read_checkpoint, save_checkpoint
from sketchrnn.runs.build import build, planned_steps
from sketchrnn.runs.curves import METRICS, read_metrics
from sketchrnn.runs.devices import pick_device
from sketchrnn.runs.load import locate, model_in
from sketchrnn.runs.loggers import MetricsLogger, chosen_loggers
from sketchrnn.runs.provenance import HELD_OUT, PREVIEW, record
from sketchrnn.runs.restore import restore, wind_forward
from sketchrnn.runs.resume import carry_over, last_checkpoint, resumed_folder
from sketchrnn.runs.settings import Settings
from sketchrnn.runs.tasks import TASKS
from sketchrnn.runs.trainer import blaming_options, build_trainer
from sketchrnn.train.callbacks import Pictures, StopOnSignal
from sketchrnn.train.checkpoints import Checkpoints, Progress, StopOnOverfit

log = logging.getLogger(__name__)

CONFIG, _CONFIG_HEADING = "config.yaml", "# The settings of this sketchrnn run.\n"


def fit(
    settings: Settings, run: str | Path, *, name: str | None = None, group: str | None = None, quiet: bool = False
) -> dict[str, Any]:
    """Train, and return what `result.json` holds. `name` and `group` are for wandb."""
    run, is_first_rank = Path(run), getattr(rank_zero_only, "rank", 0) == 0  # known before the processes have met
    TASKS[settings.task].module.check_device(pick_device(settings.device))
    earlier = resumed_folder(settings.resume) if settings.resume else None
    with occupying(run) if is_first_rank else nullcontext(), _as_a_guest(settings.seed):
        if is_first_rank and not (earlier and earlier.exists() and earlier.samefile(run)):
            _check_folder(run, force=settings.force)
        job = _Job(settings, run, earlier, log.debug if quiet else log.info)
        if not is_first_rank:
            return job.train()
        job.begin()
        names = {"identity": job.progress.identity, "name": name, "group": group}
        with chosen_loggers(run, job.module.settings, job.trainer, **names) as loggers:
            job.trainer.loggers = [*job.trainer.loggers, *loggers, job.metrics_logger()]
            return job.conclude(job.train())


class _Job:
    def __init__(self, settings: Settings, run: Path, earlier: Path | None, say: Any) -> None:
        self.run, self.earlier, self.say = run, earlier, say
        checkpoint = last_checkpoint(earlier) if earlier else {}
        if earlier:
            self.module, self.data, self.progress = restore(settings, checkpoint, earlier)
        else:
            self.module, self.data = build(settings)
            self.progress = Progress(self.data.digest, self.data.splits.annotations)
        self.signal, self.overfit = StopOnSignal(), StopOnOverfit(self.progress, settings.patience)
        self.pictures = Pictures(run / "pictures", upload_ink=settings.wandb.upload_ink)
        saver = Checkpoints(run, self.progress, checkpoint["training"]["optimizer"]["state"] if earlier else None)
        callbacks = [self.progress, self.signal, self.overfit, self.pictures, saver]
        self.trainer: Trainer = build_trainer(settings, run, callbacks, steps=planned_steps(settings, self.data))
        self.module.check_trainer(self.trainer)
        if earlier:
            wind_forward(self.trainer, checkpoint, self.data)

    def begin(self) -> None:
        settings, weights = self.module.settings, sum(weight.numel() for weight in self.module.network.parameters())
        self.say(self.data.summary())
        self.say(f"Training {weights:,} weights on {self.trainer.strategy.root_device.type}, into {self.run}")
        config = yaml.safe_dump(settings.to_plain(), sort_keys=False, allow_unicode=True)
        write_text(self.run / CONFIG, _CONFIG_HEADING + config)
        if self.earlier:
            carry_over(self.earlier, self.run)
        else:
            pretrained = locate(settings.init_from) if settings.init_from else None
            record(self.run, self.data.splits, also=self.data.preview(PREVIEW), inherits=pretrained)

    def metrics_logger(self) -> MetricsLogger:
        rows = read_metrics(self.earlier) if self.earlier else []
        return MetricsLogger(self.run, self.trainer, [row for row in rows if row["step"] <= self.trainer.global_step])

    def train(self) -> dict[str, Any]:
        trainer, module, progress = self.trainer, self.module, self.progress
        if not 0 < trainer.max_steps <= trainer.global_step:
            with blaming_options():
                trainer.fit(module, datamodule=self.data)
            if progress.validated_step < trainer.global_step:  # whatever the Trainer's options, the end is validated
                trainer.limit_val_batches = trainer.limit_val_batches or 1.0
                trainer.validate(module, datamodule=self.data, verbose=False)
        stopped = "interrupted" if self.signal.stopped else "overfitted" if self.overfit.stopped else "finished"
        result = {"steps": trainer.global_step, **progress.best, "best_step": progress.best_step}
        result |= {"seconds": round(module.seconds, 3), "points": module.points}
        return result | {"picked_by": module.monitor, "stopped": stopped, "dataset": self.data.splits.name}

    def conclude(self, result: dict[str, Any]) -> dict[str, Any]:
        run, module = self.run, self.module
        require((run / BEST).exists(), f"{run} ended before its first validation. Use resume={run}.")
        write_text(run / "result.json", json.dumps(result, indent=2) + "\n")
        content = read_checkpoint(run / BEST)
        model = model_in(content, run / BEST)
        if module.finish(model, self.data, final=True):
            save_checkpoint(run / BEST, content | model.to_checkpoint())
        picture = self.pictures.write(self.trainer, module, model, self.data, run / "samples.png", final=True)
        best = f"{module.monitor} {result[module.monitor]:.3f} at step {result['best_step']}"
        self.say(f"{result['stopped'].title()} at step {result['steps']}. Best: {best}.")
        self.say(f"Samples: {sheet if (sheet := picture.with_suffix('.svg')).exists() else picture}")
        return result


def _check_folder(run: Path, *, force: bool) -> None:
    require(
        not any(run.glob("*.ckpt")), f"{run} already holds a checkpoint. Use resume={run}, or another hydra.run.dir."
    )
    kinds = {CONFIG: "config", METRICS: "table of metrics", "result.json": "result", HELD_OUT: "data set"}
    for pattern, kind in (kinds | dict.fromkeys(("samples.svg", "samples.png", "pictures/step-*"), "sheet")).items():
        for path in run.glob(pattern):
            check_output(path, kind, force=force)


@contextmanager
def _as_a_guest(seed: int) -> Iterator[None]:
    """Lightning is quiet and torch is seeded only for as long as the run lasts."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, ("lightning.pytorch", "lightning.fabric"))}
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    with warnings.catch_warnings(), torch.random.fork_rng(gpus):
        warnings.filterwarnings("ignore", module="lightning")
        torch.manual_seed(seed)  # for dropout on a GPU
        try:
            for logger in loggers:
                logger.setLevel(logging.WARNING)
            yield
        finally:
            for logger, level in loggers.items():
                logger.setLevel(level)
