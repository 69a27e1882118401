"""The classifiers. Each gives (batch, branches, sides, classes) logits.

Branches learn apart, as an ensemble does. Side 0 is for a doodle as it was drawn, and side 1 for its mirror image.
"""

from typing import ClassVar

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sketchrnn.guess import views
from sketchrnn.guess.config import ClassifierConfig
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.maps import CHANNELS
from sketchrnn.nn.convolution import Block, Residual, channels_last


class Classifier(nn.Module):
    view: ClassVar["staticmethod[[Drawing], views.View]"]
    inputs: ClassVar[tuple[str, ...]]  # the names of a view's parts
    votes: ClassVar[tuple[float, ...]]  # each branch's share
    heads: nn.ModuleList
    temperature: Tensor
    log_counts: Tensor  # of each class's training drawings, where it is balanced,
    lean: Tensor  # and how much of them is taken off the logits

    def __init__(self, config: ClassifierConfig, labels: list[str]) -> None:
        super().__init__()
        self.config, self.labels, self.sides = config, labels, 1 + config.mirror
        self.register_buffer("temperature", torch.ones(()))
        if config.balance:
            self.register_buffer("log_counts", torch.zeros(len(labels)))
            self.register_buffer("lean", torch.zeros(()))

    def _heads(self, *widths: int) -> nn.ModuleList:
        outputs = (self.sides if self.config.handed else 1) * len(self.labels)
        return nn.ModuleList(nn.Linear(width, outputs) for width in widths)

    def features(self, *inputs: Tensor) -> Tensor:
        """(batch, features), of all branches side by side."""
        raise NotImplementedError

    def classify(self, features: Tensor) -> Tensor:
        parts = features.split([head.weight.shape[1] for head in self.heads], 1)  # type: ignore[index]
        logits = torch.stack([head(part) for head, part in zip(self.heads, parts, strict=True)], 1)
        return logits.float().unflatten(2, (-1, len(self.labels))).expand(-1, -1, self.sides, -1)

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.classify(nn.functional.dropout(self.features(*inputs), self.config.dropout, self.training))

    def vote(self, *inputs: Tensor) -> Tensor:
        """(doodles, classes) logits before the temperature, from inputs that begin (doodles, sides, ...)."""
        logits = self(*(part.flatten(0, 1) for part in inputs)).unflatten(0, (-1, self.sides))
        return self.tally(torch.stack([logits[:, side, :, side] for side in range(self.sides)]).mean(0))

    def tally(self, logits: Tensor) -> Tensor:
        """From (doodles, branches, classes)."""
        joint = (logits * logits.new_tensor(self.votes)[:, None]).sum(1)
        return joint - self.lean * self.log_counts if self.config.balance else joint

    def with_classes(self, labels: list[str]) -> "Classifier":
        """A copy with outputs for more classes, after its own. They begin as the mean class."""
        grown, weights, old = type(self)(self.config, labels), self.state_dict(), len(self.labels)
        for name in [name for name in weights if name.startswith(("heads", "log_counts"))]:
            rows = weights[name].unflatten(0, (-1, old))
            means = rows.mean(1, keepdim=True).repeat_interleave(len(labels) - old, 1)
            weights[name] = torch.cat([rows, means], 1).flatten(0, 1)
        grown.load_state_dict(weights)
        return grown


class PictureAndPath(Classifier):
    view = staticmethod(views.picture_and_path)
    inputs = "maps", "path"
    votes = 0.65, 0.35

    def __init__(self, config: ClassifierConfig, labels: list[str]) -> None:
        super().__init__(config, labels)
        w, halve, line, skip = config.width, (2, 2), (1, 5), (1, 2)
        self.picture = nn.Sequential(
            Block(len(CHANNELS), 2 * w, (5, 5), halve), Block(2 * w, 2 * w),
            Block(2 * w, 3 * w, stride=halve), Residual(3 * w),
            Block(3 * w, 5 * w, stride=halve), Residual(5 * w),
        )  # fmt: skip
        self.path = nn.Sequential(
            Block(views.PATH_FEATURES, 2 * w, line),
            Block(2 * w, 2 * w, line, skip), Residual(2 * w, line),
            Block(2 * w, 3 * w, line, skip), Residual(3 * w, line),
            Block(3 * w, 4 * w, line, skip), Residual(4 * w, (1, 3)),
        )  # fmt: skip
        widths = 5 * w, 4 * w
        if config.head_width:
            widths = config.head_width * w, -(-config.head_width // 2) * w
            self.picture.append(Block(5 * w, widths[0], (1, 1)))
            self.path.append(Block(4 * w, widths[1], (1, 1)))
        self.heads = self._heads(*widths)

    def features(self, *inputs: Tensor) -> Tensor:
        maps, path = map(channels_last, inputs)
        return torch.cat([self.picture(maps).mean((2, 3)), self.path(path).mean((2, 3))], 1)


class Tutorial(Classifier):
    """The baseline: three convolutions, three BiLSTM layers, and a sum over the points."""

    view = staticmethod(views.classic)
    inputs = "rows", "lengths"
    votes = (1.0,)

    def __init__(self, config: ClassifierConfig, labels: list[str]) -> None:
        super().__init__(config, labels)
        w = config.width
        sizes = (3, 3 * w // 2, 5), (3 * w // 2, 2 * w, 5), (2 * w, 3 * w, 3)
        self.convolutions = nn.ModuleList(nn.Conv1d(*size, padding="same") for size in sizes)
        self.recurrent = nn.LSTM(3 * w, 4 * w, 3, batch_first=True, dropout=0.3, bidirectional=True)
        self.heads = self._heads(8 * w)

    def features(self, *inputs: Tensor) -> Tensor:
        rows, lengths = inputs
        x = rearrange(rows[:, : int(lengths.max())], "batch point feature -> batch feature point")
        x = x * x.new_tensor([8, 8, 1])[:, None]  # offsets are small beside the flag
        real = torch.arange(x.shape[2], device=x.device) < lengths[:, None, None]
        for convolution in self.convolutions:
            x = convolution(x) * real
        packed = pack_padded_sequence(x.mT, lengths.cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.recurrent(packed)[0])[0].sum(0)


def classifier_type(config: ClassifierConfig) -> type[Classifier]:
    return Tutorial if config.network == "tutorial" else PictureAndPath


def own_side(logits: Tensor, sides: Tensor) -> Tensor:
    """Of (batch, branches, sides, classes), each drawing's (branches, classes) for the side that it was shown from."""
    return logits[torch.arange(len(sides), device=logits.device), :, sides]
