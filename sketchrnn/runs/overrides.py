"""Hydra's overrides as people type them, with errors in one line."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.errors import HydraException, InstantiationException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from sketchrnn.errors import InputError, cause_of

# Hydra would read 20231214 as a number, and stumble on a path with accents or brackets.
_TEXT = re.compile(
    r"dataset(\.(path|valid|pages|recipe|classes))?|synth\.(fonts|text|exclude)|read\.language"
    r"|resume|init_from|checkpoint|out|input|to|label|page|hydra\.\w+\.dir"
)
_LISTS = re.compile(r"dataset\.(path|pages|classes)|synth\.(text|exclude)")


def as_hydra_arguments(typed: list[str]) -> list[str]:
    sweeping = "-m" in typed or "--multirun" in typed
    arguments = []
    for argument in typed:
        key, equals, value = argument.partition("=")
        if equals and _TEXT.fullmatch(key) and value != "null" and not value.startswith(("'", '"')):
            choices = re.findall(r"\[[^\]]*\](?=,|$)|[^,]+", value) if sweeping else [value]
            value = ",".join(_quoted(choice, may_list=bool(_LISTS.fullmatch(key))) for choice in choices)
        if key.startswith("~trainer."):
            key, equals, value = key[1:], "=", "null"  # or the task's default would come back
        if key.lstrip("+").startswith("trainer."):
            key = "++" + key.lstrip("+")  # the Trainer has more options than conf/ lists
        arguments.append(key + equals + value)
    return arguments


def _quoted(text: str, *, may_list: bool) -> str:
    if may_list and text.startswith("[") and text.endswith("]") and not Path(text).exists():
        if re.match(r"\[\s*['\"]", text):
            return text  # it is in Hydra's own grammar
        return "[" + ",".join(_quoted(item.strip(), may_list=False) for item in text[1:-1].split(",") if item) + "]"
    # Within Hydra's quotes, only a backslash that comes before a quote is an escape.
    text = re.sub(r"(\\+)(?='|$)", r"\1\1", os.path.expanduser(text))  # noqa: PTH111
    return "'" + text.replace("'", r"\'") + "'"


def instantiate(name: str, value: Any) -> Any:
    """Build what each `_target_` in a value that the user typed names."""
    try:
        return hydra.utils.instantiate({"value": value}, _convert_="all")["value"]
    except InstantiationException as error:
        raise InputError(f"{name}: {cause_of(error.__cause__ or error)}.") from error


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_one_line(error)) from error


def to_dataclass[Schema](schema: type[Schema], config: Any, defaults: Schema | None = None) -> Schema:
    with one_line_errors():
        typed = _thawed(OmegaConf.structured(defaults or schema))
        return cast(Schema, OmegaConf.to_object(OmegaConf.merge(typed, config)))


def _thawed(node: DictConfig) -> DictConfig:
    """OmegaConf makes a frozen dataclass's node read-only, even to its own merge."""
    OmegaConf.set_readonly(node, False)
    for child in node.values():
        if isinstance(child, DictConfig):
            _thawed(child)
    return node


def _one_line(error: Exception) -> str:
    first = str(error).strip().splitlines()[0]
    if unknown := re.match(r"Could not override '(.*?)'", first):
        return f"There is no option called {unknown[1]}. --help lists them."
    if choices := getattr(error, "options", None):
        return f"{first}. Choose from: {', '.join(choices)}."
    culprit = getattr(error, "full_key", None) or getattr(error, "override", None)
    return f"{culprit}: {first}" if culprit else first
