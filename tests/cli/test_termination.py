"""A command that is terminated leaves neither private files nor child processes."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from support import COMMAND, FACE, paint, slow

from sketchrnn.cli.console import short_errors
from sketchrnn.scratch_directory import create_scratch_directory, remove_stale_scratch_directories

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def list_session_commands(session_id):
    """Return the command line of each running process in the session."""
    commands = []
    for directory in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(directory.name)) == session_id:
                commands.append((directory / "cmdline").read_bytes())
    return [command for command in commands if command]  # a zombie has none


@pytest.fixture
def temporary_directory(tmp_path, monkeypatch):
    directory = tmp_path / "tmp"
    directory.mkdir()
    monkeypatch.setenv("TMPDIR", str(directory))
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    return directory


@pytest.fixture
def prepare_process(tmp_path, temporary_directory):
    """A `prepare photos.zip` whose workers have started."""
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core starts no workers")
    paint(FACE).save(tmp_path / "face.png")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for index in range(300):
            archive.write(tmp_path / "face.png", f"{index}.png")
    command = [*COMMAND, "prepare", "photos.zip", "--out", "set.npz"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_until(lambda: sum(b"LokyProcess" in line for line in list_session_commands(process.pid)) >= 2)
            assert list(temporary_directory.rglob("*.png"))
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, slow(signal.SIGHUP)])
def test_termination_removes_photos_and_workers(prepare_process, temporary_directory, signal_number):
    prepare_process.send_signal(signal_number)
    assert prepare_process.wait(30) == 128 + signal_number
    assert list(temporary_directory.iterdir()) == []
    wait_until(lambda: not list_session_commands(prepare_process.pid), timeout=20)
    assert b"Traceback" not in prepare_process.stderr.read()


def test_next_start_removes_photos_of_killed_process(prepare_process, temporary_directory):
    with short_errors():
        assert len(list(temporary_directory.rglob("*.png"))) > 0
    prepare_process.kill()
    wait_until(lambda: not list_session_commands(prepare_process.pid), timeout=20)
    assert len(list(temporary_directory.rglob("*.png"))) == 300
    with short_errors():
        assert list(temporary_directory.iterdir()) == []


def test_cleanup_keeps_locked_and_foreign_directories(temporary_directory):
    (temporary_directory / "other/content").mkdir(parents=True)
    (temporary_directory / "sketchrnn-scratch-link").symlink_to("other")
    (temporary_directory / "sketchrnn-scratch-notes").mkdir()
    with create_scratch_directory() as directory:
        (directory / "photo.png").touch()
        expected = sorted(temporary_directory.rglob("*"))
        remove_stale_scratch_directories()
        assert sorted(temporary_directory.rglob("*")) == expected


@pytest.mark.parametrize("handler", [signal.SIG_IGN, print], ids=["nohup", "scheduler"])
def test_existing_signal_handler_is_kept(handler):
    original = signal.signal(signal.SIGHUP, handler)
    try:
        with short_errors():
            assert signal.getsignal(signal.SIGHUP) == handler
    finally:
        signal.signal(signal.SIGHUP, original)
