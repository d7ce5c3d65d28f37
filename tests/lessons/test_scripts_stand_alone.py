import ast
import sys

import pytest

from tests.lessons.every_lesson import NAMES, built


def imported(script):
    for node in ast.walk(ast.parse(script)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if hasattr(node, "module") else [n.name for n in node.names]
            yield from (name.partition(".")[0] for name in names)


@pytest.mark.parametrize("name", NAMES)
def test_a_pages_script_needs_only_torch(name):
    """Each lesson's own tests run its script. A plan's figures follow from NumPy's shuffle,
    and trained weights are in its format."""
    for lesson in built(name):
        allowed = {"torch", "numpy"} if name == "batching" or lesson.files else {"torch"}
        assert set(imported(lesson.script)) - sys.stdlib_module_names == allowed
