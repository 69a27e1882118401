"""The cascade: each element's properties, from its attributes, the style sheets and its parent.

The page is on a screen in the light colour scheme, and nothing is fetched for `@import`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from sketchrnn.errors import require
from sketchrnn.formats.svg.values import colour, length, url
from sketchrnn.formats.xml_file import MAX_DEPTH

Style = dict[str, str]
Declarations = tuple[Style, Style]  # the normal ones, and the !important ones

_INHERITED = frozenset((
    "fill", "fill-opacity", "fill-rule", "clip-rule", "stroke", "stroke-opacity", "stroke-width", "color",
    "stroke-linecap", "visibility", "font-size",
))  # fmt: skip
_VARIABLE = re.compile(r"var\(\s*(--[^\s,()]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_FEATURE = re.compile(r"\(\s*([\w-]+)\s*:\s*([^()]*?)\s*\)")
_SCREEN = {"prefers-color-scheme": "light", "prefers-reduced-motion": "no-preference", "hover": "hover"}
_KEYWORDS = ("none", "currentcolor", "inherit", "initial", "unset")
_LONGEST_VALUE = 10_000  # or variables could double each other without bound


class Cascade:
    def __init__(self, root: Element) -> None:
        self._window = {side: length(root.get(side)) or 1000 for side in ("width", "height")}
        self._matcher, self._matched = cssselect2.Matcher(), dict[Element, list[Declarations]]()
        sheets = [sheet for sheet in root.iter("style") if self._applies(sheet.get("media", ""))]
        for sheet in sheets:
            self._add(tinycss2.parse_stylesheet("".join(sheet.itertext()), True, True), is_layered=False, depth=0)
        for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree() if sheets else ():
            rules = [rule for _, _, pseudo, rule in self._matcher.match(wrapper) if not pseudo]
            self._matched[wrapper.etree_element] = [own for _, own in sorted(rules, key=lambda rule: not rule[0])]

    def style(self, element: Element, parent: Style) -> Style:
        """Geometry is among it, since CSS may set that too."""
        rules = [*self._matched.get(element, ()), _inline(element.get("style", ""))]
        own = {name: value.strip() for name, value in element.items() if _is_valid(name, value)}
        for importance in range(2):
            for rule in rules:
                own |= rule[importance]
        inherited = {name: value for name, value in parent.items() if name in _INHERITED or name.startswith("--")}
        style = inherited | own
        for name, value in own.items():
            style[name] = value = _substituted(value, style) if "var(" in value else value
            if value == "inherit" and name in parent:
                style[name] = parent[name]
            elif value in ("unset", "") and name in inherited:
                style[name] = inherited[name]
            elif value in ("inherit", "initial", "unset", ""):
                del style[name]
        if "font-size" in own:
            outer = em_of(parent)
            style["font-size"] = str(length(style.get("font-size"), whole=outer, em=outer) or outer)
        return style

    def _add(self, rules: list[Any], *, is_layered: bool, depth: int) -> None:
        require(depth <= MAX_DEPTH, f"its style sheet nests past the limit of {MAX_DEPTH} levels")
        for rule in rules:
            if rule.type == "qualified-rule":
                for selector in _selectors(rule.prelude):
                    self._matcher.add_selector(selector, (is_layered, _declarations(rule.content)))
            elif rule.type == "at-rule" and rule.content:
                kind, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip()
                holds = {"media": self._applies(condition), "supports": not condition.startswith("not"), "layer": True}
                if holds.get(kind):
                    inner = tinycss2.parse_rule_list(rule.content, True, True)
                    self._add(inner, is_layered=is_layered or kind == "layer", depth=depth + 1)

    def _applies(self, queries: str) -> bool:
        for query in queries.lower().split(","):
            words = set(re.sub(r"\(.*\)", "", query).split())
            features = (self._has(name, value) for name, value in _FEATURE.findall(query))
            if (words <= {"not", "only", "and", "all", "screen"} and all(features)) != ("not" in words):
                return True
        return False

    def _has(self, feature: str, value: str) -> bool:
        bound, _, side = feature.partition("-")
        if side in self._window and (limit := length(value)) is not None:
            return self._window[side] >= limit if bound == "min" else self._window[side] <= limit
        return _SCREEN.get(feature) == value


def em_of(style: Style) -> float:
    return float(style.get("font-size", 16))


def _selectors(prelude: list[Any]) -> Iterator[Any]:
    try:
        yield from cssselect2.compile_selector_list(prelude)
    except cssselect2.SelectorError:  # a browser passes over such a rule too
        return


@lru_cache(4096)
def _inline(text: str) -> Declarations:
    return _declarations(text)


def _declarations(content: Any) -> Declarations:
    found: Declarations = {}, {}
    for item in tinycss2.parse_blocks_contents(content, True, True):
        if item.type == "declaration":
            name = item.name if item.name.startswith("--") else item.lower_name
            value = tinycss2.serialize(token for token in item.value if token.type != "comment").strip()
            if _is_valid(name, value):
                found[item.important][name] = value.lower() if value.lower() in (*_KEYWORDS, "hidden") else value
    return found


def _is_valid(name: str, value: str) -> bool:
    """A paint that is not understood leaves the one before it in force."""
    if name not in ("fill", "stroke", "color"):
        return True
    value = value.strip()
    return bool(value.lower() in _KEYWORDS or colour(value) or url(value)[0] or "var(" in value)


def _substituted(value: str, style: Style) -> str:
    """Empty if a variable has no value."""
    for _ in range(MAX_DEPTH):
        if not (found := _VARIABLE.search(value)):
            return value
        if not (known := style.get(found[1]) or found[2]) or len(value) > _LONGEST_VALUE:
            break
        value = value[: found.start()] + known.strip() + value[found.end() :]
    return ""
