"""Inputs and helpers that several test files use."""

import os
import struct
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from scipy.spatial import cKDTree

from sketchrnn import Drawing
from sketchrnn.data.source import Source
from sketchrnn.draw.architecture import Architecture, Habits
from sketchrnn.draw.network import Network
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.ndjson_out import ndjson_line
from sketchrnn.guess.config import ClassifierConfig
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.read.config import ReaderConfig
from sketchrnn.runs.settings import Optim, Settings
from sketchrnn.synth.builtin import builtin_fonts
from sketchrnn.synth.lines import Synthesis, Synthesiser
from sketchrnn.synth.text import Texts, builtin_sentences

ROOT = Path(__file__).parents[1]
TINY = Architecture(encoder_size=12, decoder_size=24, latent_size=6, mixtures=4, canvas=5, anchors=3)
PAPER = {"bearings": False, "canvas": 0, "anchors": 0, "classes": False, "told": False, "codes": 0, "cool_pen": True}
COMMAND = [sys.executable, "-c", "from sketchrnn.cli.main import main; main()"]
TINY_RUN = ["model=tiny", "dataset.count=40", "batch_size=16", "logger=csv", "device=cpu"]


def public(name):
    """A public data file, which the project does not ship."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs {name}")
    return path


def slow(*arguments):
    """A case that only `make test-all` runs."""
    return pytest.param(*arguments, marks=pytest.mark.slow)


def scribble(rng, points, strokes=3):
    cuts = rng.choice(np.arange(1, points), min(strokes, points) - 1, replace=False)
    return Drawing(rng.normal(0, 10, (points, 2)).cumsum(0), np.array([0, *sorted(cuts), points]))


def scribbles(count, longest=30, seed=0):
    rng = np.random.default_rng(seed)
    return [scribble(rng, rng.integers(1, longest + 1)) for _ in range(count)]


def circle(points, radius=50.0, centre=(0, 0), turns=1.0):
    angles = np.linspace(0, 2 * np.pi * turns, points)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)]) + centre


def object_array(items):
    array = np.empty(len(items), object)
    for index, item in enumerate(items):
        array[index] = item
    return array


def save_stroke3(path, **splits):
    np.savez(path, **{name: object_array([to_stroke3(d) for d in drawings]) for name, drawings in splits.items()})
    return path


def bin_record(strokes, key=7, recognized=True):
    head = struct.pack("<Q2sbIH", key, b"FR", recognized, 1_500_000_000, len(strokes))
    return head + b"".join(struct.pack("<H", len(xs)) + bytes(xs) + bytes(ys) for xs, ys in strokes)


def tiny_network(**changes):
    torch.manual_seed(0)
    return Network(replace(TINY, **changes), Habits.of(Drawings(scribbles(20))))


def plain_network():
    """What Magenta's format can hold."""
    network = tiny_network(**PAPER, encoder=False, layer_norm=False, mixtures=20)
    network.decoder.bias.data.normal_()
    return network


def batch(network, drawings, shards=1, padded=False):
    return network.encoding.collate(network.encoding.held_out(drawings), shards, padded=padded)


def costs_and_gradients(network, table):
    return [part.cpu() for part in (table, *torch.autograd.grad(table.mean() / 50, list(network.parameters())))]


def tiny_settings(steps=6, **changes):
    plain = {"model": TINY, "dataset": Source(count=40), "batch_size": 16, "logger": "csv", "device": "cpu"}
    plain |= {"augment": Augment(), "workers": 0}
    trainer = {"max_steps": steps, "enable_progress_bar": False} | changes.pop("trainer", {})
    return Settings(**plain | changes, trainer=trainer)


def guess_settings(steps=6, **changes):
    plain = {
        "guess": ClassifierConfig(width=4),
        "dataset": Source(count=60),
        "optim": Optim(steps, 3e-3, warmup=2, muon=6),
    }
    return tiny_settings(steps, task="guess", **plain | changes)


def read_settings(steps=4, **changes):
    plain = {"read": ReaderConfig(width=6, depth=1), "dataset": Source(count=8), "optim": Optim(steps, 3e-3, muon=6)}
    return tiny_settings(steps, task="read", **plain | {"batch_size": 4} | changes)


def write(text, seed=0, **style):
    """A line in the built-in hand."""
    return Synthesiser(builtin_fonts(), Texts(builtin_sentences()), Synthesis(**style)).line(0, seed=seed, text=text)


def save_ndjson(path, drawings):
    path.write_text("".join(map(ndjson_line, drawings)))
    return path


def start(script, *arguments, cwd, **environment):
    command = [sys.executable, str(ROOT / script), *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(command, cwd=cwd, text=True, env=os.environ | environment, **pipes)


def stray_length(drawing, original, within=1.0):
    """How much of the drawing's ink lies further than `within` from the original's."""
    fine = subdivide(drawing, spacing=within / 4)
    distances = cKDTree(subdivide(original, spacing=within / 4).points).query(fine.points)[0]
    return np.hypot(*fine.segments.T)[distances > within].sum()


def paint(strokes, *, pen=12, size=400, ink="black", paper="white", mode="RGB"):
    """A picture of strokes whose coordinates run from 0 to 400."""
    picture = Image.new(mode, (size, size), paper)
    canvas, zoom = ImageDraw.Draw(picture), size / 400
    for point in subdivide(Drawing.from_strokes(strokes), spacing=0.5).points:
        canvas.ellipse([*(point - pen / 2) * zoom, *(point + pen / 2) * zoom], ink)
    return picture


FACE = [circle(60, 150, (200, 200)), [(150, 160)], [(250, 160)], circle(20, 70, (200, 220), turns=0.5)]
