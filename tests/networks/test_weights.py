"""A row's numbers depend on that row and the seed, and on nothing else that is typed."""

import pytest
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.lessons import masks, unpack
from seqviz.settings.table import LINK_FORMAT, Settings

EDITS = [
    ([["the", "cat"], ["Yes"]], [["the", "cat"], ["Aha", "a", "new", "word"], ["zebra"]]),
    ([[12, 7], [19]], [[12, 7], [3, 10986, 5], [1]]),
]


@pytest.mark.parametrize("texts", EDITS)
@pytest.mark.parametrize("cell", ["lstm", "gru", "rnn"])
def test_an_untouched_row_keeps_its_state(texts, cell):
    settings = Settings(cell=cell, layers=2, bidirectional=True, h0=True, hidden=8)
    before, after = (unpack.build(Batch.of(rows), settings).result.h_n[:, 0] for rows in texts)
    assert_close(before, after)
    reseeded = unpack.build(Batch.of(texts[0]), settings.changed(seed=1)).result.h_n[:, 0]
    assert (before - reseeded).abs().max() > 0.1


@pytest.mark.parametrize("texts", EDITS)
@pytest.mark.parametrize("case", ["mean", "max", "conv", "attention", "loss"])
def test_an_untouched_row_keeps_its_masked_result(texts, case):
    results = [masks.build(Batch.of(rows), Settings(v=2, case=case)).result for rows in texts]
    assert_close(*(result.masked[0, :2] for result in results))


def test_a_format_1_link_keeps_its_weights_until_its_text_is_edited():
    old = Settings(v=1)
    assert old.changed(hidden=5, seqs=old.seqs).architecture.one_stream
    assert old.changed(seqs="new words").v == LINK_FORMAT
