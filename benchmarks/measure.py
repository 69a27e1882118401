"""Clocks and scales for the benchmarks."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]
MAIN = "-c", "from sketchrnn.cli.main import main; main()"
# A child inherits its parent's peak, so a small process starts it.
_WEIGH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
Row = tuple[str, str, str, str]


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median, after one call to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def run_python(*arguments: object, **environment: str) -> float:
    """Run a program to its end, and return its peak memory in GB."""
    command = [sys.executable, "-c", _WEIGH, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    return int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e9


def yardstick(script: Path, data: Path, *options: str) -> dict[str, float]:
    return json.loads(subprocess.check_output([sys.executable, script, data, *options]))


def training_rate(rows: list[dict[str, float]]) -> float:
    """Real points a second between the first logged step, which has warmed up, and the last."""
    return (rows[-1]["points"] - rows[0]["points"]) / (rows[-1]["seconds"] - rows[0]["seconds"])


def ratios(rate: float, baselines: dict[str, float], suffix: str) -> str:
    chosen = {name.removesuffix("_train"): value for name, value in baselines.items() if name.endswith(suffix)}
    return ", ".join(f"{rate / value:.2f} x `{name}`" for name, value in chosen.items())


def sketchrnn_command(*arguments: object) -> float:
    """The seconds that a whole command takes."""
    start = time.perf_counter()
    run_python(*MAIN, *arguments)
    return time.perf_counter() - start
