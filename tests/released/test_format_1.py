"""Links of format 1 open on their step, with their settings and their numbers.

format_1.json holds what commit 8fe9861 gave for each link. Add to it; never change it.
"""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
import torch

from seqviz.ui.contents import PAGES
from tests.running import listings, prose, scene, visit

RECORDED = json.loads(Path(__file__).with_name("format_1.json").read_text("utf-8"))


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
    return numbers(" ".join([drawn["svg"], *said, prose(app)]))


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
        found = torch.as_tensor(variables[name]).flatten().tolist()
        assert found == pytest.approx(values, abs=2e-4), name


def test_every_released_page_is_recorded():
    released = (
        "walkthrough why_pack pad pack lstm unpack masks dataloader batching mistakes practice"
    )
    assert {page_of(link) for link in RECORDED} == set(released.split()) <= PAGES.keys()


@pytest.mark.parametrize("link", ["/pack?v=1", "/pack?step=pack.4"])
def test_a_link_without_its_text_keeps_the_example_that_it_was_made_on(link):
    assert "batch_sizes=tensor([4, 3, 2, 1, 1])" in prose(opened(link))
