import copy
import random
from dataclasses import dataclass

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, pad_sequence

import seqviz
from tests.tools.audit import zoo

SAMPLES = zoo.samples_of(3, 1, 6, 4)
FRAMES = [torch.randn(n, 8, generator=torch.Generator().manual_seed(n)) for n in (2, 5, 3)]


def audited(name, **options):
    model, collate = zoo.build((zoo.LEAKY | zoo.SOUND)[name])
    return seqviz.audit(model, SAMPLES, collate_fn=collate, **options)


def test_a_leak_has_its_place_its_rows_and_the_true_difference():
    model, collate = zoo.build(zoo.LEAKY["two_convolutions"])
    report = seqviz.audit(model, SAMPLES, collate_fn=collate)
    together = model(*collate(SAMPLES))
    apart = [
        (together[b, : len(x)] - model(*collate([x]))[0]).abs().max() for b, x in enumerate(SAMPLES)
    ]
    (leak,) = report.leaks
    assert (leak.operation, leak.module, leak.rows) == ("conv1d", "conv2", [0, 1, 3])
    assert leak.difference == pytest.approx(max(apart).item(), rel=1e-4)
    assert not report.ok and not report
    for said in ("3 of 4 samples", "Parts.conv2", "return m.conv2(h).mT", leak.fix[:20], "42%"):
        assert said in str(report)
    assert f"zoo.py:{leak.line} conv1d" in repr(report)


def test_tolerance_is_on_the_outputs():
    assert audited("two_convolutions", tolerance=10).ok
    assert not audited("two_convolutions", tolerance=1e-3).ok

    def faint(samples):
        x = pad_sequence(samples, True)
        return x[:, 0] + 1e-5 * x.mean(1)

    assert seqviz.audit(faint, FRAMES).ok
    assert [leak.operation for leak in seqviz.audit(faint, FRAMES, tolerance=1e-6).leaks] == [
        "mean"
    ]


@pytest.mark.parametrize("fails", [False, True])
def test_the_model_and_the_random_state_stay_as_they_were(fails):
    def step(m, ids, mask):
        m.calls += 1
        m.head.bias.add_(1).sub_(1.0)
        m.history.append(random.random() + np.random.rand() + torch.rand(1))
        m.norm.eval()
        h = m.batch_norm(m.drop(m.embed(ids)).mT)
        if fails and len(ids) == 1:
            raise KeyError("mine")
        return h

    def state():
        modes = [module.training for module in model.modules()]
        return modes, model.calls, len(model.history), random.getstate(), np.random.get_state()[2]

    model, collate = zoo.build((step, zoo.pad, True))
    model.calls, model.history = 0, []
    before, weights, generator = state(), copy.deepcopy(model.state_dict()), torch.get_rng_state()
    if fails:
        with pytest.raises(KeyError, match="mine"):
            seqviz.audit(model, SAMPLES, collate_fn=collate)
    else:
        assert not seqviz.audit(model, SAMPLES, collate_fn=collate).ok
    assert state() == before and torch.equal(torch.get_rng_state(), generator)
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert not nn.modules.module._global_forward_hooks and torch.is_grad_enabled()


def test_a_collate_may_sort_pack_and_change_its_samples():
    def collate(samples):
        samples.sort(key=len, reverse=True)
        return pack_sequence([x.mul_(2) for x in samples])

    kept = copy.deepcopy(FRAMES)
    assert seqviz.audit(nn.LSTM(8, 4, bidirectional=True), FRAMES, collate_fn=collate).ok
    torch.testing.assert_close(FRAMES, kept)


def test_outputs_may_be_records_arrays_and_text():
    @dataclass
    class Output:
        first: np.ndarray
        words: list
        other: object

    def model(x, last):
        words = [f"{value:.3f}" for value in x[:, last, 0].tolist()]
        return Output(x[:, 0].numpy(), words, object())

    def audit(last):
        return seqviz.audit(
            model, FRAMES, collate_fn=lambda xs: {"x": pad_sequence(xs, True), "last": last}
        )

    assert audit(0).ok and "Not compared: output['other']" in str(audit(0))
    assert [(leak.kind, leak.rows) for leak in audit(-1).leaks] == [("indexing", [0, 2])]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("wrap", [torch.jit.script, lambda m: torch.compile(m, backend="eager")])
def test_a_scripted_or_compiled_model_gets_the_right_verdict(wrap):
    def audit(*kernels):
        model = nn.Sequential(*(nn.Conv1d(8, 8, k, padding="same") for k in kernels))
        return seqviz.audit(wrap(model), FRAMES, collate_fn=lambda xs: pad_sequence(xs, True).mT)

    assert audit(3, 1).ok
    assert [leak.rows for leak in audit(3, 3).leaks] == [[0, 2]]


def padded(samples):
    return pad_sequence(samples, True)


@pytest.mark.parametrize(
    "model, samples, options, cause",
    [
        (padded, [FRAMES[0], FRAMES[0] + 1], {}, "one length"),
        (torch.sin, [FRAMES[0], FRAMES[0] + 1], {"collate_fn": padded}, "one length"),
        (
            torch.sin,
            FRAMES,
            {"collate_fn": lambda xs: padded([*xs, torch.ones(9, 8)])[:-1]},
            "fixed width",
        ),
        (lambda x: None, FRAMES, {"collate_fn": padded}, "No output could be lined up"),
        (lambda x: torch.zeros(7), FRAMES, {"collate_fn": padded}, "No output could be lined up"),
        (lambda x: x * torch.nan, FRAMES, {"collate_fn": padded}, "No output could be lined up"),
        (
            lambda x: x.sum().item() ** 2,
            FRAMES,
            {"collate_fn": padded},
            "No output could be lined up",
        ),
        (torch.rand_like, FRAMES, {"collate_fn": padded}, "random"),
        (padded, FRAMES[:1], {}, "2 to 64 samples"),
        (padded, iter(int, 1), {}, "2 to 64 samples"),
        (padded, {"x": FRAMES}, {}, "list of data set items"),
        (padded, FRAMES, {"tolerance": -1}, "`?tolerance"),
        ("model.pt", FRAMES, {}, "modules or functions"),
    ],
)
def test_what_cannot_be_compared_is_refused(model, samples, options, cause):
    with pytest.raises(seqviz.InputError, match=cause):
        seqviz.audit(model, samples, **options)


def test_too_many_activations_are_refused():
    with pytest.raises(seqviz.InputError, match="fewer or shorter samples"):
        audited("two_convolutions", max_memory=1000)


def test_the_layers_show_the_error_entering_and_spreading():
    layers = {layer.name: layer for layer in audited("three_in_a_row").layers}
    assert list(layers) == ["zeroed", "conv1", "conv2", "both", "mean", "head"]
    assert [name for name, layer in layers.items() if layer.leak] == ["conv2", "both", "mean"]
    is_wrong = {name: [e > 0 for e in layer.errors[0]] for name, layer in layers.items()}
    assert is_wrong["conv1"] == [False] * 3 and is_wrong["conv2"] == [False, False, True]
    assert is_wrong["both"] == [True] * 3 and is_wrong["head"] == [True]
    assert not any(error for layer in layers.values() for error in layer.errors[2])
