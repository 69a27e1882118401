"""The reader's network: convolutions over the pen maps and along the pen's path, then along the line."""

from collections.abc import Iterable

from torch import Tensor, nn

from sketchrnn.nn.convolution import Block, channels_last
from sketchrnn.read.config import ReaderConfig
from sketchrnn.read.strip import MAP_FEATURES, PATH_FEATURES, REACH, STRIDE, Strip

BLANK = 0  # character `i` of the alphabet is class `i + 1`


class ReadNetwork(nn.Module):
    def __init__(self, config: ReaderConfig, alphabet: str) -> None:
        super().__init__()
        self.config, self.alphabet = config, alphabet
        w, halve = config.width, (2, 1)
        wider, line = 4 * w // 3, 4 * w
        self.picture = nn.ModuleList([
            Block(MAP_FEATURES, w, (5, 5), (2, STRIDE)), Block(w, w),
            Block(w, wider, stride=halve), Block(wider, wider),
            Block(wider, 2 * w, stride=halve), Block(2 * w, line, stride=(3, 1)),
        ])  # fmt: skip
        self.path = nn.ModuleList([
            Block(PATH_FEATURES, w, (1, 5)), Block(w, wider, (1, 5)),
            Block(wider, wider, (1, 3), reach=2), Block(wider, 2 * w, (1, 3), reach=REACH),
        ])  # fmt: skip
        self.from_path = Block(2 * w, line, (1, 3))
        self.near = nn.ModuleList(Block(line, line, (1, 3)) for _ in range(config.depth))
        self.far = nn.ModuleList(Block(line, line, (1, 3), reach=min(2 + i, REACH)) for i in range(config.depth))
        self.head = nn.Linear(line, 1 + len(alphabet))

    def forward(self, strip: Strip) -> Tensor:
        """(frames, classes) log probabilities. The gaps are cleared after every layer, so lines never meet."""
        x = _through(self.picture, channels_last(strip.maps), strip.inside)
        along = _rows(_through(self.path, channels_last(strip.path), strip.on_path)).float()
        # What was found at each step of the path goes to the frame that it lies in.
        laid = along.new_zeros(len(strip.inside), along.shape[1]).index_add(0, strip.places, along)
        inside = strip.inside.to(x.dtype)
        x = x + self.from_path(channels_last(laid[None, None])) * inside
        for near, far in zip(self.near, self.far, strict=True):
            x = x + _through((near, far), x, inside)
        return self.head(_rows(x)).float().log_softmax(1)


def _through(blocks: Iterable[nn.Module], x: Tensor, mask: Tensor) -> Tensor:
    for block in blocks:
        x = block(x)
        x = x * (mask := mask.to(x.dtype))
    return x


def _rows(x: Tensor) -> Tensor:
    """(1, features, 1, n) as (n, features), in a way that keeps the gradient's channels last too."""
    return x.permute(0, 2, 3, 1).flatten(0, 2)
