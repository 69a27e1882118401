"""How well a reader reads."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from sketchrnn.data.usable import Warn, with_texts
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.measures import Measure
from sketchrnn.prep.lines import on_one_line
from sketchrnn.read.ctc import ctc_losses, fits
from sketchrnn.read.model import Reader, views
from sketchrnn.synth.text import tidy

CLASSES = ("lower_case", "capitals_and_spaces", "other")
_CONFUSIONS = 10


class Transcript(NamedTuple):
    truth: str
    beam: str
    greedy: str
    frames: int


def scorable(model: Reader, drawings: Drawings, name: str, warn: Warn) -> Drawings:
    return with_texts(drawings, name, warn)


def transcribe(model: Reader, pages: Sequence[Drawing], **search: Any) -> list[Transcript]:
    """As `Reader.read` does, with a space between lines."""
    transcripts = []
    for page, rows in zip(pages, model.page_frames(pages), strict=True):
        beam, greedy = (tidy(" ".join(model.decode(r, **how) for r in rows)) for how in (search, {"width": 0}))
        transcripts.append(Transcript(tidy(page.text or ""), beam, greedy, sum(map(len, rows))))
    return transcripts


def measures(model: Reader, pages: Sequence[Drawing]) -> dict[str, Measure]:
    return _measures(transcribe(model, pages)) | {"nll": likelihood(model, pages)[0]}


def likelihood(model: Reader, lines: Sequence[Drawing]) -> tuple[Measure, list[str]]:
    """Nats for each character, where a line that cannot be scored weighs nothing; and the greedy readings."""
    losses, weights, readings = np.zeros(len(lines)), np.zeros(len(lines)), list[str]()
    for strip, log_probs in model.strips(views(map(on_one_line, lines))):
        done = len(readings)
        texts = [tidy(line.text or "") for line in lines[done : done + len(strip.frames)]]
        nats, scored = ctc_losses(log_probs, strip, texts, model.alphabet)
        for cost, index in zip(nats.tolist(), scored, strict=True):
            losses[done + index], weights[done + index] = cost, len(texts[index])
        readings += [model.decode(rows.numpy(), width=0) for rows in strip.split(log_probs)]
    return Measure(losses, weights), readings


def errors(truths: Sequence[Sequence[str]], readings: Sequence[Sequence[str]]) -> Measure:
    edits = [Levenshtein.distance(truth, reading) for truth, reading in zip(truths, readings, strict=True)]
    return Measure(np.array(edits, float), np.array([len(truth) for truth in truths], float))


def metrics(model: Reader, pages: Sequence[Drawing], **search: Any) -> dict[str, Any]:
    transcripts = transcribe(model, pages, **search)
    found, writers = _measures(transcripts), np.array([page.writer or "" for page in pages])
    mistakes = Counter(pair for transcript in transcripts for pair in _mistakes(transcript))
    edits, characters = found["cer"]
    return {
        "characters": int(characters.sum()),
        **{name: found[name].mean for name in ("cer", "cer_greedy", "wer")},
        "cer_by_class": {name: found[f"cer_{name}"].mean for name in CLASSES},
        "too_few_frames": sum(not fits(transcript.truth, transcript.frames) for transcript in transcripts),
        "confusions": [{"written": a, "read": b, "count": n} for (a, b), n in mistakes.most_common(_CONFUSIONS)],
        "cer_by_writer": {
            w: Measure(edits[writers == w], characters[writers == w]).mean for w in sorted({*writers.tolist()} - {""})
        },
    }


def _measures(transcripts: list[Transcript]) -> dict[str, Measure]:
    truths, beam, greedy, _ = zip(*transcripts, strict=True)
    found = {"cer": errors(truths, beam), "cer_greedy": errors(truths, greedy)}
    found["wer"] = errors([truth.split() for truth in truths], [reading.split() for reading in beam])
    kinds = [Counter(_class(written or read) for written, read in _mistakes(t)) for t in transcripts]
    by_class = {name: np.array([count[name] for count in kinds], float) for name in CLASSES}
    return found | {f"cer_{name}": Measure(edits, found["cer"].weights) for name, edits in by_class.items()}


def _mistakes(transcript: Transcript) -> list[tuple[str, str]]:
    """What was written and what was read. One is empty where a character was missed or made up."""
    truth, reading = transcript.truth, transcript.beam
    return [
        ("" if edit.tag == "insert" else truth[edit.src_pos], "" if edit.tag == "delete" else reading[edit.dest_pos])
        for edit in Levenshtein.editops(truth, reading)
    ]


def _class(char: str) -> str:
    return CLASSES[0 if char.islower() else 1 if char.isupper() or char == " " else 2]
