"""A self-contained HTML page."""

import io
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 1150px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
th, td { text-align: left; padding: .3em .8em; border-bottom: 1px solid #ddd }
td { overflow-wrap: anywhere }
figure { margin: 0 }
figure table { table-layout: fixed; width: 100% }
svg { max-width: 100%; height: auto; vertical-align: middle }
img { max-width: min(100%, 160px); max-height: 160px; vertical-align: middle }
menu { display: flex; flex-wrap: wrap; gap: 1em 2em; padding: 0; list-style: none }
menu li { max-width: 330px; overflow-wrap: anywhere }
"""


class Markup(str):
    """Text that is already HTML. Any other text is escaped."""


def _html(content: object) -> str:
    return content if isinstance(content, Markup) else escape(str(content))


def tag(name: str, *content: object) -> Markup:
    return Markup(f"<{name}>{''.join(map(_html, content))}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    lines = [tag("tr", *(tag("th", cell) for cell in header))]
    return tag("table", *lines, *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def plot(figure: Any) -> Markup:
    """A matplotlib figure."""
    figure.savefig(svg := io.StringIO(), format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup(svg.getvalue()[svg.getvalue().index("<svg") :])


def page(title: str, *content: object) -> str:
    head = tag("head", Markup('<meta charset="utf-8">'), tag("title", title), tag("style", Markup(_STYLE)))
    return "<!doctype html>\n" + tag("html", head, tag("body", tag("h1", title), *content)) + "\n"
