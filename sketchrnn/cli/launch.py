"""Run a function under Hydra."""

import os
import re
import sys
from argparse import Action, ArgumentParser
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import hydra
from omegaconf import DictConfig

from sketchrnn.runs.overrides import as_hydra_arguments, one_line_errors
from sketchrnn.train.settings import CONF


def launch(job: Callable[[DictConfig], Any], config_name: str, arguments: list[str]) -> None:
    # Hydra's parser wants all overrides in one row, wherever -m was typed.
    sys.argv[1:] = sorted(as_hydra_arguments(arguments), key=lambda word: bool(re.match(r"~|[^-].*=", word)))
    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that Hydra raises, and we choose what to print
    with one_line_errors(), patch.object(ArgumentParser, "add_argument", _add_argument):
        hydra.main(str(CONF), config_name, version_base="1.3")(job)()


def _add_argument(parser: ArgumentParser, *names: str, help: object = None, **options: Any) -> Action:
    """Hydra 1.3 gives one option an object as its help, and argparse takes only text."""
    return super(ArgumentParser, parser).add_argument(*names, help=None if help is None else str(help), **options)
