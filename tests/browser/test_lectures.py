"""Each lesson plan, started as docs/lesson-plan.md says and clicked through to its end."""

import re

import pytest
from playwright.sync_api import expect

from seqviz.ui.contents import url_path
from seqviz.ui.lecture import PLANS

ROOM = {"viewport": {"width": 1280, "height": 720}, "reduced_motion": "reduce"}
MOST_CLICKS = 80  # at one stop
ENTRIES = "history.length"


@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_a_clicker_runs_the_whole_plan_from_the_button(arrive, server, plan):
    lecturer = arrive(server.url, **ROOM).open(url_path(plan[0].page), v=3)
    page = lecturer.type("not bad\nawful\nwe love it").settled().page
    lecturer.press("Hide answers")
    lecturer.press("Projector view")
    for stop in plan:
        expect(lecturer.settled().player).to_have_class(re.compile("projector"))
        expect(page.locator("nav [aria-current]")).to_have_attribute(
            "data-path", url_path(stop.page)
        )
        expect(lecturer.player.locator(".count")).to_have_text(re.compile("^1/"))
        assert page.evaluate("Boolean(document.fullscreenElement)")
        if stop is plan[-1]:
            break
        entries = page.evaluate(ENTRIES)
        for _ in range(MOST_CLICKS):
            lecturer.keys("PageDown")
            if page.evaluate(ENTRIES) > entries:
                break
    lecturer.keys("PageDown")
    expect(lecturer.caption).to_contain_text("torch says")


def test_hiding_answers_covers_a_solved_question_and_reveal_drops_a_wrong_vote(visitor):
    visitor.open("practice", v=2, quiz=7, topic="choose_mask").press(
        "Show the answer", visitor.main
    )
    right = visitor.player.locator(".option.lit:visible")
    answer = right.get_attribute("data-answer")
    visitor.press("Projector view")
    visitor.press("Hide answers")
    expect(right).to_have_count(0)

    visitor.player.locator(f'.option:visible:not([data-answer="{answer}"])').first.click()
    expect(visitor.player.locator(".remarks")).to_contain_text("Not yet.")
    wrong_results = visitor.player.locator("[data-panel*=comparison] .wrong")
    expect(wrong_results).not_to_have_count(0)
    visitor.press("Reveal")
    expect(wrong_results).to_have_count(0)
    expect(visitor.player.locator(".remarks")).to_be_hidden()
