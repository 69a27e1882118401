"""From a data set's settings to the drawings that a run trains and validates on."""

import itertools
import logging
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sketchrnn.data.cache import cached, content_key
from sketchrnn.data.download import download_class, download_named
from sketchrnn.data.prepare import Prepared, prepare
from sketchrnn.data.source import Source, listed
from sketchrnn.data.splits import choose_validation_drawings, move_pages_to_train
from sketchrnn.data.stars import read_stars
from sketchrnn.data.usable import Warn, usable
from sketchrnn.errors import NO_MEMORY, require
from sketchrnn.formats.choice import Choice
from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.formats.folders import list_files
from sketchrnn.formats.read import Reading, is_picture
from sketchrnn.formats.review import describe_missing_sidecar, read_review_state
from sketchrnn.formats.set_file import map_splits, write_splits
from sketchrnn.formats.sidecar import Sidecar
from sketchrnn.formats.spellings import Spellings
from sketchrnn.ink.drawing import Drawing
from sketchrnn.prep.recipe import Recipe
from sketchrnn.synth.faces import faces

log = logging.getLogger(__name__)

Generate = Callable[..., list[Drawing]]

_METHOD = 5  # raise it when the same pages and recipe would give other drawings
_WORTH_CACHING = 20 << 20  # bytes of stroke files


@dataclass(frozen=True)
class Dataset:
    name: str
    train: Drawings
    valid: Drawings

    @property
    def digest(self) -> int:
        return int(self.train.digests.sum() ^ self.valid.digests.sum())

    @property
    def annotations(self) -> int:
        """A digest of which drawing has which label and text."""
        total = 0
        for table, note in itertools.product((self.train, self.valid), ("label", "text")):
            words = [zlib.crc32(f"{note} {word}".encode(errors="surrogatepass")) for word in table.every_word(note)]
            total += int(table.digests @ np.array([*words, 0])[table.columns[note]])
        return total

    def keeping(self, choose: Callable[[Drawings, str, Warn], Drawings]) -> "Dataset":
        """`choose` takes a split, its name, and where to tell what it leaves out."""
        train, valid = (choose(getattr(self, s), f"{self.name} ({s})", log.warning) for s in ("train", "valid"))
        return Dataset(self.name, train, valid)


def load_dataset(source: Source, *, generate: Generate = faces) -> Dataset:
    """`generate` makes the drawings of `dataset=demo`."""
    if not (source.inputs or source.url or source.bucket):
        require(source.name == "demo", f"There is no data set called {source.name}.")
        return Dataset("demo", *_tables(source, [], Recipe.load("none"), log.warning, generate).values())

    inputs = source.inputs or [download_class(name, str(source.bucket)) for name in listed(source.classes)]
    inputs = inputs or [download_named(source.name, str(source.url), str(source.blob))]
    files = list_files([*inputs, *([Path(source.valid)] if source.valid else [])])
    recipe = _recipe(source, files)
    name = source.name if source.url or source.bucket else inputs[0].resolve().name + " and more" * (len(inputs) > 1)
    set_paths = [path for path in files if path.suffix.lower() == ".npz"]
    for set_path in set_paths:
        _log_decisions(set_path)
    is_small = sum(path.stat().st_size for path in files if path.exists()) < _WORTH_CACHING
    if is_small and not (recipe.steps or recipe.tracing):
        return Dataset(name, *_tables(source, inputs, recipe, log.warning).values())

    def build(path: Path) -> None:
        losses: list[str] = []
        write_splits(path, _tables(source, inputs, recipe, losses.append), compact=True, losses=losses)

    valid = list(list_files([Path(source.valid)]).values()) if source.valid else None
    choices = source.max_points, source.valid_share, source.split_seed, source.per_class, source.recognized
    read = [*files, *(path for set_path in set_paths for path in Sidecar(set_path).list_files())]
    how = recipe.steps, recipe.tracing, bool(source.recipe or source.join), source.starred, [p.name for p in inputs]
    name += "@" + content_key(read, _METHOD, list(files.values()), valid, *how, *choices, source.train_on_stars)
    tables, about = map_splits(entry := cached(f"sets/{name}.npz", build))
    for line in about["losses"]:
        log.warning(line)
    if any(NO_MEMORY in line for line in about["losses"]):
        with suppress(OSError):
            entry.unlink()  # so that the next run tries that file again
    return Dataset(name, tables["train"], tables["valid"])


def _log_decisions(path: Path) -> None:
    if counts := Counter(decision.choice for decision in read_review_state(path).decisions.values()):
        decided = f"{counts['drop']:,} dropped, {counts['keep']:,} restored, {counts['star']:,} starred"
        log.info(f"{path} is read as it was reviewed: {decided}.")
    elif message := describe_missing_sidecar(path):
        log.warning(message)


