"""Say what a file holds that is not read as ink."""

import logging
from collections.abc import Mapping
from pathlib import Path

log = logging.getLogger(__name__)

HIGHLIGHTER, TEXT_AND_PICTURES = "strokes of a highlighter", "text and pictures"
PAST_THE_PAGE = "what goes past the page's edge"
HIDDEN_PATHS = "hidden or covered paths"
COVERS = "rectangles that cover a scan"
REDACTIONS = "areas marked for redaction"
UNRENDERED_ANNOTATIONS = "annotations with no appearance"


def warn_left_out(path: Path, counts: Mapping[str, int]) -> None:
    if listed := ", ".join(f"{kind} ({count:,})" for kind, count in counts.items() if count):
        log.warning(f"{path}: left out: {listed}.")
