"""Tabs that tests take turns with. In a used one, Streamlit loads for less than half the work."""

PATIENCE = 90_000  # milliseconds: a cold server on a busy machine must first import torch
# A test that calls one of these leaves a tab that the next should not get.
LASTING = ("add_init_script", "emulate_media", "route", "set_viewport_size")

# While `window.heldReplies` is a list, what the server sends waits in it.
NETWORK = """(delay) => {
  const soon = (act) => (delay ? setTimeout(act, delay) : act());
  const hand = (reply) => (window.heldReplies ? heldReplies.push(reply) : reply());
  window.WebSocket = class extends WebSocket {
    send(data) {
      const copy = data.slice();
      soon(() => super.send(copy));
    }
    addEventListener(type, listener, options) {
      const late = (event) => soon(() => hand(() => listener(event)));
      super.addEventListener(type, type === "message" ? late : listener, options);
    }
  };
}"""


def new_tab(browser, language="en", delay=0, **options):
    """With `delay`, each websocket frame takes that many milliseconds, either way."""
    options = {"viewport": {"width": 1366, "height": 768}, "locale": language, **options}
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
    context.add_init_script(f"({NETWORK})({delay})")
    context.set_default_timeout(PATIENCE)
    return context.new_page()


class Tabs:
    def __init__(self, browser):
        self.browser, self.free, self.reusable = browser, {}, {}

    def take(self, url, **options):
        kind = repr((url, sorted(options.items())))
        if self.free.get(kind):
            return self.free[kind].pop()
        page = new_tab(self.browser, **options)
        if url:
            self.reusable[page] = kind
            for name in LASTING:
                setattr(page, name, self._spoiling(page, getattr(page, name)))
        return page

    def _spoiling(self, page, method):
        def call(*arguments, **options):
            self.reusable.pop(page, None)
            return method(*arguments, **options)

        return call

    def give_back(self, page, url):
        if page not in self.reusable or not page.url.startswith(url):
            page.context.close()
            return
        page.mouse.move(0, 0)
        page.goto(f"{url}/_stcore/health")  # of the same site, which keeps the process
        page.evaluate("sessionStorage.clear(); localStorage.clear()")
        devtools = page.context.new_cdp_session(page)
        devtools.send("Page.resetNavigationHistory")
        devtools.detach()
        self.free.setdefault(self.reusable[page], []).append(page)
