import json
import shutil
import signal
import time
from dataclasses import replace
from pathlib import Path

import hydra
import pytest
import torch
from omegaconf import OmegaConf
from support import PAPER, ROOT, TINY, TINY_RUN, save_stroke3, scribbles, slow, start

from sketchrnn import InputError, compose, load
from sketchrnn.data.source import Source
from sketchrnn.draw.architecture import Architecture
from sketchrnn.draw.module import DrawModule
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.settings import Optim, Settings, flatten

PRESETS = sorted(f"{path.parent.name}={path.stem}" for path in ROOT.glob("conf/*/*.yaml"))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_shipped_preset_composes(preset):
    """And every value that it names is in the settings."""
    needs = {"dataset=custom": ["dataset.path=x.npz"], "model=tutorial": ["task=guess"]}
    needs["experiment=sketchbook"] = needs["experiment=teach"] = needs["dataset=custom"]
    settings = flatten(compose(preset, *needs.get(preset, [])).to_plain())
    text = (ROOT / "conf" / f"{preset.replace('=', '/')}.yaml").read_text()
    written = {
        k: v for k, v in OmegaConf.to_container(OmegaConf.create(text)).items() if k not in ("defaults", "hydra")
    }
    named = flatten(written, "" if "@package _global_" in text else f"{preset.partition('=')[0]}.")
    assert named == {key: settings[key] for key in named}


def test_the_paper_experiment_is_magentas_recipe():
    paper = compose("experiment=paper")
    assert paper.model == Architecture(**PAPER)
    assert (paper.batch_size, paper.augment.scale, paper.augment.drop) == (100, 0.15, 0.1)
    assert [paper.objective.kl_weight(step) for step in (0, 20_000)] == pytest.approx([0.01, 0.32], abs=1e-3)
    assert [paper.optim.rate_at(step) for step in (0, 10_000, 10**6)] == pytest.approx([1e-3, 3.742e-4, 1e-5], 1e-3)
    assert (paper.trainer["gradient_clip_val"], paper.trainer["gradient_clip_algorithm"]) == (1, "value")


def test_resume_alone_remembers_the_settings_and_the_folder(shell, tmp_path):
    data = save_stroke3(tmp_path / "dessins (été), 2.npz", train=scribbles(30))
    own = ["dataset=custom", f"dataset.path={data.name}", "experiment=paper", "hydra.run.dir=my run"]
    shell("train.py", *TINY_RUN, *own, "trainer.max_epochs=1")
    shell("train.py", "resume=my run", "trainer.max_steps=5")
    assert json.loads((tmp_path / "my run/result.json").read_text())["steps"] == 5
    assert [row["step"] for row in read_metrics(tmp_path / "my run") if {"train/L_R", "train/L_KL"} < set(row)] == [
        2,
        5,
    ]
    assert not (tmp_path / "outputs").exists()
    with pytest.raises(SystemExit, match="trained with experiment=paper"):
        shell("train.py", "resume=my run", "experiment=demo")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("bach_size=3", "no option called bach_size"),
        ("batch_size=many", "batch_size"),
        ("batch_size=0", "batch_size must be at least 1"),
        ("model=huge", "Choose from: .*paper"),
        ("model.dropout=2", r"model\.dropout"),
        ("trainer.max_stepz=3", "max_stepz is not an option"),
        ("trainer.max_time=soon", "DD:HH:MM:SS"),
        ("dataset=custom", r"needs dataset\.path"),
        ("dataset.valid=gone.npz", r"gone\.npz does not exist"),
        ("resume=nowhere", "cannot be resumed"),
        ("seed", "seed"),
        ("+trainer.callbacks=[{_target_:no.Such}]", r"trainer\.callbacks: .*no\.Such"),
        ("trainer.callbacks=early", "takes a Callback"),
        ("trainer.precision=bf16-mixed", "precision=bf16"),
        ("model.cell=gru", "no decoder called gru"),
        ("model=tutorial", "model=tutorial has no effect on task=draw"),
        pytest.param("device=mps", "not available", marks=[pytest.mark.skip] * torch.backends.mps.is_available()),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(shell, tmp_path, argument, message):
    with pytest.raises(SystemExit, match=rf"^error: [^\n]*{message}[^\n]*$"):
        shell("train.py", *TINY_RUN, argument)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_sweep_gives_each_job_its_own_offline_wandb_run(shell, tmp_path):
    shell("train.py", "-m", *TINY_RUN, "logger=wandb", "seed=0,1,2", "trainer.max_steps=2", "hydra.sweep.dir=sweep")
    runs = list(tmp_path.glob("sweep/*/wandb/offline-run-*/run-*.wandb"))
    assert len({path.name for path in runs}) == len({path.parents[2] for path in runs}) == 3
    assert all(list(path.parent.glob("files/media/images/*.png")) for path in runs)


