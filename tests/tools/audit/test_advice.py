"""A fix must give each sample what the original model gives it alone, or not be offered."""

import pytest
import torch
import torch.nn.functional as F

import seqviz
from seqviz.tools.audit.outputs import tensors_in
from tests.tools.audit import zoo

SAMPLES = zoo.samples_of(3, 1, 6, 4)
PARTS, _ = zoo.build(zoo.LEAKY["total"])
# Alone these are wrong too: a softmax over one row, a mask that hides everything, time for batch.
WRONG_ALONE = {"wrong_dim", "inverted_mask", "forgotten_batch_first"}


def first_tensor(output):
    found = next(tensors_in(output), None)
    return torch.tensor(output) if found is None else found


@pytest.mark.parametrize("name", sorted(zoo.LEAKY.keys() - WRONG_ALONE))
@torch.no_grad()
def test_a_fixed_model_gives_each_sample_what_the_original_gives_it_alone(name):
    """With `test_models.py`, by which the fixed model gives the same in a batch as alone."""
    (original, collate), (fixed, _) = (zoo.build(zoo.LEAKY[name], each) for each in (False, True))
    for model in (original, fixed):
        model.eval().batch_norm.train()
    for sample in (each for each in SAMPLES if len(each) > 1):
        found, right = (first_tensor(model(*collate([sample]))) for model in (fixed, original))
        torch.testing.assert_close(found, right)


def last_by_length(x, mask):
    return x[torch.arange(len(x)), mask.sum(1) - 1]


# What leaks, on which side, and what follows the line that the fix is about.
@pytest.mark.parametrize(
    "leaky, collate, rest",
    [
        (last_by_length, zoo.pad_left, None),
        (lambda x, mask: x[:, -1], zoo.pad, None),
        (lambda x, mask: x[:, 0], zoo.pad_left, None),
        (lambda x, mask: x.mean(1), zoo.pad_left, None),
        (lambda x, mask: x.mT.mean(2), zoo.pad, None),
        (lambda x, mask: x.transpose(0, 1).mean(0), zoo.pad, None),
        (lambda x, mask: x.mT.amin(-1), zoo.pad, lambda x: x.amin(-1)),
        (lambda x, mask: x.logsumexp(1), zoo.pad, lambda x: x.logsumexp(1)),
        (lambda x, mask: x.mT.sum(2), zoo.pad, lambda x: x.sum(2)),
        (lambda x, mask: (x @ x.mT).softmax(-1), zoo.pad, lambda x: x.softmax(-1)),
        (lambda x, mask: PARTS.conv1(x.mT), zoo.pad, PARTS.conv1),
        (lambda x, mask: F.max_pool1d(x.mT, 3, 1, 1), zoo.pad, lambda x: F.max_pool1d(x, 3, 1, 1)),
    ],
)
@torch.no_grad()
def test_the_code_in_a_fix_runs_as_written(leaky, collate, rest):
    def model(ids, mask):
        return leaky(PARTS.embed(ids), mask)

    (leak,) = seqviz.audit(model, SAMPLES, collate_fn=collate).leaks
    code = next(run for run, is_code in leak.advice.fix.parts() if is_code and "x" in run)

    class GivenTo(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            if func.__name__.strip("_") == leak.operation and args[0].ndim == 3:
                names["x"] = args[0]
            return func(*args, **kwargs or {})

    ids, mask = collate(SAMPLES)
    names = {"torch": torch, "mask": mask}
    with GivenTo():
        model(ids, mask)
    fixed = eval(code.removeprefix("x = "), names)
    fixed = rest(fixed) if rest else fixed
    for b, sample in enumerate(SAMPLES):
        alone = model(*collate([sample]))[0]
        torch.testing.assert_close(fixed[b][tuple(map(slice, alone.shape))], alone)


def seeded_noise(x):
    return x + torch.randn(x.shape, generator=torch.Generator().manual_seed(0))


def globally_seeded_noise(x):
    torch.manual_seed(0)
    return x + torch.randn_like(x)


@pytest.mark.parametrize(
    "leaky, cause",
    [
        (seeded_noise, "random draws depend on the batch"),
        (globally_seeded_noise, "random draws depend on the batch"),
        (lambda x: x.mT.reshape(x.shape), "deals the values out anew"),
        (lambda x: x.median(1).values, "takes part in the comparison"),
        (lambda x: x.prod(1), "runs over the padding"),
        (lambda x: x[:, x.shape[1] // 2], "holds padding or another step"),
    ],
)
def test_where_no_fix_fits_there_is_none(leaky, cause):
    report = seqviz.audit(lambda ids, _: leaky(PARTS.embed(ids)), SAMPLES, collate_fn=zoo.pad)
    assert [(cause in leak.cause, leak.fix) for leak in report.leaks] == [(True, "")], report
    assert "Fix:" not in str(report)


def test_a_stride_under_left_padding_is_not_told_to_zero_what_is_zero():
    def model(ids, mask):
        return F.conv1d(PARTS.zeroed(ids).mT, PARTS.conv1.weight, stride=2, padding=1)

    (leak,) = seqviz.audit(model, SAMPLES, collate_fn=zoo.pad_left).leaks
    assert leak.fix == "Pad on the right."
    assert seqviz.audit(model, SAMPLES, collate_fn=zoo.pad).ok


def test_a_mask_on_the_other_side_is_named():
    def collate(samples):
        return zoo.pad(samples)[0], zoo.pad_left(samples)[1]

    def model(ids, mask):
        return zoo.masked_mean(PARTS.embed(ids), mask)

    assert "different sides" in seqviz.audit(model, SAMPLES, collate_fn=collate).leaks[0].cause
