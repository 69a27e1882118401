import os
import subprocess
import sys

CALLER = """
from callee import value
from sketchrnn.kernels import kernel

@kernel
def twice():
    return 2 * value()

print(twice(), sum(twice.stats.cache_hits.values()))
"""


def run(folder, value, **environment):
    (folder / "callee.py").write_text(
        f"from sketchrnn.kernels import kernel\n@kernel\ndef value():\n    return {value}\n"
    )
    if not (folder / "caller.py").exists():
        (folder / "caller.py").write_text(CALLER)
    command = [sys.executable, "-B", "-c", "import caller"]
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True).split()


def test_a_kernel_is_cached_until_one_that_it_calls_is_edited(tmp_path):
    assert [run(tmp_path, value) for value in (1, 1, 20)] == [["2", "0"], ["2", "1"], ["40", "0"]]


def test_a_kernel_runs_where_nothing_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in a folder's way stops even root
    assert run(tmp_path, 1, HOME=os.devnull, XDG_CACHE_HOME=os.devnull, NUMBA_CACHE_DIR="") == ["2", "0"]


STRICT_UNDER_LOOSE = """
from sketchrnn.kernels import kernel

@kernel
def rounded(x):
    return (x + 1e17) - 1e17

@kernel(fastmath=True)
def loose(x):
    return rounded(x)

loose(1.0)
print(rounded(1.0))
"""


def test_a_kernels_arithmetic_does_not_depend_on_what_called_it_first(tmp_path):
    (tmp_path / "both.py").write_text(STRICT_UNDER_LOOSE)
    assert float(subprocess.check_output([sys.executable, "both.py"], cwd=tmp_path)) == 0
