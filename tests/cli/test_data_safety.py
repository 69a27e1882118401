"""A data set and its decisions cannot be separated, and `prepare` loses and leaks nothing."""

import errno
import json
import os
import random
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from reviewing import decide, decide_by_stem, get_stems, list_rows
from support import save_ndjson, save_stroke3

from sketchrnn import InputError, read_drawings, write_drawings
from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.prepare_options import PrepareOptions
from sketchrnn.data.set_update import SetUpdate
from sketchrnn.data.source import Source
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.ink.drawing import strip_directories
from sketchrnn.ink.transforms import rotate_quarter_turns, translate
from sketchrnn.synth.faces import faces

FACES = faces(24, seed=5)
STEMS = [f"p{index:02}" for index in range(20)]
DIRECTORY = "Book #2/private"


@pytest.fixture
def prepare(shell):
    def run(*arguments, out="book.npz"):
        return json.loads(shell("sketchrnn", "prepare", *arguments, "--out", out, "--json"))

    return run


@pytest.fixture
def book(prepare, tmp_path):
    """20 pages, prepared by their absolute path. The first 5 are dropped and the next 2 starred."""
    for stem, face in zip(STEMS, FACES, strict=False):
        write_page(f"{DIRECTORY}/{stem}.svg", face)
    prepare(tmp_path / DIRECTORY, "--recipe", "whole")
    decide_by_stem("book.npz", dict.fromkeys(STEMS[:5], "drop") | dict.fromkeys(STEMS[5:7], "star"))


def write_page(name, drawing):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(to_svg(drawing))
    return name


def read_stems(path="book.npz", **options):
    return get_stems(read_drawings(path, **options))


def read_set_files():
    paths = [Path("book.npz"), *Path("book.review").rglob("*")]
    return {path: path.read_bytes() for path in paths if path.is_file() and path.name != ".lock"}


@contextmanager
def fail_rename(pattern):
    """The rename onto a matching path fails, as on a full disk."""
    rename = Path.replace

    def replace(source, target):
        if Path(target).match(pattern):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return rename(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        yield


@pytest.mark.parametrize("make_alias", [shutil.copy, os.symlink])
def test_symlink_or_lone_copy_has_the_decisions(book, prepare, make_alias):
    make_alias("book.npz", "alias.npz")
    prepare("alias.npz", "--recipe", "none", out="shared.npz")
    for path in ("alias.npz", "shared.npz"):
        assert read_stems(path) == STEMS[5:]
        assert read_stems(path, starred=True) == STEMS[5:7]


def test_decision_through_symlink_changes_its_target(book):
    Path("link.npz").symlink_to("book.npz")
    decide_by_stem("link.npz", {"p00": None})
    assert Path("link.npz").is_symlink()
    assert read_stems() == ["p00", *STEMS[5:]]


def test_lone_copy_can_be_reviewed(book, caplog):
    shutil.copy("book.npz", "copy.npz")
    decide_by_stem("copy.npz", {"p07": "drop", "p08": "drop"})
    assert "copy.review is missing" in caplog.text
    decide_by_stem("copy.npz", {"p07": None})
    assert read_stems("copy.npz") == STEMS[5:8] + STEMS[9:]
    assert read_stems("copy.npz", starred=True) == STEMS[5:7]


def test_decision_preserves_file_permissions(book):
    Path("book.npz").chmod(0o600)
    decide_by_stem("book.npz", {"p07": "drop"})
    assert Path("book.npz").stat().st_mode & 0o777 == 0o600


def test_set_and_remixes_contain_no_directory_name(book, prepare, shell, tmp_path):
    prepare(tmp_path / "book.npz", "--recipe", "none", out="shared.npz")
    shell("sketchrnn", "remix", "book.npz", "-n", 1, "--out", "remixes")
    for path in [Path("book.npz"), Path("shared.npz"), *Path("remixes").iterdir()]:
        for name in ("Book #2", "private", tmp_path.name):
            assert name.encode() not in path.read_bytes()
    assert "remix of p0" in Path("remixes/001-000.svg").read_text()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("/home/ann/Book #2/private/a.pdf#3", "a.pdf#3"),
        ("v1.npz#old/2024/a.jpg@0123456789abcdef", "a.jpg@0123456789abcdef"),
        ("data/cat.npz#train/12@0123456789abcdef", "cat.npz#train/12@0123456789abcdef"),
        ("cat.npz#valid/3", "cat.npz#valid/3"),
    ],
)
def test_strip_directories_keeps_file_name_and_fragment(source, expected):
    assert strip_directories(source) == expected


@pytest.mark.parametrize("recipe", ["none", "whole"])
def test_sharing_again_follows_the_new_decisions(book, prepare, recipe):
    prepare("book.npz", "--recipe", recipe, out="shared.npz")
    decide_by_stem("book.npz", {"p05": None, "p07": "drop"})
    prepare("book.npz", "--recipe", recipe, out="shared.npz")
    assert read_stems("shared.npz") == STEMS[5:7] + STEMS[8:]
    assert read_stems("shared.npz", starred=True) == ["p06"]


