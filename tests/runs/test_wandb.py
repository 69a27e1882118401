"""What would leave the machine. wandb is never let online: its runs are started disabled."""

import select
import socket
import subprocess
import sys

import pytest
import wandb
from support import ROOT, TINY_RUN, guess_settings, read_settings, tiny_settings

from sketchrnn.runs.fit import fit
from sketchrnn.runs.settings import Wandb


@pytest.fixture
def started(monkeypatch, tmp_path):
    """The options of each run, with what was logged to it."""
    runs, init = [], wandb.init

    def start(**options):
        runs.append(options | {"logged": []})
        tracker = init(**options | {"mode": "disabled", "resume": None})
        tracker.log = runs[-1]["logged"].append
        return tracker

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("WANDB_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setattr(wandb, "init", start)
    wandb.teardown()
    yield runs
    wandb.teardown()


@pytest.mark.parametrize(
    ("host", "file", "setting", "mode"),
    [
        (None, None, None, "offline"),
        ("api.wandb.ai", None, None, "online"),
        ("api.wandb.ai", "wandb", "mode = offline", "offline"),
        ("api.wandb.ai", "wandb", "mode = disabled", "disabled"),
        ("127.0.0.1", "config", "base_url = http://127.0.0.1", "online"),
    ],
)
def test_wandbs_own_settings_decide_and_it_never_prompts(started, tmp_path, host, file, setting, mode):
    if host:
        (tmp_path / "netrc").write_text(f"machine {host} login user password made-up\n")
    if file:
        (tmp_path / file).mkdir()
        (tmp_path / file / "settings").write_text(f"[default]\n{setting}\n")
    fit(tiny_settings(1, logger="wandb"), tmp_path / "run")
    assert [run["mode"] for run in started] == [mode]


def test_pictures_of_the_users_own_ink_stay_here_unless_asked_for(started, tmp_path):
    wanted = [
        tiny_settings,
        guess_settings,
        read_settings,
        lambda *a, **k: read_settings(*a, **k, wandb=Wandb(upload_ink=True)),
    ]
    for number, settings in enumerate(wanted):
        fit(settings(1, logger="wandb"), tmp_path / str(number))
    assert [any("samples" in row for row in run["logged"]) for run in started] == [True, False, False, True]


def test_a_run_goes_where_it_is_told_with_its_presets_in_its_config(started, shell):
    where = ["wandb.project=ink", "wandb.entity=studio", "wandb.tags=[a,b]"]
    shell("train.py", *TINY_RUN, "logger=wandb", "augment=paper", "trainer.max_steps=1", *where)
    (run,) = started
    assert (run["project"], run["entity"], run["tags"]) == ("ink", "studio", ["a", "b"])
    assert run["config"]["groups"] == {"dataset": "demo", "model": "tiny", "augment": "paper"}


def test_a_run_that_is_offline_tells_wandb_nothing(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.delenv("WANDB_ERROR_REPORTING")
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{server.getsockname()[1]}")
        command = [sys.executable, ROOT / "train.py", *TINY_RUN, "logger=wandb", "trainer.max_steps=1"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        assert not select.select([server], [], [], 0)[0]
    assert "shutdown" not in done.stderr
