"""Preparing photos into an existing set: stored traces, retakes and sideways pages."""

import shutil
from pathlib import Path

import pytest
from photos import FIGURES, blank, drawn, likeness, photographed
from PIL import Image
from reviewing import decide, decide_by_stem, get_stems, list_rows
from support import ROOT

from sketchrnn import read_drawings
from sketchrnn.formats import raster, trace_key


@pytest.fixture
def prepare(shell, monkeypatch):
    """Return the stems of the pictures that one `prepare` decoded. Up to three are read in this process."""
    decoded = []
    read_image = raster.read_image

    def record(path, tracing):
        decoded.append(path.stem)
        return read_image(path, tracing)

    def run(*arguments):
        decoded.clear()
        shell("sketchrnn", "prepare", *arguments, "--out", "book.npz")
        return decoded

    monkeypatch.setattr(raster, "read_image", record)
    Path("scans").mkdir()
    return run


def save_page(stem, figure_index):
    drawn(blank(), FIGURES[figure_index]).save(f"scans/{stem}.jpg")
    return f"scans/{stem}.jpg"


def test_prepare_traces_only_new_pages(prepare):
    save_page("a", 0)
    assert prepare("scans") == ["a"]
    expected = read_drawings("book.npz")[0]
    assert prepare(save_page("b", 1)) == ["b"]
    assert expected in read_drawings("book.npz")
    save_page("c", 2)
    shutil.move("scans/b.jpg", "scans/z.jpg")
    assert prepare("scans", "--recipe", "whole") == ["c"]
    assert get_stems(read_drawings("book.npz")) == ["a", "c", "z"]
    assert len(list(Path("book.review/pictures").iterdir())) == 3
    assert prepare("scans/a.jpg", "--replace") == []
    assert read_drawings("book.npz") == [expected]
    assert len(list(Path("book.review/pictures").iterdir())) == 1


def test_new_tracer_or_trace_options_retrace_only_the_inputs(prepare, monkeypatch):
    prepare(save_page("a", 0), save_page("b", 1))
    monkeypatch.setattr(trace_key, "_compute_network_digests", lambda: ["retrained"])
    assert prepare("scans/a.jpg") == ["a"]
    assert get_stems(read_drawings("book.npz")) == ["a", "b"]
    assert prepare("scans") == ["b"]
    Path("mine.yaml").write_text("steps: [trace: {files: b.jpg, threshold: 0.4}, simplify]")
    assert prepare("scans", "--recipe", "mine.yaml") == ["b"]


def test_stored_pdf_pages_give_the_same_drawings(prepare):
    shutil.copy(ROOT / "tests/fixtures/pdf/scan-whited-out-plus-tick.pdf", "scans")
    shutil.copy(ROOT / "tests/fixtures/pages/small-loops.pdf", "scans")
    prepare("scans", "--recipe", "whole")
    expected = read_drawings("book.npz")
    assert len(expected) >= 2
    for name in ("scans", "scans/small-loops.pdf"):
        prepare(name, "--recipe", "whole")
        assert set(read_drawings("book.npz")) == set(expected)


def test_retake_of_dropped_photo_is_kept(prepare):
    prepare(save_page("blurred", 0), save_page("other", 1))
    decide_by_stem("book.npz", {"blurred": "drop"})
    photographed(Image.open("scans/blurred.jpg")).save("scans/retake.jpg")
    for _ in range(2):
        prepare("scans")
        assert get_stems(read_drawings("book.npz")) == ["other", "retake"]
    assert [row["twin"] for row in list_rows("book.npz") if row["reason"]] == ["scans/retake.jpg"]


def test_second_scan_stays_aside_when_the_first_is_dropped(prepare):
    photographed(Image.open(save_page("first", 0))).save("scans/second.jpg")
    prepare("scans", save_page("other", 1))
    decide_by_stem("book.npz", {"first": "drop"})
    prepare("scans")
    assert get_stems(read_drawings("book.npz")) == ["other"]


def test_sideways_page_is_flagged_and_its_turn_survives_prepare(prepare, caplog):
    save_page("a", 0)
    save_page("b", 1)
    Image.open(save_page("c", 2)).rotate(90, expand=True).save("scans/c.jpg")
    prepare("scans")
    (row,) = (row for row in list_rows("book.npz") if row["sideways"])
    assert row["source"] == "scans/c.jpg"
    assert "1 pages may be sideways" in caplog.text
    decide("book.npz", turns={row["page"]: 1})
    caplog.clear()
    prepare("scans", "--recipe", "whole")
    (turned,) = (drawing for drawing in read_drawings("book.npz") if drawing.origin == "c.jpg")
    assert likeness(turned, FIGURES[2]) > 0.9
    assert "sideways" not in caplog.text


def test_truncated_photo_is_listed_until_it_is_repaired(prepare):
    def list_problems():
        return [row["problem"] for row in list_rows("book.npz") if row["reason"] == "unreadable"]

    path = Path(save_page("a", 0))
    whole = path.read_bytes()
    path.write_bytes(whole[:5000])
    prepare(path, save_page("b", 1))
    prepare("scans/b.jpg")
    (problem,) = list_problems()
    assert problem.startswith("scans/a.jpg cannot be read: image file is truncated")
    path.write_bytes(whole)
    prepare(path)
    assert list_problems() == []
