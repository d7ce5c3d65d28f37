"""A program written against docs/api.md, with the results of the first release."""

import inspect
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence
from torch.utils.data import DataLoader

import seqviz

LENGTHS = [3, 1, 5, 2, 8, 4, 4]
PARAMETERS = {
    "read": "source * format=None column=None header=None unit=None batch_first=None "
    "padding_value=None frame_rate=None",
    "show": "x lengths=None * batch_first=False rnn=None",
    "trace": "rnn packed hx=None",
    "check": "padded lengths * batch_first=False enforce_sorted=True padding_value=None",
    "measure": "loader * batches=None",
    "plan_batches": "lengths strategy * batch_size=None max_cells=None pool_batches=100 "
    "drop_last=False seed=0",
}
PLANS = {
    "random": [[4, 1, 6], [5, 2, 0], [3]],
    "sorted": [[1, 3, 0], [5, 6, 2], [4]],
    "bucketed": [[6, 5, 2], [4], [1, 3, 0]],
    "budget": [[2], [0, 3, 1], [6, 5], [4]],
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_arguments_keep_their_names_places_and_defaults(name):
    found = inspect.signature(getattr(seqviz, name)).parameters.values()
    written = {p: p.name if p.default is p.empty else f"{p.name}={p.default}" for p in found}
    by_place, _, by_name = PARAMETERS[name].partition("*")
    placed = [text for p, text in written.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
    assert placed[: len(by_place.split())] == by_place.split()
    assert set(by_name.split()) <= set(written.values())


def test_read(tmp_path):
    typed = seqviz.read("cats nap\nYes")
    assert (typed.lengths, list(typed.sequences)) == ([2, 1], [["cats", "nap"], ["Yes"]])
    path = tmp_path / "train.csv"
    path.write_text("id,text\n1,fig\n2,plum\n")
    assert seqviz.read(path, column="text", header=True, unit="char").lengths == [3, 4]
    assert seqviz.read("tensor([5, 3])").sequences is None
    padded = seqviz.read("tensor([[4, 5, 0], [7, 0, 0]])")
    assert padded.lengths == [2, 1] and isinstance(padded.notes[0], str)
    with pytest.raises(ValueError, match="empty") as caught:
        seqviz.read("")
    assert isinstance(caught.value, seqviz.InputError)


def test_trace_and_show():
    rnn = nn.RNN(1, 1, nonlinearity="relu", bias=False)
    nn.init.constant_(rnn.weight_ih_l0, 1)
    nn.init.constant_(rnn.weight_hh_l0, 10)
    rows = [torch.tensor(row)[:, None] for row in ([4.0, 5.0], [7.0], [1.0, 2.0, 3.0])]
    packed = pack_sequence(rows, enforce_sorted=False)

    traced = seqviz.trace(rnn, packed, torch.zeros(1, 3, 1))
    assert traced.h_n.flatten().tolist() == [45, 7, 123] and traced.c_n is None
    assert traced.output.data.flatten().tolist() == [1, 4, 7, 12, 45, 123]
    assert not traced.h_n.requires_grad
    frame = traced.to_frame()
    assert list(frame.columns) == ["layer", "direction", "t", "sequence", "unit", "h"]
    assert frame[frame.sequence == 2].h.tolist() == [1, 12, 123]

    for figure in (seqviz.show(["cats nap", "Yes"]), seqviz.show(packed, rnn=rnn)):
        assert figure.to_html().startswith("<!doctype html>") and "<script" in figure._repr_html_()
        assert ElementTree.fromstring(figure.to_svg()).tag.endswith("svg")
    assert "123" in figure.to_svg()


def test_check():
    padded = torch.tensor([[4, 5, 0], [7, 0, 0]])
    assert seqviz.check(padded, [2, 1], batch_first=True, padding_value=0) == []
    [finding] = seqviz.check(padded, [2, 2], batch_first=True, padding_value=0)
    assert (finding.code, finding.severity, list(finding.rows)) == (
        "padding_packed",
        "suspect",
        [1],
    )
    assert isinstance(finding.cause, str) and isinstance(finding.fix, str)


@pytest.mark.parametrize("strategy", PLANS)
def test_a_seed_and_an_epoch_keep_their_plan(strategy):
    size = {"max_cells": 9} if strategy == "budget" else {"batch_size": 3}
    plan = seqviz.plan_batches(LENGTHS, strategy, seed=5, **size)
    plan.set_epoch(2)
    drawn = [batch.tolist() for batch in DataLoader(range(len(LENGTHS)), batch_sampler=plan)]
    assert drawn == PLANS[strategy] and len(plan) == len(drawn)


def test_the_command():
    usage = subprocess.check_output([sys.executable, "-m", "seqviz.cli", "--help"], text=True)
    assert "--server.port" in usage
