"""The key under which a file's trace is stored. It changes whenever tracing the file could give another result."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

from sketchrnn.prep.tracing import Tracing

TRACER_VERSION = 2  # increment it when a change to the code gives other strokes for the same picture or PDF
_NETWORK_DIRECTORY = Path(__file__).parents[1] / "bundled"


def compute_trace_key(path: Path, tracing: Tracing) -> str | None:
    """Return a digest of the file's bytes, the trace options and the tracer, or None if the file cannot be read."""
    if not path.is_file():
        return None
    try:
        file_digest = _compute_file_digest(path)
    except OSError:
        return None
    options = replace(tracing, files="*")
    description = repr((file_digest, options, TRACER_VERSION, _compute_network_digests()))
    return hashlib.sha256(description.encode()).hexdigest()[:32]


@cache
def _compute_network_digests() -> list[str]:
    return [_compute_file_digest(path) for path in sorted(_NETWORK_DIRECTORY.glob("*.npz"))]


def _compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
