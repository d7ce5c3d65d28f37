"""In Community Cloud's frame, in another site's, and under an older Safari's limits."""

import re

import pytest
from playwright.sync_api import expect

from scripts.serving import serve_folder

# A websocket cannot be rerouted.
SOCKET_OUTSIDE_THE_FRAME = """WebSocket = class extends WebSocket {
  constructor(url, ...rest) { super(`${url}`.replace("/~/+", ""), ...rest) } }"""
# It counts over all frames, and lacks what came in version 17.
OLD_SAFARI = """
  delete Map.groupBy; delete Object.groupBy; delete Promise.withResolvers;
  delete Element.prototype.checkVisibility; delete HTMLElement.prototype.showPopover;
  top.calls ??= [];
  for (const name of ["pushState", "replaceState"]) {
    const call = History.prototype[name];
    History.prototype[name] = function (...given) {
      top.calls = [...top.calls.filter((time) => time > Date.now() - 30000), Date.now()];
      if (top.calls.length > 100) console.error("more than 100 history calls");
      return call.apply(this, given);
    };
  }"""
NO_STORAGE = """for (const name of ["getItem", "setItem"]) {
  const call = Storage.prototype[name];
  Storage.prototype[name] = function (...given) {
    if (this === sessionStorage) throw new DOMException("denied", "SecurityError");
    return call.apply(this, given);
  };
}"""


def frame_of(server):
    return f'<link rel=icon href=data:,><iframe src="{server.url}/~/+/" width=1300 height=740>'


@pytest.fixture
def framed(arrive, server):
    def visitor_of(outer, script):
        student = arrive()

        def as_cloud(route):
            if "/~/+" not in route.request.url:
                return route.fulfill(content_type="text/html", body=frame_of(server))
            return route.continue_(url=route.request.url.replace("/~/+", ""))

        student.page.route(re.compile(rf":{server.port}/$|/~/\+"), as_cloud)
        student.page.add_init_script(f"{SOCKET_OUTSIDE_THE_FRAME};{script}")
        student.page.goto(outer)
        inner = student.page.frame_locator("iframe")
        student.player, student.box = inner.locator(".player").first, inner.locator("textarea")
        expect(student.box).to_be_editable()
        return student

    return visitor_of


def test_in_clouds_frame_keys_work_at_once_and_keep_to_safaris_ration(framed, server):
    student = framed(server.url, OLD_SAFARI)
    expect(student.player.locator(".caption")).not_to_be_empty()
    student.keys("ArrowRight")
    student.is_at("pad")
    expect(student.page).to_have_url(re.compile(r"\d/\?.*step=pad"))

    student.page.frames[1].evaluate(
        "() => { for (let n = 0; n < 200; n++) seqvizAddress.change({ seed: n }) }"
    )
    student.box.fill("")
    student.box.press_sequentially("one two three\nlast", delay=20)
    expect(student.player).to_contain_text("last")
    expect(student.page).to_have_url(re.compile("seqs=one.two.three%0Alast.*seed=199"))


def test_in_another_sites_frame_the_text_box_and_back_work(framed, server, tmp_path):
    (tmp_path / "index.html").write_text(frame_of(server))
    with serve_folder(tmp_path) as course:
        student = framed(course, NO_STORAGE)
    before = student.box.input_value()
    student.box.fill("our own\nwords")
    expect(student.player).to_contain_text("words")
    student.page.evaluate("history.back()")
    expect(student.box).to_have_value(before)
    assert student.page.url == f"{course}/"
