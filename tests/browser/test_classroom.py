import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from seqviz.ui.contents import HOME, PAGES

ROOM = {"width": 1280, "height": 720}
SENTENCES = "we love tensors\nYes\n<s> is </script> just text"


@pytest.mark.thorough
def test_a_clicker_runs_on_from_page_to_page(arrive, server, tmp_path):
    lecturer = arrive(server.url, language="zh", viewport=ROOM).open(seqs="a b\nc", step="pad")
    expect(lecturer.page.locator("html")).to_have_attribute("lang", "zh-Hans")
    lecturer.type(SENTENCES)
    expect(lecturer.caption).to_contain_text("[3, 1, 5]")
    lecturer.keys("PageDown")  # it scrolls the page
    lecturer.is_at("pad")
    lecturer.press("Hide answers")
    lecturer.press("Your code")
    lecturer.press("Projector view")
    expect(lecturer.player).to_have_class(re.compile("projector"))
    assert lecturer.player.bounding_box() == {"x": 0, "y": 0, **ROOM}

    lecturer.keys("Space", "PageDown")
    lecturer.is_at("padded")
    lecturer.settled().keys(*["PageDown"] * 5)
    lecturer.is_at("sizes")
    expect(lecturer.player.locator(".total:visible")).to_have_count(0)
    lecturer.keys("Space")
    expect(lecturer.caption).to_contain_text("[3, 2, 2, 1, 1]")
    for key in ["Shift+Tab"] * 2 + ["Tab"] * 4:
        lecturer.keys(key)
        assert lecturer.player.evaluate("player => player.matches(':focus-within')")
    lecturer.keys(*["PageUp"] * 4)
    lecturer.is_at("need.model")
    expect(lecturer.player).to_have_class(re.compile("projector"))

    lecturer.settled().keys("Escape")
    lecturer.go_to("Unpack")
    lecturer.press("Last state")
    expect(lecturer.player).to_have_class(re.compile("covered"))
    assert not re.search("len(gths)? - 1", lecturer.player.inner_text())
    expect(lecturer.main.locator("pre:visible")).to_have_count(0)
    student = arrive()
    student.page.goto(lecturer.copy_link())
    student.is_at("last")
    expect(student.caption).to_have_text(lecturer.caption.inner_text())

    figure = ElementTree.parse(lecturer.export("This step as SVG", tmp_path))
    texts = list(figure.iterfind(".//{*}text"))
    assert lecturer.cell("unpacked", "1,0").text_content() in {text.text for text in texts}
    assert all(float(text.get("textLength")) > 0 for text in texts if text.text)
    assert not any("len - 1" in (text.text or "") for text in texts)
    assert lecturer.export("This step as PNG", tmp_path).read_bytes()[1:4] == b"PNG"


def test_a_practice_answer_is_revealed_only_in_the_projector_view(visitor):
    visitor.open("practice", v=2, quiz=7, topic="batch_sizes", view="projector").keys("PageDown")
    expect(visitor.caption).to_contain_text("torch says")
    expect(visitor.player.locator('[data-panel="data"]').get_by_text("t=0")).to_be_visible()
    visitor.keys("PageDown")
    expect(visitor.page).to_have_url(re.compile("topic=last_state"))
    visitor.settled().keys("Escape")
    expect(visitor.player).to_have_class(re.compile("single"))
    visitor.keys("ArrowRight")
    expect(visitor.caption).not_to_contain_text("torch says")


def test_on_a_phone_the_drawer_opens_for_typing_and_closes_after_a_choice(arrive, server):
    visitor = arrive(server.url, viewport={"width": 390, "height": 844}).open()
    drawer = visitor.page.get_by_test_id("stSidebar")
    visitor.press("Type your own sequences", within=visitor.main)
    expect(visitor.box).to_be_focused()
    expect(drawer).to_have_attribute("data-collapsed", "false")
    visitor.go_to("Pad")
    expect(drawer).to_have_attribute("data-collapsed", "true")
    expect(visitor.page.get_by_test_id("stHeader")).to_have_css(
        "background-color", re.compile(r"rgb\(")
    )


@pytest.mark.thorough
def test_two_visitors_never_see_each_other(arrive, server):
    first, second = arrive(server.url).open("pack"), arrive(server.url).open("pack")
    first.type("1 2 3\n4")
    second.type("9\n8 7")
    second.page.get_by_text("简体中文").click()
    expect(second.page.locator("h1")).to_contain_text("打包")
    first.page.get_by_role("tab", name="pack_sequence").click()
    expect(first.main).to_contain_text("Same data and batch_sizes: True")
    expect(first.main).to_contain_text("tensor([1, 4, 2, 3])")
    expect(second.main).to_contain_text("tensor([8, 9, 7])")
    expect(second.box).to_have_value("9\n8 7")


def test_exports_work_without_the_server(arrive, visitor, tmp_path):
    visitor.open(seqs=SENTENCES, v=2, step="harm", hide=1)
    script = visitor.export("The code as .py", tmp_path)
    assert "tensor([3, 2, 2, 1, 1])" in subprocess.check_output([sys.executable, script], text=True)

    reader = arrive(offline=True)
    reader.page.goto(visitor.export("The lesson as HTML", tmp_path).as_uri())
    reader.is_at("harm")
    expect(reader.caption).to_have_text("What does the network do with the padding?")
    reader.keys("ArrowLeft")
    reader.is_at("pad")
    expect(reader.cell("network", "2,0").first).to_contain_text("<s>")
    expect(reader.cell("network", "2,2").first).to_contain_text("</script>")
    assert [url for url in reader.sent if url.startswith("http")] == []


@pytest.mark.thorough
def test_a_long_input_is_offered_the_html_export(visitor):
    visitor.open("pad").type("\n".join(["a fairly long sentence " * 8] * 12))
    expect(visitor.caption).to_contain_text("(B=12, T=32)")
    visitor.press("Copy link")
    status = visitor.player.get_by_role("status")
    expect(status).to_contain_text("too long for a link")
    with visitor.page.expect_download() as download:
        status.get_by_role("button").click()
    assert download.value.suggested_filename.endswith(".html")


@pytest.mark.thorough
def test_each_picture_is_above_the_fold_and_axe_finds_nothing_serious(visitor):
    """Every page once, in the two themes by turns: they share their markup and their colours."""
    ours = {"include": ["[data-seqviz]", '[class^="seqviz-"]', ".st-key-contents"]}
    visitor.open()
    for n, (page, name) in enumerate(PAGES.items()):
        visitor.page.emulate_media(color_scheme=("light", "dark")[n % 2])
        if page != HOME:
            visitor.go_to(str(name))
        expect(visitor.player.locator(".stage")).to_be_in_viewport(ratio=0.99)
        found = Axe().run(visitor.page, context=ours).response
        assert found["passes"]
        serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert [(page, v["id"], v["nodes"][0]["html"]) for v in serious] == []
