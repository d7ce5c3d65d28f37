"""A hosted server's limits, as a visitor meets them."""

import sys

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


def test_a_file_that_there_is_no_room_for_is_taken_back(arrive, monkeypatch):
    monkeypatch.setenv("SEQVIZ_MEMORY_MB", "10")
    with serve([sys.executable, "-m", "streamlit", "run", "app.py"]) as server:
        visitor = arrive(server.url).open("pad")
        page, sidebar = visitor.page, visitor.page.get_by_test_id("stSidebar")

        def upload(data):
            file = {"name": "d.txt", "mimeType": "text/plain", "buffer": data}
            page.locator("input[type=file]").set_input_files(file)

        page.get_by_text("Upload a file").click()
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            upload(b"a b\n" * 300_000)
        expect(page.get_by_test_id("stFileChip")).to_have_count(0)
        expect(sidebar.get_by_role("alert")).to_contain_text("as much of its visitors' data")
        upload(b"from the\nupload")
        expect(visitor.player).to_contain_text("upload")
        expect(sidebar.get_by_role("alert")).to_have_count(0)
        page.goto("about:blank")
