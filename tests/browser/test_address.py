"""Typed text is never lost, and Back undoes one change: on a quick network and on a slow one."""

import re

import pytest
from playwright.sync_api import expect

from seqviz.settings.examples import DEFAULT_TEXT, EXAMPLES

A, B = "one two\nthree", "a\nb c d\ne f"
LONG = "\n".join(["a fairly long sentence " * 8] * 12)
DELAY = 150
IS_IN_URL = "([text, usual]) => (new URL(location).searchParams.get('seqs') ?? usual) === text"


@pytest.fixture(params=[pytest.param(0, marks=pytest.mark.thorough), DELAY], ids=["quick", "slow"])
def anyone(request, arrive, server):
    return arrive(server.url, delay=request.param, reduced_motion="reduce")


def shows(visitor, text):
    """In the box, in the address and in the picture."""
    expect(visitor.box).to_have_value(text)
    visitor.settled()
    visitor.page.wait_for_function(IS_IN_URL, arg=[text, DEFAULT_TEXT])
    last_word = text.split()[-1]
    spelled = re.compile(".*".join(map(re.escape, last_word)))  # its letters may be the tokens
    expect(visitor.player.locator(".stage")).to_contain_text(spelled)
    expect(visitor.box).to_have_value(text)


def is_on(visitor, path):
    expect(visitor.page).to_have_url(re.compile(rf"\d/{path}(\?|$)"))
    expect(visitor.page.locator("nav [aria-current]")).to_have_attribute("data-path", path)


def example_menu(visitor):
    return visitor.page.get_by_role("combobox", name="Example")


def toggle(visitor):
    return visitor.main.locator("label", has_text="batch_first").first


def test_a_click_straight_after_typing_keeps_the_text(anyone):
    page = anyone.open().page
    for held in (60, 150):
        for target, path in (
            (page.get_by_role("link", name="Next lesson"), "why_pack"),
            (page.get_by_role("link", name="Pad", exact=True), "pad"),
            (toggle(anyone), "pad"),
            (page.get_by_role("link", name="The story"), ""),
        ):
            text = f"mine\nheld {path[:1]}{held}"
            anyone.type(text).hold_click(target, held)
            is_on(anyone, path)
            shows(anyone, text)
        assert ("batch_first=0" in page.url) == (held == 60)


def test_back_and_forward_undo_one_change_each(anyone):
    page = anyone.open().page
    shows(anyone.type(A), A)
    anyone.press("Next step")
    step = anyone.player.get_attribute("data-step")
    shows(anyone.type(B), B)
    anyone.press("Next step")
    later_step = anyone.player.get_attribute("data-step")
    anyone.go_to("Pad")
    toggle(anyone).click()
    expect(page).to_have_url(re.compile("batch_first=0"))

    page.go_back()
    expect(toggle(anyone).locator("input")).to_be_checked()
    is_on(anyone, "pad")
    page.go_back()
    is_on(anyone, "")
    shows(anyone, B)
    anyone.is_at(later_step)
    page.go_back()
    shows(anyone, A)
    anyone.is_at(step)
    page.go_back()
    shows(anyone, DEFAULT_TEXT)

    for _ in range(4):  # without waiting for the server
        page.go_forward()
    is_on(anyone, "pad")
    shows(anyone, B)
    expect(toggle(anyone).locator("input")).not_to_be_checked()
    page.go_back()
    anyone.type(A).box.press("Control+Enter")  # sent while the toggle still shows its old value
    shows(anyone, A)
    expect(toggle(anyone).locator("input")).to_be_checked()


def test_back_restores_the_step_of_a_scene_that_a_setting_replaced(visitor):
    page = visitor.open("lstm", bidirectional=1, step="l0r.2").page
    visitor.is_at("l0r.2")
    page.get_by_text("Both directions").click()
    expect(page).not_to_have_url(re.compile("bidirectional|l0r"))
    page.go_back()
    visitor.is_at("l0r.2")
    expect(page.get_by_role("switch", name="Both directions")).to_be_checked()


def test_the_picture_follows_a_burst_of_typing_which_is_one_entry(anyone):
    page = anyone.open(seqs="xx\nyy").page
    anyone.box.click()
    anyone.keys("Control+Home", "ArrowRight")
    for word in ("r ", "c ", "r"):  # Streamlit's shortcuts; replies arrive in between
        page.keyboard.type(word, delay=30)
        page.wait_for_timeout(450)
    shows(anyone, "xr c rx\nyy")
    page.go_back()
    shows(anyone, "xx\nyy")


def test_an_input_method_is_left_to_finish(visitor):
    page = visitor.open(seqs="我爱\n好").page
    visitor.box.click()
    visitor.keys("Control+End")
    visitor.sent.clear()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "ma", "selectionStart": 2, "selectionEnd": 2})
    page.wait_for_timeout(600)
    assert visitor.sent == []
    keyboard.send("Input.insertText", {"text": "吗"})
    shows(visitor, "我爱\n好吗")