def splits_to_score(path: Path, source: Source) -> Splits:
    """A file's drawings, prepared as those of a run on `source` were. It has only the splits that it came with."""
    recipe = _recipe(source, list_files([path]))
    prepared = _prepared(source, [path], recipe, log.warning, share=0 if source.valid else source.valid_share)
    splits = prepared.splits if prepared.came_split else {"train": Drawings.joined(prepared.splits.values())}
    return {name: usable(table, str(path), log.warning, source.max_points) for name, table in splits.items() if table}


def _recipe(source: Source, files: Iterable[Path]) -> Recipe:
    name = "sketchbook" if source.join or any(map(is_picture, files)) else "none"
    recipe = Recipe.load(source.recipe if source.recipe and source.inputs else name)  # a published set is finished
    return recipe.joined_by(source.join) if source.join else recipe


def _prepared(source: Source, paths: list[Path], recipe: Recipe, warn: Warn, *, share: float) -> Prepared:
    """Unless a recipe was asked for, it is for the pictures alone."""
    is_own = {path.resolve() for path in paths} <= {path.resolve() for path in source.inputs}
    choice = Choice(source.per_class, source.recognized, source.starred and is_own)
    is_asked_for = bool(source.inputs and (source.recipe or source.join))

    def only(reading: Reading) -> bool:
        return reading.is_picture or (is_asked_for and (is_own or not reading.is_prepared))

    prepared = prepare(
        paths, recipe, only=only, valid_share=share, seed=source.split_seed, choice=choice, bar=bool(recipe.steps)
    )
    for line in prepared.losses():
        warn(line)
    return prepared


def _tables(source: Source, inputs: list[Path], recipe: Recipe, warn: Warn, generate: Generate = faces) -> Splits:
    name = ", ".join(map(str, inputs)) or source.name
    splits = {"train": Drawings(), "valid": Drawings()}
    if inputs:
        splits |= _prepared(source, inputs, recipe, warn, share=0 if source.valid else source.valid_share).splits
    else:
        splits["train"] = Drawings(generate(source.count, seed=0))
        splits["valid"] = Drawings(generate(min(source.count, 200), seed=1))
    # With `starred`, every drawing has a star, and validation needs some.
    moves_stars = source.train_on_stars and source.inputs and not source.starred
    starred_pages = (read_stars(inputs) if moves_stars else Drawings()).pages
    splits = move_pages_to_train(splits, starred_pages)
    if source.valid:
        given = _prepared(source, [Path(source.valid)], recipe, warn, share=0).splits
        splits["valid"] = given.get("valid") or Drawings.joined(given.values())
    spelt = Spellings()
    splits = {split: spelt(splits[split]) for split in ("train", "valid")}
    splits["train"] = _without_pages(splits["train"], splits["valid"], name, warn)
    train, valid = (usable(splits[s], f"{name} ({s})", warn, source.max_points) for s in ("train", "valid"))
    require(train, f"{name} has no training drawings.")
    require(valid or not source.valid, f"{source.valid} has no drawings.")
    if not valid:  # a single page, or the recipe dropped all that were held out
        held = choose_validation_drawings(train, starred_pages, share=source.valid_share, seed=source.split_seed)
        valid, train = train.where(held), train.where(~held)
    if not source.valid:
        train, valid = _with_every_class(train, valid)
    if not valid:
        warn(f"{name} has no drawing to spare, so validation scores a training drawing.")
    return {"train": train, "valid": valid or Drawings(train[:1])}


def _without_pages(train: Drawings, valid: Drawings, name: str, warn: Warn) -> Drawings:
    """Training drawings that would give validation away are left out, unless that leaves none."""
    shared = np.isin(train.pages, valid.pages)
    if shared.any():
        fate = "trained on all the same, so validation says little" if shared.all() else "left out of training"
        warn(
            f"{name}: {shared.sum():,} drawings are among the validation drawings or from their pages, and are {fate}."
        )
    return train if shared.all() else train.where(~shared)


def _with_every_class(train: Drawings, valid: Drawings) -> tuple[Drawings, Drawings]:
    """A class whose drawings were all held out gives a page back to training."""
    missing = set(valid.labels) - set(train.labels)
    if not missing or len(train.labels) > max(len(train) / 2, 1000):  # where each drawing has a name of its own
        return train, valid
    pages = dict(zip(valid.notes("label"), valid.pages.tolist(), strict=True))
    back = np.isin(valid.pages, [pages[label] for label in missing])
    return Drawings.joined([train, valid.where(back)]), valid.where(~back)
