"""Remake the bundled reader: python -m bundling.read HANDWRITING_FOLDER TEXT_FOLDER OUT_FOLDER

It learns from fonts, and then from real ink beside them. That ink is all English, and crowds French out.
So in the last stages the fonts write more of the lines, and only French.
"""

import sys
from dataclasses import replace
from pathlib import Path

from bundling.stages import custom, export, listed, train
from sketchrnn import load, read_drawings
from sketchrnn.data.gather import gather
from sketchrnn.data.packages import debian_files
from sketchrnn.formats.sentences import read_sentences
from sketchrnn.nn.checkpoint import LAST
from sketchrnn.read.language import Language
from sketchrnn.read.model import Reader

ON_REAL_INK = "optim.steps=9000", "trainer.max_steps=3500"
WITH_MORE_FRENCH = [
    ("optim.steps=4500", "optim.rate=2e-3", "synth.share=0.33", "synth.builtin=0.25", "seed=1"),
    ("optim.steps=6000", "optim.rate=1.5e-3", "synth.share=0.38", "synth.builtin=0.2", "seed=2"),
]


def words_and_names() -> list[str]:
    """SCOWL's English words, and what CMUdict has besides. That is in lower case, and is nearly all names."""
    entries = debian_files("pocketsphinx-en-us")["cmudict-en-us.dict"].decode().splitlines()
    spoken = {entry.split()[0] for entry in entries}
    words = debian_files("wamerican")["american-english"].decode().split()
    names = sorted(name.capitalize() for name in spoken - set(map(str.lower, words)) if name.isalpha())
    # SCOWL gives nearly every noun a possessive, which would take the model past 8 MB.
    return [word for word in words if not word.endswith("'s") or word.lower() in spoken] + names


def language_of(sentences: list[Path], ink: list[Path]) -> Language:
    """The ink's texts show how figures and capitals are used. They may name its writers, so they give no words."""
    public = read_sentences(*sentences) + words_and_names()
    written = sorted({line.text for path in ink for line in read_drawings(path) if line.text})
    return replace(Language.of(public + written), words=Language.of(public).words)


def main(handwriting: Path, text: Path, out: Path) -> None:
    sentences = [text / "eng.txt.gz", text / "fra.txt.gz"]
    ink = [handwriting / "train-lines.ndjson.gz", handwriting / "train-words.ndjson.gz"]
    dev = [handwriting / "dev-lines.ndjson.gz", handwriting / "dev-words.ndjson.gz"]
    language = language_of(sentences, ink)
    gather(out / "fonts")
    common = "task=read", f"synth.fonts={out / 'fonts'}", f"synth.exclude={listed(*dev)}"
    real = *common, *custom(*ink), "patience=null", "trainer.val_check_interval=2000", "workers=1"
    both, french = f"synth.text={listed(*sentences)}", f"synth.text={listed(sentences[1])}"
    first = train(out / "0", *common, both)
    latest = train(out / "1", *real, both, *ON_REAL_INK, f"init_from={first}") / LAST
    for number, stage in enumerate(WITH_MORE_FRENCH, start=2):
        latest = train(out / str(number), *real, french, *stage, f"init_from={latest}") / LAST
    export(Reader(load(latest, "cpu", task="read").network, language).to_checkpoint(), out / "read.ckpt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
