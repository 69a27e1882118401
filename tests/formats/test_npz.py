import contextlib
import io
import os
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib import format as npy
from support import object_array, public, save_stroke3, scribbles

from sketchrnn import InputError, read_drawings
from sketchrnn.draw.architecture import Habits
from sketchrnn.formats.drawings import Drawings

ROWS = np.array([[1, 2, 0], [3, 4, 1], [-1, 0, 1]], np.int16)
STROKES = [[[1, 2], [4, 6]], [[3, 6]]]


def strokes_of(path):
    return [[stroke.tolist() for stroke in drawing.strokes] for drawing in read_drawings(path)]


def with_pickle(path, data):
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": "|O", "fortran_order": False, "shape": (1,)})
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("train.npy", header.getvalue() + data)
    return path


@pytest.mark.parametrize(
    ("name", "count"),
    [("aaron_sheep", 8000), ("short_kanji", 11100), ("look_f16", 1600), ("look_i16__minn10_epsilon1", 1600)],
)
def test_published_files_read_as_numpy_reads_them(name, count):
    path = public(f"sketches/{name}.npz")
    assert len(read_drawings(path)) == count
    theirs = np.load(path, allow_pickle=True, encoding="latin1")["valid"]
    for drawing, rows in zip(read_drawings(path, split="valid"), theirs, strict=True):
        assert np.array_equal(drawing.points, rows[:, :2].astype(float).cumsum(0))
        assert np.array_equal(drawing.lifts, rows[:, 2])


def test_the_sheep_have_magentas_scale_factor():
    assert Habits.of(Drawings(read_drawings(public("sketches/aaron_sheep.npz"), "train"))).scale == pytest.approx(
        18.5198, 1e-5
    )


@pytest.mark.parametrize(
    "train",
    [
        object_array([ROWS]),
        object_array([ROWS.astype(object)]),
        object_array([object_array([object_array(list(row)) for row in ROWS])]),
        object_array([ROWS.tolist()]),
        object_array([np.asfortranarray(ROWS.astype(">f4"))]),
        ROWS[None],
        ROWS[None].astype(object),
    ],
)
def test_every_way_of_saving_rows_reads_the_same(tmp_path, train):
    np.savez(tmp_path / "a.npz", train=train, encoding="latin1", allow_pickle_=True, names=object_array(["x"]))
    assert strokes_of(tmp_path / "a.npz") == [STROKES]


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_every_pickle_protocol_reads(tmp_path, protocol):
    data = pickle.dumps(object_array([ROWS, ROWS[:0]]), protocol)
    assert strokes_of(with_pickle(tmp_path / "a.npz", data)) == [STROKES, []]


def test_a_python_2_pickle_reads(tmp_path):
    def array(shape, code, order, data):
        dtype = b"cnumpy\ndtype\nU\x02" + code + b"K\x00K\x01\x87R(K\x03U\x01" + order + b"NNNK\x00K\x00K\x00tb"
        new = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R"
        return new + b"(K\x01" + shape + dtype + b"\x89" + data + b"tb"

    rows = array(b"K\x03K\x03\x86", b"i2", b"<", b"U\x12" + ROWS.astype("<i2").tobytes())
    data = b"\x80\x02" + array(b"K\x01\x85", b"O8", b"|", b"]" + rows + b"a") + b"."
    assert strokes_of(with_pickle(tmp_path / "old.npz", data)) == [STROKES]


@pytest.mark.parametrize("key", ["train", "extra"])
def test_a_pickle_that_names_code_is_refused_and_nothing_runs(tmp_path, key):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.savez(tmp_path / "cat.npz", **{"train": object_array([ROWS]), key: object_array([Trap()])})
    with pytest.raises(InputError, match=r"cat\.npz.*mkdir"):
        read_drawings(tmp_path / "cat.npz")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n<!DOCTYPE html><html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"PK\x03\x04 and then the line went dead", "incomplete download"),
        (b"", "empty"),
    ],
)
def test_an_impostor_is_named_in_one_line(tmp_path, content, cause):
    (tmp_path / "cat.npz").write_bytes(content)
    with pytest.raises(InputError, match=rf"^\S*cat\.npz[^\n]*{cause}[^\n]*$"):
        read_drawings(tmp_path / "cat.npz")


@pytest.mark.parametrize(
    ("rows", "cause"), [([[np.nan, 0, 1]], "finite"), ([[0, 0, 1, 0]], "shape"), ([[0, 0, 7]], "pen flag")]
)
def test_a_bad_drawing_is_named(tmp_path, rows, cause):
    np.savez(tmp_path / "a.npz", train=object_array([ROWS, np.array(rows)]))
    with pytest.raises(InputError, match=f"drawing 1 of train.*{cause}"):
        read_drawings(tmp_path / "a.npz")


def test_asking_for_a_missing_split_lists_those_present(tmp_path):
    with pytest.raises(InputError, match="no test split, only train"):
        read_drawings(save_stroke3(tmp_path / "a.npz", train=scribbles(2)), split="test")


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=3))
def test_a_damaged_pickle_reads_or_gives_a_clear_error(tmp_path_factory, damage):
    data = bytearray(pickle.dumps(object_array([ROWS, ROWS]), 3))
    for place, byte in damage:
        data[place % len(data)] = byte
    with contextlib.suppress(InputError):
        drawings = read_drawings(with_pickle(tmp_path_factory.getbasetemp() / "fuzz.npz", bytes(data)))
        assert all(np.isfinite(drawing.points).all() for drawing in drawings)
