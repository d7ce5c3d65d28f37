"""An edit, a page change and Back take effect in the order in which they were made.

Replies are held back while the visitor acts, so that every run of a test meets the same race.
"""

import re

from playwright.sync_api import expect

TEXT = "the cat sat\nYes\nwe like green tea"


def contents(visitor, name):
    return visitor.page.get_by_test_id("stSidebar").get_by_role("link", name=name, exact=True)


def is_on(visitor, path, *parameters):
    expect(visitor.settled().page.locator("nav [aria-current]")).to_have_attribute(
        "data-path", path
    )
    for parameter in parameters:
        expect(visitor.page).to_have_url(re.compile(rf"/{path}\?.*{re.escape(parameter)}"))


def test_a_token_typed_in_the_picture_arrives_on_the_next_page(arrive, server):
    visitor = arrive(server.url, has_touch=True).open(v=2, seqs=TEXT)
    visitor.token(0, 1).first.dblclick()
    visitor.page.keyboard.type("zebra")
    with visitor.replies_held():
        contents(visitor, "Pad").tap()
    is_on(visitor, "pad", "the+zebra+sat")
    visitor.page.go_back()
    is_on(visitor, "", "the+zebra+sat")
    visitor.page.go_back()
    expect(visitor.box).to_have_value(TEXT)


def test_a_number_belongs_to_the_page_on_which_it_was_typed(visitor):
    page = visitor.open("pad").page
    box = page.get_by_role("spinbutton", name="padding_value")
    with visitor.replies_held():
        box.press_sequentially("-7")
        contents(visitor, "Pack").click()
    is_on(visitor, "pack")
    page.go_back()
    is_on(visitor, "pad", "padding_value=-7")
    expect(box).to_have_value("-7")
    expect(visitor.caption).to_contain_text("-7")

    box.fill("1e30")
    box.press("Enter")
    expect(visitor.main.get_by_role("alert")).to_contain_text("must be a number from")
    expect(box).to_have_value("1e30")
    page.go_back()
    expect(box).to_have_value("")
    expect(visitor.main.get_by_role("alert")).to_have_count(0)


def test_controls_count_while_the_page_changes_and_back_undoes_each(visitor):
    page = visitor.open("pad").page
    switch = page.get_by_role("switch", name="batch_first")
    with visitor.replies_held():
        page.get_by_role("radio", name="left").click()
        page.get_by_role("tab", name="Vocabulary").click()
        page.go_back()
        contents(visitor, "Unpack").click()
        contents(visitor, "Pad").click()
    switch.click()  # as soon as it is there
    is_on(visitor, "pad", "batch_first=0", "padding_side=left")
    expect(visitor.caption).to_contain_text("(T=9, B=3)")
    for _ in range(3):
        page.go_back()
    is_on(visitor, "pad", "padding_side=left")
    expect(switch).to_be_checked()
    expect(page.get_by_role("tab", name="The tensor")).to_have_attribute("aria-selected", "true")


def test_the_other_controls_work_by_keyboard(visitor):
    rows = [f"{n},t {n},{'word ' * (1 if n else 100)}end" for n in range(4)]
    page = visitor.open("pad", seqs="\n".join(["id,title,text", *rows])).page
    page.get_by_role("slider", name="Rows to draw").first.press("ArrowRight")
    page.get_by_role("radio", name="right").press("ArrowRight")
    page.get_by_role("tab", name="The tensor").press("End")
    visitor.page.wait_for_function("seqvizAddress.value('rows')?.startsWith('1-')")
    expect(visitor.settled().player.locator(".code")).to_contain_text("left")
    expect(page.get_by_role("tab", name="unpad_sequence")).to_be_focused()
    visitor.choose("Columns to read", "title")
    page.get_by_role("button", name="Remove: text").press("Enter")
    expect(visitor.main).to_contain_text("4 sequences from title")


def test_a_switch_of_the_audit_stays_with_its_model(visitor):
    models = visitor.open("audit").page.get_by_role("radio")
    fixes = visitor.player.get_by_role("button", name=re.compile("^Fix "))
    for fix in fixes.all():
        fix.click()
    mended = visitor.player.get_attribute("data-step")
    for n in range(1, models.count()):
        models.nth(n).click()
        visitor.settled().is_at(re.compile(r"^written\."))
        fixes.last.click()
    visitor.page.go_back()
    visitor.page.go_back()
    visitor.settled().is_at(mended)
