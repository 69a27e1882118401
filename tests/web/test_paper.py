"""The paper, the keys and the list of saves, which all tabs share."""

import pytest
from acting import RING, SNAIL, draw, ink, is_in_view, on_screen, open_tab, touch, trace
from playwright.sync_api import expect

from sketchrnn import read_drawings

PHONE = {"width": 360, "height": 640}


@pytest.mark.slow
def test_ink_outlasts_a_rotation_and_a_reload_and_can_be_redone(page, server):
    open_tab(page, server, "guess")
    draw(page, SNAIL, margin=5)
    before = ink(page)
    for size in (PHONE, {"width": 640, "height": 360}):
        page.set_viewport_size(size)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert ink(page) == before and is_in_view(page, "#guess .ink", of="#guess .pad")
    page.reload()
    expect(page.locator("#guesses li")).to_have_count(5)
    assert ink(page) == before and is_in_view(page, "#guess .ink", of="#guess .pad")
    (stroke,) = on_screen(page, RING, margin=20)
    trace(page, stroke)
    drawn = page.locator("#guess .ink path").last.evaluate("path => path.getBoundingClientRect().x")
    assert drawn == pytest.approx(min(x for x, _ in stroke), abs=4)
    page.keyboard.press("Control+z")
    assert ink(page) == before
    page.keyboard.press("Control+Shift+z")
    assert len(ink(page)) == len(before) + 1


@pytest.mark.parametrize("size", [PHONE, {"width": 740, "height": 360}])
def test_on_a_phone_the_answer_and_the_main_button_are_in_view(page, server, size):
    page.set_viewport_size(size)
    for tab, answer in (("draw", "#choices"), ("guess", "#guesses"), ("read", "#reading")):
        open_tab(page, server, tab)
        assert all(is_in_view(page, each) for each in (answer, f"#{tab} .save", f"#{tab} .pad")), tab
        assert page.locator(f"#{tab} .pad").bounding_box()["height"] > 170
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


def test_a_resting_thumb_or_palm_draws_nothing_and_a_tap_after_a_flick_works(page, server):
    open_tab(page, server, "guess")
    device, thumb = page.context.new_cdp_session(page), (9, 60, 600)
    touch(device, "touchStart", thumb)
    page.wait_for_timeout(500)
    touch(device, "touchEnd")
    touch(device, "touchStart", thumb, radius=60)
    touch(device, "touchMove", (9, 160, 600), radius=60)
    touch(device, "touchEnd")
    assert ink(page) == []
    touch(device, "touchStart", thumb)
    touch(device, "touchStart", thumb, (1, 300, 300))
    for x in (400, 500, 600):
        touch(device, "touchMove", thumb, (1, x, 300))
    touch(device, "touchEnd")
    page.tap("#guess .undo")
    expect(page.locator("#guess .redo")).to_be_enabled()
    page.tap("#guess .redo")
    (stroke,) = ink(page)
    assert stroke[-1][0] - stroke[0][0] == 300

    touch(device, "touchStart", thumb)
    trace(page, [(300, 400), (400, 400)], "pen")
    touch(device, "touchMove", (9, 160, 600))
    touch(device, "touchEnd")
    trace(page, [(100, 500), (200, 500)], "touch")  # the hand is still near
    assert len(ink(page)) == 2


@pytest.mark.slow
def test_typing_never_saves_or_destroys_even_through_an_input_method(page, server):
    saves = []
    page.on("request", lambda request: saves.append(request) if request.url.endswith("/save") else None)
    open_tab(page, server, "guess")
    page.fill("#word", "old")
    draw(page, SNAIL)
    page.keyboard.type("scissors z")
    device = page.context.new_cdp_session(page)
    device.send("Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2})
    device.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    device.send("Input.insertText", {"text": "猫"})
    assert page.input_value("#word") == "scissors z猫" and len(ink(page)) == SNAIL.stroke_count
    open_tab(page, server, "draw")
    draw(page, RING)
    page.keyboard.type("scz")
    page.press("#label", "Enter")
    assert len(ink(page)) == 1 and not saves


def test_saves_are_listed_replaced_mended_deleted_and_restored(page, server):
    def words():
        return [doodle.label for doodle in read_drawings(server.folder / "doodles")]

    open_tab(page, server, "guess")
    draw(page, SNAIL)
    for word in ("slug", "<b>snail"):
        page.fill("#word", word)
        page.click("#guess .save")
        expect(page.locator("#guess .saved input")).to_have_value(word)
    assert words() == ["<b>snail"] and page.locator("#guess .saved path").count() == SNAIL.stroke_count
    page.fill("#guess .saved input", "snail")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_have_text("Mended.")
    page.click("#guess .saved li button")
    expect(page.locator("#guess .saved h2")).to_have_text("0 saved")
    assert not any((server.folder / "doodles").iterdir())
    page.click("#guess .saved li button")
    expect(page.locator("#guess .saved input")).to_have_value("snail")
    assert words() == ["snail"]
