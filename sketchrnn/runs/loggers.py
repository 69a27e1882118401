"""Where a run's curves go: always `metrics.csv`, and wandb or TensorBoard if asked."""

import csv
import io
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lightning import Trainer
from lightning.pytorch.loggers import Logger, TensorBoardLogger, WandbLogger

from sketchrnn.files import write_text
from sketchrnn.runs.curves import METRICS, read_metrics
from sketchrnn.runs.settings import Settings

log = logging.getLogger(__name__)


class MetricsLogger(Logger):
    """One row a step. Unlike `CSVLogger` it keeps the `earlier` rows of a resumed run, and a kill cannot empty it."""

    name = version = ""

    def __init__(self, run: Path, trainer: Trainer, earlier: list[dict[str, float]]) -> None:
        self._run, self._trainer, self._row = run, trainer, dict[str, float]()
        self._columns = dict.fromkeys(("step", "seconds", "points", "skipped", "rate"))
        self._rewrite(earlier)

    @property
    def save_dir(self) -> str:
        return str(self._run)

    def log_hyperparams(self, *_: Any, **__: Any) -> None:
        """They are in `config.yaml`."""

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        if self._row.get("step") != self._trainer.global_step:  # Lightning's `step` counts from 0
            self._row, self._row_start = {}, (self._run / METRICS).stat().st_size
        self._row |= {name: value for name, value in metrics.items() if name != "epoch"}
        self._row["step"] = self._trainer.global_step
        if self._row.keys() - self._columns.keys():
            self._columns |= dict.fromkeys(self._row)
            self._rewrite([row for row in read_metrics(self._run) if row["step"] < self._row["step"]])
        with (self._run / METRICS).open("ab") as file:
            file.truncate(self._row_start)
            file.write(self._lines([self._row]).encode())

    def _rewrite(self, rows: list[dict[str, float]]) -> None:
        self._columns |= {name: None for row in rows for name in row}
        csv.writer(heading := io.StringIO(), lineterminator="\n").writerow(self._columns)
        write_text(self._run / METRICS, heading.getvalue() + self._lines(rows))
        self._row_start = (self._run / METRICS).stat().st_size

    def _lines(self, rows: Iterable[dict[str, float]]) -> str:
        return "".join(",".join(f"{row[n]:.12g}" if n in row else "" for n in self._columns) + "\n" for row in rows)


class _OpenBoard(TensorBoardLogger):
    def finalize(self, status: str) -> None:
        """The last picture is yet to come, and a writer that is reopened within a second replaces its own file."""


@contextmanager
def chosen_loggers(run: Path, settings: Settings, trainer: Trainer, **wandb_names: Any) -> Iterator[list[Logger]]:
    """What `settings.logger` asks for. It is always closed, or a sweep's jobs would all land in the first's."""
    if settings.logger == "tensorboard":
        board = _OpenBoard(run, "tensorboard", version="", default_hp_metric=False)
        with closing(board.experiment):
            yield [board]
    elif settings.logger == "wandb" and not any(isinstance(logger, WandbLogger) for logger in trainer.loggers):
        with _wandb_run(run, settings, **wandb_names) as experiment:
            yield [WandbLogger(save_dir=run, experiment=experiment)]
    else:
        yield []


@contextmanager
def _wandb_run(run: Path, settings: Settings, *, identity: str, name: str | None, group: str | None) -> Iterator[Any]:
    import wandb

    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # or even an offline run reports to its server
    own = wandb.setup().settings  # from its environment variables, and from what `wandb offline` and the like wrote
    options = {
        "project": settings.wandb.project or own.project or "sketchrnn",
        "entity": settings.wandb.entity,
        "tags": settings.wandb.tags or None,
        "dir": run,
        "id": identity,
        "name": name or run.name,
        "group": group,
        "config": settings.to_plain(),
        "settings": wandb.Settings(silent=True, console="off", init_timeout=30),
    }
    mode: Any = _mode(own)
    try:
        experiment = wandb.init(mode=mode, resume="allow" if mode == "online" else None, **options)
    except wandb.Error as error:
        log.warning(f"wandb cannot be reached, so this run is logged offline ({type(error).__name__}).")
        experiment = wandb.init(mode="offline", **options)
    failed = True
    try:
        experiment.define_metric("*", step_metric="trainer/global_step")
        yield experiment
        failed = False
    finally:
        experiment.finish(exit_code=int(failed))


def _mode(own: Any) -> str:
    """wandb's own choice, but it would prompt for a key if it went online without one."""
    from requests.utils import get_netrc_auth

    # For its own service, wandb also takes a login under the older address.
    hosts = [own.base_url, "https://api.wandb.ai"] if own.base_url == type(own)().base_url else [own.base_url]
    logged_in = own.api_key or own.identity_token_file or any(map(get_netrc_auth, hosts))
    return own.mode if logged_in or own.mode == "disabled" else "offline"
