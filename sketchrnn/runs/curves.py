"""A run's `metrics.csv`, which is read without Lightning."""

import csv
from pathlib import Path

METRICS = "metrics.csv"


def read_metrics(run: Path) -> list[dict[str, float]]:
    """Its rows, without empty cells or a line cut off by a kill."""
    path = run / METRICS
    lines = path.read_text(encoding="utf-8-sig").split("\n")[:-1] if path.exists() else []
    return [{name: float(cell) for name, cell in row.items() if cell} for row in csv.DictReader(lines)]
