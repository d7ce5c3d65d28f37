"""A hosted server's limits, as a visitor meets them."""

import sys

import pytest
from playwright.sync_api import expect

from scripts.serving import serve


def test_a_huge_paste_is_refused_without_being_sent_or_lost(visitor):
    text = "猫" * 400_000
    visitor.open("pad").box.evaluate("box => box.style.display = 'none'")  # slow to lay out
    visitor.page.evaluate("seqs => seqvizAddress.change({ seqs })", text)
    for _ in ("pasted", "gone back to"):
        expect(visitor.main.get_by_role("alert")).to_contain_text("larger than 1 MB")
        visitor.page.wait_for_function("seqvizAddress.isDrawn()")
        assert visitor.page.evaluate("seqvizAddress.value('seqs').length") == len(text)
        visitor.page.evaluate("seqvizAddress.change({ seqs: 'a b' }); history.back()")
    assert max(map(len, visitor.sent)) < 1_100_000


@pytest.mark.thorough
def test_a_file_that_there_is_no_room_for_is_taken_back(arrive, monkeypatch):
    monkeypatch.setenv("SEQVIZ_MEMORY_MB", "10")
    with serve([sys.executable, "-m", "streamlit", "run", "app.py"]) as server:
        visitor = arrive(server.url).open("pad")
        page = visitor.page

        def upload(data):
            file = {"name": "d.txt", "mimeType": "text/plain", "buffer": data}
            page.locator("input[type=file]").set_input_files(file)

        page.get_by_text("Upload a file").click()
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            upload(b"a b\n" * 300_000)
        expect(page.get_by_test_id("stFileChip")).to_have_count(0)
        expect(visitor.main.get_by_role("alert")).to_contain_text("as much of its visitors' data")
        upload(b"from the\nupload")
        expect(visitor.player).to_contain_text("upload")
        expect(visitor.main.get_by_role("alert")).to_have_count(0)
        page.goto("about:blank")


@pytest.mark.thorough
def test_what_is_too_large_or_no_data_leaves_the_input_and_says_why(visitor, tmp_path):
    page = visitor.open("pad").type("my own\nwords").settled().page
    sidebar = page.get_by_test_id("stSidebar")
    visitor.box.select_text()
    page.keyboard.insert_text("word " * 220_000)
    expect(sidebar.get_by_role("alert")).to_contain_text("larger than 1 MB")
    expect(visitor.box).to_have_value("my own\nwords")

    def upload(name, data):
        (tmp_path / name).write_bytes(data)
        page.locator("input[type=file]").set_input_files(tmp_path / name)

    page.get_by_text("Upload a file").click()
    upload("good.csv", b"text,label\na b c,1\nd,0")
    expect(visitor.main).to_contain_text("2 sequences from text")
    upload("pic.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1")
    expect(visitor.main.get_by_role("alert")).to_contain_text("pic.png was not read")
    expect(page.get_by_test_id("stFileChip")).to_have_count(0)
    upload("huge.txt", bytes(53_000_000))
    expect(sidebar.get_by_text("huge.txt: The file is larger than 50 MB")).to_be_visible()
    expect(visitor.main).to_contain_text("2 sequences from text")
    sidebar.get_by_role("button", name="Remove the file").click()
    expect(visitor.box).to_have_value("my own\nwords")
