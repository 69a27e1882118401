import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import public, read_settings, save_ndjson, write

from sketchrnn import Drawing, InputError, build, load, read_drawings, to_svg
from sketchrnn.data.source import Source
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import rotate, scale, translate
from sketchrnn.read import metrics
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.evaluate import evaluate
from sketchrnn.runs.fit import fit
from sketchrnn.runs.load import locate
from sketchrnn.runs.personalise import personalise
from sketchrnn.runs.settings import Optim
from sketchrnn.synth.lines import Synthesis
from sketchrnn.synth.text import builtin_sentences

TEXTS = ["He walked home along the river.", "Nous irons à la mer cet été."]


@pytest.fixture(scope="module")
def reader():
    return load("read")


def custom(path, **options):
    return Source(name="custom", path=str(path), **options)


@pytest.mark.parametrize("text", TEXTS)
def test_the_reading_depends_on_no_units_rate_slope_or_times(reader, text):
    line = write(text, 1)
    changed = [scale(line, 1e-3), subdivide(line, spacing=1), rotate(line, degrees=-15), replace(line, times=None)]
    assert reader.read_all([line, *changed]) == [text] * 5


def test_a_line_gets_the_same_frames_alone_and_among_longer_ones(reader):
    lines = [write(TEXTS[0]), write("it"), write(TEXTS[1])]
    assert np.allclose(list(reader.frames(lines))[1], next(reader.frames(lines[1:2])), atol=1e-3)


def test_the_command_reads_a_page_in_ndjson_inkml_and_svg(shell, tmp_path):
    page = write(TEXTS[0], 1).then(translate(write(TEXTS[1], 1), (0, 350)))
    save_ndjson(tmp_path / "a.ndjson", [page])
    traces = "".join(f"<trace>{','.join(f'{x} {y}' for x, y in stroke)}</trace>" for stroke in page.strokes)
    (tmp_path / "a.inkml").write_text(f"<ink>{traces}</ink>")
    (tmp_path / "a.svg").write_text(to_svg(page))
    assert [shell("sketchrnn", "read", f"a.{kind}").splitlines() for kind in ("ndjson", "inkml", "svg")] == [TEXTS] * 3
    assert json.loads(shell("sketchrnn", "read", "a.svg", "--json"))["readings"][0]["text"] == "\n".join(TEXTS)


def test_blank_and_degenerate_ink_is_read_without_an_error(reader):
    pages = [Drawing.from_strokes(strokes) for strokes in ([], [[(1, 1)]], [[(0, 0), (9, 0)]], [[(0, 0)], [(0, 9)]])]
    readings = reader.read_all(pages)
    assert readings[0] == "" and all(len(reading) < 5 for reading in readings)


def test_errors_are_counted_by_class_and_by_writer(monkeypatch):
    transcripts = [
        metrics.Transcript("The cat, ok", "the eat ok", "teeat ok", 40),
        metrics.Transcript("aa", "aa", "", 2),
    ]
    monkeypatch.setattr(metrics, "transcribe", lambda *_: transcripts)
    found = metrics.metrics(None, [replace(write("a"), writer=name) for name in ("ann", "bo")])
    assert [found[name] for name in ("cer", "cer_greedy", "wer", "too_few_frames")] == [3 / 13, 7 / 13, 2 / 4, 1]
    assert found["cer_by_class"] == dict.fromkeys(metrics.CLASSES, 1 / 13)
    assert found["cer_by_writer"] == {"ann": 3 / 11, "bo": 0}
    assert {"written": "c", "read": "e", "count": 1} in found["confusions"]


def test_it_trains_with_no_fonts_or_data_at_all(shell, tmp_path):
    options = "task=read model=tiny dataset.count=4 batch_size=4 optim.steps=2 logger=csv hydra.run.dir=a"
    shell("train.py", *options.split())
    result = json.loads((tmp_path / "a/result.json").read_text())
    assert result["steps"] == 2 and result["cer_greedy"] > 0 and (tmp_path / "a/samples.png").exists()


@pytest.mark.slow
def test_a_small_reader_learns_a_few_real_lines_and_their_new_characters(tmp_path):
    lines = [
        replace(write(text, seed), text=text.replace("n", "ñ")) for text in ("no", "one", "ten") for seed in (1, 2)
    ]
    source = custom(path := save_ndjson(tmp_path / "a.ndjson", lines), valid=str(path))
    fit(read_settings(150, dataset=source, optim=Optim(150, 1e-2, warmup=5, muon=3)), tmp_path / "run")
    with pytest.raises(InputError, match="trained on all the drawings"):
        evaluate(tmp_path / "run", path)
    assert evaluate(shutil.copy(tmp_path / "run/best.ckpt", tmp_path), path)["cer"] < 0.2


