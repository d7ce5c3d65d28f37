import re
from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from seqviz.batch import Batch
from seqviz.settings.table import DEFAULTS
from seqviz.ui import links
from seqviz.ui.contents import PAGES, url_path
from seqviz.ui.lecture import PLANS, neighbours

DOC = (Path(__file__).parents[2] / "docs" / "lesson-plan.md").read_text("utf-8")
PROJECTED = {"v": "3", "view": "projector", "hide": "1"}


def test_the_tables_of_the_doc_are_the_plans():
    tables = re.findall(r"(?m)(?:^\| \d.*\n)+", DOC)
    for table, plan in zip(tables, PLANS.values(), strict=True):
        opened = [urlsplit(re.search(r"\]\((.*?)\)", row)[1]) for row in table.splitlines()]
        assert [(link.path, dict(parse_qsl(link.query))) for link in opened] == [
            (f"/{url_path(stop.page)}", PROJECTED | links.written(stop.settings)) for stop in plan
        ]


def test_the_doc_counts_the_clicks_of_the_transformer_lessons():
    batch, clicks = Batch.of([line.split() for line in DEFAULTS.seqs.splitlines()]), []
    for stop in PLANS["transformers"][:3]:
        build = import_module(f"seqviz.lessons.{stop.page}").build
        steps = build(batch, DEFAULTS.changed(**stop.settings)).scene.steps
        clicks.append(sum(1 + bool(step.question) for step in steps if not step.is_passing))
    assert list(map(int, re.findall(r"\| (\d+) clicks", DOC))) == clicks
    assert f"{sum(clicks)} in the three" in DOC


@pytest.mark.parametrize("side", ["next", "previous"])
@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_a_clicker_meets_every_stop_with_the_rooms_sentences(plan, side):
    first, *others = plan if side == "next" else plan[::-1]
    room = DEFAULTS.changed(seqs="our own\nwords")
    page, settings = first.page, room.changed(**first.settings)
    for stop in others:
        move = neighbours(page, settings)[side]
        values, complaints = links.read_values(move["changes"])
        page, settings = stop.page, settings.changed(**values)
        assert page in PAGES and move["path"] == url_path(page) and not complaints
        assert settings == room.changed(**stop.settings)
    assert side not in neighbours(page, settings)
