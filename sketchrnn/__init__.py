"""Learn from pen strokes.

Names are imported on first use, so that tools which need no model never wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sketchrnn.collage.remix import remix as remix
    from sketchrnn.draw.model import SketchRNN as SketchRNN
    from sketchrnn.errors import InputError as InputError
    from sketchrnn.formats.drawings import Drawings as Drawings
    from sketchrnn.formats.read import read_drawings as read_drawings
    from sketchrnn.formats.read import register_format as register_format
    from sketchrnn.formats.svg_out import Paper as Paper
    from sketchrnn.formats.svg_out import to_svg as to_svg
    from sketchrnn.formats.write import write_drawings as write_drawings
    from sketchrnn.guess.model import Guesser as Guesser
    from sketchrnn.ink.drawing import Drawing as Drawing
    from sketchrnn.nn.decoders import register_decoder as register_decoder
    from sketchrnn.prep.doodle import encode_doodle as encode_doodle
    from sketchrnn.prep.doodle import simplify_doodle as simplify_doodle
    from sketchrnn.prep.lines import split_lines as split_lines
    from sketchrnn.read.model import Reader as Reader
    from sketchrnn.report.sheet import sheet_svg as sheet_svg
    from sketchrnn.report.sheet import write_sheet as write_sheet
    from sketchrnn.runs.build import build as build
    from sketchrnn.runs.compose import compose as compose
    from sketchrnn.runs.fit import fit as fit
    from sketchrnn.runs.load import load as load
    from sketchrnn.runs.settings import Settings as Settings

_HOMES = {
    "remix": "collage.remix",
    "SketchRNN": "draw.model",
    "InputError": "errors",
    "Drawings": "formats.drawings",
    "read_drawings": "formats.read",
    "register_format": "formats.read",
    "Paper": "formats.svg_out",
    "to_svg": "formats.svg_out",
    "write_drawings": "formats.write",
    "Guesser": "guess.model",
    "Drawing": "ink.drawing",
    "register_decoder": "nn.decoders",
    "encode_doodle": "prep.doodle",
    "simplify_doodle": "prep.doodle",
    "split_lines": "prep.lines",
    "Reader": "read.model",
    "sheet_svg": "report.sheet",
    "write_sheet": "report.sheet",
    "build": "runs.build",
    "compose": "runs.compose",
    "fit": "runs.fit",
    "load": "runs.load",
    "Settings": "runs.settings",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sketchrnn' has no attribute {name!r}")
    return getattr(import_module(f"sketchrnn.{_HOMES[name]}"), name)
