"""The review page in real Chromium, and its routes."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import requests
from photos import FIGURES, blank, drawn, photographed
from playwright.sync_api import expect
from reviewing import list_rows

from sketchrnn import Drawing, read_drawings, write_drawings
from sketchrnn.formats.svg_out import to_svg
from sketchrnn.ink.transforms import translate
from sketchrnn.synth.shapes import shapes

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def book(shell, tmp_path, launched):
    """A photo of one figure, and a page of two figures and a stick."""
    (tmp_path / "scans").mkdir()
    photographed(drawn(blank(), FIGURES[0])).save("scans/1.jpg")
    stick = Drawing.from_strokes([[(0, 300), (400, 305)]])
    (tmp_path / "scans/2.svg").write_text(to_svg(FIGURES[1].then(translate(FIGURES[2], (260, 0))).then(stick)))
    shell("sketchrnn", "prepare", "scans", "--out", "book.npz")
    with launched("review", "book.npz") as server:
        yield server


def choices(tmp_path):
    return sorted((row["source"][6], row["choice"]) for row in list_rows(tmp_path / "book.npz") if row["choice"])


def press(page, key):
    with page.expect_response("**/api/decide"):
        page.keyboard.press(key)


def test_in_a_browser_a_key_or_a_click_is_saved_at_once(book, page, tmp_path):
    page.goto(book.url)
    cards = page.locator("#cards li")
    expect(cards).to_have_count(3)
    for picture in page.locator("#cards img, #page img").all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    press(page, "s")
    press(page, "x")
    assert choices(tmp_path) == [("1", "star"), ("2", "drop")] and len(read_drawings("book.npz")) == 2
    press(page, "u")
    assert choices(tmp_path) == [("1", "star")]
    press(page, "Shift+X")
    assert choices(tmp_path) == [("1", "star"), ("2", "drop"), ("2", "drop")]

    page.reload()
    expect(cards).to_have_count(1)
    page.select_option("#show", label="– a fragment (1)")
    expect(cards).to_contain_text("a fragment")
    with page.expect_response("**/api/decide"):
        cards.get_by_text("Restore").click()
    assert sorted(len(drawing.points) > 2 for drawing in read_drawings("book.npz")) == [False, True]
    press(page, "Shift+R")
    press(page, "Shift+S")
    expect(page.locator("#tally")).to_have_text("4 kept, 4 starred, 0 set aside")
    assert len(read_drawings("book.npz", starred=True)) == 4

    book.process.kill()
    book.process.wait()
    page.keyboard.press("x")
    expect(page.locator("#trouble")).to_contain_text("Not saved")
    expect(page.locator("#tally")).to_have_text("4 kept, 4 starred, 0 set aside")


def test_browser_turns_a_page_and_undoes_the_turn(book, page):
    def get_size():
        (drawing,) = (drawing for drawing in read_drawings("book.npz") if drawing.origin == "1.jpg")
        return np.ptp(drawing.bounds, axis=0).tolist()

    width, height = get_size()
    page.goto(book.url)
    picture = page.locator("#page img")
    expect(picture).to_have_js_property("naturalWidth", 450)
    press(page, "t")
    expect(picture).to_have_js_property("naturalWidth", 600)
    assert get_size() == pytest.approx([height, width])
    press(page, "u")
    assert get_size() == [width, height]


def test_browser_lists_an_unreadable_file_with_its_cause(book, page, shell, tmp_path):
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "scans/1.jpg").read_bytes()[:5000])
    shell("sketchrnn", "prepare", "scans", "cut.jpg", "--out", "book.npz")
    page.goto(book.url)
    page.select_option("#show", label="– unreadable (1)")
    expect(page.locator("#cards li")).to_contain_text("cut.jpg cannot be read: image file is truncated")


@pytest.mark.slow
def test_in_a_browser_any_set_sorts_by_length_oddness_and_likeness(launched, page, tmp_path):
    odd = Drawing.from_strokes([[(0, 0), (9, 9)]], label=HOSTILE)
    write_drawings(tmp_path / "shapes.npz", [*shapes(300), odd, replace(FIGURES[0], label="face")])
    with launched("review", tmp_path / "shapes.npz") as server:
        waiting = []
        page.route("**/api/drawings", lambda route: waiting.append(route))
        page.goto(server.url, wait_until="commit")
        page.select_option("#order", "long")
        while not waiting:
            page.wait_for_timeout(10)
        waiting[0].continue_()
        labels = page.locator("#cards li span")
        expect(labels.first).to_have_text("face")  # an order that was chosen before the drawings came
        for order, first in (("long", "face"), ("odd", HOSTILE), ("long", "face"), ("short", HOSTILE)):
            page.select_option("#order", order)
            expect(labels.first).to_have_text(first)
        page.select_option("#order", "page")
        labels.get_by_text("house").first.click()
        page.keyboard.press("l")
        expect(labels.first).to_have_text("house")
        assert labels.all_text_contents()[:20] == ["house"] * 20
        assert labels.count() < 302
        while labels.count() < 302:
            labels.last.scroll_into_view_if_needed()


def test_it_answers_only_its_own_page_and_refuses_bad_requests(book, shell, tmp_path):
    assert book.url.startswith("http://127.0.0.1:")
    assert "default-src 'self'" in requests.get(book.url).headers["content-security-policy"]
    photo, *_ = sorted(requests.get(f"{book.url}api/drawings").json()["drawings"], key=lambda row: row["source"])
    picture, decide = f"{book.url}api/picture/{photo['picture']}", f"{book.url}api/decide"
    assert requests.get(picture).content.startswith(b"\xff\xd8")
    assert len(ElementTree.fromstring(requests.get(f"{book.url}api/drawing/{photo['key']}").text)[0]) == 1
    drop = {"choices": {photo["key"]: "drop"}}
    for headers in ({"Host": "evil.example"}, {"Origin": "http://evil.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert requests.get(picture, headers=headers).status_code == 403
        assert requests.post(decide, json=drop, headers=headers).status_code == 403
    assert requests.post(decide, json.dumps(drop), headers={"Content-Type": "text/plain"}).status_code == 415
    bad_choices = [[1], {photo["key"]: "burn"}, drop["choices"] | {"a": "drop"}]
    bad_turns = [[1], {photo["page"]: 4}, {photo["page"]: "1"}, {"a": 1}]
    for bad in [{"choices": value} for value in bad_choices] + [drop | {"turns": value} for value in bad_turns]:
        assert requests.post(decide, json=bad).status_code == 400
    assert requests.get(f"{book.url}api/picture/..%2fpieces.json").status_code == 404
    assert requests.get(picture, {"turns": "x"}).status_code == 400
    assert choices(tmp_path) == []

    (tmp_path / "scans/3.svg").write_text(to_svg(FIGURES[3]))
    shell("sketchrnn", "prepare", "scans", "--out", "book.npz")
    assert len(requests.get(f"{book.url}api/drawings").json()["drawings"]) == 5
