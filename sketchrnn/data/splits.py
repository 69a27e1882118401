"""Hold pages back for validation."""

from collections.abc import Iterable

import numpy as np

from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.ink.drawing import Flags, Ints

_MOST_HELD_OUT = 1000  # more would slow every validation and sharpen it little


def is_held_out(pages: Ints, *, share: float, seed: int) -> Flags:
    """A seeded choice that depends on the pages' content alone, and hardly changes as more are added."""
    shuffler = np.random.default_rng(seed).integers(2**64, dtype=np.uint64) | np.uint64(1)
    lots = pages.astype(np.uint64) * shuffler
    ranked = np.unique(lots)
    count = min(max(1, round(share * len(ranked))), _MOST_HELD_OUT, len(ranked) - 1)
    return lots < ranked[count] if len(ranked) else np.zeros(0, bool)


def split_by_page(files: Iterable[Splits], *, share: float, seed: int) -> Splits:
    """A file keeps its own split. The rest is split before any recipe runs, so all recipes hold out alike."""
    own, unsplit = dict[str, list[Drawings]](), list[Drawings]()
    for splits in map(independent, files):
        for name, table in splits.items():
            (unsplit if name == "train" and not splits.get("valid") else own.setdefault(name, [])).append(table)
    loose, joined = Drawings.joined(unsplit), {name: Drawings.joined(own.pop(name)) for name in list(own)}
    del unsplit  # a large set must not be held twice
    names = list(dict.fromkeys(["train", "valid", *joined]))
    places = np.full(len(loose), -1)
    for name, table in joined.items() if loose else ():
        places[np.isin(loose.pages, table.pages)] = names.index(name)
    if share:
        free = (places < 0) & (loose.lengths > 0)
        places[free] = is_held_out(loose.pages[free], share=share, seed=seed)
    parts = {name: [joined.get(name, Drawings()), loose.where(places.clip(0) == i)] for i, name in enumerate(names)}
    return {name: Drawings.joined(tables) for name, tables in parts.items() if any(tables)}


def move_pages_to_train(splits: Splits, pages: Ints) -> Splits:
    """Return `splits` with the validation drawings of `pages` at the end of the training split."""
    if not len(pages):
        return splits
    valid = splits["valid"]
    is_moved = np.isin(valid.pages, pages)
    train = Drawings.joined([splits["train"], valid.where(is_moved)])
    return splits | {"train": train, "valid": valid.where(~is_moved)}


def choose_validation_drawings(train: Drawings, starred_pages: Ints, *, share: float, seed: int) -> Flags:
    """Return which drawings to hold out: whole pages if there are several, and starred pages only if all are."""
    keys = train.pages if np.ptp(train.pages) else train.digests
    is_eligible = ~np.isin(train.pages, starred_pages)
    if is_eligible.all() or not is_eligible.any():
        return is_held_out(keys, share=share, seed=seed)
    is_held = np.zeros(len(train), bool)
    is_held[is_eligible] = is_held_out(keys[is_eligible], share=share, seed=seed)
    return is_held if is_held.any() else is_eligible  # a single unstarred page


def independent(splits: Splits) -> Splits:
    """The splits without a `test` that only copies `valid`."""
    copied = {"test", "valid"} <= splits.keys() and np.array_equal(splits["test"].digests, splits["valid"].digests)
    return {name: table for name, table in splits.items() if not (name == "test" and copied)}


def scored_split(splits: Splits) -> tuple[str, Drawings]:
    """The test split, else the validation split, else everything."""
    splits = independent(splits)
    held = next((name for name in ("test", "valid") if splits.get(name)), None)
    return (held, splits[held]) if held else ("all", splits.get("train", Drawings()))
