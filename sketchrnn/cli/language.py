"""Build a reader's character 5-gram model and lexicon from files of sentences."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.console import add_force, report
from sketchrnn.errors import require
from sketchrnn.files import refuse_input_as_output
from sketchrnn.formats.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="SENTENCES", help="one a line, or lists of words")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz")
    add_force(parser)


def run(options: Namespace) -> None:
    from sketchrnn.formats.sentences import read_sentences
    from sketchrnn.read.language import Language

    require(options.out.suffix.lower() == ".npz", f"--out must end in .npz, unlike {options.out}.")
    refuse_input_as_output(options.out, options.files)
    check_output(options.out, "language model", force=options.force)
    sentences = read_sentences(*options.files)
    language = Language.of(sentences)
    language.save(options.out)
    figures = {
        "sentences": len(sentences),
        "words": len(language.words),
        "ngrams": len(language.columns["symbols"]) - 1,
    }
    report(figures | {"out": str(options.out)}, as_json=options.json)
