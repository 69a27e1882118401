"""Make review decisions as the review page does, without a server."""

from pathlib import Path

from sketchrnn.web.fields import Fields
from sketchrnn.web.review import Review


def list_rows(path):
    return Review(Path(path)).listing(Fields({}))["drawings"]


def decide(path, choices=None, turns=None):
    Review(Path(path)).decide(Fields({"choices": choices or {}, "turns": turns or {}}))


def decide_by_stem(path, choices):
    """`choices` maps the stem of a page's file to the choice for all its drawings."""
    stems = {row["key"]: Path(row["source"]).stem for row in list_rows(path)}
    assert choices.keys() <= set(stems.values())
    decide(path, {key: choices[stem] for key, stem in stems.items() if stem in choices})


def get_stems(drawings):
    return sorted(Path(drawing.origin).stem for drawing in drawings)
