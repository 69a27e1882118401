"""The main ways through the page in Firefox, over WebDriver BiDi. Playwright drives only its own build of it."""

import itertools
import json
import shutil
import socket
import subprocess
import time

import pytest
from acting import RING, SNAIL
from support import write
from websockets.sync.client import connect

from sketchrnn import load
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import centre

_CONTROL = "\ue009"


class Firefox:
    def __init__(self, connection):
        self._socket, self._ids = connection, itertools.count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(60))
        assert answer["type"] == "success", answer
        return answer["result"]

    def browse(self, command, **params):
        self._send(f"browsingContext.{command}", context=self._context, **params)

    def value(self, code):
        target = {"context": self._context}
        found = self._send("script.evaluate", expression=f"JSON.stringify({code})", target=target, awaitPromise=False)
        return json.loads(found.get("result", {}).get("value", "null"))

    def wait_for(self, selector, what, expected):
        code, deadline = f"document.querySelector({selector!r}).{what}", time.monotonic() + 30
        while self.value(code) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert self.value(code) == expected

    def _act(self, **source):
        self._send("input.performActions", context=self._context, actions=[source])

    def draw(self, drawing, kind="mouse", margin=40):
        box = self.value("document.querySelector('section:not([hidden]) .pad').getBoundingClientRect()")
        for stroke in simplify(centre(drawing, box=(box["width"], box["height"]), margin=margin), epsilon=1).strokes:
            moves = [{"type": "pointerMove", "x": round(x + box["x"]), "y": round(y + box["y"])} for x, y in stroke]
            actions = [moves[0], {"type": "pointerDown", "button": 0}, *moves[1:], {"type": "pointerUp", "button": 0}]
            self._act(type="pointer", id=kind, parameters={"pointerType": kind}, actions=actions)

    def press(self, *chords):
        for chord in chords:
            keys = [*(("keyDown", key) for key in chord), *(("keyUp", key) for key in chord)]
            self._act(type="key", id="keys", actions=[{"type": kind, "value": key} for kind, key in keys])


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def firefox(tmp_path, closed_port):
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox")
    # Whatever it would fetch by itself goes to a port that this test holds and never answers on.
    proxy = {"type": 1, "failover_direct": False, "http": "127.0.0.1", "ssl": "127.0.0.1"}
    proxy |= {"http_port": closed_port, "ssl_port": closed_port}
    lines = (f'user_pref("network.proxy.{name}", {json.dumps(value)});\n' for name, value in proxy.items())
    (tmp_path / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            with connect(f"{address}/session", proxy=None) as connection:
                yield Firefox(connection)
        finally:
            process.kill()


@pytest.mark.slow
def test_firefox_draws_guesses_reads_and_keeps_its_ink(firefox, serving, tmp_path):
    with serving(tmp_path / "ink") as server:
        firefox.browse("setViewport", viewport={"width": 1200, "height": 800})
        firefox.browse("navigate", url=server.url, wait="complete")
        firefox.wait_for("#gallery", "children.length", 6)
        firefox.draw(RING, margin=190)
        firefox.wait_for("#choices", "children.length", 4)
        firefox.press("1", _CONTROL + "z")
        firefox.wait_for("#draw .redo", "disabled", False)
        firefox.wait_for("#draw .ink", "children.length", 1)

        firefox.browse("navigate", url=f"{server.url}#guess", wait="complete")
        firefox.wait_for("#guess .saved h2", "textContent", "0 saved")
        firefox.draw(SNAIL, "touch")
        firefox.press(*"scz", _CONTROL + "s")
        firefox.wait_for("#guess .saved input", "value", "scz")
        firefox.browse("setViewport", viewport={"width": 400, "height": 700})
        firefox.browse("reload", wait="complete")
        firefox.wait_for("#guesses span", "textContent", load("guess").guess(SNAIL)[0].label)
        firefox.wait_for("#guess .ink", "children.length", SNAIL.stroke_count)

        firefox.browse("navigate", url=f"{server.url}#read", wait="complete")
        firefox.wait_for("#read .saved h2", "textContent", "0 saved")
        firefox.draw(write("hello", 1))
        firefox.wait_for("#reading", "value", "hello")
