"""A folder of photos and scans, through `prepare` and review, to training."""

import json
import shutil

import numpy as np
import pytest
from photos import FIGURES, blank, dotted, drawn, likeness, photographed, washed, written
from reviewing import decide_by_stem, get_stems, list_rows
from support import TINY_RUN, public

from sketchrnn import read_drawings
from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.source import Source
from sketchrnn.formats.review import ReviewedSet
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.prep.duplicates import originals


def prepare(shell, *arguments):
    return json.loads(shell("sketchrnn", "prepare", *arguments, "--out", "book.npz", "--json"))


def listing(tmp_path):
    return list_rows(tmp_path / "book.npz")


def decide(tmp_path, **choices):
    decide_by_stem(tmp_path / "book.npz", choices)


@pytest.fixture
def book(shell, tmp_path):
    """Drawn as SVG, which needs no tracing."""
    (tmp_path / "scans").mkdir()
    for name, figure in zip("abcdef", FIGURES, strict=False):
        (tmp_path / f"scans/{name}.svg").write_text(to_svg(figure))
    (tmp_path / "scans/stick.svg").write_text('<svg><path d="M0 0L90 5" stroke="black"/></svg>')
    prepare(shell, "scans")


def test_mixed_pages_give_their_figures_and_the_rest_is_set_aside_with_its_picture(shell, tmp_path, caplog):
    (tmp_path / "scans").mkdir()
    page = drawn(blank(), FIGURES[0])
    pictures = {
        "a.jpg": page,
        "b.jpg": photographed(page),
        "copied.png": drawn(dotted(blank()), FIGURES[0], ink="#888"),
        "d.avif": photographed(drawn(blank(), FIGURES[1]), shadow=True),
        "dots.png": dotted(blank()),
        "empty.png": blank(),
        "notes.jpg": written(blank()),
        "paint.jpg": washed(blank()),
    }
    for name, picture in pictures.items():
        picture.save(tmp_path / "scans" / name)
    prepare(shell, "scans", "--valid-share", "0.5")
    kept = {drawing.origin: drawing for drawing in read_drawings("book.npz")}
    assert sorted(kept) == ["a.jpg", "copied.png", "d.avif"]
    assert likeness(kept["d.avif"], FIGURES[1]) > 0.93
    splits = ReviewedSet(tmp_path / "book.npz").catalog.splits
    assert any(set(get_stems(table)) >= {"a", "b", "copied"} for table in splits.values())

    aside = {row["source"][6:]: row for row in listing(tmp_path) if row["reason"]}
    assert {name: row["reason"][:5] for name, row in aside.items()} == {
        "b.jpg": "a sec", "dots.png": "print", "empty.png": "blank", "notes.jpg": "writi", "paint.jpg": "print"
    }  # fmt: skip
    assert aside["b.jpg"]["twin"] == "scans/a.jpg" and all(name in caplog.text for name in aside)
    assert all((tmp_path / f"book.review/pictures/{row['picture']}.jpg").exists() for row in aside.values())
    assert (tmp_path / "book.html").read_text().count("data:image/jpeg") == len(pictures) + len(aside)
    assert b"JFIF" not in (tmp_path / "book.npz").read_bytes()
    decide(tmp_path, b="keep", dots="keep", notes="keep", paint="keep")
    assert len(read_drawings("book.npz")) == 7


def test_a_recipe_gives_one_picture_a_hand_and_its_decision_stays(shell, tmp_path):
    (tmp_path / "scans").mkdir()
    drawn(blank(), FIGURES[0]).save("scans/a.png")
    drawn(drawn(blank(), FIGURES[1], (100, 60, 600, 440)), FIGURES[2], (100, 540, 600, 920)).save("scans/B.png")
    assert prepare(shell, "scans")["drawings"] == 3
    decide(tmp_path, a="star")
    steps = "steps:\n- trace: {threshold: 0.4}\n- trace: {files: %s, crop: [0, 0.5, 1, 1]}\n- separate\n"
    (tmp_path / "mine.yaml").write_text(steps % "b.*")
    assert prepare(shell, "scans", "--recipe", "mine.yaml")["drawings"] == 2
    assert get_stems(read_drawings("book.npz", starred=True)) == ["a"]
    (tmp_path / "mine.yaml").write_text(steps % "c.png")
    with pytest.raises(SystemExit, match=r"no input matches c\.png"):
        prepare(shell, "scans", "--recipe", "mine.yaml")


def test_training_uses_the_decisions(book, shell, tmp_path):
    def trained_on(**options):
        data = load_dataset(Source(name="custom", path="book.npz", **options))
        return get_stems({*data.train, *data.valid})

    assert trained_on(recipe="whole") == list("abcdef")
    decide(tmp_path, a="drop", b="star", c="star", stick="keep")
    assert trained_on() == trained_on(recipe="whole") == [*"bcdef", "stick"]
    assert trained_on(starred=True) == ["b", "c"]
    shell("train.py", *TINY_RUN, "dataset=custom", "dataset.path=book.npz", "trainer.max_steps=1", "hydra.run.dir=run")
    held, seen = read_drawings("run/held_out.npz"), set(np.load("run/trained_on.npy").tolist())
    assert get_stems([*held, *(d for d in read_drawings("book.npz") if d.digest in seen)]) == [*"bcdef", "stick"]


def test_decisions_survive_more_pages_new_names_another_recipe_and_an_absence(book, shell, tmp_path, caplog):
    decide(tmp_path, a="drop", b="star", c="drop", stick="keep")
    (tmp_path / "scans/g.svg").write_text(to_svg(FIGURES[6]))
    shutil.copy("scans/a.svg", "scans/0.svg")  # a second scan that sorts first
    shutil.move("scans/b.svg", "scans/z.svg")
    shutil.move("scans/c.svg", "c.svg")
    prepare(shell, "scans", "--replace")
    assert get_stems(read_drawings("book.npz")) == [*"defg", "stick", "z"] and "1 decisions match no" in caplog.text
    shutil.move("c.svg", "scans/c.svg")
    (tmp_path / "scans/0.svg").unlink()
    (tmp_path / "coarse.yaml").write_text("steps: [simplify: {epsilon: 3}, drop_fragments]")
    prepare(shell, "scans", "--recipe", "coarse.yaml")
    assert get_stems(read_drawings("book.npz")) == [*"defg", "stick", "z"]
    assert get_stems(read_drawings("book.npz", starred=True)) == ["z"]


def test_a_folder_with_nothing_to_keep_can_still_be_reviewed(book, shell, tmp_path):
    for stale in ("book.npz", *(f"scans/{name}.svg" for name in "abcdef")):
        (tmp_path / stale).unlink()
    with pytest.raises(SystemExit, match="sketchrnn review"):
        prepare(shell, "scans")
    decide(tmp_path, stick="keep")
    assert get_stems(read_drawings("book.npz")) == ["stick"]


@pytest.mark.slow
def test_a_real_sketchbook_keeps_its_figures_and_not_its_scraps_or_second_scans(shell):
    prepare(shell, path := public("sketches/look_f16.npz"))
    drawings = read_drawings("book.npz")
    points = np.array([len(drawing.points) for drawing in drawings])
    assert (points < 20).mean() <= 0.01 and ((points >= 55) & (points <= 300)).sum() >= 1450
    origins = {drawing.origin for drawing in drawings}
    assert f"{path.name}#train/385" in origins and f"{path.name}#valid/199" not in origins  # one page, on both sides
    assert not originals(drawings)
