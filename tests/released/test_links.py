"""Links of earlier formats open on their step, with their settings and their numbers.

format_1.json holds what commit 8fe9861 gave for each link, and format_2.json what 5022daf gave. Add
to them; never change them.
"""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import torch

from seqviz.ui.contents import PAGES
from tests.pictures import markup
from tests.running import listings, prose, scene, visit

FORMAT_1, FORMAT_2 = (
    json.loads(Path(__file__).with_name(f"format_{n}.json").read_text("utf-8")) for n in (1, 2)
)
RECORDED = FORMAT_1 | FORMAT_2


def page_of(link):
    return urlsplit(link).path[1:] or "walkthrough"


def opened(link):
    return visit(page_of(link), **dict(parse_qsl(urlsplit(link).query)))


def numbers(markup):
    return set(re.findall(r"\d+(?:\.\d+)?", re.sub("<[^>]*>", " ", markup)))


def numbers_shown(app):
    drawn = scene(app)
    said = [*drawn["details"].values(), *(step["caption"] for step in drawn["steps"])]
    said += [" ".join(row) for inset in drawn.get("insets", ()) for row in inset["values"].values()]
    return numbers(" ".join([markup(drawn), *said, prose(app)]))


def script_variables(app):
    variables = {"__name__": "taken_away"}
    exec(listings(app)[-1], variables)
    return variables


@pytest.mark.parametrize("link", RECORDED)
def test_a_link_opens_whole(link):
    app, recorded = opened(link), RECORDED[link]
    assert "The link says" not in prose(app) and "in a format" not in prose(app)
    assert set(recorded["steps"]) <= {step["name"] for step in scene(app)["steps"]}
    assert set(recorded["numbers"]) <= numbers_shown(app)
    variables = script_variables(app) if recorded["script"] else {}
    for name, values in recorded["script"].items():
        found = (
            torch.as_tensor(getattr(variables[name], "logits", variables[name])).flatten().tolist()
        )
        assert found == pytest.approx(values, abs=2e-4), name


def test_every_released_page_is_recorded():
    released = (
        "walkthrough why_pack pad pack lstm unpack masks dataloader batching mistakes practice"
    )
    assert {page_of(link) for link in FORMAT_1} == set(released.split())
    added = {"generate", "concatenate", "audit"}
    assert {page_of(link) for link in FORMAT_2} == {*released.split(), *added} <= PAGES.keys()


@pytest.mark.parametrize("link", ["/pack?v=1", "/pack?step=pack.4"])
def test_a_link_without_its_text_keeps_the_example_that_it_was_made_on(link):
    assert "batch_sizes=tensor([4, 3, 2, 1, 1])" in prose(opened(link))


@pytest.mark.parametrize(
    ("link", "word", "is_trained"),
    [
        ("/why_pack?v=2", "Yes", False),
        ("/why_pack?gather=1", "Yes", False),
        ("/why_pack?lang=zh", "awful", True),
    ],
)
def test_only_a_link_with_no_settings_follows_the_newest_format(link, word, is_trained):
    app = opened(link)
    assert f">{word}<" in markup(scene(app))
    assert ("reviewer.npz" in listings(app)[-1]) == is_trained
