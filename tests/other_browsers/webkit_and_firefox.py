"""Typing, stepping, Back and dragging in Debian's WebKit and Firefox.

Only `make test-browsers` runs this, so its name does not begin with "test".
"""

import shutil
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest
from selenium import webdriver
from selenium.common.exceptions import JavascriptException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from scripts.serving import serve

TEXT = "the cat sat\nYes\nwe like green tea"
PLAYER = "document.querySelector('[data-seqviz=leads]').shadowRoot"


def needed(name):
    return shutil.which(name) or pytest.fail(f"{name} is missing: see the Makefile's test-browsers")


def webkit():
    service = webdriver.WebKitGTKService(needed("WebKitWebDriver"))
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, service)


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = needed("firefox-esr")
    return webdriver.Firefox(options, webdriver.FirefoxService(needed("geckodriver")))


class Visitor:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def until(self, script):
        wait = WebDriverWait(self.driver, 60, 0.1, [JavascriptException])
        return wait.until(lambda driver: driver.execute_script(f"return {script}"), script)

    def open(self, path, **query):
        self.driver.get(f"{self.url}/{path}?{urlencode(query)}")
        self.until(f"seqvizAddress.isDrawn() && {PLAYER}.querySelector('.caption').textContent")
        self.wait_for_rest()

    def wait_for_rest(self):
        """In Firefox the picture can jump just after its first drawing, away from the pointer."""
        before = None
        while (place := self.middle(".stage")) != before:
            before = place
            time.sleep(1)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def middle(self, selector, root=PLAYER):
        box = self.until(f"{root}.querySelector('{selector}').getBoundingClientRect().toJSON()")
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def drag(self, first, *others):
        actions = ActionChains(self.driver)
        pointer = actions.w3c_actions.pointer_action.move_to_location(*first).pointer_down()
        for place in others:
            pointer.move_to_location(*place)
        pointer.pointer_up()
        actions.perform()

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def go_to(self, path):
        host = "[...document.querySelectorAll('.st-key-contents *')].find((e) => e.shadowRoot)"
        self.drag(self.middle(f'a[data-path="{path}"]', f"{host}.shadowRoot"))
        self.until(f"location.pathname === '/{path}' && seqvizAddress.isDrawn()")

    def back(self):
        self.driver.execute_script("history.back()")

    def shows(self, text):
        self.until(f"document.querySelector('textarea').value === {text!r}")
        self.until(f"seqvizAddress.isDrawn() && {PLAYER}.textContent.includes({text[-3:]!r})")

    def is_at(self, step):
        self.until(f"{PLAYER}.querySelector('.player').dataset.step === {step!r}")


@pytest.fixture(scope="module")
def server():
    with serve() as running:
        yield running


@pytest.fixture(scope="module", params=[webkit, firefox])
def visitor(request, server):
    with request.param() as driver:
        driver.set_window_rect(0, 0, 1400, 950)
        yield Visitor(driver, server.url)


def test_type_step_change_page_and_go_back(visitor):
    visitor.open("pack", v=2, seqs=TEXT, step="padded")
    visitor.keys(Keys.ARROW_RIGHT)
    visitor.is_at("sort")
    # More keys than WebKit allows history calls.
    typed = " and more" * 13 + " zoo"
    visitor.find("textarea").send_keys(typed)
    visitor.shows(TEXT + typed)
    visitor.go_to("pad")
    visitor.find("input[type=number]").send_keys("-7")
    visitor.go_to("unpack")
    visitor.back()
    visitor.until(f"{PLAYER}.querySelector('.caption').textContent.includes('-7')")
    visitor.driver.execute_script("history.go(-2)")
    visitor.is_at("sort")
    visitor.driver.refresh()
    visitor.shows(TEXT + typed)


def test_drag_a_row_edit_a_token_and_go_back(visitor):
    visitor.open("pack", v=2, seqs=TEXT, step="padded")
    first, second = (visitor.middle(f'[data-token="2,{t}"] > .cell') for t in (0, 1))
    x, y = visitor.middle('.handle[data-sequence="1"] rect')
    pitch = second[0] - first[0]
    visitor.drag((x, y), (x + pitch, y), (x + 2 * pitch, y))
    longer = TEXT.replace("Yes", "Yes and then")
    visitor.shows(longer)

    visitor.until(f"!{PLAYER}.querySelector('.stage').getAnimations({{ subtree: true }}).length")
    for _ in range(2):
        visitor.drag(visitor.middle('[data-token="0,1"] > .cell'))
    visitor.keys("zebra")
    visitor.go_to("pad")
    visitor.shows(longer.replace("cat", "zebra"))
    visitor.driver.execute_script("history.go(-3)")
    visitor.shows(TEXT)
