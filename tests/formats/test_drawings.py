from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import save_ndjson, scribbles

from sketchrnn import Drawing, InputError, read_drawings
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.npz import read_npz
from sketchrnn.formats.set_file import write_splits

seeds = st.integers(0, 1000)


def mixed(seed, count=12):
    """With and without points, times, notes and a page's stamp."""
    rng, drawings = np.random.default_rng(seed), []
    for drawing in [*scribbles(count, seed=seed), Drawing.from_strokes([])]:
        label, text = (rng.choice([None, "cat", "chouette é", ""]) for _ in range(2))
        times = np.arange(len(drawing.points)) if rng.random() < 0.5 and drawing.stroke_count else None
        source = rng.choice([None, "a@b", f"page@{rng.integers(3):016x}"])
        drawings.append(replace(drawing, label=label, text=text, times=times, source=source))
    return [drawings[index] for index in rng.permutation(len(drawings))]


def assert_holds(table, drawings):
    assert list(table) == drawings
    assert table.digests.tolist() == [drawing.digest for drawing in drawings]
    assert table.pages.tolist() == [drawing.page for drawing in drawings]
    assert table.labels == sorted({drawing.label for drawing in drawings} - {None})


@given(seeds, st.floats(0, 1))
def test_choosing_joining_and_replacing_do_what_they_do_to_a_list(seed, share):
    first, second = mixed(seed), mixed(seed + 1)
    assert_holds(table := Drawings.joined([Drawings(first), Drawings(), Drawings(second)]), both := first + second)
    keep = np.random.default_rng(seed).random(len(both)) < share
    assert_holds(table.where(keep), [drawing for drawing, kept in zip(both, keep, strict=True) if kept])
    assert_holds(
        table.with_default("label", "owl"), [replace(drawing, label=drawing.label or "owl") for drawing in both]
    )
    places = [0, *np.flatnonzero(keep[1:]) + 1]
    cut = [d.where(np.arange(len(d.points)) < 3) if i in places else d for i, d in enumerate(both)]
    replaced = table.replacing(places, [cut[place] for place in places])
    assert list(replaced) == cut and replaced.digests.tolist() == [drawing.digest for drawing in cut]
    assert replaced.pages.tolist() == table.pages.tolist()  # so that a simplified drawing is known by its original


@pytest.mark.parametrize("zoom", [0.01, 1, 10_000])
def test_parsed_points_keep_their_values_however_narrowly_they_are_held(tmp_path, zoom):
    path = save_ndjson(tmp_path / "a.ndjson", [d.moved(d.points.round() * zoom + 0.0) for d in mixed(0)])
    table = read_drawings(path)
    assert_holds(table, list(table))
    assert all(np.allclose(a.points, b.points.round() * zoom) for a, b in zip(table, mixed(0), strict=True))
    write_splits(tmp_path / "a.npz", {"train": table})
    assert np.load(tmp_path / "a.npz")["train.points"].dtype == np.float64


def test_a_stored_set_with_any_number_changed_is_refused_or_whole(tmp_path):
    write_splits(path := tmp_path / "a.npz", {"train": Drawings(mixed(0))})
    arrays, rng, refused = dict(np.load(path)), np.random.default_rng(0), 0
    for name in [name for name, array in arrays.items() if array.dtype.kind == "i"] * 8:
        changed = arrays[name].copy()
        changed[rng.integers(len(changed))] = rng.choice([-2, 0, 1, 7, 10**9])
        np.savez(path, **arrays | {name: changed})
        try:
            table = read_npz(path)["train"]
        except InputError:
            refused += 1
        else:
            assert_holds(table, list(table))
    assert refused > 50


def test_a_stored_set_opens_with_an_empty_split_and_a_drawing_of_any_length(tmp_path):
    long = Drawing.from_strokes([np.zeros((2_000_001, 2))])
    write_splits(tmp_path / "a.npz", {"train": Drawings([long]), "valid": Drawings()})
    assert read_drawings(tmp_path / "a.npz") == [long]
