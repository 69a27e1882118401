"""What is kept of a picture once it is traced."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sketchrnn.prep.trace import Traced


@dataclass(frozen=True)
class Scan:
    traced: "Traced"
    jpeg: bytes  # a small copy, with no metadata
    digest: int  # of its pixels, so that a page stays the same page under another name or tracing
