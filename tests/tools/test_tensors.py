"""All public functions take tensors and lengths alike."""

import re

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from seqviz import InputError, check, plan_batches, show, trace
from seqviz.draw.shapes import number

PADDED = torch.tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])
LENGTHS = [2, 1, 3]
pytestmark = pytest.mark.filterwarnings("ignore:.*(nested tensors|quantize)")


@pytest.mark.parametrize(
    "lengths",
    [
        np.array(LENGTHS[::-1])[::-1],
        np.array(LENGTHS, ">u2"),
        np.array(LENGTHS, np.uint64),
        np.array(LENGTHS, object),
        pd.Series(LENGTHS, index=[9, 5, 7]),
        pd.Series(LENGTHS, dtype="Int64"),
        pd.Index(LENGTHS),
        list(torch.tensor(LENGTHS)),
        torch.tensor([2.0, 1.0, 3.0], requires_grad=True),
        *(torch.tensor(LENGTHS).to(each) for each in (torch.uint8, torch.uint32, torch.bfloat16)),
    ],
)
def test_every_form_of_lengths(lengths):
    drawn = show(PADDED, lengths, batch_first=True).to_svg()
    assert drawn == show(PADDED, LENGTHS, batch_first=True).to_svg()
    found = check(PADDED, lengths, batch_first=True, enforce_sorted=False, padding_value=0)
    is_reversed = isinstance(lengths, np.ndarray) and lengths.strides[0] < 0  # torch refuses it
    assert [each.code for each in found] == ["lengths_reversed"] * is_reversed
    assert list(plan_batches(lengths, "sorted", batch_size=3)) == [[1, 0, 2]]


@pytest.mark.parametrize(
    "lengths",
    [
        "213",
        pd.Series([2, None, 3], dtype="Int64"),
        pd.Series(["2", "1", "3"]),
        {2, 1, 3},
        torch.tensor(LENGTHS).to_sparse(),
        torch.tensor(LENGTHS).to(torch.complex64),
    ],
)
def test_what_is_not_lengths(lengths):
    for call in (show, lambda _, n: plan_batches(n, "sorted", batch_size=3)):
        with pytest.raises(InputError, match=r"(?i)length"):
            call(PADDED, lengths)


@pytest.mark.parametrize(
    "padded",
    [
        PADDED.float().to(torch.float8_e4m3fn),
        PADDED.to(torch.uint16),
        PADDED.to(torch.uint64),
        PADDED.bfloat16(),
    ],
)
def test_dtypes_that_torch_can_hardly_compute_on(padded):
    plain = PADDED.float() if padded.is_floating_point() else PADDED
    for form in (lambda x: (x, LENGTHS), lambda x: (list(x),)):
        drawn, expected = (show(*form(x), batch_first=True).to_svg() for x in (padded, plain))
        assert drawn == expected
    [finding] = check(padded, [2, 2, 3], batch_first=True, enforce_sorted=False, padding_value=0)
    assert finding.code == "padding_packed"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (torch.ones(2, 2).to_sparse(), "to_dense"),
        (torch.ones(2, 2, dtype=torch.complex64), "complex"),
        (torch.ones(2, 2, device="meta"), "meta"),
    ],
)
def test_data_that_cannot_be_read_says_what_to_do(data, cause):
    packed = PackedSequence(data, torch.tensor([1, 1]))
    for arguments in ([[data]], [data, [2, 2]], [packed], [{"input_ids": data}]):
        with pytest.raises(InputError, match=cause):
            show(*arguments)
    with pytest.raises(InputError, match=cause):
        trace(nn.GRU(2, 2), packed)


def test_tables_columns_and_nested_tensors_are_their_values():
    rows = [[[0.5, 1.0], [2.0, -3.0]], [[4.0, 5.0]]]
    tables = [pd.DataFrame(row, columns=["speed", "height"]) for row in rows]
    nested = torch.nested.nested_tensor(rows, layout=torch.jagged)
    for x in (tables, nested, pd.Series(rows), [np.array(row[::-1])[::-1] for row in rows]):
        assert show(x).to_svg() == show(rows).to_svg()
    assert show(pd.Series(["cats nap", "Yes"])).to_svg() == show(["cats nap", "Yes"]).to_svg()
    assert show([pd.Series(["cats", "nap"])]).to_svg() == show(["cats nap"]).to_svg()
    with pytest.raises(InputError, match="numeric columns"):
        show([tables[0].assign(place="here")])


def test_a_real_batch_gets_an_overview_with_its_true_numbers():
    torch.manual_seed(0)
    x, lengths, rnn = torch.randn(64, 200, 300), torch.randint(20, 201, (64,)), nn.GRU(300, 4)
    lengths[9] = 200
    packed = pack_padded_sequence(x, lengths, True, enforce_sorted=False)
    for figure in (show(x, lengths, batch_first=True), show(packed)):
        svg = figure.to_svg()
        assert "64 × 200" in svg and re.search(rf"N={len(packed.data)}, F=300", svg)
    assert number(rnn(packed)[1][0, 0, 0].item()) in show(packed, rnn=rnn).to_html()

    ids = {"input_ids": torch.ones(256, 512).long(), "attention_mask": torch.ones(256, 512).long()}
    assert "B=256, T=512" in show(ids).to_svg()
    with pytest.raises(InputError, match="one batch"):
        show([[1]] * 5_000)
