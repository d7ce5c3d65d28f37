"""What a user's module really computes, whatever hooks, pruning or a subclass have done to it."""

from copy import copy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import InputError
from seqviz.messages import msg

TOLERANCE = 1e-5

Results = list[Tensor]  # the output's data, h_n and, of an LSTM, c_n


@torch.no_grad()
def plain_twin(rnn: nn.RNNBase, packed: PackedSequence, hx: object) -> tuple[nn.RNNBase, Results]:
    """A plain module with the weights that `rnn(packed, hx)` would use, and that call's results.

    Raises `InputError` unless the two agree. The call must have passed `check_call`.
    """
    stand_in, device = _stand_in(rnn), packed.data.device
    # A hook may draw random numbers, and the user's next call must draw the same.
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        try:
            theirs = _call(stand_in, packed, hx)
        except Exception as error:  # the user's own code
            said = f"{type(error).__name__}: {error}"
            raise InputError(
                msg(
                    "`rnn(packed, hx)` does not give a packed output and a state, as torch's "
                    "modules do: `{error}`. Pass a plain module with the same weights.",
                    error=said,
                )
            ) from error
    twin = _with_weights_of(stand_in)
    if gap(_call(twin, packed, hx), theirs):
        raise InputError(
            msg(
                "This `{kind}` does not compute what torch's `{mode}` does with its weights: its "
                "`forward` or a hook changes the input or the result. Pass a plain module with "
                "the same weights, and the input that reaches it.",
                kind=type(rnn).__name__,
                mode=type(twin).__name__,
            )
        )
    return twin, theirs


def gap(ours: Results, theirs: Results) -> float:
    """The largest difference, or 0 if all are within the tolerance at the values' scale."""
    if [each.shape for each in ours] != [each.shape for each in theirs]:
        return torch.inf
    tolerance = max(TOLERANCE, 8 * torch.finfo(ours[0].dtype).eps)
    mine, other = (torch.cat([x.flatten().cpu().double() for x in xs]) for xs in (ours, theirs))
    scale = max(1.0, float(other.nan_to_num(0, 0, 0).abs().max()))
    is_off = ~torch.isclose(mine, other, rtol=0, atol=tolerance * scale, equal_nan=True)
    return float((mine - other)[is_off].abs().nan_to_num(torch.inf).max()) if is_off.any() else 0


def _call(rnn: nn.Module, packed: PackedSequence, hx: object) -> Results:
    output, state = rnn(packed) if hx is None else rnn(packed, hx)
    if not isinstance(output, PackedSequence):
        raise TypeError(f"the output is a {type(output).__name__}")
    states = state if isinstance(state, tuple | list) else [state]
    return [each.detach() for each in (output.data, *states)]


def _stand_in(module: nn.Module) -> Any:
    """A copy to run: `spectral_norm` writes to buffers, and `deepcopy` refuses hooked weights."""
    clone = object.__new__(type(module))
    state = nn.Module.__getstate__(module)
    vars(clone).update({k: copy(v) if isinstance(v, dict | list) else v for k, v in state.items()})
    for name, parameter in module.named_parameters(recurse=False):
        clone._parameters[name] = nn.Parameter(parameter.detach().clone(), requires_grad=False)
    for name, buffer in module.named_buffers(recurse=False):
        clone._buffers[name] = buffer.detach().clone()
    for name, child in module.named_children():
        clone._modules[name] = _stand_in(child)
    return clone


def _with_weights_of(rnn: nn.RNNBase) -> nn.RNNBase:
    names = ["input_size", "hidden_size", "num_layers", "bias", "bidirectional"]
    names += {"LSTM": ["proj_size"], "GRU": []}.get(rnn.mode, ["nonlinearity"])
    kind = {"LSTM": nn.LSTM, "GRU": nn.GRU}.get(rnn.mode, nn.RNN)
    # Made on `meta`, so that it draws nothing from the user's random state.
    twin: nn.RNNBase = kind(**{name: getattr(rnn, name) for name in names}, device="meta")
    # These are what its last call used. Asking by name would run a parametrization once more.
    for name, weight in zip(rnn._flat_weights_names, rnn._flat_weights, strict=True):
        assert weight is not None
        setattr(twin, name, nn.Parameter(weight.detach().clone(), requires_grad=False))
    twin.flatten_parameters()
    return twin
