import csv
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence

import seqviz
from seqviz.batch import Batch
from seqviz.draw.shapes import number
from seqviz.lessons import lstm
from seqviz.lessons.lstm.charts import sequence_heatmap
from seqviz.lessons.lstm.table import trace_csv
from seqviz.settings.table import Settings

ROWS = [[4, 5], [7], [1, 2, 3]]
PADDED = torch.tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])


def texts(figure):
    root = ElementTree.fromstring(figure.to_svg())
    return [element.text for element in root.iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (([torch.tensor(row) for row in ROWS],), {}),
        (([np.array(row) for row in ROWS],), {}),
        ((PADDED, [2, 1, 3]), {"batch_first": True}),
        ((PADDED.T, torch.tensor([2, 1, 3])), {}),
        ((pack_sequence([torch.tensor(row) for row in ROWS], enforce_sorted=False),), {}),
    ],
)
def test_every_form_of_a_batch_gives_the_same_picture(arguments, options):
    assert texts(seqviz.show(*arguments, **options)) == texts(seqviz.show(ROWS))


def test_tokens_and_strings():
    assert {"<s>", "cat"} <= set(texts(seqviz.show([["<s>", "cat"], ["Yes"]])))
    assert "nap" in texts(seqviz.show(["cats nap", "Yes"]))
    assert "g" in texts(seqviz.show(["fig", "plum"]))


@pytest.mark.filterwarnings("ignore:LSTM with projections")
@pytest.mark.parametrize("rnn", [nn.GRU(2, 3).double(), nn.LSTM(2, 40, 2, proj_size=2)])
def test_the_users_module_is_traced_and_nothing_is_changed(rnn):
    torch.manual_seed(0)
    rnn.reset_parameters()
    sequences = [
        torch.randn(n, 2, dtype=rnn.weight_ih_l0.dtype, requires_grad=True) for n in (2, 3)
    ]
    before = [sequence.clone() for sequence in sequences]
    state = rnn(pack_sequence(sequences, enforce_sorted=False))[1]
    h_n = state[0] if isinstance(state, tuple) else state
    vector = ", ".join(number(value) for value in h_n[-1, 0].tolist())
    assert json.dumps(vector).strip('"') in seqviz.show(sequences, rnn=rnn)._repr_html_()
    assert all(map(torch.equal, before, sequences)) and rnn.training


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((PADDED,), {}, "needs its lengths"),
        ((PADDED, [2, 1, 9]), {"batch_first": True}, "9"),
        (([[1], []],), {}, "empty"),
        (([],), {}, "nothing to draw"),
        (([1, 2],), {}, "Sequence 0 must be a list"),
        ((None,), {}, "NoneType"),
        ((ROWS,), {"rnn": nn.LSTM(4, 2)}, "Embed token ids first"),
        (([torch.zeros(2, 3), torch.zeros(2, 4)],), {}, "width 4"),
    ],
)
def test_bad_calls_name_the_cause(arguments, options, cause):
    with pytest.raises(seqviz.InputError, match=cause):
        seqviz.show(*arguments, **options)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_show_draws_the_pages_network_and_leaves_no_trace(mode):
    with mode():
        rnn, sequences = nn.LSTM(2, 3).half(), [torch.ones(2, 2), torch.ones(3, 2)]
        before = torch.get_rng_state()
        svg = seqviz.show(sequences, rnn=rnn).to_svg()
    assert 'data-kind="cell"' in svg and "data-echo" in svg
    assert torch.equal(before, torch.get_rng_state()) and rnn.weight_ih_l0.grad is None


def test_the_public_api_does_not_import_streamlit():
    code = (
        "import sys, seqviz; from seqviz import *; show([[1]]); print('streamlit' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_tokens_stay_text_in_the_csv_and_in_plotly():
    traced = lstm.build(Batch.of([["=1+1", "<s>", "@x", "好"]]), Settings(hidden=1)).result
    text = trace_csv(traced.packing.batch, Settings(hidden=1)).decode("utf-8-sig")
    tokens = [row["token"] for row in csv.DictReader(io.StringIO(text))]
    assert tokens == ["'=1+1", "<s>", "'@x", "好"]
    chart = sequence_heatmap(traced, traced.passes[0], "h", 0, "en")
    assert chart.layout.xaxis.ticktext[1] == "&lt;s&gt;"
