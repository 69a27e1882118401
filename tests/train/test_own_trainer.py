"""The modules and DataModules, in a Trainer that knows nothing of runs."""

import csv
import re
from dataclasses import replace

import pytest
import torch
from lightning import Trainer
from lightning.pytorch.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from support import ROOT, guess_settings, read_settings, scribbles, tiny_network, tiny_settings

from sketchrnn import InputError, SketchRNN, build, load
from sketchrnn.draw.module import DrawModule
from sketchrnn.nn import decoders
from sketchrnn.runs.evaluate import measures
from sketchrnn.synth.lines import Synthesis

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUIET = {"enable_progress_bar": False, "enable_model_summary": False, "accelerator": "cpu"}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(settings, *, ckpt_path=None, **options):
    module, data = build(settings)
    trainer = Trainer(**QUIET | {"logger": False} | options)
    trainer.fit(module, datamodule=data, ckpt_path=ckpt_path)
    return module, data, trainer


@pytest.mark.parametrize("settings", [tiny_settings, guess_settings, read_settings])
def test_stock_callbacks_and_loggers_work_and_their_checkpoint_opens(settings):
    saver, logger = ModelCheckpoint(monitor="valid/nll"), CSVLogger("logs")
    callbacks = [saver, EarlyStopping("valid/nll"), LearningRateMonitor()]
    module, data, _ = train(
        settings(synth=Synthesis(lines=8)), max_epochs=2, callbacks=callbacks, logger=logger, log_every_n_steps=2
    )
    with open(logger.experiment.metrics_file_path) as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    scores = [float(row["valid/nll"]) for row in rows if row["valid/nll"]]
    assert len(scores) == 2 and any(row["train/nll"] for row in rows) and any(name[:3] == "lr-" for name in rows[0])

    model = load(saver.best_model_path)
    assert type(model) is type(module.model())
    if model.task == "draw":
        assert measures(model, data.splits.valid)["nll"].mean == pytest.approx(min(scores))
    again = type(module).load_from_checkpoint(saver.best_model_path)
    assert again.settings.optim == module.settings.optim
    torch.testing.assert_close(again.network.state_dict(), model.network.state_dict())


def test_a_plain_trainer_learns_what_fit_does(run):
    module = train(tiny_settings(), max_steps=6)[0]
    torch.testing.assert_close(module.ema.state_dict(), torch.load(run / "last.ckpt")["weights"], rtol=0, atol=0)


@pytest.mark.parametrize("stop", [3, 4])
def test_ckpt_path_resumes_exactly_at_the_end_of_an_epoch_and_within_one(stop):
    saver = ModelCheckpoint("saved", "{step}", every_n_train_steps=1, save_top_k=-1)
    whole = train(tiny_settings(), max_steps=8, callbacks=[saver])[0]
    parts = train(tiny_settings(), max_steps=8, ckpt_path=f"saved/step={stop}.ckpt")[0]
    torch.testing.assert_close(parts.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_a_subclass_changes_the_loss():
    class Shrinking(DrawModule):
        def loss(self, batch):
            loss, totals = super().loss(batch)
            return loss + 1e6 * self.network.head.weight.square().sum(), totals

    plain, (module, data) = train(tiny_settings(), max_steps=6)[0], build(tiny_settings(), module=Shrinking)
    Trainer(**QUIET, max_steps=6, logger=False).fit(module, datamodule=data)
    assert module.network.head.weight.norm() < plain.network.head.weight.norm()


def test_validating_alone_leaves_torch_as_it_was():
    (module, data), threads = build(tiny_settings()), torch.get_num_threads()
    (scores,) = Trainer(**QUIET, logger=False).validate(module, datamodule=data, verbose=False)
    assert scores["valid/nll"] == pytest.approx(measures(module.model(), data.splits.valid)["nll"].mean)
    assert torch.get_num_threads() == threads


def test_the_networks_loss_is_the_nll_and_descends():
    network, drawings = tiny_network().eval(), scribbles(20)
    before = network.loss(drawings).item()
    assert before == pytest.approx(measures(SketchRNN(network), drawings)["nll"].mean, rel=1e-5)
    optimiser = torch.optim.Adam(network.train().parameters(), 0.01)
    for _ in range(10):
        optimiser.zero_grad()
        network.loss(drawings).backward()
        optimiser.step()
    assert network.eval().loss(drawings) < before - 0.3


@pytest.mark.slow
def test_the_page_on_extending_runs(shell, tmp_path, monkeypatch):
    page, names = (ROOT / "docs/extending.md").read_text(), {}
    monkeypatch.setattr(decoders, "DECODERS", dict(decoders.DECODERS))
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["trainer"].callback_metrics["samples/strokes"] >= 1 and names["cross"].stroke_count == 2
    assert len(load("outputs/gru").sample(20)) == 20 and names["network"].decoder.cell.weight_hh.grad.any()
    with pytest.raises(InputError, match="ONNX"):
        names["gru"].to_onnx()
    del decoders.DECODERS["gru"]
    with pytest.raises(InputError, match=r"best\.ckpt: There is no decoder called gru"):
        load("outputs/gru")

    options = re.findall(r"'(\+trainer.*?)'", page)
    shell("train.py", "model=tiny", "dataset.count=20", "optim.steps=10", "logger=csv", "hydra.run.dir=run", *options)
    for table in ("run/metrics.csv", "logs/lightning_logs/version_1/metrics.csv"):
        assert "lr-AdamW" in (tmp_path / table).read_text() and "valid/nll" in (tmp_path / table).read_text()


def test_a_transform_sees_every_training_drawing_and_no_other():
    (module, data), seen = build(tiny_settings()), []
    data.transform = lambda drawing, rng: seen.append(drawing) or replace(drawing, points=drawing.points * 2)
    Trainer(**QUIET, max_epochs=1, logger=False).fit(module, datamodule=data)
    assert set(seen) == set(data.splits.train)
