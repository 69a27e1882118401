import os
import sys

import pytest
from hypothesis import settings
from support import guess_settings, read_settings, tiny_settings

from sketchrnn.cli import main, sample, train
from sketchrnn.data.source import Source
from sketchrnn.runs.fit import fit

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """No test sees the user's wandb login or cache."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WANDB_")]:
            patch.delenv(name)
        for name in ("SKETCHRNN_CACHE", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
            patch.setenv(name, str(home / name))
        patch.setenv("NETRC", str(home / "netrc"))
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        yield


@pytest.fixture(scope="session")
def run(tmp_path_factory, private_home):
    """A finished run, for tests that only read it."""
    folder = tmp_path_factory.mktemp("run")
    fit(tiny_settings(), folder)
    return folder


@pytest.fixture
def shell(monkeypatch, tmp_path, capsys):
    """Run a command line in this process, in an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")

    def call(program, *arguments):
        monkeypatch.setattr(sys, "argv", [program, *map(str, arguments)])
        capsys.readouterr()
        {"train.py": train, "sample.py": sample, "sketchrnn": main}[program].main()
        return capsys.readouterr().out

    return call


@pytest.fixture(scope="session")
def guess_run(tmp_path_factory, private_home):
    folder = tmp_path_factory.mktemp("guess")
    fit(guess_settings(120, dataset=Source(count=200)), folder)
    return folder


@pytest.fixture(scope="session")
def read_run(tmp_path_factory, private_home):
    folder = tmp_path_factory.mktemp("read")
    fit(read_settings(), folder)
    return folder
