import ast
import re

import pytest

from seqviz.batch import Batch
from seqviz.draw.export import to_html
from seqviz.lessons import pack
from seqviz.listings.source import source_of
from seqviz.messages import code_in, remarks_in
from seqviz.settings.table import Settings
from tests.lessons.every_lesson import NAMES, built


def program(code):
    """What runs: the syntax tree without its docstrings."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


def in_english(code):
    return [remark for remark in remarks_in(code) if not re.search("[一-龥]", remark)]


@pytest.mark.parametrize("name", NAMES)
def test_every_comment_is_translated_and_the_program_is_the_same(name):
    """One that is missed holds an f-string's value, or its function is not in messages.SHOWN."""
    for lesson in built(name):
        for code in (lesson.script, source_of(*lesson.by_hand)):
            assert in_english(code_in(code, "zh")) == []
            assert program(code_in(code, "zh")) == program(code)
        assert in_english("\n".join(lesson.scene.payload("zh", is_narrow=False)["code"])) == []


def test_a_users_text_is_left_alone():
    tokens = ["# 0 is <pad>", '"""Pad, then pack."""', "it's # Wrong", "\\", "'\" # Right"]
    lesson = pack.build(Batch.of([tokens, ["# Wrong"]]), Settings())
    chinese = code_in(lesson.script, "zh")
    assert repr(tokens) in chinese and "# 0 是 <pad>" in chinese
    assert program(chinese) == program(lesson.script)
    assert "# 0 是 &lt;pad&gt;" in to_html(lesson.scene.as_json("zh"), "zh", lesson.script)
