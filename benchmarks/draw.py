"""SketchRNN at the paper's size: training through train.py, and sampling through the API."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from measure import ROOT, Row, ratios, run_python, seconds, training_rate, yardstick

import sketchrnn
from sketchrnn.nn.hyper import HyperLSTM
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.scratch import reusing_buffers
from sketchrnn.nn.shards import cores_lent_to_shards, shard_count, sharded
from sketchrnn.runs.curves import read_metrics

SETS = "aaron_sheep", "short_kanji", "look_figures"
STEPS = 105  # the hundred after the first log hold two validations, as any hundred of a long run do
UNEVEN_STEPS = 40  # so early, a model ends its drawings at random
RECIPES = {"default": "precision=auto", "default in float32": "precision=float32", "paper": "experiment=paper"}


def rows(shared: Path) -> Iterator[Row]:
    for name in SETS:
        data = shared / "data" / "sketches" / f"{name}.npz"
        baselines = yardstick(shared / "yardstick.py", data)
        in_bf16 = {"default in bf16": "precision=bf16"} if "sorted_bf16_train" in baselines else {}
        for recipe, option in (RECIPES | in_bf16).items():
            model, rate, peak = trained(data, option, STEPS)
            yield f"train, {recipe}", name, f"{rate:,.0f} points/s, {peak:.2f} GB", ratios(rate, baselines, "_train")
            if recipe in ("default", "paper"):
                yield from (sampling(model, n, recipe, name, baselines) for n in (2000, 256, 1))
        yield sampling(trained(data, RECIPES["default"], UNEVEN_STEPS)[0], 2000, "uneven lengths", name, baselines)
        yield hyper(data)


def trained(data: Path, option: str, steps: int):
    """The model, its points a second in training, and the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["dataset=custom", f"dataset.path={data}", "device=cpu", f"trainer.max_steps={steps}"]
        peak = run_python(ROOT / "train.py", option, *options, "trainer.log_every_n_steps=5", f"hydra.run.dir={folder}")
        return sketchrnn.load(folder, "cpu"), training_rate(read_metrics(Path(folder))), peak


def sampling(model, n: int, recipe: str, name: str, baselines: dict[str, float]) -> Row:
    def draw() -> int:
        calls = (model.sample(n, temperature=1.0, seed=seed) for seed in range(1 if n > 1 else 20))
        return sum(len(drawing.points) for drawings in calls for drawing in drawings)

    rate = draw() / seconds(draw)
    return f"sample {n}, {recipe}", name, f"{rate:,.0f} points/s", ratios(rate, baselines, "_sample")


def hyper(data: Path) -> Row:
    """The decoder alone, forwards and backwards over a batch of 100, beside the tests' plain loop."""
    sys.path.append(str(ROOT / "tests"))
    from plain_hyper import plain_hyper

    lengths = np.sort([len(drawing.points) for drawing in sketchrnn.read_drawings(data, "train")[:100]])[::-1]
    layer, shards = HyperLSTM(5, 512, dropout=0.1), shard_count(100, torch.device("cpu"))

    def conditions(count: int) -> tuple[torch.Tensor, torch.Tensor]:
        return torch.randn(count, layer.state_size), torch.randn(count, layer.context_size)

    def shard(own) -> torch.Tensor:
        inputs, rng = torch.randn(own.sum(), 5), np.random.default_rng(0)
        return layer(inputs, Packing.of(own), *conditions(len(own)), rng).sum()[None]

    plain = seconds(lambda: plain_hyper(layer, torch.randn(lengths[0], 100, 5), *conditions(100)).sum().backward(), 2)
    with cores_lent_to_shards(), reusing_buffers():
        parts = [lengths[first::shards].copy() for first in range(shards)]
        ours = seconds(lambda: sharded(shard, parts, layer.parameters()).sum().backward(), 3)
    return (
        "train, `model.cell=hyper`, the decoder alone",
        data.stem,
        f"{lengths.sum() / ours:,.0f} points/s",
        f"{plain / ours:.2f} x a plain loop",
    )
