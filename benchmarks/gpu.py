"""Test the CUDA path on a GPU, then time it beside the baselines.

    python benchmarks/gpu.py YARDSTICK.py SHEEP.npz

It needs only torch, Triton, Lightning, einops, NumPy, SciPy and numba, and runs from a checkout.
"""

import argparse
import itertools
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import torch
from measure import ROOT, ratios, seconds, training_rate, yardstick

sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from oracle import compare_with_oracle

from sketchrnn import load, read_drawings
from sketchrnn.data.source import Source
from sketchrnn.draw.architecture import Architecture, Habits
from sketchrnn.draw.graphs import Graphs, cuda_capture
from sketchrnn.draw.guard import Guarded
from sketchrnn.draw.network import Network
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.augment import Augment
from sketchrnn.nn.backends import backend_for
from sketchrnn.runs.curves import read_metrics
from sketchrnn.runs.fit import fit
from sketchrnn.runs.settings import Settings

PAPER = Architecture(bearings=False, canvas=0, anchors=0, told=False, codes=0, cool_pen=True, classes=False)


def test(data: Path, device: str) -> None:
    backend = backend_for(torch.empty(0, device=device))
    for units, layer_norm, dropout in itertools.product((37, 512), (True, False), (0.0, 0.3)):
        compare_with_oracle(backend, [9, 1, 4, 9, 6], units, layer_norm, dropout, device)
    print(f"passed: {backend.__name__} against the plain cell")
    if device != "cuda":
        return
    drawings = read_drawings(data, "train")[:100]
    for shape in (PAPER, Architecture()):
        network = Network(shape, Habits.of(Drawings(drawings))).to(device)
        shard = network.encoding.collate(network.encoding.held_out(drawings), 1, padded=True)[0].to(network.device)
        guarded = Guarded(network, cuda_capture)
        guarded([shard])
        assert guarded.has_graphs, "the first step did not agree with the plain cell"
        graphs = Graphs(network, cuda_capture())
        assert not torch.equal(graphs(shard).clone(), graphs(shard)), "dropout is the same on every replay"
        torch.cuda.set_sync_debug_mode("error")
        sum(guarded([shard])).sum().backward()
        torch.cuda.set_sync_debug_mode("default")
    print("passed: graphs agree with the plain cell, differ in dropout, and never wait for the device")


def bench(script: Path, data: Path, device: str, steps: int) -> None:
    baselines = yardstick(script, data, "--device", device, "--tf32")
    print("baselines:", baselines)
    trainer = {"max_steps": steps, "enable_progress_bar": False, "log_every_n_steps": steps // 4}
    default = Settings(device=device, logger="csv", dataset=Source(name="custom", path=str(data)), trainer=trainer)
    steps_alone = replace(default, batch_size=100, trainer=trainer | {"val_check_interval": steps})
    paper = replace(steps_alone, model=PAPER, augment=Augment(scale=0.15, drop=0.1))
    for name, settings in (
        ("the paper's model", paper),
        ("the default model", steps_alone),
        ("the default model in bf16", replace(steps_alone, precision="bf16")),
        ("the default recipe, with its validation and checkpoints", default),
    ):
        with tempfile.TemporaryDirectory() as run:
            fit(settings, Path(run))
            rate, model = training_rate(read_metrics(Path(run))), load(run, device)
        print(f"train {name}: {rate:,.0f} points/s, {ratios(rate, baselines, '_train')}")

        def draw(model=model) -> int:
            return sum(len(drawing.points) for drawing in model.sample(1024, temperature=1.0))

        rate = draw() / seconds(draw, repeats=2)
        print(f"sample 1,024 {name}: {rate:,.0f} points/s, {ratios(rate, baselines, '_sample')}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("yardstick", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="cuda", help="cpu tries the script itself")
    parser.add_argument("--steps", type=int, default=1000)
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("torch finds no CUDA device")
    test(options.data, options.device)
    bench(options.yardstick, options.data, options.device, options.steps)
