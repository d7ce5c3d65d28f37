"""The code that the page shows is run, and must give the page's own numbers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.batch import Batch
from seqviz.lessons import pad
from seqviz.lessons.pad.run import embed
from seqviz.settings.table import Settings
from seqviz.tensors.torch_error import TorchInputError
from tests.batches import SENTENCES, batches, sides
from tests.lessons.helpers import run


@given(batches(least_length=0), st.booleans(), st.sampled_from([None, -1, 2.5]), sides)
def test_pad(batch, batch_first, value, side):
    chosen = Settings(batch_first=batch_first, padding_value=value, padding_side=side)
    ran, padding = run(pad.build(batch, chosen))
    assert_close((ran["padded"], ran["mask"]), (padding.padded, padding.mask))
    assert_close(ran["unpadded"], padding.unpadded())
    assert side == "left" or padding.round_trip_holds()


SPARSE, HUGE = Batch.of([[7, 30, 2], [9]]), Batch.of([[2**40, 3], [3]])
FRAMES = Batch.of([[[0.5, 1.0], [2.0, 3.0]], [[4.0, 5.0]]])


@pytest.mark.parametrize("v", [1, 2])
@pytest.mark.parametrize(
    ("batch", "value"),
    [(SENTENCES, None), (SENTENCES, 11), (SENTENCES, 2.5), (SPARSE, 5), (HUGE, -1), (FRAMES, -1)],
)
def test_what_was_really_padded_is_embedded(batch, value, v):
    chosen = Settings(v=v, padding_value=value, batch_first=False, padding_side="left")
    ran, padding = run(pad.build(batch, chosen.changed(zero_pad=True)))
    x = embed(padding, chosen.architecture)
    assert_close(x, ran["embedding"](padding.padded) if batch.is_integer else padding.padded)
    assert_close(x, ran["x"])
    assert x[~padding.mask].all(), "the zero-embedding switch is not on this page"


@pytest.mark.parametrize("value", [-1, -100, 12])
def test_an_id_without_a_row_gives_torchs_error_on_the_page_and_in_the_script(value, capsys):
    ran, padding = run(pad.build(SENTENCES, Settings(padding_value=value)))
    with pytest.raises(IndexError) as real:
        ran["embedding"](padding.padded)
    with pytest.raises(TorchInputError, match=f"rows 0 to 11, and so none for {value}") as shown:
        embed(padding, Settings().architecture)
    assert str(shown.value.torch_error) == f"IndexError: {real.value}"
    assert f"IndexError: {real.value}" in capsys.readouterr().out