@pytest.mark.parametrize("number", [*map(slow, (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1)), signal.SIGKILL])
def test_a_signal_leaves_a_run_that_loads_and_resumes(shell, tmp_path, number):
    run, every = tmp_path / "run", 1 if number == signal.SIGKILL else 10**6
    options = ["trainer.max_steps=1000000", f"trainer.val_check_interval={every}", "patience=null"]
    with start("train.py", *TINY_RUN, *options, f"hydra.run.dir={run}", cwd=tmp_path) as process:
        deadline = time.monotonic() + 200
        while len(read_metrics(run)) < 2 and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=100)[0]
    step = torch.load(run / "last.ckpt", weights_only=True)["step"]
    assert step >= (1 if number == signal.SIGKILL else 20)
    assert len(load(run).sample(2)) == 2
    shell("train.py", f"resume={run}", f"trainer.max_steps={step + 2}")
    steps = [row["step"] for row in read_metrics(run)]
    assert steps == sorted(set(steps))
    assert steps[-1] == step + 2


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[bé.npz,œuf.npz]", ["bé.npz", "œuf.npz"]),
        ("[a (1).npz, ~/a.npz]", ["a (1).npz", "~/a.npz"]),
        ("['a,b.npz']", ["a,b.npz"]),
        (".\\scans\\", ".\\scans\\"),
        ("it's here", "it's here"),
    ],
)
def test_a_path_is_taken_as_it_is_typed(typed, meant):
    def whole(path):
        return str(Path(path).expanduser().absolute())

    path = compose("dataset=custom", f"dataset.path={typed}").dataset.path
    assert path == (list(map(whole, meant)) if isinstance(meant, list) else whole(meant))


def test_a_folder_may_be_named_in_brackets(shell, tmp_path):
    shell("sample.py", "n=1", "out=[drafts]")
    assert (tmp_path / "[drafts]/001-000.svg").exists()


def test_a_preset_for_another_task_is_refused():
    with pytest.raises(InputError, match="model=paper has no effect on task=read"):
        compose("task=read", "model=paper")


def test_init_from_takes_the_sizes_from_the_file_and_the_config_shows_them(shell, run, tmp_path):
    options = [*TINY_RUN[1:], f"init_from={run}", "model.dropout=0.2", "trainer.max_steps=1"]
    shell("train.py", *options, "hydra.run.dir=heir")
    shell("train.py", "resume=heir", "trainer.max_steps=2")
    config = OmegaConf.load(tmp_path / "heir/config.yaml")
    assert Architecture(**config.model) == load("heir").network.config == replace(TINY, dropout=0.2)
    with pytest.raises(SystemExit, match=r"has model\.decoder_size=24"):
        shell("train.py", *options, "model.decoder_size=64")


def test_a_checkpoints_settings_are_never_resolved(shell, run, tmp_path):
    content = torch.load(run / "last.ckpt")
    content["settings"]["experiment"] = named = "${oc.env:HOME} \\${now:%Y}"
    torch.save(content, shutil.copytree(run, tmp_path / "run") / "last.ckpt")
    shell("train.py", "resume=run", "trainer.max_steps=7")
    assert torch.load("run/last.ckpt")["settings"]["experiment"] == named


def test_compare_names_presets_and_says_what_it_cannot_check_of_an_exported_model(shell, tmp_path):
    shell("train.py", "-m", *TINY_RUN, "augment=none,paper", "trainer.max_steps=1", "hydra.sweep.dir=sweep")
    shell("sketchrnn", "export", "sweep/0", "--out", "sweep/1/model.ckpt")
    figures = json.loads(shell("sketchrnn", "compare", "sweep", "sweep/1/model.ckpt", "--json"))
    assert [run["settings"] for run in figures["runs"]] == [{"augment": name} for name in ("none", "paper", None)]
    assert figures["runs"][2]["nll"] == figures["runs"][0]["nll"] and "model.ckpt was trained on" in figures["notes"][1]


@pytest.mark.parametrize("task", ["draw", "guess", "read"])
def test_python_and_the_command_line_have_the_same_defaults(task):
    assert Settings(task=task) == compose(f"task={task}")
    own = Settings(task=task, dataset=Source(name="custom", path="/a.npz"), optim=Optim(steps=7))
    assert own == compose(f"task={task}", "dataset=custom", "dataset.path=/a.npz", "optim.steps=7")


def test_compose_works_within_a_hydra_program_and_leaves_it_as_it_was(tmp_path):
    (tmp_path / "mine.yaml").write_text("pen: 3")
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        assert compose("batch_size=5").batch_size == 5 and hydra.compose("mine").pen == 3


def test_what_a_checkpoint_names_is_never_called(shell, run, tmp_path, caplog):
    content = torch.load(run / "last.ckpt")
    content["settings"]["trainer"]["callbacks"] = [{"_target_": "os.mkdir", "path": str(tmp_path / "ran")}]
    torch.save(content, shutil.copytree(run, tmp_path / "run") / "last.ckpt")
    assert "callbacks" not in DrawModule.load_from_checkpoint("run/last.ckpt").settings.trainer
    shell("train.py", "resume=run", "trainer.max_steps=7")
    assert not (tmp_path / "ran").exists() and "trainer.callbacks is left out" in caplog.text


def test_tensorboard_gets_curves_and_pictures(shell, tmp_path):
    shell("train.py", *TINY_RUN, "logger=tensorboard", "trainer.max_steps=2", "hydra.run.dir=run")
    events = b"".join(path.read_bytes() for path in tmp_path.glob("run/tensorboard/events.*"))
    assert all(part in events for part in (b"train/nll", b"valid/nll", b"samples", b"PNG"))
