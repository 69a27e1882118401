"""The routes that save, list, mend and delete ink."""

from dataclasses import dataclass, replace
from pathlib import Path

from sketchrnn.errors import InputError, require
from sketchrnn.formats.ndjson_out import stroke_lists
from sketchrnn.ink.simplify import simplify
from sketchrnn.prep.doodle import simplify_doodle
from sketchrnn.web.fields import Answer, Fields
from sketchrnn.web.store import KINDS, Store, read_saved

_NOTES = {"doodles": ("word", "label"), "lines": ("text", "text")}  # a kind's field, and its name in a Drawing


@dataclass(frozen=True)
class Saved:
    store: Store

    def save(self, fields: Fields) -> Answer:
        """A line if it has a text, a doodle if it has a word, and else a drawing."""
        fields.only("drawing", "text", "word", "writer")
        text, word = fields.text("text"), fields.text("word")
        require(text or "text" not in fields.given, "text is empty. Type what the line says.")
        drawing = replace(fields.drawing(), text=text, label=word, writer=fields.text("writer"))
        if text or word:
            self.store.save("lines" if text else "doodles", drawing)
        else:  # a SketchRNN learns from the points as they are, and a mouse gives hundreds to a stroke
            self.store.save("drawings", simplify_doodle(drawing))
        return self._counts()

    def list(self, fields: Fields) -> Answer:
        fields.only("kind", "skip", "n")
        kind, skip = fields.choice("kind", KINDS), fields.number("skip", 0, 0, 10**9, whole=True)
        paths = [*self.store.files(kind).values()][skip:][: fields.number("n", 12, 1, 1000, whole=True)]
        return {"items": [_item(path) for path in paths]} | self._counts()

    def amend(self, fields: Fields) -> Answer:
        field, note = _NOTES[kind := fields.choice("kind", tuple(_NOTES))]
        fields.only("kind", "id", field)
        require(fields.text(field), f"{field} is empty.")
        self.store.amend(kind, fields.text("id") or "", **{note: fields.text(field)})
        return self._counts()

    def delete(self, fields: Fields) -> Answer:
        fields.only("kind", "id")
        self.store.delete(fields.choice("kind", KINDS), fields.text("id") or "")
        return self._counts()

    def restore(self, fields: Fields) -> Answer:
        fields.only("kind", "id")
        self.store.restore(fields.choice("kind", KINDS), fields.text("id") or "")
        return self._counts()

    def _counts(self) -> Answer:
        return {"saved": self.store.counts()}


def _item(path: Path) -> Answer:
    try:
        drawing = read_saved(path)
    except InputError as error:
        return {"id": path.stem, "error": str(error)}
    small = simplify(replace(drawing, times=None), epsilon=drawing.size / 1000)
    return {"id": path.stem, "drawing": stroke_lists(small, decimals=6), "word": drawing.label, "text": drawing.text}
