import re
import runpy

import pytest
import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

import seqviz
from scripts.serving import ROOT
from tests.tools.audit import zoo
from tests.tools.audit.test_models import marked

SAMPLES = zoo.samples_of(3, 1, 9, 6)
FRAMES = [torch.rand(n, 4, generator=torch.Generator().manual_seed(n)) + 0.1 for n in (2, 5, 3)]


def root_of_zero(m, ids, mask):
    x = m.embed(ids).square() * mask[..., None]
    scaled = x * m.norm.weight
    if m.fixed:
        scaled = scaled.masked_fill(~mask[..., None], 1)
    root = scaled.sqrt()  # backward_nan
    return torch.where(x > 0, root, 0).sum(1)


def masked_softmax(m, ids, mask):
    x = m.embed(ids)
    pairs = mask[:, None] & mask[..., None]
    scores = x @ x.mT + torch.zeros(pairs.shape).masked_fill(~pairs, -torch.inf)
    if m.fixed:
        scores = scores.masked_fill(~mask[..., None], 1)
    weights = scores.softmax(-1)  # backward_nan
    h = weights.masked_fill(~mask[..., None], 0) @ x
    return F.cross_entropy(m.head(h).mT, ids, ignore_index=0)


def padding_that_learns(m, ids, mask):
    """The pad row is 0 today, and will not be after one step."""
    x = F.embedding(ids, m.zeroed.weight)
    if m.fixed:
        x = x * mask[..., None]
    return m.head(x.sum(1))  # backward


@pytest.mark.parametrize("forward", [root_of_zero, masked_softmax, padding_that_learns])
def test_a_leak_in_the_backward_pass_is_named_by_its_forward_line(forward):
    model, collate = zoo.build((forward, zoo.pad, False))
    report = seqviz.audit(model, SAMPLES, collate_fn=collate)
    assert report.ok and "Not checked: gradients" in str(report).splitlines()[-1]

    report = seqviz.audit(model, SAMPLES, collate_fn=collate, gradients=True)
    assert [(leak.line, leak.kind) for leak in report.leaks] == marked(forward), report
    assert report.leaks[0].rows == [0, 1, 3] and "mask[..., None]" in report.leaks[0].fix

    def gradients(module, batches):
        module.zero_grad()
        for samples in batches:
            output = module(*collate(samples))
            (output.sum() * (1 if output.ndim else sum(map(len, samples)))).backward()
        return [each.grad for each in module.parameters()]

    fixed, _ = zoo.build((forward, zoo.pad, False), fixed=True)
    assert seqviz.audit(fixed, SAMPLES, collate_fn=collate, gradients=True).ok
    alone = gradients(model, [[sample] for sample in SAMPLES])
    torch.testing.assert_close(gradients(fixed, [SAMPLES]), alone, atol=1e-4, rtol=1e-4)


