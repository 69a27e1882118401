"""Tables and text as people and their programs save them give what a clean file gives."""

import json
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from support import object_array, scribbles

from sketchrnn import InputError, read_drawings, write_drawings
from sketchrnn.cli.console import short_errors
from sketchrnn.data.usable import of_known_classes
from sketchrnn.formats import sentences
from sketchrnn.formats.sentences import read_sentences
from sketchrnn.read import language

ROWS = [
    {"word": "café", "text": "un œuf, 5 €", "writer": "Zoë", "recognized": True, "drawing": [[[0, 5], [1, 7]]]},
    {"word": "owl", "text": "b", "writer": "Al", "recognized": False, "drawing": [[[2], [3]], [[4, 4], [0, 9]]]},
]
NDJSON = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def table(separator):
    rows = [list(ROWS[0]), *([f'"{value}"' for value in row.values()] for row in ROWS)]
    return "".join(separator.join(row) + "\r\n" for row in rows)


def read(path, text, encoding="utf-8", **choice):
    path.write_bytes(text.encode(encoding))
    return [(d.label, d.text, d.writer, d.digest) for d in read_drawings(path, **choice)]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", table(","), "cp1252"),
        ("a.csv", "sep=;\r\n" + table(";"), "utf-8-sig"),
        ("a.csv", "My doodles, drawing by drawing\n\n" + table(", "), "utf-8"),
        ("a.tsv", table("\t"), "utf-16"),
        ("a.json", json.dumps(ROWS), "utf-8"),
        ("a.json", json.dumps(ROWS, indent=2), "utf-8-sig"),
        ("a.json", NDJSON, "utf-8"),
        ("a.ndjson", "\n".join(json.dumps(row, indent=1) for row in ROWS), "utf-8"),
        ("a.ndjson", NDJSON, "utf-16"),
        ("a.ndjson", NDJSON.replace("\n", "\r"), "utf-8"),
        ("a.ndjson", NDJSON.replace("false", '"False"').replace("true", '"true"'), "utf-8"),
        ("a.ndjson", NDJSON.replace("false", "0").replace("true", "1"), "utf-8"),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("recognized", [None, False])
def test_a_table_is_read_as_a_clean_one(tmp_path, name, text, encoding, recognized):
    clean = read(tmp_path / "clean.ndjson", NDJSON, recognized=recognized)
    assert read(tmp_path / name, text, encoding, recognized=recognized) == clean and len(clean) == 2 - (
        recognized is False
    )


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (NDJSON, "cp1252", "line 1 is not in UTF-8"),
        (json.dumps(ROWS, ensure_ascii=False), "cp1252", "its encoding is not UTF-8"),
        (NDJSON.replace("false", '"perhaps"'), "utf-8", "line 2: recognized is neither"),
        (json.dumps(ROWS, indent=1)[:-9], "utf-8", r"line \d+ is not a JSON object"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_named(tmp_path, text, encoding, cause):
    with pytest.raises(InputError, match=f"a.json.*{cause}"):
        read(tmp_path / "a.json", text, encoding)


def test_spellings_of_a_label_are_one_class_but_letters_keep_their_case(tmp_path):
    words = ["House", "house", "house ", "café", unicodedata.normalize("NFD", "café"), "The  Sun", "A", "a"]
    text = "".join(json.dumps({"word": word, "drawing": [[[0, n], [0, 1]]]}) + "\n" for n, word in enumerate(words))
    (tmp_path / "a.ndjson").write_text(text)
    drawings = read_drawings(tmp_path / "a.ndjson")
    assert drawings.labels == ["A", "The Sun", "a", "café", "house"]
    assert len(read_drawings(tmp_path / "a.ndjson", per_class=1)) == 5
    assert of_known_classes(drawings, ["HOUSE"], "", print).notes("label") == ["HOUSE"] * 3


def test_a_stored_set_keeps_its_labels_as_they_are(tmp_path):
    write_drawings(tmp_path / "a.npz", [replace(d, label=w) for d, w in zip(scribbles(2), ["Owl", "owl"], strict=True)])
    assert read_drawings(tmp_path / "a.npz").labels == ["Owl", "owl"]


def padded(rows, filler):
    return np.vstack([rows, np.tile(filler, (40 - len(rows), 1))])


@pytest.mark.parametrize(
    "store",
    [
        lambda drawings: np.array([padded(d.to_stroke3(), [0, 0, 0]) for d in drawings]),
        lambda drawings: object_array([d.to_stroke5() for d in drawings]),
        lambda drawings: np.array([padded([[0, 0, 1, 0, 0], *d.to_stroke5()], [0, 0, 0, 0, 1]) for d in drawings]),
    ],
    ids=["padded", "stroke-5", "a batch of Magenta's"],
)
def test_padding_is_not_ink_and_keys_have_other_names(tmp_path, caplog, store):
    drawings = scribbles(5)
    np.savez(tmp_path / "a.npz", **dict.fromkeys(["Train", "dev", "testing", "extra"], store(drawings)), scale=2.0)
    for split in ("train", "valid", "test"):
        for found, drawing in zip(read_drawings(tmp_path / "a.npz", split), drawings, strict=True):
            assert np.allclose(found.to_stroke3(), drawing.to_stroke3())
    assert "not named train, valid or test: extra." in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("lines", [["é"], ["Où est le café ?", "C\u2019est là, à 5 €."], ["plain"]])
def test_sentences_are_read_in_the_usual_encodings(tmp_path, encoding, lines):
    (tmp_path / "a.txt").write_bytes("\r\n".join(lines).encode(encoding))
    assert read_sentences(tmp_path / "a.txt") == lines


def test_the_limit_on_sentences_is_for_all_files_together(tmp_path, monkeypatch):
    monkeypatch.setattr(sentences, "MAX_CHARACTERS", 15)
    (path := tmp_path / "a.txt").write_text("ten chars\n")
    with pytest.raises(InputError, match=r"a\.txt takes the text past the limit"):
        read_sentences(path, path)


def test_a_language_model_counted_in_parts_is_the_same(monkeypatch):
    whole = language.Language.of(text := ["the garden gate was open", "the gate was shut"])
    monkeypatch.setattr(language, "_PART", 7)
    assert all(
        np.array_equal(column, whole.columns[name]) for name, column in language.Language.of(text).columns.items()
    )


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_running_out_of_memory_is_one_line(library):
    with pytest.raises(SystemExit, match=r"^error: there was not enough memory[^\n]*$"), short_errors():
        pytest.importorskip(library).empty(1 << 50)
