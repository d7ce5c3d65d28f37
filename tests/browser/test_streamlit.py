"""What we lean on, and Streamlit does not document."""

import re

from playwright.sync_api import expect

from scripts.serving import ROOT
from seqviz.ui.components import streamlit_selectors

UNDOCUMENTED = re.compile(r"data-test|data-collapsed|\.st[A-Z]\w+|st-emotion")
# The button is there only while a file is in the uploader, and we press it at once.
KEEP_THE_FILE = """const { click } = HTMLElement.prototype;
HTMLElement.prototype.click = function () {
  if (!this.closest(".st-key-uploader")) click.call(this);
}"""


def test_only_one_file_names_streamlits_markup():
    files = [path for kind in ("js", "css", "py") for path in ROOT.glob(f"seqviz/**/*.{kind}")]
    shipped = [*files, *ROOT.glob("pages/*.py")]
    naming = [path.name for path in shipped if UNDOCUMENTED.search(path.read_text("utf-8"))]
    assert naming == ["streamlit.js"]


def test_each_selector_finds_something(visitor):
    selectors = dict(streamlit_selectors())
    opener = visitor.page.locator(selectors.pop("sidebarOpener"))
    visitor.page.add_init_script(KEEP_THE_FILE)
    page = visitor.open("pad").page
    page.get_by_text("Upload a file").click()
    file = {"name": "d.txt", "mimeType": "text/plain", "buffer": b"a b\nc"}
    page.locator("input[type=file]").set_input_files(file)
    for selector in selectors.values():
        expect(page.locator(selector).first).to_be_attached()
    page.locator(selectors["sidebarCloser"]).dispatch_event("click")
    expect(opener).to_be_visible()
