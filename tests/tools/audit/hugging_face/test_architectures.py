"""A dozen rows of docs/transformers.md, run again. `make architectures` runs them all."""

import pytest

pytest.importorskip("transformers")

from scripts.architectures.row import row_of
from scripts.architectures.table import line_of
from scripts.serving import ROOT

TABLE = (ROOT / "docs" / "transformers.md").read_text("utf-8").splitlines()
LEAKING_SIDES = {
    "llama": [],
    "bloom": [],
    "qwen2": [],
    "modernbert": [],
    "gpt2": ["left"],
    "bert": ["left"],
    "distilbert": ["left"],
    "roberta": ["left"],
    "fnet": ["right", "left"],
    "convbert": ["right", "left"],
    "nystromformer": ["right", "left"],
    "opt": [],
}


@pytest.mark.parametrize("name", LEAKING_SIDES)
def test_a_row_agrees_with_a_plain_comparison_and_with_the_table(name):
    row = row_of(name)
    assert {side.verdict for side in row.sides.values()} <= {"sound", "leak"}, row
    assert not any(side.is_false for side in row.sides.values()), row
    assert [key for key, side in row.sides.items() if side.verdict == "leak"] == LEAKING_SIDES[name]
    assert line_of(row) in TABLE
