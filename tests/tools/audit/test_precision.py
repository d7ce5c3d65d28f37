import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

import seqviz
from seqviz.tools.audit.alignment import errors
from seqviz.tools.audit.determinism import channel_statistics
from tests.tools.audit import zoo
from tests.tools.audit.test_models import marked

SAMPLES = zoo.samples_of(3, 1, 6, 4)
# They make float32 tensors of their own, and so do not run in half precision.
FLOAT32_ONLY = {"accuracy_on_padding", "half_precision"}


@pytest.mark.parametrize("name", sorted({*zoo.LEAKY, *zoo.SOUND} - FLOAT32_ONLY)[::3])
def test_half_precision_gets_the_report_of_float32(name):
    case = (zoo.LEAKY | zoo.SOUND)[name]
    model, collate = zoo.build(case)
    report = seqviz.audit(model.bfloat16(), SAMPLES, collate_fn=collate)
    assert [(leak.line, leak.kind) for leak in report.leaks] == marked(case[0]), report
    assert "in float32 (widened from bfloat16)" in str(report)
    assert {each.dtype for each in model.parameters()} == {torch.bfloat16}


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_a_little_padding_shows_under_autocast(dtype):
    def forward(m, ids, mask):
        with torch.autocast("cpu", dtype):
            h = m.head(m.embed(ids))
            return zoo.masked_mean(h, mask) if m.fixed else (h * mask[..., None]).mean(1)

    def audit(fixed):
        model, collate = zoo.build((forward, zoo.pad, False), fixed)
        return seqviz.audit(model, zoo.samples_of(40, 36, 38), collate_fn=collate)

    assert [(leak.operation, leak.rows) for leak in audit(False).leaks] == [("mean", [1, 2])]
    assert audit(True).ok


def test_a_leak_that_only_an_overflow_makes_is_found():
    def model(x, mask):
        hidden = (~mask[..., None]).to(x.dtype) * 300
        return ((x + hidden * hidden) * mask[..., None]).sum(1)  # 90,000 is past float16

    def audit(dtype):
        frames = [torch.ones(n, 4, dtype=dtype) for n in (2, 5, 3)]
        return seqviz.audit(model, frames, collate_fn=collate)

    def collate(samples):
        x = pad_sequence(samples, True)
        return x, x[..., 0] != 0

    assert audit(torch.float32).ok
    assert [(leak.kind, leak.rows) for leak in audit(torch.float16).leaks] == [("nan", [0, 2])]


class OnAppleGpu(torch.Tensor):
    """Refuses float64 until it is moved to the CPU, as a tensor on MPS does."""

    @classmethod
    def __torch_function__(cls, func, types, args=(), kwargs=None):
        result = super().__torch_function__(func, types, args, kwargs or {})
        is_moved = func is torch.Tensor.cpu or (
            func is torch.Tensor.to and args[1] == torch.device("cpu")
        )
        if is_moved:
            return result.as_subclass(torch.Tensor)
        if isinstance(result, cls) and result.as_subclass(torch.Tensor).dtype == torch.float64:
            raise TypeError("MPS has no float64")
        return result


def test_nothing_becomes_float64_on_the_device():
    ids = torch.tensor([1, 2, 2**40]).as_subclass(OnAppleGpu)
    with pytest.raises(TypeError, match="MPS"):
        ids.double()
    assert errors(ids, ids + 1).tolist() == [1, 1, 1]
    assert errors(ids > 1, ids > 2).tolist() == [0, 1, 0]
    assert channel_statistics(torch.ones(2, 3, 4).as_subclass(OnAppleGpu))[0].tolist() == [1] * 3
