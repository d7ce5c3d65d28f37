"""Real sentences on every page, at every step and on each screen: whole, readable and in sight."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from seqviz.ui.contents import PAGES, url_path
from tests.pictures import CHARACTERS, CHINESE, ENGLISH, SENTENCES

MEASURE = Path(__file__).with_name("measure_picture.js").read_text("utf-8")
CASES = [
    *((page, {}) for page in PAGES if page != "masks"),
    *(("masks", {"case": case, "open_row": 0}) for case in ("attention", "conv", "loss", "mean")),
]
TYPED = {"en": (ENGLISH, SENTENCES), "zh": (CHINESE, CHARACTERS)}
OWN_DATA = ("batching", "mistakes", "practice")
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "user_agent": "Mobile"}


def faults_on(visitor, screen, page, changes, batch):
    least = 16 if screen == "projector" else 12
    found = visitor.player.evaluate(
        f"(player) => {{{MEASURE}\nreturn measurePicture(player, {least})}}"
    )
    # Of attention, one sentence is open and the others are thumbnails.
    rows = (
        () if page in OWN_DATA else batch.tokens[: 1 if "attention" in changes.values() else None]
    )
    dropped = {token for row in rows for token in row} - set(found["words"])
    faults = found["faults"] + [f"{word} is never drawn" for word in dropped]
    return [f"{page} {changes.get('case', '')} on a {screen}, {fault}" for fault in faults]


@pytest.mark.parametrize(
    ("language", "screens"),
    [
        ("en", "desk projector"),
        ("zh", "phone"),
        pytest.param("en", "phone", marks=pytest.mark.thorough),
        pytest.param("zh", "desk projector", marks=pytest.mark.thorough),
    ],
)
def test_every_picture_fits(arrive, server, language, screens):
    text, batch = TYPED[language]
    device = PHONE if "phone" in screens else {}
    visitor = arrive(server.url, language=language, reduced_motion="reduce", **device)
    visitor.open(v=3, seqs=text)
    faults = []
    for page, changes in CASES:
        visitor.page.evaluate(
            "(to) => window.seqvizAddress.change(...to)", [changes, url_path(page)]
        )
        visitor.settled()
        faults += faults_on(visitor, screens.split()[0], page, changes, batch)
        if "projector" in screens and not visitor.player.evaluate("(p) => p.matches('.figure')"):
            visitor.press("Projector view")
            expect(visitor.page.locator(".projector")).to_have_count(1)
            faults += faults_on(visitor, "projector", page, changes, batch)
            visitor.press("Projector view")
            expect(visitor.page.locator(".projector")).to_have_count(0)
    assert not faults, "\n".join(faults)