@pytest.mark.thorough
def test_a_reload_keeps_what_the_address_cannot(anyone):
    page = anyone.open().type(A).page
    page.reload()  # before the server has heard of it
    shows(anyone, A)

    example_menu(anyone).select_option(label="Token ids")
    shows(anyone, EXAMPLES["ids"].text)
    page.reload()
    example_menu(anyone).select_option(label="Back to what I typed")
    shows(anyone, A)

    anyone.type(LONG).settled()
    page.reload()
    expect(anyone.box).to_have_value(LONG)
    expect(anyone.main).to_contain_text("12")
    assert "fairly" not in page.url
    shows(anyone.open(seqs=B), B)  # a link shows its own text
    shows(anyone.open(), DEFAULT_TEXT)


@pytest.mark.thorough
def test_a_long_traceback_survives_a_reload_and_back(anyone):
    frames = '  File "train.py", line 12, in forward\n    packed = pack(x, lengths)\n' * 60
    error = f"Traceback:\n{frames}RuntimeError: `lengths` array must be sorted in decreasing order"
    page = anyone.open("mistakes").page
    page.get_by_role("tab", name="Paste an error").click()
    box = page.get_by_label("An error message or a whole traceback")
    box.fill(error)
    page.reload()
    expect(anyone.main).to_contain_text("Fix:")
    page.get_by_role("tab", name="Check my call").click()
    page.get_by_label("The lengths").fill("2 1 3")
    expect(anyone.main).to_contain_text("Nothing is wrong")
    page.go_back()
    expect(page.get_by_label("The lengths")).to_have_value("[2, 2, 2]")
    page.go_back()
    expect(box).to_have_value(error)


@pytest.mark.thorough
def test_the_first_click_after_typing_uses_the_new_text(anyone):
    page = anyone.open("pack").page
    for held in (60, 150):
        anyone.type(f"file{held} two\nthree")
        with page.expect_download() as download:
            anyone.hold_click(page.get_by_role("button", name="The code as .py"), held)
        assert f"file{held}" in download.value.path().read_text("utf-8")

        anyone.type(f"link{held}\ntwo three four")
        anyone.hold_click(anyone.player.get_by_role("button", name="Copy link"), held)
        expect(anyone.player.get_by_role("status")).to_have_text("Link copied.")
        assert f"seqs=link{held}" in page.evaluate("navigator.clipboard.readText()")

    anyone.type(B).hold_click(anyone.player.get_by_role("button", name="Play"), 100)
    shows(anyone, B)
    step = anyone.player.get_attribute("data-step")
    expect(anyone.player).not_to_have_attribute("data-step", step)


def test_a_click_counts_though_the_new_picture_moves_its_target(visitor):
    page = visitor.open().page
    link = page.get_by_role("link", name="Next lesson")
    visitor.type("one")
    link.hover()
    before = link.bounding_box()
    page.mouse.down()
    shows(visitor, "one")
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    assert link.bounding_box()["y"] > before["y"] + before["height"]
    page.mouse.up()
    is_on(visitor, "why_pack")


def test_a_late_reply_from_the_page_that_was_left_adds_no_entry(arrive, server):
    visitor = arrive(server.url, delay=500).open("pad")
    page = visitor.page
    entries = page.evaluate("history.length")
    visitor.type(A).box.press("Control+Enter")
    page.wait_for_timeout(300)
    visitor.go_to("Pack")
    assert page.evaluate("history.length") == entries + 2
    page.go_back()
    is_on(visitor, "pad")
    shows(visitor, A)


@pytest.mark.thorough
def test_a_script_changes_settings_and_back_returns_to_the_links_format(visitor):
    page = visitor.open("lstm", v=1, seqs=A).page
    page.evaluate("text => seqvizAddress.change({ seqs: text, bidirectional: true })", B)
    shows(visitor, B)
    assert "v=3" in page.url and "bidirectional=1" in page.url
    page.go_back()
    shows(visitor, A)
    assert "v=1" in page.url and "bidirectional" not in page.url


def test_a_server_that_has_forgotten_the_visitor_is_told_again(visitor):
    page = visitor.page
    page.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        " constructor(url, protocols) { window.socket = super(url, protocols.slice(0, 2)); } }"
    )  # the third protocol names the session to resume
    visitor.open("pad").type(A).settled()
    page.evaluate("(window.lost = socket).close()")
    page.wait_for_function("socket !== lost && socket.readyState === WebSocket.OPEN")
    shows(visitor.type(B), B)
    page.go_back()
    shows(visitor, A)


@pytest.mark.thorough
def test_back_leaves_an_upload_and_forward_returns_to_it(visitor):
    page = visitor.open().type(A).settled().page
    page.get_by_text("Upload a file").click()
    file = {"name": "d.txt", "mimeType": "text/plain", "buffer": b"from the\nupload"}
    page.locator("input[type=file]").set_input_files(file)
    stage = visitor.player.locator(".stage")
    expect(stage).to_contain_text("upload")
    expect(visitor.box).to_have_count(0)
    page.wait_for_function("history.state.seqviz.entry.settings.upload")
    page.go_back()
    shows(visitor, A)
    page.go_forward()
    expect(stage).to_contain_text("upload")
    page.reload()
    expect(visitor.main).to_contain_text("no longer here")
    shows(visitor, A)


def test_an_edit_that_gets_no_answer_is_sent_again(visitor):
    visitor.open("pad").page.evaluate(
        "() => { const { send } = WebSocket.prototype;"
        " WebSocket.prototype.send = () => { WebSocket.prototype.send = send; }; }"
    )
    shows(visitor.type(A), A)
    visitor.page.go_back()
    shows(visitor, DEFAULT_TEXT)
