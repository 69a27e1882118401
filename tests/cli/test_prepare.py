import json
import shutil

import numpy as np
import pytest
from support import FACE, TINY_RUN, circle, paint, public, save_stroke3, scribbles

from sketchrnn import Drawing, InputError, read_drawings
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.prep.recipe import Recipe


def two_figures(seed):
    wobble = np.random.default_rng(seed).normal(0, 1, (2, 30, 2))
    return Drawing.from_strokes([circle(30) + wobble[0], circle(30, centre=(200, 0)) + wobble[1]])


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book").mkdir()
    for number in range(20):
        (tmp_path / f"book/page {number}.svg").write_text(to_svg(two_figures(number)))
    return tmp_path / "book"


def prepare(shell, *arguments, out="set.npz"):
    return json.loads(shell("sketchrnn", "prepare", *arguments, "--out", out, "--json"))


def test_bad_pages_are_named_and_the_rest_are_kept(shell, book, tmp_path):
    paint(FACE).save(book / "face.png")
    paint([]).save(book / "<b>blank.png")
    (book / "torn.jpg").write_bytes(b"\xff\xd8\xff")
    (book / "notes.docx").write_text("x")
    (book / "__MACOSX").mkdir()
    for litter in (".DS_Store", "._face.png", "__MACOSX/face.png"):
        (book / litter).write_text("x")
    figures = prepare(shell, book)
    assert (figures["pages"], figures["drawings"], figures["blank"]) == (22, 41, [f"{book}/<b>blank.png"])
    assert len(figures["unread"]) == 2
    report = (tmp_path / "set.html").read_text()
    assert all(name in report for name in ("&lt;b&gt;blank.png", "torn.jpg", "notes.docx"))
    assert "<b>" not in report
    assert len(read_drawings(tmp_path / "set.npz")) == 41


def test_no_page_is_on_both_sides_and_recipes_share_their_validation_pages(shell, book):
    held_out = []
    for recipe in ("v2-splicedata", "20231214", "sketchbook"):
        prepare(shell, book, "--recipe", recipe)
        train, valid = ({d.origin for d in read_drawings("set.npz", split)} for split in ("train", "valid"))
        assert (len(train), len(valid), train & valid) == (18, 2, set())
        held_out.append(valid)
    assert held_out[0] == held_out[1] == held_out[2]


def test_an_input_keeps_its_own_split_but_not_a_test_that_copies_validation(shell):
    valid = [two_figures(9)]
    save_stroke3("in.npz", train=[two_figures(1)], valid=valid, test=valid)
    figures = prepare(shell, "in.npz")
    assert [figures[split] for split in ("train", "valid", "test")] == [2, 2, 0]


def test_the_magenta_format_opens_as_other_code_opens_it(shell, book):
    prepare(shell, book)
    prepare(shell, book, "--format", "magenta", out="magenta.npz")
    theirs = np.load("magenta.npz", allow_pickle=True, encoding="latin1")
    assert [len(theirs[split]) for split in ("train", "valid", "test")] == [36, 4, 4]
    assert np.allclose(theirs["train"][0][:, :2].cumsum(0), read_drawings("set.npz")[0].points, atol=1e-3)


def test_an_output_among_the_inputs_is_refused(shell, book):
    before = save_stroke3(book / "old.npz", train=scribbles(3)).read_bytes()
    with pytest.raises(SystemExit, match="also an input"):
        prepare(shell, book, out=book / "old.npz")
    assert (book / "old.npz").read_bytes() == before


def test_a_users_own_recipe_runs_and_says_what_it_dropped(shell, book, tmp_path):
    steps = "steps:\r\n\r\n- separate\r\n- simplify: {max_points: 12}\r\n- filter:\r\n    min_points: %d\r\n"
    (tmp_path / "mine.yaml").write_text(steps % 12, "utf-8-sig")
    prepare(shell, book, "--recipe", "mine.yaml")
    assert {len(drawing.points) for drawing in read_drawings("set.npz")} == {12}
    (tmp_path / "mine.yaml").write_text(steps % 13)
    with pytest.raises(SystemExit, match="No drawing was left"):
        prepare(shell, book, "--recipe", "mine.yaml")
    assert "40: fewer than 13 points" in (tmp_path / "set.html").read_text()
    assert len(read_drawings("set.npz")) == 40


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps: [jion]", "no step jion"),
        ("steps: [join: {gap: 3}]", "no option gap"),
        ("steps: [join: {max_gap: wide}]", "must be a plain number"),
        ("steps: [join, trace]", "trace must come before"),
        ("steps: [trace: {crop: [0, 0, 800, 600]}]", "crop must be"),
        ("steps: [drop_duplicates, join]", "must be the last"),
        ("- join", "under `steps:`"),
        ("steps: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"^\S*mine\.yaml: [^\n]*{cause}[^\n]*$"):
        Recipe.load(str(tmp_path / "mine.yaml"))


def test_the_join_option_swaps_only_the_joining():
    assert [name for name, _ in Recipe.load("20231214").joined_by("retrace").steps] == [
        "retrace",
        "separate",
        "simplify",
    ]
    assert [name for name, _ in Recipe.load("sketchbook").joined_by("seed").steps][3:5] == ["join", "splice"]


def test_subfolders_label_their_pictures(book):
    for name in ("cats", "dogs"):
        (book / name).mkdir()
        shutil.move(book / f"page {len(name) + (name == 'dogs')}.svg", book / name)
    assert [drawing.label for drawing in read_drawings(book)[:3]] == ["cats", "dogs", None]


@pytest.mark.parametrize(
    ("recipe", "fewest", "most"),
    [("v2-splicedata", 1150, 1260), ("20231214", 1800, 2600), ("20231214-filtered", 1400, 2000)],
)
@pytest.mark.slow
def test_the_named_recipes_come_near_the_authors_counts(shell, recipe, fewest, most):
    assert fewest <= prepare(shell, public("sketches/look_f16.npz"), "--recipe", recipe)["train"] <= most


def test_evaluating_on_a_folder_of_pictures_scores_what_training_validated_on(shell, book, tmp_path):
    own = ["dataset=custom", f"dataset.path={book}", "dataset.join=seed", "trainer.max_steps=1", "hydra.run.dir=run"]
    shell("train.py", *TINY_RUN, *own)
    scores = json.loads(shell("sketchrnn", "evaluate", "run", book, "--json"))
    assert scores["nll"] == pytest.approx(json.loads((tmp_path / "run/result.json").read_text())["nll"])
