"""What each route of the models does. A method takes a request's fields and gives the answer's."""

import threading
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.formats.ndjson_out import stroke_lists
from sketchrnn.formats.svg_out import Paper, to_svg
from sketchrnn.ink.transforms import translate
from sketchrnn.runs.personalise import FEWEST_LINES
from sketchrnn.synth.shapes import shapes
from sketchrnn.web.drawers import Drawers
from sketchrnn.web.fields import Answer, Fields
from sketchrnn.web.guessers import FEWEST_DOODLES, Guessers
from sketchrnn.web.offers import offers
from sketchrnn.web.prompts import Prompts
from sketchrnn.web.readers import Readers
from sketchrnn.web.store import Store

_MOST_DRAWN, _LONGEST = 16, 2000


class Studio:
    def __init__(self, models: dict[str, str], store: Store, runs: Path, prompts: list[str] | None = None) -> None:
        self.store, self.prompts = store, Prompts(store, prompts)
        self.drawers, self.readers = Drawers(models.get("draw"), runs), Readers(models.get("read"), store)
        self.guessers = Guessers(models.get("guess"), store)
        self._identity = uuid.uuid4().hex  # by which a page knows that the server was started again
        self._drawing = threading.Lock()  # two at once would each take twice as long, and starve the guesses

    def warm_up(self) -> None:
        """Load every compiled kernel now, and not on the first stroke."""
        fields = Fields({"drawing": stroke_lists(shapes(1)[0])})
        for route in (self.guess, self.read, self.complete):
            route(fields)

    def about(self, _: Fields) -> Answer:
        return {
            "server": self._identity,
            "draw": {"models": list(self.drawers.paths())} | self.drawer(Fields({})),
            "guess": {"labels": self.guessers.model.labels, "fewest_doodles": FEWEST_DOODLES},
            "teaching": self.guessers.job.status,
            "read": self.readers.about() | {"fewest_lines": FEWEST_LINES},
            "personalising": self.readers.status(),
            "saved": self.store.counts(),
        }

    def drawer(self, fields: Fields) -> Answer:
        fields.only("model")
        model = self.drawers(fields.text("model"))
        return {"labels": model.labels, "longest": model.network.habits.longest, "temperature": model.temperature}

    def guess(self, fields: Fields) -> Answer:
        fields.only("drawing", "top", "among")
        top = fields.number("top", 5, 1, 1000, whole=True)
        guesses = self.guessers.model.guess(fields.drawing(), top, among=fields.texts("among"))
        return {"guesses": [guess._asdict() for guess in guesses]}

    def read(self, fields: Fields) -> Answer:
        fields.only("drawing")
        return {"text": self.readers.model.read(fields.drawing())}

    def complete(self, fields: Fields) -> Answer:
        fields.only("drawing", "paper", "model", "n", "temperature", "seed", "label", "length")
        given, options = replace(fields.drawing(), times=None), _options(fields, n=4)
        with self._drawing:
            return offers(
                self.drawers(fields.text("model")), self.guessers.model, given, fields.box("paper"), **options
            )

    def sample(self, fields: Fields) -> Answer:
        fields.only("model", "n", "temperature", "seed", "label", "length")
        with self._drawing:
            drawings = self.drawers(fields.text("model")).sample(**_options(fields, n=8))
        return {"drawings": [stroke_lists(translate(drawing, -drawing.bounds[0]), decimals=4) for drawing in drawings]}

    def svg(self, fields: Fields) -> Answer:
        fields.only("drawing", "page")
        return {"svg": to_svg(fields.drawing(), Paper(page=fields.text("page") or "a4"))}

    def prompt(self, fields: Fields) -> Answer:
        fields.only("skip")
        return {"text": self.prompts(fields.number("skip", 0, 0, 10**9, whole=True))}

    def personalise(self, fields: Fields) -> Answer:
        fields.only()
        self.readers.personalise()
        return self.readers.status()

    def teach(self, fields: Fields) -> Answer:
        fields.only()
        self.guessers.teach()
        return self.guessers.job.status

    def personalising(self, _: Fields) -> Answer:
        return self.readers.status()

    def reader(self, fields: Fields) -> Answer:
        fields.only("id")
        self.readers.use(fields.choice("id", [each["id"] for each in self.readers.about()["readers"]]))
        return self.readers.about()


def _options(fields: Fields, *, n: int) -> dict[str, Any]:
    return {
        "n": fields.number("n", n, 1, _MOST_DRAWN, whole=True),
        "temperature": fields.number("temperature", None, 0, 2),
        "seed": fields.number("seed", 0, 0, 2**32, whole=True),
        "label": fields.text("label"),
        "max_points": fields.number("length", None, 1, _LONGEST, whole=True),
    }
