import contextlib
import copy
import csv
import gzip
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bin_record, public

from sketchrnn import InputError, read_drawings
from sketchrnn.formats import ndjson, quickdraw_bin

STROKES = [[[0, 255, 7], [3, 4, 5]], [[9], [8]]]
LINE = json.dumps({"word": "cat", "drawing": STROKES})


def as_lists(drawing):
    return [stroke.T.tolist() for stroke in drawing.strokes]


def read(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_drawings(path)


def test_the_binary_bed_equals_its_ndjson_twin():
    (bed,) = read_drawings(public("quickdraw/bed.bin"))
    others = read_drawings(public("quickdraw/simplified-344-classes.ndjson.gz"))
    (twin,) = (d for d in others if d.source.split("#")[1] == bed.source.split("#")[1])
    assert (bed.digest, bed.label) == (twin.digest, twin.label)


@pytest.mark.parametrize("name", ["quickdraw/raw-twins", "handwriting/dev-words"])
def test_real_files_read_as_the_json_library_reads_them(name):
    path = public(f"{name}.ndjson.gz")
    for drawing, row in zip(
        read_drawings(path), map(json.loads, gzip.decompress(path.read_bytes()).splitlines()), strict=True
    ):
        columns = np.concatenate(row["drawing"], 1)
        assert np.allclose(drawing.points.T, columns[:2], rtol=1e-14, atol=0)
        assert np.array_equal(drawing.times, columns[2]) if len(columns) == 3 else drawing.times is None
        assert (drawing.label, drawing.text, drawing.writer) == tuple(map(row.get, ("word", "text", "writer")))


numbers = st.integers(-(10**12), 10**12) | st.floats(-1e30, 1e30).filter(lambda x: not 0 < abs(x) < 1e-30)
strokes = st.lists(st.tuples(numbers, numbers), min_size=1, max_size=5).map(
    lambda pairs: list(zip(*pairs, strict=True))
)


@given(st.lists(strokes, max_size=4), st.text(), st.booleans())
def test_any_json_line_round_trips(tmp_path_factory, drawing, word, ascii_only):
    row = {"about": {"drawing": 1}, "word": "drawing", "text": word, "drawing": drawing, "more": [[1]]}
    (found,) = read(tmp_path_factory.getbasetemp() / "a.ndjson", json.dumps(row, ensure_ascii=ascii_only))
    assert (found.text, found.stroke_count) == (word, len(drawing))
    assert all(np.allclose(a, b, rtol=1e-14, atol=0) for a, b in zip(as_lists(found), drawing, strict=True))


def test_records_that_straddle_blocks_are_whole(tmp_path, monkeypatch):
    for module in (ndjson, quickdraw_bin):
        monkeypatch.setattr(module, "BLOCK", 23)
    for name, content in (("cat.ndjson", (LINE + "\n") * 9), ("full_binary_cat.bin", bin_record(STROKES) * 9)):
        assert [(d.label, as_lists(d)) for d in read(tmp_path / name, content)] == [("cat", STROKES)] * 9
    with pytest.raises(InputError, match="line 11 "):
        read(tmp_path / "a.ndjson", (LINE + "\n") * 9 + "\n{}")


@pytest.mark.parametrize("name", ["é.NDJSON", "a.ndjson.gz"])
def test_ndjson_as_people_save_it(tmp_path, name):
    content = f"\ufeff{LINE}\r\n\r\n  {LINE} \r\n\r\n".encode()
    assert (
        list(map(as_lists, read(tmp_path / name, gzip.compress(content) if "gz" in name else content))) == [STROKES] * 2
    )


@pytest.mark.parametrize("delimiter", ",;\t")
def test_kaggles_csv_as_spreadsheets_save_it(tmp_path, delimiter):
    with (tmp_path / "a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [
            ["countrycode", "Drawing", "recognized", "word"],
            ["FR", STROKES, "TRUE", "thé"],
            [],
            ["", [], "False", "b"],
        ]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert [(d.label, as_lists(d)) for d in read_drawings(tmp_path / "a.csv")] == [("thé", STROKES), ("b", [])]
    assert [d.label for d in read_drawings(tmp_path / "a.csv", recognized=False)] == ["b"]


def test_the_cap_counts_each_class_over_a_whole_folder(tmp_path):
    for name in ("a.ndjson", "b.ndjson"):
        (tmp_path / name).write_text("\n".join([LINE, LINE.replace("cat", "owl"), LINE]))
    assert [d.label for d in read_drawings(tmp_path, per_class=3)] == ["cat", "owl", "cat", "cat", "owl"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bin", (bin_record(STROKES) * 3)[:-2], "cut off in record 3"),
        ("a.bin", b"<html>" * 99_999, "record 1"),
        ("a.ndjson", f"{LINE}\n{LINE[:-9]}", "line 2: its drawing"),
        ("a.ndjson", f"{LINE}\n{LINE[:-1]}", "line 2 is not one whole"),
        ("a.ndjson", f"{LINE},{LINE}", "line 1 is not one whole"),
        ("a.ndjson", '{"word": "cat"}', "line 1 is not a JSON object with a drawing"),
        ("a.ndjson", '{"drawing": [[[1, 2], [3]]]}', "as many xs as ys"),
        ("a.ndjson", '{"drawing": [[[NaN], [3]]]}', "line 1"),
        ("a.ndjson", '{"drawing": [[[1e999], [3]]]}', "not a finite"),
        ("a.ndjson.gz", gzip.compress(LINE.encode())[:-9], "ended before"),
        ("a.csv", "word\ncat", "column `drawing`"),
        ("a.csv", 'drawing\n"[[[1],[2]]] and more"', "row 2"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_named_with_the_place(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=rf"^\S*{name} cannot be read: [^\n]*{cause}[^\n]*$"):
        read(tmp_path / name, content)


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 999), st.sampled_from(b'[],"\\-.e0 \n{}\xff\x00')), min_size=1, max_size=3))
def test_a_damaged_file_reads_or_gives_a_clear_error(tmp_path_factory, damage):
    for name, whole in (("f.ndjson", f"{LINE}\n".encode() * 2), ("f.bin", bin_record(STROKES) * 2)):
        data = bytearray(whole)
        for place, byte in damage:
            data[place % len(data)] = byte
        with contextlib.suppress(InputError):
            drawings = read(tmp_path_factory.getbasetemp() / name, bytes(data))
            assert sum(len(drawing.points) for drawing in drawings) < len(data) / 2


def test_streamed_drawings_behave_as_a_list_does(tmp_path, monkeypatch):
    monkeypatch.setattr(quickdraw_bin, "BLOCK", 70)
    lazy = read(tmp_path / "cat.bin", b"".join(bin_record(STROKES, key, key % 3 > 0) for key in range(9)))
    whole = list(lazy)
    assert [drawing.source for drawing in whole] == [f"cat.bin#{key}" for key in range(9)]
    assert read(tmp_path / "é.bin", bin_record(STROKES, 2**64 - 1))[0].source == f"é.bin#{2**64 - 1}"
    assert (len(lazy), lazy[-1], lazy[2:8:3]) == (9, whole[-1], whole[2:8:3])
    assert read_drawings(tmp_path / "cat.bin", recognized=False) == whole[::3]
    assert whole[:1] + lazy + whole[:1] == [whole[0], *whole, whole[0]] and copy.copy(lazy) == whole
    lazy.reverse()
    assert (lazy.pop(), lazy[0], len(lazy)) == (whole[0], whole[-1], 8)
