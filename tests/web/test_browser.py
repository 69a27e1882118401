"""The page in real Chromium, with strokes from our own generators replayed as pointer events."""

from dataclasses import replace

import numpy as np
import pytest
from acting import RING, SNAIL, answering, draw, ink, is_in_view, open_tab, trace
from playwright.sync_api import expect
from support import guess_settings, save_ndjson, tiny_settings, write

from sketchrnn import Drawing, load, read_drawings
from sketchrnn.data.source import Source
from sketchrnn.formats.ndjson_out import stroke_lists
from sketchrnn.guess.stages import stage
from sketchrnn.runs.fit import fit
from sketchrnn.synth.faces import faces
from sketchrnn.synth.shapes import shapes
from sketchrnn.web.guessers import Guessers
from sketchrnn.web.store import Store


@pytest.mark.parametrize("kind", ["mouse", "pen", "touch"])
def test_browser_guesses_after_every_stroke_and_undoes(page, server, kind):
    open_tab(page, server, "guess")
    draw(page, SNAIL, kind=kind, strokes=slice(2))
    expect(page.locator("#guesses li")).to_have_count(5)
    draw(page, SNAIL, kind=kind, strokes=slice(2, None))
    expect(page.locator("#guesses span").first).to_have_text(load("guess").guess(SNAIL)[0].label)
    page.click("#guess .clear")
    expect(page.locator("#guesses li")).to_have_count(0)
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+Shift+z")
    expect(page.locator("#guess .ink path")).to_have_count(SNAIL.stroke_count - 1)
    expect(page.locator("#guesses span").first).to_have_text(load("guess").guess(stage(SNAIL, 3))[0].label)


def test_browser_never_lets_a_late_answer_replace_a_newer_one(page, server):
    open_tab(page, server, "guess")
    held = []
    page.route("**/api/guess", lambda route: held.append(route))
    draw(page, SNAIL, strokes=slice(2))
    while len(held) < 2:
        page.wait_for_timeout(20)
    for route, label in ((held[1], "newer"), (held[0], "older")):
        with page.expect_request_finished():
            route.fulfill(json={"guesses": [{"label": label, "probability": 1}]})
    page.wait_for_timeout(200)
    expect(page.locator("#guesses span")).to_have_text(["newer"])


def test_browser_finishes_a_circle_on_the_paper_and_saves_and_downloads_what_is_shown(page, server, tmp_path):
    open_tab(page, server, "draw")
    expect(page.locator("#gallery button")).to_have_count(6)
    draw(page, RING, margin=190)
    expect(page.locator("#label option").first).to_contain_text("%")
    with page.expect_response("**/api/complete"):
        page.select_option("#label", "cat")
    expect(page.locator("#choices small")).to_have_text(["cat"] * 4)
    assert all(is_in_view(page, f".ghost.c{i}", of="#draw .pad") for i in range(4))
    before, offered = ink(page), ink(page, ".ghost.c1 path")
    page.keyboard.press("2")
    assert ink(page) == before + offered

    trace(page, [(300, 700), (300, 790), (400, 790), (400, 700)])  # off the paper, and back
    assert len(ink(page)) == len(before + offered) + 2 and is_in_view(page, "#draw .ink", of="#draw .pad")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "a.svg")
    page.dblclick("#draw .save")
    expect(page.locator("#draw .saved li")).to_have_count(1)
    shown = Drawing.from_strokes(ink(page))
    for (kept,) in (read_drawings(tmp_path / "a.svg"), read_drawings(server.folder / "drawings")):
        assert kept.stroke_count == shown.stroke_count
        assert kept.length / kept.size == pytest.approx(shown.length / shown.size, rel=0.05)


