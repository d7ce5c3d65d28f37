"""One person at one browser."""

import re
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect

from seqviz.messages import Message

# On a deep link Streamlit looks for its server under the page's path first.
STREAMLIT_PROBE = re.compile(r"/\w+/_stcore/(health|host-config)$")


class Visitor:
    def __init__(self, page, url, language="en"):
        self.page, self.url, self.language = page, url, language
        self.faults, self.sent = [], []
        self.listeners = {
            "pageerror": lambda error: self.faults.append(str(error)),
            "console": self._logged,
            "request": self._requested,
            "websocket": lambda socket: socket.on("framesent", lambda f: self.sent.append(f)),
        }
        for event, listener in self.listeners.items():
            page.on(event, listener)
        self.player = self.page.locator(".player").first
        self.caption = self.player.locator(".caption")
        self.detail = self.player.locator(".detail")
        self.box = self.page.get_by_test_id("stSidebar").locator("textarea")
        self.main = self.page.get_by_test_id("stMain")

    def leave(self):
        for event, listener in self.listeners.items():
            self.page.remove_listener(event, listener)

    def _logged(self, message):
        if message.type == "error" and not STREAMLIT_PROBE.search(message.location["url"]):
            self.faults.append(message.text)

    def _requested(self, request):
        address = urlsplit(request.url)
        if address.scheme != "blob":  # Streamlit loads a component's script from memory
            self.sent.append(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            self.faults.append(request.url)

    def says(self, english):
        return Message(english).text(self.language)

    def open(self, path="", **query):
        self.page.goto(f"{self.url}/{path}?{urlencode(query)}")
        return self.settled()

    def settled(self):
        self.page.wait_for_function("window.seqvizAddress?.isDrawn()")
        expect(self.caption).not_to_be_empty()
        expect(self.page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    @contextmanager
    def replies_held(self):
        self.page.evaluate("window.heldReplies = []")
        yield
        self.page.evaluate("for (const reply of heldReplies) reply(); heldReplies = null")

    def type(self, text):
        self.box.fill(text)
        return self

    def hold_click(self, target, milliseconds):
        """As a hand clicks: at a place, whatever the page does while the button is down."""
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.click(*middle, delay=milliseconds)

    def go_to(self, name):
        before = self.page.locator("h1").inner_text()
        self.page.get_by_test_id("stSidebar").get_by_role(
            "link", name=self.says(name), exact=True
        ).click()
        expect(self.page.locator("h1")).not_to_have_text(before)
        self.settled()

    def press(self, name, within=None):
        (within or self.player).get_by_role("button", name=self.says(name), exact=True).click()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def is_at(self, step):
        expect(self.player).to_have_attribute("data-step", step)

    def cell(self, panel, key):
        return self.player.locator(f'[data-panel="{panel}"] [data-key="{key}"]')

    def token(self, b, t):
        return self.player.locator(f'[data-token="{b},{t}"] > .cell')

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).select_option(label=option)

    def copy_link(self):
        self.press("Copy link")
        expect(self.player.get_by_role("status")).to_have_text(self.says("Link copied."))
        return self.page.evaluate("navigator.clipboard.readText()")

    def export(self, name, folder):
        self.press("Export")
        with self.page.expect_download() as download:
            self.press(name)
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path
