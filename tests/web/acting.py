"""What a person does on the page, through the browser's own input where Chromium's protocol allows."""

import json
import re

import numpy as np
from playwright.sync_api import expect
from support import circle

from sketchrnn import Drawing
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import centre
from sketchrnn.synth.shapes import shapes

SNAIL, RING = shapes(4)[3], Drawing.from_strokes([circle(24)])


def open_tab(page, server, tab):
    page.goto(f"{server.url}#{tab}")
    expect(page.locator(f"#{tab} .saved h2")).to_be_attached()


def on_screen(page, drawing, margin=40):
    box = page.locator(".pad:visible").bounding_box()
    placed = simplify(centre(drawing, box=(box["width"], box["height"]), margin=margin), epsilon=0.4)
    return [(stroke + np.array([box["x"], box["y"]])).tolist() for stroke in placed.strokes]


def draw(page, drawing, *, kind="mouse", strokes=slice(None), margin=40):
    for stroke in on_screen(page, drawing, margin)[strokes]:
        trace(page, stroke, kind)


def trace(page, points, kind="mouse"):
    if kind == "mouse":
        page.mouse.move(*points[0])
        page.mouse.down()
        for point in points[1:]:
            page.mouse.move(*point)
        page.mouse.up()
        return
    device = page.context.new_cdp_session(page)
    for phase, (x, y) in zip([0, *[1] * len(points[1:]), 2], [*points, points[-1]], strict=True):
        if kind == "touch":
            touch(device, ("touchStart", "touchMove", "touchEnd")[phase], *[(1, x, y)] * (phase < 2))
        else:
            event = {"type": ("mousePressed", "mouseMoved", "mouseReleased")[phase], "pointerType": kind}
            device.send(
                "Input.dispatchMouseEvent", event | {"x": x, "y": y, "button": "left", "buttons": int(phase < 2)}
            )


def touch(device, kind, *fingers, radius=8):
    points = [{"id": number, "x": x, "y": y, "radiusX": radius, "radiusY": radius} for number, x, y in fingers]
    device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def ink(page, selector=".ink path"):
    """In the paper's coordinates."""
    paths = page.locator(f"section:visible {selector}").evaluate_all("all => all.map(path => path.getAttribute('d'))")
    return [[list(map(float, pair.split())) for pair in re.split("[MLh]", path)[1:-1]] for path in paths]


def is_in_view(page, selector, *, of=None):
    """Wholly within the window, or within the element `of`."""
    frame = page.locator(of).bounding_box() if of else {"x": 0, "y": 0, **page.viewport_size}
    box = page.locator(selector).evaluate("node => node.getBoundingClientRect().toJSON()")
    sides = ("x", "width"), ("y", "height")
    return all(frame[a] - 3 <= box[a] and box[a] + box[b] <= frame[a] + frame[b] + 3 for a, b in sides)


def answering(page, route, **answer):
    page.route(f"**/api/{route}", lambda request: request.fulfill(body=json.dumps(answer)))
