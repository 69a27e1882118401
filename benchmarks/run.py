"""Time sketchrnn beside its baselines, and print one table of ratios.

    python benchmarks/run.py SHARED [draw] [prepare] [parse] [large] [recognise] [page] [commands] [functions]

SHARED holds yardstick.py and the public data. Every figure and its baseline come from this one run.
"""

import argparse
import importlib
from pathlib import Path

SUITES = ("draw", "prepare", "parse", "large", "recognise", "page", "commands", "functions")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("suites", nargs="*", default=SUITES)
    options = parser.parse_args()
    if not (options.shared / "yardstick.py").exists():
        parser.error(f"{options.shared} has no yardstick.py; docs/results.md says what the folder must hold")
    print("| job | input | sketchrnn | against |\n| --- | --- | --- | --- |")
    for suite in options.suites:
        for row in importlib.import_module(suite).rows(options.shared.resolve()):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
