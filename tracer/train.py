"""Train one of the networks that find a page, ink and writing.

python -m tracer.train ink DOODLES --steps 20000 --out outputs/ink.npz
"""

import argparse
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset
from tqdm import trange

from sketchrnn import read_drawings
from sketchrnn.ink.drawing import spread
from sketchrnn.nn.convolution import channels_last
from sketchrnn.nn.muon import MuonAdamW
from sketchrnn.nn.precision import has_bf16
from sketchrnn.prep.unet import features
from tracer.examples import USUAL, ink_example, page_example, writing_example
from tracer.network import UNet
from tracer.real_pages import load_real_pages
from tracer.subjects import Subjects

# What each network learns from, and its widths.
TARGETS = {
    "page": (page_example, (16, 32, 48, 64, 96)),
    "ink": (ink_example, (16, 32, 64, 96, 128)),
    "writing": (writing_example, (8, 16, 32, 48, 48)),
}
_POOL_BATCH_COUNT = 120
_SAVE_INTERVAL = 250


@dataclass(frozen=True)
class TrainOptions:
    steps: int
    out: Path
    start: Path | None = None  # an .npz to fine-tune
    lr: float = 3e-3
    batch_size: int = 8
    reuse: int = 4  # how often an example is used, since it takes about as long to make as to learn from
    num_workers: int = 0
    device: str = "cpu"
    seed: int = 0


@dataclass
class Examples(Dataset[Tensor]):
    """Item `index` is a float16 tensor (side, side, 8): six features, the target and the pixel's weight."""

    target: str
    subjects: Subjects
    seed: int

    def __getitem__(self, index: int) -> Tensor:
        example = TARGETS[self.target][0](np.random.default_rng([self.seed, index]), self.subjects)
        inputs = features(Image.fromarray(example[..., :3]))
        return torch.from_numpy(np.dstack([inputs, example[..., 3:] / np.array([255, USUAL], np.float32)])).half()


def generate_batches(examples: Examples, options: TrainOptions) -> Iterator[Tensor]:
    """Yield batches (batch_size, side, side, 8) from a pool of recent examples, each rotated and flipped anew."""
    rng = np.random.default_rng(options.seed)
    loader = DataLoader(
        examples,
        batch_size=max(1, options.batch_size // options.reuse),
        sampler=range(2**31),
        num_workers=options.num_workers,
        multiprocessing_context="fork" if options.num_workers else None,
    )
    pool = deque[Tensor](maxlen=_POOL_BATCH_COUNT * options.batch_size)
    for new_examples in loader:
        pool.extend(new_examples.to(options.device))
        if len(pool) >= min(options.steps, 10) * options.batch_size:
            batch = torch.stack([pool[index] for index in rng.integers(len(pool), size=options.batch_size)])
            batch = batch.rot90(int(rng.integers(4)), (1, 2))
            yield (batch.flip(1) if rng.random() < 0.5 else batch).float().contiguous()


def compute_loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy, and Dice for each picture, so that a fine line counts for as much as a broad one."""
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, targets, weights)
    probabilities = logits.sigmoid()
    error = (weights * (probabilities - targets).square()).sum((1, 2))
    total = (weights * (probabilities.square() + targets.square())).sum((1, 2))
    return 3 * cross_entropy + (error / (total + 300)).mean()


def build_optimizer(network: UNet, lr: float) -> MuonAdamW:
    hidden = {name for name, weight in network.named_parameters() if weight.ndim == 4 and "logits" not in name}
    kernels = [weight for name, weight in network.named_parameters() if name in hidden]
    others = [weight for name, weight in network.named_parameters() if name not in hidden]
    groups = [
        {"params": kernels, "muon": True, "lr": 5 * lr, "weight_decay": 0.02},
        {"params": others, "weight_decay": 0},
    ]
    return MuonAdamW(groups, lr)


def train_network(target: str, subjects: Subjects, options: TrainOptions) -> UNet:
    """Train the network named `target`, write its weights to `options.out`, and return it."""
    torch.manual_seed(options.seed)
    network = UNet(TARGETS[target][1])
    if options.start:
        network.load_arrays(np.load(options.start))
    network.to(options.device).to(memory_format=torch.channels_last)
    optimizer = build_optimizer(network, options.lr)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 50, 1 - step / options.steps))

    batches = generate_batches(Examples(target, subjects, options.seed), options)
    losses = deque[Tensor](maxlen=_SAVE_INTERVAL)
    for step in (bar := trange(1, options.steps + 1, mininterval=30)):
        # A few scenes make noisy statistics, so the last steps use those that the finished network will.
        network.train(step < 0.8 * options.steps)
        batch = next(batches)
        with torch.autocast(batch.device.type, torch.bfloat16, enabled=has_bf16(batch.device)):
            logits = network(channels_last(batch[..., :6].contiguous()))
        loss = compute_loss(logits.float(), batch[..., 6], batch[..., 7])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.detach())
        if step % _SAVE_INTERVAL == 0 or step == options.steps:
            bar.set_postfix(loss=torch.stack(list(losses)).mean().item())
            np.savez(options.out, allow_pickle=False, **network.to_arrays())
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("doodles", type=Path, help="drawings to put on the pages, such as Quick, Draw!'s")
    parser.add_argument("--figures", type=Path, help="an artist's traced figures; the train split is used")
    parser.add_argument("--scans", type=Path, help="a directory of real scans, for ink")
    parser.add_argument("--handwriting", type=Path, nargs="*", default=[], help="real words and lines, for writing")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True, help="an .npz")
    parser.add_argument("--start", type=Path, help="fine-tune this .npz")
    for name in ("lr", "batch_size", "reuse", "num_workers", "device", "seed"):
        default = getattr(TrainOptions, name)
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    subjects = Subjects(
        read_drawings(arguments.doodles),
        handwriting=[line for path in arguments.handwriting for line in spread(read_drawings(path), 6000)],
        figures=read_drawings(arguments.figures, "train") if arguments.figures else (),
        real_pages=load_real_pages(sorted(arguments.scans.iterdir())) if arguments.scans else (),
    )
    options = TrainOptions(**{name: getattr(arguments, name) for name in TrainOptions.__dataclass_fields__})
    train_network(arguments.target, subjects, options)


if __name__ == "__main__":
    main()