@pytest.mark.slow
def test_browser_takes_the_nearest_offer_keeps_dots_and_can_hide_offers(page, server):
    open_tab(page, server, "draw")
    expect(page.locator("#gallery button")).to_have_count(6)
    lines = [[[[100, 500], [y, y]]] for y in (100, 107, 300)]
    answering(page, "complete", continuations=lines, labels=[None] * 3, whole=[False] * 3, guesses=[], finished=False)
    draw(page, RING, margin=300)
    box = page.locator("#draw .pad").bounding_box()

    def tap(x, y, kind="mouse"):
        expect(page.locator("#choices button")).to_have_count(3)
        trace(page, [(box["x"] + x, box["y"] + y)], kind)
        return ink(page)[-1]

    assert tap(200, 103) == [[100, 100], [500, 100]] and tap(200, 105) == [[100, 107], [500, 107]]
    assert [len(tap(x, y)) for x, y in ((200, 250), (260, 300))] == [1, 1]  # two eyes, the second on an offer
    draw(page, RING, margin=300)
    assert len(tap(200, 300, "touch")) == 1
    draw(page, RING, margin=300)
    page.click("#hide")
    assert len(tap(200, 300)) == 1 and page.locator(".ghost").count() == 0
    answering(page, "complete", continuations=[], labels=[], whole=[], guesses=[], finished=True)
    page.click("#again")
    expect(page.locator("#choices")).to_have_text("It looks finished.")

    x, y = (coordinates[0] for coordinates in zip(*ink(page)[-1], strict=True))
    answering(
        page, "complete", continuations=[[[[x, 9], [y, 9]]]], labels=[None], whole=[True], guesses=[], finished=False
    )
    page.click("#again")
    page.click("#choices button")
    assert ink(page)[-1] == [[x, y], [9, 9]]  # the pen had not lifted, so a plotter must not
    expect(page.locator("#choices")).to_have_text("It looks finished.")


@pytest.mark.slow
def test_browser_is_taught_a_class_with_one_button_and_keeps_it(page, serving, tmp_path):
    def best(server, drawing):
        return page.request.post(f"{server.url}api/guess", data={"drawing": stroke_lists(drawing)}).json()["guesses"][0]

    with serving(tmp_path) as server:
        open_tab(page, server, "guess")
        before = best(server, SNAIL)
        page.click("#teach")
        expect(page.locator("#message")).to_contain_text("at least 3 doodles")
        for face, word in zip(faces(6), [*["sitter"] * 5, "yeti"], strict=True):
            page.request.post(f"{server.url}api/save", data={"drawing": stroke_lists(face), "word": word})
        page.click("#teach")
        expect(page.locator("#taught")).to_contain_text("knows: sitter. It needs 3 doodles of: yeti", timeout=120_000)
        expect(page.locator("#known")).to_contain_text("zigzag, sitter")
        assert best(server, SNAIL) == pytest.approx(before, abs=0.02) and best(server, faces(9)[8])["label"] == "sitter"
    assert Guessers(None, Store(tmp_path)).model.labels[-1] == "sitter"


def test_browser_plays_a_round_until_it_is_guessed(page, server):
    open_tab(page, server, "guess")
    page.click("#play")
    wanted = page.locator("#round").inner_text().removeprefix("Draw: ")
    for label, text in (("not it", f"Draw: {wanted}"), (wanted, f"Yes, {wanted}!")):
        answering(page, "guess", guesses=[{"label": label, "probability": 1}])
        draw(page, SNAIL, strokes=slice(1))
        expect(page.locator("#guesses span")).to_have_text([label])
        expect(page.locator("#round")).to_have_text(text)
    page.click("#play")
    assert not ink(page) and page.input_value("#word") not in ("", wanted)


def test_browser_saves_a_text_only_with_the_ink_that_it_belongs_to(page, server):
    open_tab(page, server, "read")
    answering(page, "read", text="helo")
    draw(page, SNAIL, strokes=slice(1))
    expect(page.locator("#text")).to_have_value("helo")
    page.fill("#text", "hello")
    answering(page, "read", text="helo you")
    draw(page, SNAIL, strokes=slice(1, 2))
    expect(page.locator("#text")).to_have_value("hello you")
    held = []
    page.route("**/api/read", lambda route: held.append(route))
    draw(page, SNAIL, strokes=slice(2, 3))
    page.click("#read .save")
    page.wait_for_timeout(100)
    held[0].fulfill(json={"text": "all\nnew"})
    expect(page.locator("#read .saved input")).to_have_value("all new")
    page.click("#read .undo")
    page.fill("#text", "mended")
    page.keyboard.press("Enter")
    expect(page.locator("#read .saved input")).to_have_value("mended")
    assert [(line.text, line.stroke_count) for line in read_drawings(server.folder / "lines")] == [("mended", 3)]


