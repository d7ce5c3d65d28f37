import os

import pytest
from playwright.sync_api import expect

from scripts.serving import NO_BROWSER, browser_path, chromium, serve
from tests.browser.tabs import PATIENCE, Tabs
from tests.browser.visitor import Visitor

# No test runs long enough to repay optimising its JavaScript.
FRUGAL = ("--disable-gpu", "--js-flags=--no-turbofan --no-maglev")
expect.set_options(timeout=PATIENCE)
# For the servers: torch's threads spin while they wait for a core that the browser has.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def browser():
    if browser_path() is None:
        (pytest.fail if os.environ.get("SEQVIZ_REQUIRE_BROWSER") else pytest.skip)(NO_BROWSER)
    with chromium(*FRUGAL) as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture(scope="session")
def tabs(browser):
    return Tabs(browser)


@pytest.fixture
def arrive(tabs):
    """Makes visitors. None may meet a console error, or send a request off this machine."""
    visitors = []

    def new_visitor(url="", language="en", **options):
        visitors.append(Visitor(tabs.take(url, language=language, **options), url, language))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.leave()
        tabs.give_back(visitor.page, visitor.url)
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def visitor(arrive, server):
    return arrive(server.url)