@pytest.mark.parametrize("pattern", ["pages-*.npz", "catalog-*.npz", "book.npz"])
def test_failed_write_changes_nothing(book, prepare, pattern):
    expected = read_set_files()
    with fail_rename(pattern), pytest.raises(SystemExit, match="could not be written: No space left"):
        prepare(DIRECTORY, "--recipe", "20231214")
    assert read_set_files() == expected


def test_prepare_adds_a_page_with_the_stored_recipe(book, prepare):
    expected = set(read_drawings("book.npz"))
    shutil.rmtree(DIRECTORY)
    assert prepare(write_page("new.svg", FACES[20]))["drawings"] == 16
    assert set(read_drawings("book.npz")) > expected
    assert len(list(Path("book.review").glob("*.npz"))) == 2


def test_replace_removes_other_pages_and_keeps_their_decisions(book, prepare):
    prepare(f"{DIRECTORY}/p09.svg", "--replace")
    assert len(list_rows("book.npz")) == 1
    prepare(DIRECTORY, "--recipe", "whole")
    assert read_stems() == STEMS[5:]


def test_prepare_refuses_to_lose_pages_of_a_missing_directory(book, prepare):
    shutil.rmtree("book.review")
    with pytest.raises(SystemExit, match=r"book\.npz would lose 15 drawings from 15 pages"):
        prepare(write_page("new.svg", FACES[20]))
    prepare(DIRECTORY, "new.svg", "--recipe", "whole")
    assert read_stems() == ["new", *STEMS[5:]]


def test_prepare_refuses_to_lose_the_drawings_of_another_collection(prepare):
    prepare(save_ndjson(Path("a.ndjson"), FACES[:3]), "--recipe", "none")
    with pytest.raises(SystemExit, match="would lose 3 drawings"):
        prepare(save_ndjson(Path("b.ndjson"), FACES[3:5]), "--recipe", "none")
    assert prepare("b.ndjson", "--recipe", "none", "--replace")["drawings"] == 2


@pytest.mark.parametrize("recipe", ["none", "whole"])
def test_overwritten_file_sets_its_earlier_page_aside(prepare, recipe, caplog):
    prepare(write_page("scan.svg", FACES[0]), "--recipe", recipe)
    decide_by_stem("book.npz", {"scan": "star"})
    assert prepare(write_page("scan.svg", FACES[1]), "--recipe", recipe)["drawings"] == 1
    assert "1 starred or restored drawings are set aside" in caplog.text
    (earlier,) = (row for row in list_rows("book.npz") if row["reason"] == "an earlier version of its file")
    decide("book.npz", {earlier["key"]: "keep"})
    assert prepare("scan.svg", "--recipe", recipe)["drawings"] == 2


def test_parts_of_a_dropped_drawing_stay_dropped_under_another_recipe(prepare):
    write_page("scans/pair.svg", FACES[0].then(translate(FACES[1], (400, 0))))
    write_page("scans/single.svg", FACES[2])
    prepare("scans", "--recipe", "whole")
    decide_by_stem("book.npz", {"pair": "drop"})
    prepare("scans")
    assert len([row for row in list_rows("book.npz") if row["choice"] == "drop"]) == 2
    assert read_stems() == ["single"]


def test_decision_made_while_prepare_runs_is_kept(book):
    update = SetUpdate(Path("book.npz"))
    prepared = update.prepare([Path(write_page("new.svg", FACES[20]))], PrepareOptions())
    decide_by_stem("book.npz", {"p07": "drop"})
    update.commit(prepared)
    assert read_stems() == ["new", *STEMS[5:7], *STEMS[8:]]


