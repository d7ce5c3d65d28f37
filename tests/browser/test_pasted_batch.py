import pytest
from playwright.sync_api import expect

BATCH = "{'input_ids': [[4, 5], [6, 0]], 'attention_mask': [[1, 1], [1, 0]], 'labels': %s}"


@pytest.mark.thorough
def test_each_pasted_batch_opens_as_given_and_a_setting_keeps_the_step(visitor):
    visitor.open("pad").type(BATCH % "[[4, 5], [6, -100]]")
    expect(visitor.caption).to_contain_text("no fault found")
    expect(visitor.page.locator(".st-key-preview")).to_have_count(0)
    visitor.settled().press("Sequences")
    visitor.page.get_by_text('padding_side="left"').click()
    expect(visitor.player).to_contain_text("padding_side='left'")
    visitor.settled().is_at("list")
    visitor.type(BATCH % "[[4, 5], [-100, -100]]")
    expect(visitor.caption).to_contain_text("every label is −100")
    visitor.settled().page.go_back()
    expect(visitor.box).to_have_value(BATCH % "[[4, 5], [6, -100]]")
    visitor.settled().is_at("list")
