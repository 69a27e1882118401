"""From pen-up to the screen, in Chromium."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import requests
from measure import MAIN, Row
from playwright.sync_api import Page, sync_playwright

from sketchrnn import Drawing, read_drawings
from sketchrnn.formats.ndjson_out import stroke_lists
from sketchrnn.ink.transforms import centre

# A stroke a point at a time; then the time from lifting the pen to the frame that shows the answer.
STROKE = """async ([tab, [xs, ys]]) => {
  const pad = document.querySelector(`#${tab} .pad`), {left, top} = pad.getBoundingClientRect();
  const at = (i) => ({clientX: left + xs[i], clientY: top + ys[i], pointerType: "pen"});  // whose dot takes no offer
  const send = (type, i) => pad.dispatchEvent(new PointerEvent(type, at(i)));
  xs.forEach((_, i) => send(i ? "pointermove" : "pointerdown", i));
  await new Promise((done) => setTimeout(done, 30 + 17 * Math.random()));
  const start = performance.now();
  send("pointerup", xs.length - 1);
  await new Promise((done) => {
    const json = Response.prototype.json;
    Response.prototype.json = async function () {
      const answer = await json.call(this);
      if (/guess|read|complete/.test(this.url)) {
        Response.prototype.json = json;
        done();
      }
      return answer;
    };
  });
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def rows(shared: Path) -> Iterator[Row]:
    if not (chromium := shutil.which("chromium")):
        return
    doodles = read_drawings(shared / "data/quickdraw/raw-twins.ndjson.gz")[::20]
    lines = read_drawings(shared / "data/handwriting/dev-lines.ndjson.gz")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, *MAIN, "serve", "--json", "--port", "0", "--data", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                url = json.loads(server.stdout.readline())["url"]
                page = playwright.chromium.launch(executable_path=chromium).new_page()
                for tab, name, drawings in (
                    ("guess", "a guess", doodles),
                    ("read", "a reading", lines[::400]),
                    ("draw", "four whole endings", doodles),
                ):
                    yield "`serve`, pen-up to screen", name, summary(list(replay(page, url, tab, drawings))), ""

                for line in lines[:100]:
                    requests.post(f"{url}api/save", json={"drawing": stroke_lists(line), "text": line.text})
                requests.post(f"{url}api/personalise", json={})
                times = []
                for took in replay(page, url, "guess", list(doodles) * 50):
                    times.append(took)
                    if requests.get(f"{url}api/personalising").json()["state"] != "running":
                        break
                yield "`serve`, pen-up to screen", "a guess while personalising", summary(times), ""
            finally:
                server.terminate()


def replay(page: Page, url: str, tab: str, drawings: Sequence[Drawing]) -> Iterator[float]:
    page.goto(f"{url}#{tab}")
    page.wait_for_timeout(3000)
    box = page.locator(".pad:visible").bounding_box()
    for drawing in drawings:
        for stroke in stroke_lists(centre(drawing, box=(box["width"], box["height"]), margin=60)):
            yield page.evaluate(STROKE, [tab, stroke])
        page.click(f"#{tab} .clear")


def summary(times: list[float]) -> str:
    return f"{np.median(times):.0f} ms, {np.percentile(times, 95):.0f} at the 95th percentile"
