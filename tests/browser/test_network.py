"""The unrolled network and the story, as they are really drawn."""

import re

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
LONG = (
    "the quick brown fox jumps over it\nwe like tea\na long sentence that goes on and on for ever"
)

# At every step, each wire that passes through a label that has no backing.
INSPECT = """(player) => {
  const scrubber = player.querySelector("[type=range]"), crossings = new Set();
  const shown = (selector) => [...player.querySelectorAll(`.stage ${selector}`)].filter(
    (e) => !e.closest(".gone") && getComputedStyle(e).visibility === "visible");
  for (let step = 0; step <= +scrubber.max; step++) {
    scrubber.value = step;
    scrubber.dispatchEvent(new Event("input"));
    const unbacked = shown("text:not(.badge + * text)");
    const labels = unbacked.map((text) => [text, text.getBoundingClientRect()]);
    for (const wire of shown("[data-kind=wire]")) {
      const [length, matrix] = [wire.getTotalLength(), wire.getScreenCTM()];
      for (let along = 0; along <= length; along += 5) {
        const { x, y } = wire.getPointAtLength(along).matrixTransform(matrix);
        for (const [text, box] of labels)  // a line's box is taller than its letters
          if (x > box.left && x < box.right && Math.abs((y - box.y) / box.height - 0.5) < 0.25)
            crossings.add(`${player.dataset.step}: ${text.textContent}`);
      }
    }
  }
  return [...crossings];
}"""


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("path", "query", "device"),
    [
        ("", {}, {}),
        ("", {}, PHONE),
        ("concatenate", {}, {}),
        ("lstm", {"layers": 2, "bidirectional": 1, "seqs": "a b\nc"}, {}),
        ("why_pack", {"cell": "digits", "bidirectional": 1, "gather": 1}, {}),
    ],
)
def test_no_wire_crosses_a_label(arrive, server, path, query, device):
    visitor = arrive(server.url, reduced_motion="reduce", **device)
    assert visitor.open(path, **query).player.evaluate(INSPECT) == []


def test_pack_mends_the_results_without_the_server(visitor):
    visitor.open("why_pack", cell="digits", seqs="4 5\n7\n1 2 3").sent.clear()
    results = visitor.player.locator(".result .spelled")

    def from_top_to_bottom():
        visitor.player.evaluate("p => p.getAnimations({subtree: true}).forEach((a) => a.finish())")
        placed = sorted((each.bounding_box()["y"], each.text_content()) for each in results.all())
        return [text for _, text in placed]

    assert from_top_to_bottom() == ["450", "700", "123"]
    visitor.press("Pack")
    assert from_top_to_bottom() == ["45", "7", "123"]
    assert visitor.sent == []


def test_a_cell_opens_beat_by_beat_and_a_link_holds_it(arrive, visitor):
    visitor.open("lstm", cell="gru", layers=2, bidirectional=1).sent.clear()
    inset = visitor.player.locator(".inset")
    visitor.cell("network", "p1.0.2").click()
    expect(inset).to_contain_text("“sat” · b = 0, t = 2 · Layer 0 reverse · unit 0 of 5")
    expect(visitor.caption).to_contain_text("two gates")
    visitor.keys("ArrowRight", "ArrowRight")
    expect(visitor.caption).to_contain_text("blends")
    expect(inset.locator(".later")).to_have_count(0)
    assert visitor.sent == [] and "{" not in inset.inner_text()

    visitor.press("Next unit")
    expect(inset).to_contain_text("unit 1 of 5")
    friend = arrive()
    friend.page.goto(visitor.copy_link())
    expect(friend.player.locator(".inset svg").last).to_have_text(
        inset.locator("svg").last.text_content()
    )

    visitor.keys("Escape")
    expect(inset).to_be_hidden()
    visitor.player.locator("[data-key][tabindex='0']").focus()
    for _ in range(8):
        if visitor.player.locator("[data-kind=cell]:focus").count():
            break
        visitor.keys("ArrowDown")
    visitor.keys("Enter")
    expect(inset).to_be_visible()
    visitor.keys("Escape")
    expect(visitor.player.locator("[data-kind=cell]:focus")).to_have_count(1)


@pytest.mark.thorough
def test_on_a_phone_time_runs_down_and_a_cell_opens_at_full_width(arrive, server):
    visitor = arrive(server.url, reduced_motion="reduce", **PHONE).open("lstm", v=3, seqs=LONG)
    first, last = (visitor.token(2, t).first.bounding_box() for t in (0, 9))
    assert first["x"] == last["x"] and first["y"] < last["y"]
    visitor.press("Inside a cell")
    assert visitor.player.locator(".inset > svg").bounding_box()["width"] >= 350


def test_the_story_asks_twice_and_answers(visitor):
    visitor.open(v=2)
    expect(visitor.caption).to_contain_text("it gives 7000")
    visitor.keys(*["ArrowRight"] * 3)
    visitor.press("“like”")
    expect(visitor.caption).to_contain_text(re.compile("No, “the”. .* step by step"))
    visitor.keys("ArrowRight", "ArrowRight")
    visitor.press("7")
    expect(visitor.caption).to_contain_text(re.compile("Yes. .* still gives 7"))
    expect(visitor.player.locator(".state:not(.ahead)")).to_have_count(8)
    visitor.keys("ArrowLeft")
    visitor.is_at("predict")


@pytest.mark.thorough
def test_do_i_need_to_pack_leads_to_code_and_a_lesson(visitor):
    visitor.open(v=2, step="code").keys("ArrowRight")
    for answer in ("LSTM, GRU, RNN", "No"):
        visitor.press(answer)
    expect(visitor.caption).to_contain_text("No need to pack")
    expect(visitor.player.locator(".code .lit")).to_contain_text("lengths - 1")
    visitor.press("Open the lesson")
    expect(visitor.page.locator("h1")).to_contain_text("Unpack")


@pytest.mark.thorough
def test_a_tutorial_opens_its_page_and_step_and_back_undoes_it(visitor):
    menu = visitor.open("unpack").page.get_by_role("combobox", name="Example")
    menu.select_option("Tutorial: 3 × 4 comes back as 3 × 3")
    visitor.is_at("round_trip")
    expect(visitor.caption).to_contain_text("padded to 3 × 4, this batch comes back as 3 × 3")
    menu.select_option("Tutorial: a data set of four")
    visitor.is_at("collate.0")
    expect(visitor.main).to_contain_text("Tutorials pad every item")
    visitor.settled().page.go_back()
    visitor.is_at("round_trip")
