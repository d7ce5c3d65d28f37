import re

import pytest
from playwright.sync_api import expect

from scripts.serving import serve

# In one call, so that a slow machine cannot miss the flight.
FLIGHTS_AFTER = """(player, action) => {
  player.querySelector(`[data-action=${action}]`).click();
  return player.getAnimations({ subtree: true }).length;
}"""


@pytest.mark.thorough
def test_a_deep_link_to_a_cold_server(arrive):
    with serve() as cold:
        visitor = arrive(cold.url).open("pack", seqs="[[1, 2], [3], [4, 5, 6]]", step="pack.1")
        visitor.is_at("pack.1")
        expect(visitor.main).to_contain_text("PackedSequence(data=tensor([4, 1, 3, 5, 2, 6])")
        expect(visitor.box).to_have_value("[[1, 2], [3], [4, 5, 6]]")
        visitor.go_to("Unpack")
        visitor.page.goto("about:blank")


def test_type_step_hover_change_page_and_reload(visitor):
    visitor.open("pack", v=2, step="padded")
    expect(visitor.player.locator(".code")).to_be_in_viewport(ratio=1)
    visitor.type("cats nap\n<s>\nwe like </script> **x**")
    expect(visitor.main).to_contain_text("batch_sizes=tensor([3, 2, 1, 1])")
    visitor.settled().sent.clear()

    visitor.press("Next step")
    expect(visitor.caption).to_contain_text("sorted_indices is [2, 0, 1]")
    expect(visitor.player.locator(".code .lit")).to_contain_text("sorted_indices")
    visitor.keys(*["ArrowRight"] * 6, "ArrowLeft")
    visitor.is_at("pack.1")
    visitor.cell("padded", "0,1").hover()
    expect(visitor.detail).to_contain_text("“nap”: padded[0, 1] ↔ data[4]")
    expect(visitor.player.locator(".pointed")).to_have_count(3)
    expect(visitor.cell("padded", "2,2")).to_have_text("</script>")
    expect(visitor.page).to_have_url(re.compile("step=pack.1"))
    assert visitor.sent == []

    visitor.page.reload()
    visitor.is_at("pack.1")
    visitor.go_to("Pad")
    visitor.page.get_by_text("batch_first", exact=True).first.click()
    expect(visitor.caption).to_contain_text("(T=4, B=3)")
    visitor.go_to("Unpack")
    visitor.page.reload()
    expect(visitor.caption).to_contain_text("(T=4, B=3, H=5)")
    expect(visitor.box).to_have_value("cats nap\n<s>\nwe like </script> **x**")
    visitor.page.go_back()
    expect(visitor.page.locator("h1")).to_contain_text("Pad:")


def test_play_the_scrubber_and_the_keyboard(visitor):
    assert visitor.open("pack", v=2, step="padded").player.evaluate(FLIGHTS_AFTER, "play") > 0
    expect(visitor.player).to_have_attribute("data-step", re.compile("unsort|sizes|pack"))
    visitor.press("Pause")
    visitor.player.get_by_role("slider", name="Step").fill("9")
    visitor.is_at("packed")
    visitor.player.locator("[data-key][tabindex='0']").focus()
    visitor.keys("ArrowDown")
    expect(visitor.detail).to_contain_text("“cat”: padded[0, 1] ↔ data[4]")
    visitor.box.click()
    visitor.keys("ArrowLeft")
    visitor.is_at("packed")


@pytest.mark.thorough
def test_reduced_motion_and_touch(arrive, server):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
    visitor = arrive(server.url, reduced_motion="reduce", **phone).open()
    assert visitor.player.evaluate(FLIGHTS_AFTER, "next") == 0
    visitor.player.locator('[data-lane] [data-key="1,0"]:visible').last.tap()
    expect(visitor.detail).to_contain_text("“awful”")
    assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth")


@pytest.mark.thorough
def test_controls_that_are_mounted_late_or_cleared_keep_their_values(visitor):
    page = visitor.open("why_pack", follow=2).page
    page.get_by_text("Both directions").click()
    expect(visitor.main).to_contain_text("The reverse pass reads the padding first")
    page.get_by_role("button", name="More settings").click()
    expect(page.get_by_role("spinbutton", name="Sequence to follow")).to_have_value("2")
    hidden = page.get_by_role("spinbutton", name="Hidden size")
    expect(hidden).to_have_value("5")
    for typed, kept in (("6", "6"), ("", "6")):
        hidden.fill(typed)
        hidden.press("Enter")
        expect(page).to_have_url(re.compile("hidden=6"))
        expect(visitor.settled().page.get_by_role("spinbutton", name="Hidden size")).to_have_value(
            kept
        )
    visitor.keys("Escape")
    page.get_by_text("Both directions").click()
    expect(page).to_have_url(re.compile("unit=word&hidden=6&follow=2(&step=.*)?$"))