def test_a_line_with_too_few_frames_is_counted_and_reported(tmp_path, caplog):
    lines = [write("fine"), write("good"), replace(write("a"), text="far too many letters for so little ink")]
    source = custom(path := save_ndjson(tmp_path / "a.ndjson", lines), valid=str(path))
    fit(read_settings(2, dataset=source), tmp_path / "run")
    last = read_metrics(tmp_path / "run")[-1]
    assert (last["train/unscored"], last["valid/unscored"], last["skipped"]) == (2, 1, 0) and last["train/nll"] > 0
    assert "fewer frames than their text needs: 2" in caplog.text
    assert evaluate(shutil.copy(tmp_path / "run/best.ckpt", tmp_path), path)["too_few_frames"] == 1


def test_synthetic_lines_are_new_every_epoch_and_never_say_what_validation_does(tmp_path):
    held = builtin_sentences()[:20]
    real, valid = (
        save_ndjson(tmp_path / name, map(write, texts)) for name, texts in (("a.ndjson", "xy"), ("b.ndjson", held))
    )
    settings = read_settings(dataset=custom(real, valid=str(valid)), synth=Synthesis(share=0.98, sentences=1))
    dataset = build(settings)[1].dataset
    epochs = [[dataset.drawing(index, epoch) for index in range(len(dataset.lengths))] for epoch in (0, 1)]
    assert len(epochs[0]) == 100 and len(set(epochs[0]) & set(epochs[1])) == 2
    assert not {line.text for line in epochs[0] + epochs[1]} & set(held)


@pytest.mark.slow
def test_personalising_learns_a_strange_hand_and_its_words(shell, tmp_path):
    strange = str.maketrans("ea", "$3")  # this writer's e and a
    texts = [text for text in builtin_sentences() if text.isascii() and not {"$", "3"} & set(text)]
    lines = [replace(write(text.translate(strange), 1), text=text) for text in [*texts[:11], "Zorblax"]]
    save_ndjson(tmp_path / "mine.ndjson", lines)
    figures = json.loads(shell("sketchrnn", "personalise", "mine.ndjson", "--out", "me", "--json"))
    assert figures["kept"] == "tuned" and figures["cer_after"] < figures["cer_before"] / 1.5
    assert "zorblax" in load("me").language.words and sorted(p.name for p in (tmp_path / "me").iterdir()) == [
        ".in-use",
        "best.ckpt",
        "result.json",
    ]
    with pytest.raises(SystemExit, match="already holds a checkpoint"):
        shell("sketchrnn", "personalise", "mine.ndjson", "--out", "me")
    # On its own lines the reader is nearly perfect, but a rival is held to what it made of them while they were new.
    again = personalise("read", lines[:6], tmp_path / "again", rival=tmp_path / "me")
    unseen = torch.load(tmp_path / "me/best.ckpt")["unseen_edits"]
    assert figures["kept_back"] == len(unseen) == len(lines) and again["kept_back"] == 6
    assert metrics.metrics(load("me"), lines[:6])["cer"] <= again["cer_before"] < again["cer_after"]


@pytest.mark.slow
def test_personalising_keeps_the_base_if_that_reads_better(reader, tmp_path, monkeypatch):
    monkeypatch.setattr("sketchrnn.runs.personalise._RATE", 0.3)
    lines = [write(text, 1) for text in builtin_sentences()[:6]]
    assert personalise("read", lines, tmp_path)["kept"] == "base"
    assert np.array_equal(next(load(tmp_path).frames(lines[:1])), next(reader.frames(lines[:1])))
    with pytest.raises(InputError, match="at least 5"):
        personalise("read", lines[:4], tmp_path / "few")


def test_the_bundled_reader_is_small_and_reads_real_ink(reader):
    assert locate("read").stat().st_size < 8e6
    assert metrics.metrics(reader, read_drawings(public("handwriting/dev-lines.ndjson.gz"))[::10])["cer"] < 0.065
    assert reader.read(read_drawings(public("handwriting/office-ink.inkml"))[0]).startswith("This is a test\n")


def test_a_very_long_line_is_read_and_one_past_the_limit_is_refused(reader):
    word = write("mountain", 1, slant=False)
    word = rotate(word, degrees=-np.degrees(np.polyfit(*word.points.T, 1)[0]))

    def repeated(times):
        return Drawing.from_strokes(s + np.array([1.3 * word.size * i, 0]) for i in range(times) for s in word.strokes)

    assert reader.read(repeated(200)).split().count("mountain") > 190
    with pytest.raises(InputError, match="5,000 characters"):
        reader.read(repeated(900))
