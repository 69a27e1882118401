"""Write a model for other programs: ONNX, the JSON of @magenta/sketch, or a checkpoint of the model alone."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sketchrnn.cli.console import add_force, report
from sketchrnn.errors import require
from sketchrnn.files import refuse_input_as_output, replacing, write_text
from sketchrnn.formats.outputs import check_output

_FORMATS = {".onnx": "onnx", ".json": "magenta", ".ckpt": "checkpoint"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", help="a run's folder, a checkpoint, or the bundled doodle, draw, guess or read")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="ending in .onnx, .json or .ckpt")
    parser.add_argument("--format", choices=_FORMATS.values(), help="if the ending does not say")
    parser.add_argument("--half", action="store_true", help="store a checkpoint's weights in 16 bits")
    add_force(parser)


def run(options: Namespace) -> None:
    out = options.out
    kind = options.format or _FORMATS.get(out.suffix.lower())
    require(kind, f"--out must end in {', '.join(_FORMATS)}, unlike {out}. Or give --format.")
    require(kind == "checkpoint" or not options.half, "--half is for a checkpoint.")
    check_output(out, {"onnx": "ONNX model", "magenta": "Magenta model"}.get(str(kind)), force=options.force)
    from sketchrnn.nn.checkpoint import halved, save_checkpoint
    from sketchrnn.runs.load import load, locate

    refuse_input_as_output(out, [locate(options.run)])
    model: Any = load(options.run, "cpu")
    offered = [name for name in _FORMATS.values() if hasattr(model, f"to_{name}")]
    require(kind in offered, f"A model for task={model.task} exports as {' or '.join(offered)}, not {kind}.")
    if kind == "onnx":
        graph = model.to_onnx()
        with replacing(out) as file:
            file.write(graph)
    elif kind == "magenta":
        write_text(out, model.to_magenta(Path(options.run).resolve().name))
    else:
        save_checkpoint(out, halved(model.to_checkpoint()) if options.half else model.to_checkpoint())
    report({"format": kind, "out": str(out), "bytes": out.stat().st_size}, as_json=options.json)