def test_a_custom_function_is_named_by_its_own_line():
    class Root(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            return x.sqrt()

        @staticmethod
        def backward(context, gradient):
            return gradient / (2 * context.saved_tensors[0].sqrt())

    def forward(m, ids, mask):
        return Root.apply(m.embed(ids).square() * mask[..., None])

    model, collate = zoo.build((forward, zoo.pad, False))
    report = seqviz.audit(model, SAMPLES, collate_fn=collate, gradients=True)
    assert [leak.operation for leak in report.leaks] == ["sqrt"]


NO_GRADIENT = {"last_column_padded_left", "loss_with_a_penalty"}  # classes, and a Python number


@pytest.mark.parametrize("name", zoo.SOUND)
def test_a_sound_model_has_sound_gradients(name):
    model, collate = zoo.build(zoo.SOUND[name])
    if name in NO_GRADIENT:
        with pytest.raises(seqviz.InputError, match="gradients cannot be compared"):
            seqviz.audit(model, SAMPLES, collate_fn=collate, gradients=True)
        return
    report = seqviz.audit(model, SAMPLES, collate_fn=collate, gradients=True)
    assert report.ok and "Checked: outputs and gradients" in str(report), report


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpoints_with_dropout_raise_no_false_alarm(reentrant):
    def forward(m, ids, mask):
        return checkpoint(lambda x: m.head(m.drop(x)), m.embed(ids), use_reentrant=reentrant)

    model, collate = zoo.build((forward, zoo.pad, True))
    assert seqviz.audit(model, SAMPLES, collate_fn=collate, gradients=True).ok


def test_a_gradient_that_is_returned_is_compared():
    weight = torch.ones(4, requires_grad=True)

    @torch.enable_grad()
    def total(x):
        loss = torch.where(x > 0, (x * weight).sqrt(), 0).sum()
        return torch.autograd.grad(loss, weight)[0].sum()

    report = seqviz.audit(total, FRAMES, collate_fn=lambda xs: pad_sequence(xs, True))
    assert [leak.operation for leak in report.leaks] == ["sqrt"] and "NaN" in str(report)


def summed_loss(model, samples):
    ids, _ = zoo.pad(samples)
    return F.cross_entropy(model.head(model.embed(ids)).mT, ids, ignore_index=0, reduction="sum")


def chunks(samples, size):
    return [samples[n : n + size] for n in range(0, len(samples), size)]


@pytest.mark.parametrize("size", [1, 2])
@pytest.mark.parametrize("divides_by", ["count", "constant"])
def test_accumulated_means_of_micro_batches_are_a_leak(size, divides_by):
    model, _ = zoo.build(zoo.LEAKY["total"])

    @torch.enable_grad()
    def step(samples):
        model.zero_grad()
        for part in (parts := chunks(samples, size)):
            mean = summed_loss(model, part) / sum(map(len, part))
            (mean / (len(parts) if divides_by == "count" else 4 // size)).backward()
        return model.head.weight.grad

    report = seqviz.audit(step, SAMPLES)
    assert [(leak.operation, leak.kind) for leak in report.leaks] == [("backward", "accumulation")]

    step(SAMPLES)
    found = torch.cat([p.grad.flatten() for p in model.parameters() if p.grad is not None])
    model.zero_grad()
    (summed_loss(model, SAMPLES) / sum(map(len, SAMPLES))).backward()
    right = torch.cat([p.grad.flatten() for p in model.parameters() if p.grad is not None])
    if divides_by == "count":
        assert f"{(found - right).norm() / right.norm():.1%} off" in str(report)


@pytest.mark.parametrize("size", [1, 2, 4])
def test_dividing_once_by_all_the_tokens_is_sound(size):
    model, _ = zoo.build(zoo.LEAKY["total"])

    def step(samples):
        for part in chunks(samples, size):
            (summed_loss(model, part) / sum(map(len, samples))).backward()

    assert seqviz.audit(step, SAMPLES, gradients=True).ok


def test_a_mean_of_micro_batches_means_is_never_ok_as_a_loss():
    model, _ = zoo.build(zoo.LEAKY["total"])

    def loss(samples):
        means = [summed_loss(model, part) / sum(map(len, part)) for part in chunks(samples, 2)]
        return sum(means) / len(means)

    try:
        assert not seqviz.audit(loss, SAMPLES).ok
    except seqviz.InputError as error:
        assert "compare" in str(error)


def test_the_recipe_in_the_docs_prints_what_they_show(capsys):
    with torch.random.fork_rng():
        runpy.run_path(str(ROOT / "examples" / "accumulation.py"))
    printed, docs = capsys.readouterr().out, (ROOT / "docs" / "audit.md").read_text("utf-8")
    assert re.search(r"is \d+\.\d% off", printed) and printed.endswith("True\n")
    assert printed.split("\n\n")[0] in docs


@pytest.mark.parametrize("name", ["leak_under_a_loss", "loss_on_padding"])
def test_a_training_step_runs_and_leaves_no_trace(name):
    def audit(fixed, **options):
        model, collate = zoo.build(zoo.LEAKY[name], fixed)
        model.head.bias.grad = kept = torch.ones(20)
        before = model.head.weight.detach().clone()
        optimizer = torch.optim.SGD(model.parameters(), lr=1)

        def step(ids, mask):
            optimizer.zero_grad()
            loss = model(ids, mask)
            (loss["loss"] if isinstance(loss, dict) else loss).backward()
            optimizer.step()

        report = seqviz.audit(step, SAMPLES, collate_fn=collate, **options)
        assert model.head.bias.grad is kept and kept.eq(1).all() and model.head.weight.grad is None
        assert model.head.weight.equal(before)
        return [(leak.line, leak.kind) for leak in report.leaks]

    with pytest.raises(seqviz.InputError, match="gradients=True"):
        audit(fixed=True)
    assert audit(fixed=False, gradients=True) == marked(zoo.LEAKY[name][0])
    assert audit(fixed=True, gradients=True) == []
