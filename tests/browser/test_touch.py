"""Changing the batch in the picture."""

import pytest
from playwright.sync_api import expect

TEXT = "the cat sat\nYes\nwe like green tea"


def handle(visitor, b):
    return visitor.player.get_by_role("slider", name=f"Length of sequence {b}")


def middle(part):
    box = part.first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold(visitor, b, length):
    """Take the handle of row `b` to where a row of `length` tokens ends, without letting go."""
    column = visitor.token(2, max(length - 1, 0)).first.bounding_box()
    x, y = middle(handle(visitor, b))
    visitor.page.mouse.move(x, y)
    visitor.page.mouse.down()
    visitor.page.mouse.move(column["x"] + column["width"] * bool(length), y, steps=3)


def test_a_drag_is_sketched_then_computed_and_back_undoes_it(visitor, tmp_path):
    visitor.open(v=2, seqs=TEXT)
    hold(visitor, 1, 3)
    expect(visitor.player.locator(".ghost")).to_have_text(["and", "then"])
    expect(visitor.box).to_have_value(TEXT)
    visitor.page.mouse.up()
    expect(visitor.box).to_have_value(TEXT.replace("Yes", "Yes and then"))
    expect(visitor.token(1, 2).first).to_contain_text("then")
    expect(visitor.player.locator(".ghost")).to_have_count(0)
    assert "Yes+and+then" in visitor.settled().page.url
    visitor.page.go_back()
    expect(visitor.box).to_have_value(TEXT)
    expect(handle(visitor, 1)).to_have_attribute("aria-valuenow", "1")

    assert "Drag" not in visitor.settled().export("This step as SVG", tmp_path).read_text()
    hold(visitor, 0, 0)
    expect(visitor.player.locator(".leaving")).to_have_count(3)
    visitor.page.mouse.up()
    expect(visitor.box).to_have_value("Yes\nwe like green tea")


@pytest.mark.thorough
def test_quick_keys_on_a_slow_network_all_count(arrive, server):
    visitor = arrive(server.url, delay=120).open("pack", v=2, seqs="the cat sat\nYes")
    handle(visitor, 0).focus()
    visitor.keys("Home")
    expect(visitor.box).to_have_value("the\nYes")
    expect(handle(visitor, 1)).to_have_attribute("aria-valuenow", "1")  # still words
    visitor.keys(*["ArrowRight"] * 5, "ArrowLeft")
    expect(visitor.box).to_have_value("the cat sat and then\nYes")
    expect(handle(visitor, 0)).to_be_focused()
    assert visitor.settled().page.evaluate("seqvizAddress.value('unit')") is None
    visitor.is_at("packed")

    visitor.keys("Enter", *"rc <b>", "Enter")
    expect(visitor.box).to_have_value("the cat sat and rc <b>\nYes")
    expect(visitor.token(0, 4)).to_be_focused()
    visitor.player.get_by_role("button", name="Add a sequence").press("Enter")
    expect(handle(visitor, 2)).to_have_attribute("aria-valuenow", "2")
    handle(visitor, 0).press("Delete")
    expect(visitor.box).to_have_value("Yes\nwe all")
    expect(handle(visitor, 0)).to_be_focused()


def test_a_finger_drags_and_edits_and_a_refusal_keeps_what_was_typed(arrive, server):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
    visitor = arrive(server.url, user_agent="Mobile", **phone)
    visitor.open("pack", v=2, seqs="[[1, 2, 3], [4]]", step="padded")
    fingers = visitor.page.context.new_cdp_session(visitor.page)
    (x, y), (end, _) = middle(handle(visitor, 1)), middle(handle(visitor, 0))
    for kind, xs in (("Start", [x]), ("Move", [x + 16]), ("Move", [(x + end) / 2]), ("End", [])):
        points = [{"x": each, "y": y} for each in xs]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(visitor.token(1, 1)).to_have_text("5")

    visitor.token(0, 0).tap()
    visitor.token(0, 0).tap()
    visitor.keys("x", "Enter")
    expect(visitor.player.get_by_role("alert")).to_contain_text("x is not one")
    visitor.player.get_by_role("textbox").press("End")
    expect(visitor.player.get_by_role("textbox")).to_have_value("x")
    visitor.keys("Backspace", "9", "Enter")
    visitor.page.wait_for_function("seqvizAddress.value('seqs') === '[[9, 2, 3], [4, 5]]'")


@pytest.mark.thorough
def test_an_upload_has_no_handles(visitor):
    handles = visitor.open("lstm", v=2, seqs=TEXT).player.locator("[data-kind=handle]")
    expect(handles).not_to_have_count(0)
    visitor.page.get_by_text("Upload a file").click()
    file = {"name": "same.txt", "mimeType": "text/plain", "buffer": TEXT.encode()}
    visitor.page.locator("input[type=file]").set_input_files(file)
    expect(handles).to_have_count(0)
