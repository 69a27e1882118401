"""Read the handwriting in a file, and print a line of text for each line of ink."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sketchrnn.cli.console import printable
from sketchrnn.errors import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="ndjson, InkML, SVG, or a folder of them")
    parser.add_argument("--model", default="read", metavar="RUN", help="by default the bundled one")
    parser.add_argument("--language", type=Path, metavar="FILE", help="from `sketchrnn language`, in place of its own")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or mps")
    add_beam_arguments(parser)


def add_beam_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--beam", type=int, dest="width", help="the beam's width (16); 0 reads greedily")
    parser.add_argument("--weight", type=float, help="of the language model (0.5)")
    parser.add_argument("--bonus", type=float, help="for each word of the lexicon (1.5)")


def beam_options(options: Namespace) -> dict[str, Any]:
    return {name: value for name in ("width", "weight", "bonus") if (value := getattr(options, name)) is not None}


def run(options: Namespace) -> None:
    from sketchrnn.formats.read import read_drawings

    pages = read_drawings(options.file)
    require(pages, f"{options.file} has no ink.")
    from sketchrnn.read.language import Language
    from sketchrnn.read.model import Reader
    from sketchrnn.runs.load import load

    model = load(options.model, options.device, task="read")
    model = Reader(model.network, Language.open(options.language)) if options.language else model
    texts = model.read_all(pages, **beam_options(options))
    if options.json:
        readings = [{"source": page.origin, "text": text} for page, text in zip(pages, texts, strict=True)]
        print(json.dumps({"readings": readings}))
    else:
        print(*(printable(line) for text in texts for line in text.split("\n")), sep="\n")
