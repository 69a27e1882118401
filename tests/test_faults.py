"""Kills and full disks: earlier output stays whole, and a second run finishes."""

import json
import resource
import signal
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
import yaml
from support import COMMAND, save_ndjson, scribbles

from sketchrnn import read_drawings


@contextmanager
def room_for(size):
    """A limit on the size of files fails a write as a full disk does."""
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_prepare_leaves_the_earlier_set_whole_when_killed_or_out_of_room(shell, tmp_path):
    for name, count in (("few", 20), ("many", 3000)):
        save_ndjson(tmp_path / f"{name}.ndjson", scribbles(count, longest=200))
    shell("sketchrnn", "prepare", "few.ndjson", "--recipe", "none", "--out", "set.npz")
    again = ["prepare", "many.ndjson", "--recipe", "none", "--out", "set.npz"]
    with room_for(1 << 20), pytest.raises(SystemExit, match=r"set\.npz could not be written"):
        shell("sketchrnn", *again)
    assert len(read_drawings("set.npz")) == 20 and not list(tmp_path.glob(".*"))

    for delay in np.random.default_rng(0).uniform(0, 0.01, 2):
        earlier = set(tmp_path.glob(".*"))
        with subprocess.Popen([*COMMAND, *again], stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and set(tmp_path.glob(".*")) == earlier:  # until it writes
                time.sleep(0.001)
            time.sleep(delay)
            process.kill()
        assert len(read_drawings("set.npz")) in (20, 3000)
    assert json.loads(shell("sketchrnn", *again, "--json"))["drawings"] == 3000


@pytest.mark.slow
def test_a_pilot_that_ran_out_of_room_finishes_the_second_time(shell, tmp_path):
    plan = {"overrides": ["model=small", "dataset.count=8"], "controls": [1, 2], "arms": {"plain": "augment=none"}}
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(plan))
    command = "sketchrnn", "pilot", "plan.yaml", "--jobs", 1, "--json"
    with room_for(3 << 20), pytest.raises(SystemExit, match=r"control-1: .*ckpt could not be written"):
        shell(*command)
    assert len(json.loads(shell(*command))["controls"]) == 2