@pytest.mark.slow
def test_browser_reads_saves_personalises_goes_back_and_outlives_its_server(page, serving, run, tmp_path):
    (tmp_path / "prompts.txt").write_text("\n".join(prompts := ["two cats", "red", "blue sky", "tea"]))
    with serving(tmp_path / "ink", "--prompts", tmp_path / "prompts.txt") as server:
        open_tab(page, server, "read")
        draw(page, write("hello", 1), kind="pen")
        expect(page.locator("#reading")).to_have_text("hello")
        page.keyboard.type("Hello")
        page.keyboard.press("Enter")
        expect(page.locator("#read .saved h2")).to_have_text("1 saved")
        expect(page.locator("#personalise")).to_be_disabled()
        page.click("#guided")
        for count, text in enumerate(prompts, 2):
            expect(page.locator("#prompt")).to_have_text(text)
            draw(page, write(text, 1), kind="pen")
            page.keyboard.press("Control+s")
            expect(page.locator("#read .saved h2")).to_have_text(f"{count} saved")
        assert sorted(line.text for line in read_drawings(tmp_path / "ink/lines")) == sorted(["Hello", *prompts])

        page.click("#personalise")
        expect(page.locator("#progress")).to_be_visible()
        expect(page.locator("#outcome")).to_contain_text("On 5 lines", timeout=180_000)
        expect(page.locator("#reader :checked")).to_contain_text("yours, 5 lines")
        with page.expect_response("**/api/reader"):
            page.select_option("#reader", "base")
        page.click("#personalise")
        expect(page.locator("#progress")).to_be_visible()
    expect(page.locator("#away")).to_be_visible()
    assert page.locator("#reading").evaluate("node => +getComputedStyle(node).opacity") < 0.5
    draw(page, write("tea", 2), kind="pen")
    with serving(tmp_path / "ink", "--draw", run, port=server.url.split(":")[2].strip("/")):
        expect(page.locator("#away")).to_be_hidden()
        expect(page.locator("#reading")).to_have_text("tea")
        expect(page.locator("#outcome")).to_contain_text("stopped with the server")
        expect(page.locator("#reader :checked")).to_have_text("the base model")
        page.click("#tab-draw")
        expect(page.locator("#model")).to_have_value(str(run))


@pytest.mark.slow
def test_browser_saves_drawings_that_train_and_offers_the_run_without_a_restart(page, serving, tmp_path):
    with serving(tmp_path / "ink", "--runs", tmp_path / "runs") as server:
        open_tab(page, server, "draw")
        for count, face in enumerate(faces(3), 1):
            draw(page, face.where(np.arange(len(face.points)) < 25), margin=60 * count)
            page.click("#draw .save")
            expect(page.locator("#draw .saved li")).to_have_count(count)
            page.click("#draw .clear")
        fit(tiny_settings(2, dataset=Source(name="custom", path=str(tmp_path / "ink/drawings"))), tmp_path / "runs/a")
        assert load(tmp_path / "runs/a").network.habits.size == 255
        with page.expect_response("**/api/sample") as got:
            page.select_option("#model", str(tmp_path / "runs/a"))
        assert got.value.ok
        expect(page.locator("#label")).to_be_disabled()


@pytest.mark.slow
def test_browser_shows_the_classes_of_ones_own_runs_as_text_and_fits_a_tablet(page, serving, tmp_path):
    label = '<img src=x onerror="throw 1">'
    path = save_ndjson(
        tmp_path / "a.ndjson", [replace(d, label=label) if i % 2 else d for i, d in enumerate(shapes(12))]
    )
    for name, settings in (("draw", tiny_settings), ("guess", guess_settings)):
        fit(settings(1, dataset=Source(name="custom", path=str(path), valid=str(path))), tmp_path / name)
    page.set_viewport_size({"width": 768, "height": 1024})
    with serving(tmp_path / "ink", "--draw", tmp_path / "draw", "--guess", tmp_path / "guess") as server:
        open_tab(page, server, "draw")
        expect(page.locator("#gallery button").first).to_be_attached()
        with page.expect_response("**/api/sample") as answer:
            page.select_option("#label", label)
        assert answer.value.ok
        draw(page, RING, margin=200)
        expect(page.locator("#label option").first).to_contain_text("%")
        page.click("#tab-guess")
        draw(page, SNAIL, kind="touch")
        expect(page.locator("#guesses")).to_contain_text(label)
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
