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


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_lecturers_twenty_minutes(arrive, server, language, tmp_path):
    lecturer = arrive(server.url, language=language, viewport=ROOM).open(
        v=1, seqs="a b\nc", step="pad"
    )
    lecturer.type(SENTENCES)
    expect(lecturer.caption).to_contain_text("[3, 1, 5]")
    assert bool(re.search("[一-龥]", lecturer.caption.inner_text())) == (language == "zh")

    lecturer.press("Projector view")
    expect(lecturer.player).to_have_class(re.compile("projector"))
    lecturer.keys("PageDown", "PageDown")
    lecturer.is_at("sort")
    assert lecturer.player.bounding_box() == {"x": 0, "y": 0, **ROOM}
    assert lecturer.player.locator('.lane [data-key="0,0"]:visible').bounding_box()["height"] > 30
    lecturer.keys("Escape")

    lecturer.go_to("Pack")
    lecturer.press("Hide answers")
    expect(lecturer.page.locator(".st-key-results")).to_be_hidden()
    lecturer.press("Count")
    expect(lecturer.caption).not_to_contain_text("[3, 2, 2, 1, 1]")
    expect(lecturer.player.locator(".total:visible")).to_have_text(["5", "3", "1"])
    lecturer.keys("ArrowRight")
    expect(lecturer.caption).to_contain_text("[3, 2, 2, 1, 1]")

    lecturer.go_to("Why pack?")
    lecturer.is_at("start")
    lecturer.press("Hide answers")  # it was still on
    lecturer.press("Time steps")
    spoiled = lecturer.player.locator(".run:not(.gone) .turn.astray:not(.ahead)")
    expect(spoiled).to_have_count(0)
    lecturer.keys("ArrowRight", "ArrowRight")
    expect(spoiled).to_have_count(2)

    lecturer.go_to("Unpack")
    lecturer.press("Last state")
    student = arrive(language="zh" if language == "en" else "en")
    student.page.goto(lecturer.copy_link())
    student.is_at("last")
    expect(student.caption).to_have_text(lecturer.caption.inner_text())
    expect(student.player.locator(".stage")).to_have_text(
        lecturer.player.locator(".stage").text_content()
    )

    figure = ElementTree.parse(lecturer.export("This step as SVG", tmp_path))
    drawn = {element.text for element in figure.iter()}
    assert lecturer.cell("unpacked", "1,0").text_content() in drawn
    assert lecturer.export("This step as PNG", tmp_path).read_bytes()[1:4] == b"PNG"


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
    visitor.open(seqs=SENTENCES)
    script = visitor.export("The code as .py", tmp_path)
    assert "tensor([3, 2, 2, 1, 1])" in subprocess.check_output([sys.executable, script], text=True)

    reader = arrive(offline=True)
    reader.page.goto(visitor.export("The lesson as HTML", tmp_path).as_uri())
    reader.keys("ArrowRight")
    reader.is_at("pad")
    expect(reader.cell("network", "2,0").first).to_contain_text("<s>")
    expect(reader.cell("network", "2,2").first).to_contain_text("</script>")
    assert [url for url in reader.sent if url.startswith("http")] == []


def test_a_long_input_is_offered_the_html_export(visitor):
    visitor.open("pad").type("\n".join(["a fairly long sentence " * 8] * 12))
    expect(visitor.caption).to_contain_text("(B=12, T=32)")
    visitor.press("Copy link")
    status = visitor.player.get_by_role("status")
    expect(status).to_contain_text("too long for a link")
    with visitor.page.expect_download() as download:
        status.get_by_role("button").click()
    assert download.value.suggested_filename.endswith(".html")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_our_markup(arrive, server, theme):
    visitor = arrive(server.url, color_scheme=theme).open()
    ours = {"include": ["[data-seqviz]", '[class^="seqviz-"]']}
    for page, name in PAGES.items():
        if page != HOME:
            visitor.go_to(str(name))
        found = Axe().run(visitor.page, context=ours).response
        assert found["passes"]
        serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert [(page, v["id"], v["nodes"][0]["html"]) for v in serious] == []