@pytest.mark.thorough
def test_the_timing_runs_on_a_button(visitor):
    visitor.open("batching").page.get_by_role("tab", name="Is packing faster here?").click()
    visitor.page.get_by_role("button", name="Time both").click()
    expect(visitor.main).to_contain_text("interleaved rounds")
    expect(visitor.page.locator(".js-plotly-plot")).to_be_visible()


@pytest.mark.thorough
def test_the_default_collate_shows_torchs_error(visitor):
    visitor.open("dataloader").choose("collate_fn", "The default collate")
    expect(visitor.main.get_by_role("alert")).to_contain_text("stack expects each tensor")


@pytest.mark.thorough
def test_upload_a_file_and_override_a_guess(arrive, server, visitor):
    rows = [f"{n};title {n};{'secret ' * (1 + n % 5)}end" for n in range(40)]
    table = {
        "name": "d.csv",
        "mimeType": "text/csv",
        "buffer": "\n".join(["id;title;text", *rows]).encode(),
    }
    sidebar = visitor.open("pad", v=2, step="list").page.get_by_test_id("stSidebar")
    sidebar.get_by_text("Upload a file").click()
    sidebar.locator("input[type=file]").set_input_files(table)
    expect(sidebar).to_contain_text("40 sequences")
    expect(visitor.caption).to_contain_text("[2, 3, 4, 5, 6, 2, 3, 4]")
    preview = visitor.page.locator(".st-key-preview")
    expect(preview).to_contain_text("40 sequences from text, by word; the first row is a header.")
    expect(preview.locator("mark").first).to_have_text("secret end")
    visitor.choose("Columns to read", "title")
    visitor.keys("Escape")
    expect(visitor.caption).to_contain_text("[4, 5, 6, 7, 8, 4, 5, 6]")
    expect(preview).to_contain_text("column=['text', 'title']")

    visitor.press("Copy link")
    expect(visitor.player.get_by_role("status")).to_contain_text("An upload never goes into a link")
    visitor.go_to("Batching")
    expect(visitor.main).to_contain_text("Sequences in your data: 40.")
    expect(preview).to_have_count(0)
    visitor.main.get_by_text("How the input was read").click()
    expect(preview).to_contain_text("column=['text', 'title']")
    assert "secret" not in visitor.page.url and "title" not in visitor.page.url
    expect(arrive(server.url).open().caption).to_contain_text("“awful” gives 1")
    sidebar.get_by_role("button", name="Back to the text box").click()
    expect(visitor.box).to_have_value(re.compile("the cat sat"))


def test_an_error_in_the_sequences_box_leads_to_its_fix(visitor):
    visitor.open().type(
        "RuntimeError: Length of all samples has to be greater than 0, but found "
        "an element in 'lengths' that is <= 0"
    )
    visitor.press("Explain this error", visitor.main)
    expect(visitor.page).to_have_url(re.compile("/mistakes"))
    expect(visitor.main).to_contain_text("Fix:")
    expect(visitor.box).to_have_value(re.compile("^the food"))


def test_practice_takes_clicks_and_typing_and_marks_every_answer(visitor):
    main = visitor.open("practice", v=2, question=3).main
    answer = main.get_by_role("textbox")
    visitor.press("Check my answer", main)
    expect(main).to_contain_text("There is no answer to check yet.")
    visitor.cell("list", "0,0").click()
    expect(answer).to_have_value("0, 0")
    expect(visitor.cell("list", "0,0")).to_have_class(re.compile("wrong"))
    visitor.press("Show the answer", main)
    said = main.get_by_text("torch says")
    answer.fill(said.locator("code").first.inner_text())
    answer.press("Enter")
    expect(main).to_contain_text("Right.")
    expect(main).to_contain_text("Right at the first try: 0 of 1.")
    visitor.press("Next question", main)
    expect(visitor.caption).to_contain_text("Must this code pack?")
