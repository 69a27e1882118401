"""Filter drawings by their strokes and points."""

from sketchrnn.ink.drawing import Drawing


def misfit(
    drawing: Drawing,
    *,
    min_strokes: int = 0,
    max_strokes: int | None = None,
    min_points: int = 0,
    max_points: int | None = None,
) -> str | None:
    """Why the drawing is outside these limits, or None if it is within them."""
    for things, count, fewest, most in (
        ("strokes", drawing.stroke_count, min_strokes, max_strokes),
        ("points", len(drawing.points), min_points, max_points),
    ):
        if count < fewest:
            return f"fewer than {fewest} {things}"
        if most is not None and count > most:
            return f"more than {most} {things}"
    return None
