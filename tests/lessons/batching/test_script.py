import runpy

import numpy as np
import pytest

from seqviz import plan_batches
from seqviz.batch import InputError
from seqviz.lessons.batching.distribution import Generated, text_like
from seqviz.lessons.batching.run import KEYS, compare
from seqviz.lessons.batching.script import LENGTHS_FILE, lengths_file, plan_code

SOURCES = {
    "text": Generated("text", 200, seed=4),
    "speech": Generated("speech", 100, seed=5),
    "few": np.array([3, 0, 7, 2, 2, 9, 1, 4, 4, 6]),
    "many": text_like(400, 1),
    "huge": np.array([10**10, 5, 3 * 10**9]),
    "empty": np.array([0]),
}


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("name", SOURCES)
def test_the_script_counts_the_pages_figures(key, name, tmp_path, capsys):
    source = SOURCES[name]
    lengths = source.lengths() if isinstance(source, Generated) else source
    comparison = compare(lengths, batch_size=8, pool_batches=3, seed=7)
    code = plan_code(comparison, key, source)
    assert code.needs_file == (name == "many")
    if code.needs_file:
        (tmp_path / LENGTHS_FILE).write_bytes(lengths_file(lengths))
    (tmp_path / "plan.py").write_text(code.script, encoding="utf-8")

    names = runpy.run_path(str(tmp_path / "plan.py"), run_name="__main__")
    figures = comparison.figures[key]
    assert (names["real"], names["cells"]) == (figures.real_cells, figures.padded_cells)
    if key in ("random", "sorted", "bucketed"):
        plan = plan_batches(lengths, key, batch_size=8, pool_batches=3, seed=7)
        plan.set_epoch(2)
        assert names["plan"](2) == list(plan)
    assert capsys.readouterr().out.splitlines() == [
        f"batches: {figures.batches}",
        f"padding: {figures.padding_share:.1%}",
        f"largest batch: {figures.largest_batch} cells",
    ]


def test_the_lengths_file_holds_every_length_in_order():
    lengths = text_like(25_000, 0)
    assert list(map(int, lengths_file(lengths).splitlines())) == lengths.tolist()


def test_a_failed_strategy_has_no_script():
    lengths = np.array([9])
    with pytest.raises(InputError, match="cannot fit"):
        plan_code(compare(lengths, batch_size=1, max_cells=2), "budget", lengths)
