"""What people already hold, what they may let pass, and the forms that a report takes."""

import io
import json

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader, IterableDataset

import seqviz
from seqviz.tools.audit import progress
from tests.tools.audit import zoo
from tests.tools.audit.test_models import marked

SAMPLES = zoo.samples_of(3, 1, 6, 4)


def audited(name, samples=SAMPLES, width=8, **options):
    model, collate = zoo.build((zoo.LEAKY | zoo.SOUND)[name], width=width)
    return seqviz.audit(model, samples, collate_fn=collate, **options)


class Stream(IterableDataset):
    def __iter__(self):
        while True:
            yield from zoo.samples_of(4, 4, 9, 4, 2)


@pytest.mark.parametrize("dataset", [zoo.samples_of(*[5] * 30, 9, 5, 2), Stream()])
def test_a_loader_gives_its_collate_and_items_of_very_unequal_length(dataset):
    model, collate = zoo.build(zoo.LEAKY["total"])
    report = seqviz.audit(model, DataLoader(dataset, batch_size=2, collate_fn=collate))
    assert [leak.operation for leak in report.leaks] == ["sum"]
    assert "lengths 2 to 9" in str(report) and "of the data set" in str(report)


@pytest.mark.parametrize(
    "allow, allowed",
    [
        ("conv2", [True, False, False]),
        (["Parts.conv*", "both"], [True, True, False]),
        ([f"zoo.py:{line}" for line, _ in marked(zoo.LEAKY["three_in_a_row"][0])], [True] * 3),
        (["audit/zoo.py:*"], [True] * 3),
        (["conv", "zoo.py:1"], [False] * 3),
    ],
)
def test_allowed_leaks_are_listed_and_hide_no_others(allow, allowed):
    report = audited("three_in_a_row", allow=allow)
    assert [leak.allowed for leak in report.leaks] == allowed
    assert report.ok == all(allowed) and str(report).count("(allowed)") == sum(allowed)


def test_gradients_behind_an_allowed_leak_are_not_called_ok():
    with pytest.raises(seqviz.InputError, match="cannot tell"):
        audited("two_convolutions", allow="conv2", gradients=True)


@pytest.mark.parametrize(
    "extra",
    [
        lambda x: torch.zeros(len(x) ** 2),
        lambda x: x.sum() * torch.nan,
        lambda x: float(x.sum()) ** 2,
    ],
)
def test_no_ok_while_one_output_is_not_compared(extra):
    def model(x):
        return {"first": x[:, 0], "extra": extra(x) if len(x) > 1 else extra(x.repeat(7, 1))}

    with pytest.raises(seqviz.InputError, match=r"cannot compare output\['extra'\]"):
        seqviz.audit(model, SAMPLES, collate_fn=lambda xs: pad_sequence(xs, True).float())


@pytest.mark.parametrize(
    "options", [{"alone": 3}, {"gradients": "yes"}, {"allow": [3]}, {"max_memory": "2 GB"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(seqviz.InputError, match=next(iter(options))):
        audited("total", **options)


def test_a_report_is_json_and_a_page():
    report = audited("nan_times_zero")
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    (leak,) = data["leaks"]
    assert data["ok"] is False and data["checked"] == str(report).splitlines()[-1]
    assert (leak["line"], leak["rows"], leak["difference"]) == (
        report.leaks[0].line,
        [0, 1, 3],
        None,
    )
    page = report.to_html()
    assert (
        page.startswith("<!doctype html>") and "seqviz-scene" in page and leak["fix"][:12] in page
    )


def test_texts_that_differ_are_shown_as_text():
    def decoded(ids, mask):
        return [f"<b>{word}" for word in ids[:, -1].tolist()]

    report = seqviz.audit(decoded, SAMPLES, collate_fn=zoo.pad)
    assert f"Sample 0 gets '<b>0' in the batch, and '<b>{SAMPLES[0][-1]}' alone" in str(
        report.summary
    )
    assert "<b>" not in report.to_html()


def test_a_huge_difference_is_a_readable_figure():
    def model(ids, mask):
        return ids.float().masked_fill(~mask, torch.finfo(torch.float32).min)[:, -1]

    assert "by up to 3.4e+38." in str(seqviz.audit(model, SAMPLES, collate_fn=zoo.pad))


@pytest.mark.parametrize("name", ["three_in_a_row", "unmasked_encoder", "written_in_place"])
def test_folded_activations_give_the_same_leaks(name):
    samples = zoo.samples_of(30, 4, 9, 12)
    whole = audited(name, samples, 256)
    limit = {"three_in_a_row": 5e5, "unmasked_encoder": 8e5, "written_in_place": 2.5e5}[name]
    folded = audited(name, samples, 256, max_memory=limit)
    assert [(leak.line, leak.rows) for leak in folded.leaks] == [
        (leak.line, leak.rows) for leak in whole.leaks
    ]
    for one, other in zip(folded.leaks, whole.leaks, strict=True):
        assert one.difference == pytest.approx(other.difference, rel=1e-4)
    assert [layer.errors for layer in folded.layers] != [layer.errors for layer in whole.layers]


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_shows_only_in_a_terminal_and_is_cleared(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    audited("total")
    assert ("recording 2 of 4 alone" in stream.getvalue()) == is_terminal
    assert stream.getvalue().split("\r")[-1] == "\x1b[K" * is_terminal


def test_padding_in_a_loss_shows_even_where_its_value_is_a_sound_one():
    def loss(ids, mask):
        logits = torch.zeros(*ids.shape, 20) + 1e-6 * ids.sum(1)[:, None, None] * torch.arange(20)
        return torch.nn.functional.cross_entropy(logits.mT, ids * 0)

    (leak,) = seqviz.audit(loss, SAMPLES, collate_fn=zoo.pad).leaks
    assert leak.operation == "cross_entropy" and leak.difference < 1e-4


def test_tags_and_objects_that_hold_tensors_are_compared():
    class Result:
        def __init__(self, steps):
            self.layers = [steps]

    def tagger(ids, mask):
        return [[f"tag {word}" for word in row] for row in ids.tolist()]

    def hidden_away(ids, mask):
        return ids, Result(ids.float().mean(1))

    assert seqviz.audit(tagger, SAMPLES, collate_fn=zoo.pad).ok
    assert not seqviz.audit(hidden_away, SAMPLES, collate_fn=zoo.pad).ok
