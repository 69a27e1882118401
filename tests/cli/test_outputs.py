"""No command costs the user a file, and no two runs share a folder."""

import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from support import TINY_RUN, save_ndjson, slow, start, tiny_settings, write

from sketchrnn import InputError, write_drawings
from sketchrnn.cli.main import main
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.fit import fit
from sketchrnn.runs.personalise import personalise
from sketchrnn.synth.faces import faces

COMMANDS = [
    ("show set.npz --out a.png", "a.png"),
    ("show set.npz --out a.svg", "a.svg"),
    ("language words.txt --out a.npz", "a.npz"),
    ("prepare set.npz --recipe whole --out a.npz", "a.npz"),
    ("prepare set.npz --recipe whole --out a.npz", "a.html"),
    ("prepare set.npz --recipe whole --format magenta --out a.npz", "a.npz"),
    ("export RUN --out a.onnx", "a.onnx"),
    ("compare RUN --out a.html", "a.html"),
    ("synth --check lines.ndjson --out a.html", "a.html"),
]


@pytest.fixture
def desk(shell, tmp_path):
    write_drawings("set.npz", faces(3))
    save_ndjson(tmp_path / "lines.ndjson", [write("one line", seed) for seed in range(3)])
    (tmp_path / "words.txt").write_text("One sentence.")


@pytest.mark.parametrize(("command", "name"), COMMANDS)
def test_a_command_replaces_its_own_output_and_another_file_only_if_forced(desk, shell, run, command, name):
    words, path = command.replace("RUN", str(run)).split(), Path(name)
    torch.save({}, path)
    with pytest.raises(SystemExit, match=rf"^error: {name} is a checkpoint"):
        shell("sketchrnn", *words, "--force")
    path.write_text("mine")
    with pytest.raises(SystemExit, match=rf"^error: {name} is no [^\n]*--force\.$"):
        shell("sketchrnn", *words)
    assert path.read_text() == "mine"
    shell("sketchrnn", *words, "--force")
    first = path.stat().st_ino
    shell("sketchrnn", *words)
    assert path.stat().st_ino != first and path.read_bytes() != b"mine"


def test_one_kind_of_our_own_output_does_not_replace_another(desk, shell, run):
    with pytest.raises(SystemExit, match="is no language model"):
        shell("sketchrnn", "language", "words.txt", "--out", "set.npz")
    shutil.copy(run / "best.ckpt", "model.pt")
    with pytest.raises(SystemExit, match="never replaced"):
        shell("sketchrnn", "export", "draw", "--format", "checkpoint", "--out", "model.pt", "--force")


@pytest.mark.parametrize("name", ["config.yaml", *map(slow, ("metrics.csv", "result.json", "samples.png"))])
def test_a_run_spares_the_users_files_in_its_folder(shell, tmp_path, name):
    (tmp_path / name).write_text("mine")
    options = [*TINY_RUN, "trainer.max_steps=1", "hydra.run.dir=."]
    with pytest.raises(SystemExit, match=f"{name} is no "):
        shell("train.py", *options)
    assert (tmp_path / name).read_text() == "mine"
    shell("train.py", *options, "--force")
    for checkpoint in tmp_path.glob("*.ckpt"):
        checkpoint.unlink()
    shell("train.py", *options)  # what is left is a run's own
    assert len(read_metrics(tmp_path)) == 1


def test_runs_and_ink_that_are_started_together_get_a_name_each(shell, tmp_path):
    for _ in range(3):
        shell("train.py", *TINY_RUN, "trainer.max_steps=1")
    assert len(list(tmp_path.glob("outputs/*/best.ckpt"))) == 3
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seed: main(["synth", "-n", "20", "--seed", str(seed)]), range(3)))
    assert len({path.read_text() for path in tmp_path.glob("synth-*.ndjson")}) == 3


@pytest.mark.slow
def test_the_folder_of_a_suspended_run_is_refused_until_that_has_ended(tmp_path):
    run, options = tmp_path / "run", [*TINY_RUN, "trainer.max_steps=1000000", "patience=null"]
    with start("train.py", *options, f"hydra.run.dir={run}", cwd=tmp_path) as process:
        try:
            while not read_metrics(run) and process.poll() is None:
                time.sleep(0.05)
            process.send_signal(signal.SIGSTOP)
            for settings in (tiny_settings(), tiny_settings(resume=str(run))):
                with pytest.raises(InputError, match="in use by another run"):
                    fit(settings, run)
        finally:
            process.kill()
    with pytest.raises(InputError, match="already holds a checkpoint"):
        fit(tiny_settings(), run)


def test_ink_that_a_killed_personalising_left_is_cleared_by_the_next(tmp_path):
    (left := tmp_path / "me/.tuning-abc").mkdir(parents=True)
    write_drawings(left / "lines.npz", [write("my diary")])
    with pytest.raises(InputError, match="needs at least"):
        personalise("read", [write("one line")], tmp_path / "me")
    assert not left.exists()
