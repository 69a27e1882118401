"""Each file is treated by its own kind, and gives the classes that its name stands for."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from support import FACE, paint, save_ndjson, save_stroke3, scribbles, write

from sketchrnn import InputError, read_drawings
from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.source import Source
from sketchrnn.formats.svg import read as svg
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.synth.faces import faces
from sketchrnn.synth.shapes import shapes

LINES = [write("one line of writing", seed) for seed in range(6)]


@pytest.fixture(autouse=True)
def here(shell, monkeypatch, tmp_path):
    monkeypatch.setenv("SKETCHRNN_CACHE", str(tmp_path / ".cache"))


def custom(path, **options):
    return load_dataset(Source(name="custom", path=path, **options))


def pages(folder, drawings):
    Path(folder).mkdir(parents=True)
    for number, drawing in enumerate(drawings):
        Path(folder, f"{number}.svg").write_text(to_svg(drawing))
    return folder


def test_a_picture_beside_handwriting_does_not_get_it_cut_up():
    Path("ink").mkdir()
    lines = set(read_drawings(save_ndjson(Path("ink/lines.ndjson"), LINES)))
    paint(FACE).save("ink/face.png")
    mixed, validated = custom("ink"), custom("ink/lines.ndjson", valid="ink/face.png")
    assert {d.digest for d in [*mixed.train, *mixed.valid] if d.text} == {line.digest for line in lines}
    assert set(validated.train) == lines and len(mixed.train) + len(mixed.valid) == 7 and validated.valid[0].size > 199


def test_prepare_cuts_up_ink_with_a_text_or_label_only_if_told_to(shell):
    save_ndjson(Path("a.ndjson"), [*LINES, *shapes(6)])
    counts = [
        json.loads(shell("sketchrnn", "prepare", "a.ndjson", *recipe, "--out", "a.npz", "--json"))["drawings"]
        for recipe in ([], ["--recipe", "sketchbook"])
    ]
    assert counts[0] == 12 < counts[1]


def test_a_set_that_was_prepared_into_its_own_folder_is_not_more_pages(shell):
    pages("scans", faces(3))
    for name in ("v1", "v2", "v2"):
        figures = json.loads(shell("sketchrnn", "prepare", "scans", "--out", f"scans/{name}.npz", "--json"))
        assert (figures["drawings"], figures["unread"]) == (3, [])
    for page in Path("scans").glob("*.svg"):
        page.unlink()
    assert len(read_drawings("scans")) == 6


def test_files_and_folders_become_classes():
    kinds = {"cat": faces(4), "owl": faces(4, seed=1)}
    for given in (
        [save_ndjson(Path(f"{name}.ndjson"), own) for name, own in kinds.items()],
        [pages(f"pics/{name}", own) for name, own in kinds.items()],
        [save_stroke3(f"sketchrnn.{name}.npz", train=own) for name, own in kinds.items()],
        [save_stroke3(f"{name}.full.npz", train=own) for name, own in kinds.items()],
    ):
        assert custom(list(map(str, given))).train.labels == ["cat", "owl"]
    assert {drawing.label for drawing in read_drawings("cat.full.npz")} == {"cat"}
    Path("saved").mkdir()
    for number, drawing in enumerate(faces(3)):
        save_ndjson(Path(f"saved/{number}.ndjson"), [drawing])
    assert custom("saved").train.labels == []


@pytest.mark.parametrize("counts", [(1, 1, 1), (15, 15, 1)])
@pytest.mark.parametrize("seed", range(0, 24, 3))
def test_every_class_keeps_a_drawing_to_train_on(counts, seed):
    labels = [label for label, count in zip("abc", counts, strict=True) for _ in range(count)]
    save_ndjson(Path("a.ndjson"), [replace(d, label=label) for d, label in zip(shapes(31), labels, strict=False)])
    data = custom("a.ndjson", split_seed=seed, valid_share=0.4)
    assert data.train.labels == ["a", "b", "c"] and data.valid


def test_validation_drawings_in_a_files_own_training_split_are_left_out_and_counted(caplog):
    data = custom(save_stroke3("a.npz", train=faces(9), valid=faces(2)))
    assert (len(data.train), len(data.valid)) == (7, 2) and "2 drawings are among the validation" in caplog.text


def test_unrecognised_drawings_cannot_be_asked_of_a_file_that_does_not_say():
    with pytest.raises(InputError, match="does not say which"):
        read_drawings(save_stroke3("a.npz", train=scribbles(3)), recognized=False)


def test_the_cache_keeps_neither_a_lack_of_memory_nor_half_an_entry(monkeypatch, caplog):
    pages("scans", faces(3))
    read = svg.read_svg
    with monkeypatch.context() as patch:
        patch.setattr(svg, "read_svg", lambda path: bytes(1 << 62) if path.stem == "1" else read(path))
        assert len(custom("scans").train) == 1 and "1.svg cannot be read: there was not enough memory" in caplog.text
    assert len(custom("scans").train) == 2
    (entry,) = Path(".cache/sets").glob("*.npz")
    entry.write_bytes(entry.read_bytes()[:3000])
    assert len(custom("scans").train) == 2
