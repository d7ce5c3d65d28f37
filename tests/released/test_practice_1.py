"""A practice link of format 1 keeps its question.

practice_1.json holds the released prompt, batch and answer of each link. Never change it.
"""

import json
from pathlib import Path
from urllib.parse import parse_qsl

from seqviz.lessons import practice
from seqviz.ui.links import from_query

RECORDED = json.loads(Path(__file__).with_name("practice_1.json").read_text("utf-8"))


def test_each_link_gives_its_released_question():
    for query, recorded in RECORDED.items():
        settings, _ = from_query(dict(parse_qsl(f"v=1&{query}")))
        asked = practice.build(settings).result
        rows = [list(row) for row in asked.batch.values]
        assert [asked.prompt.text(), rows, list(asked.answer)] == recorded, query
