"""Seeded random documents: the ink that is read is the ink that Chromium shows."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from sketchrnn import read_drawings
from sketchrnn.ink.resample import subdivide

COUNT, SIDE, ZOOM = 60, 100, 3
PENS = ["black", "#237", "rgb(90 0 0)", "hsl(120 100% 20%)", "currentColor", "var(--pen)", "var(--no, navy)", "url(#g)"]
SELECTORS = [".a", ".b", "g .a", "g > *", ".a.b", "path", "circle:not(.b)", "g g", "[data-k]", ":first-child", "#e3"]
QUERIES = ["screen", "print", "(prefers-color-scheme: dark)", "(prefers-color-scheme: light)", "not print"]


class Document:
    def __init__(self, seed):
        self.rng, self.count = np.random.default_rng(seed), 0

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def numbers(self, count, low=5, high=95):
        return " ".join(f"{value:.1f}" for value in self.rng.uniform(low, high, count))

    def places(self, *names, low=5, high=95):
        return " ".join(f'{name}="{self.numbers(1, low, high)}{self.pick("", "", "%", "px")}"' for name in names)

    def declaration(self):
        return self.pick(
            *[f"stroke:{self.pick(*PENS)}"] * 4, "stroke:none", "stroke:nonsense", "display:none", "display:inline",
            "visibility:hidden", "visibility:visible", "opacity:0", "stroke-opacity:0", "stroke:inherit",
            f"transform:translate({self.numbers(1, -9, 9)}px, 5%) rotate(0.03turn)",
            "transform:rotate(40deg);transform-box:fill-box;transform-origin:center",
        ) + self.pick("", "", "", " !important")  # fmt: skip

    def attributes(self):
        self.count += 1
        moves = f"rotate({self.numbers(1, -60, 60)} 50 50)", f"translate({self.numbers(2, -15, 15)})", "skewX(15)"
        options = [
            f'class="{self.pick("a", "b", "a b")}"', f'style="{self.declaration()}"', f'stroke="{self.pick(*PENS)}"',
            f'transform="{self.pick(*moves, "scale(-1 1) translate(-100)", "matrix(.8 .1 -.1 .9 9 2)")}"',
            f'transform-origin="{self.pick("30 60", "center", "left bottom")}"', 'data-k="1"',
            self.pick('clip-path="url(#c)"', 'mask="url(#m)"', 'systemLanguage="tlh"', ""),
        ]  # fmt: skip
        return " ".join([f'id="e{self.count}"', *(option for option in options if self.rng.random() < 0.25)])

    def element(self, depth):
        own, kind = self.attributes(), self.rng.integers(14 if depth < 3 else 9)
        inner = "".join(self.element(depth + 1) for _ in range(3)) if kind > 8 else ""
        aspect = self.pick("none", "xMidYMid", "xMinYMax meet", "xMaxYMin slice")
        box = f"{self.places('x', 'y', high=30)} {self.places('width', 'height', low=50)}"
        return [
            f'<path {own} d="M{self.numbers(2)}C{self.numbers(6)}s{self.numbers(4, -20, 20)}"/>',
            f'<path {own} d="M{self.numbers(2)}a25 15 30 01{self.numbers(2, 5, 30)}Q{self.numbers(4)}t9 9z"/>',
            f"<line {own} {self.places('x1', 'y1', 'x2', 'y2')}/>",
            f'<{self.pick("polyline", "polygon")} {own} points="{self.numbers(8)}"/>',
            f"<circle {own} {self.places('cx', 'cy')} {self.places('r', high=30)}/>",
            f"<ellipse {own} {self.places('cx', 'cy')} {self.places('rx', 'ry', high=30)}/>",
            f"<rect {own} {self.places('x', 'y', 'width', 'height', high=50)} {self.pick('', self.places('rx'))}/>",
            f'<use {own} href="#s" {box}/>',
            f'<path d="M{self.numbers(6)}" style="{self.pick("fill:white", "stroke:#fff!important;stroke-width:9")}"/>',
            *[f"<g {own}>{inner}</g>"] * 3,
            f"<switch {own}>{inner}</switch>",
            f'<svg {box} viewBox="10 0 90 110" preserveAspectRatio="{aspect}">{inner}</svg>',
        ][kind]

    def text(self):
        rules = [f"{self.pick(*SELECTORS[:5], *SELECTORS[5:])} {{{self.declaration()}}}" for _ in range(4)]
        rules = [f".ink {rule}" for rule in rules]
        rules[0] = f"@media {self.pick(*QUERIES)} {{{rules[0]}}}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{SIDE}" height="{SIDE}" fill="none" stroke-width="0.7">'
            f'<g class="ink" stroke="black">{"".join(self.element(0) for _ in range(5))}</g>'
            '<path d="M3 3L9 7" stroke="black"/>'
            f"<style>:root {{--pen: #402}} {' '.join(rules)}</style>"
            '<linearGradient id="g" gradientUnits="userSpaceOnUse"><stop/><stop offset="1" stop-color="blue"/>'
            '</linearGradient><clipPath id="c"><circle cx="45" cy="55" r="35"/></clipPath>'
            '<mask id="m" maskUnits="userSpaceOnUse" x="-99" y="-99" width="300" height="300">'
            '<rect width="90" height="90" fill="white"/><path d="M0 9L99 80" stroke="black" stroke-width="15"/></mask>'
            '<symbol id="s" viewBox="0 0 80 80"><path d="M9 9L50 99L70 20"/></symbol></svg>'
        )


def astray(points, others, within):
    return int((KDTree(others).query(points)[0] > within).sum())


@pytest.mark.slow
def test_random_documents_are_read_as_chromium_shows_them(browser, tmp_path):
    texts = [Document(seed).text() for seed in range(COUNT)]
    tags = [f'<img src="data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}">' for text in texts]
    with browser.new_context(viewport={"width": SIDE, "height": SIDE}, device_scale_factor=ZOOM) as context:
        page = context.new_page()
        page.set_content(f"<style>* {{margin: 0}} img {{display: block}}</style>{''.join(tags)}")
        shown = np.asarray(Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("L"))
    wrong = {}
    for seed, (text, picture) in enumerate(zip(texts, np.split(shown, COUNT), strict=True)):
        (path := tmp_path / f"{seed}.svg").write_text(text)
        read = subdivide(read_drawings(path)[0], spacing=0.3).points
        dark = (np.argwhere(picture < 225)[:, ::-1] + 0.5) / ZOOM
        # A line that grazes the edge of a cover shows by a sliver for a few units.
        invented, lost = astray(read, dark, 1.5) * 0.3, astray(dark, read, 1.5) / ZOOM**2
        if max(invented, lost) > 4:
            wrong[seed] = round(invented), round(lost)
    assert not wrong