def test_concurrent_reviews_lose_no_decision(book):
    threads = [threading.Thread(target=decide_by_stem, args=("book.npz", {stem: "drop"})) for stem in STEMS[10:]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert read_stems() == STEMS[5:10]


def test_damaged_catalog_is_named_and_the_set_still_opens(book, prepare):
    (path,) = Path("book.review").glob("catalog-*.npz")
    path.write_bytes(path.read_bytes()[:500])
    assert read_stems() == STEMS[5:]
    with pytest.raises(SystemExit, match=rf"^[^\n]*{path.name} cannot be read[^\n]*$"):
        prepare(DIRECTORY)
    path.unlink()
    prepare(write_page("new.svg", FACES[20]))
    assert len(list_rows("book.npz")) == 21
    assert read_stems() == ["new", *STEMS[5:]]


def test_foreign_file_is_reviewed_without_being_written(shell):
    path = Path(save_stroke3("cat.npz", train=FACES[:4]))
    expected = path.read_bytes()
    rows = list_rows(path)
    decide(path, {rows[0]["key"]: "drop", rows[1]["key"]: "star"})
    Path("link.npz").symlink_to(path)
    assert path.read_bytes() == expected
    assert len(read_drawings("link.npz")) == 3
    assert [drawing.source for drawing in read_drawings(path, starred=True)] == ["cat.npz#train/1"]


def test_damaged_sidecar_is_an_error(shell):
    path = save_stroke3("cat.npz", train=FACES[:4])
    decide(path, {list_rows(path)[0]["key"]: "drop"})
    sidecar = Path("cat.review/decisions.json")
    text = sidecar.read_text()
    for damaged in (text[:60], text.replace("drop", "dorp"), "[]"):
        sidecar.write_text(damaged)
        with pytest.raises(InputError, match=r"^\S*decisions\.json cannot be read[^\n]*$"):
            load_dataset(Source(name="custom", path="cat.npz"))


def test_set_from_python_is_restored_exactly_after_undoing_its_decisions(shell):
    write_drawings("mine.npz", FACES[:4])
    rows = list_rows("mine.npz")
    decide("mine.npz", {rows[0]["key"]: "drop"}, {rows[1]["page"]: 1})
    assert read_drawings("mine.npz") == [rotate_quarter_turns(FACES[1], 1), *FACES[2:4]]
    decide("mine.npz", {rows[0]["key"]: None}, {rows[1]["page"]: 0})
    assert read_drawings("mine.npz") == FACES[:4]


def test_directories_are_classes_only_on_request(prepare):
    write_page("DCIM/100APPLE/a.svg", FACES[0])
    write_page("DCIM/101APPLE/b.svg", FACES[1])
    assert read_drawings("DCIM").labels == []
    for inputs in (["DCIM"], ["DCIM/100APPLE", "DCIM/101APPLE"]):
        prepare(*inputs)
        assert read_drawings("book.npz").labels == []
    prepare("DCIM", "--classes")
    prepare(write_page("owls/c.svg", FACES[2]))
    assert read_drawings("book.npz").labels == ["100APPLE", "101APPLE", "owls"]


@pytest.mark.parametrize("star_count", [1, 2])
def test_validation_stars_count_in_remix_and_training(book, shell, star_count):
    decide_by_stem("book.npz", dict.fromkeys(STEMS))
    starred = read_stems(split="valid")[:star_count]
    decide_by_stem("book.npz", dict.fromkeys(starred, "star"))
    assert json.loads(shell("sketchrnn", "remix", "book.npz", "-n", 1, "--json"))["stars"] == star_count
    dataset = load_dataset(Source(name="custom", path="book.npz"))
    assert set(starred) <= set(get_stems(dataset.train))
    assert dataset.valid
    assert get_stems([*dataset.train, *dataset.valid]) == STEMS


@pytest.mark.parametrize("seed", range(3))
def test_random_operations_match_a_model_of_the_set(prepare, seed):
    rng = random.Random(seed)
    paths = [write_page(f"scans/{stem}.svg", face) for stem, face in zip(STEMS[:8], FACES, strict=False)]
    Path("coarse.yaml").write_text("steps: [simplify: {epsilon: 3}]")
    aspects = {drawing.origin[:-4]: np.ptp(drawing.bounds, axis=0) for drawing in read_drawings("scans")}
    pages = set(STEMS[:3])
    choices = {}
    turns = {}
    prepare(*paths[:3], "--recipe", "whole")
    for _ in range(25):
        operation = rng.choice(["add", "replace", "decide", "decide", "turn", "fail"])
        inputs = rng.sample(paths, 3)
        arguments = [*inputs, "--recipe", rng.choice(["whole", "none", "coarse.yaml"])]
        input_stems = {Path(path).stem for path in inputs}
        stem = rng.choice(sorted(pages - {STEMS[0]}))
        if operation == "add":
            prepare(*arguments)
            pages |= input_stems
        elif operation == "replace":
            prepare(paths[0], *arguments, "--replace")  # the first page is never dropped, so the set is never empty
            pages = input_stems | {STEMS[0]}
        elif operation == "decide":
            choices[stem] = rng.choice(["drop", "star", None])
            decide_by_stem("book.npz", {stem: choices[stem]})
        elif operation == "turn":
            turns[stem] = rng.randrange(4)
            (page,) = (row["page"] for row in list_rows("book.npz") if stem in row["source"])
            decide("book.npz", turns={page: turns[stem]})
        else:
            with fail_rename("book.npz"), pytest.raises(SystemExit):
                prepare(*arguments, "--replace")
        shutil.copy("book.npz", "copy.npz")
        assert read_stems("copy.npz") == sorted(stem for stem in pages if choices.get(stem) != "drop")
        if expected_stars := sorted(stem for stem in pages if choices.get(stem) == "star"):
            assert read_stems("copy.npz", starred=True) == expected_stars
        for drawing in read_drawings("copy.npz"):
            width, height = np.roll(np.ptp(drawing.bounds, axis=0), turns.get(drawing.origin[:-4], 0))
            assert width / height == pytest.approx(np.divide(*aspects[drawing.origin[:-4]]), rel=0.04)
        assert len(list_rows("book.npz")) == len(pages)
        assert len(list(Path("book.review").glob("*.npz"))) <= 2
