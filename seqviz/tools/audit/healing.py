"""Gives a leaking operation the outputs that a fix would give it, so that the next leak shows."""

from torch import Tensor

from seqviz.tools.audit.comparing import Comparison
from seqviz.tools.audit.lining_up import MASK_FILL, Match
from seqviz.tools.audit.recording import Operation
from seqviz.tools.audit.steadying import RECURRENT

_MASKED_OUT = {"softmax": 0.0, "log_softmax": -MASK_FILL}


def wrong_outputs(comparison: Comparison, operation: Operation) -> dict[int, Match]:
    """Those that differ, and in which each sample has cells of its own."""
    matches = {n: comparison.output(operation, n) for n in range(len(operation.outputs))}
    return {
        n: match
        for n, match in matches.items()
        if match and comparison.wrong(match) and match.batch_axis is not None
    }


def healed_outputs(comparison: Comparison, operation: Operation) -> dict[int, Tensor]:
    healed = {}
    for n in range(len(operation.outputs)):
        match = comparison.output(operation, n)
        # Packing leaves zeros in the padding, even where the real steps were right before.
        is_unpacked = operation.name in RECURRENT and n == 0
        if not match or match.batch_axis is None or not (is_unpacked or comparison.wrong(match)):
            continue
        healed[n] = tensor = operation.outputs[n].tensor.clone()
        if is_unpacked:
            tensor.zero_()
        dim = operation.option(1, "dim")
        if operation.name in _MASKED_OUT and isinstance(dim, int):
            for b in match.alone:
                index = list(match.index(b))
                index[dim] = slice(None)
                tensor[tuple(index)] = _MASKED_OUT[operation.name]
        for b, alone in match.alone.items():
            tensor[match.index(b)] = alone.to(tensor)
    return healed
