"""The checks that a recurrent module skips on packed input, where a wrong `h0` can crash Python."""

from torch import Tensor, nn
from torch.jit import ScriptModule
from torch.nn.utils.rnn import PackedSequence

from seqviz.batch import InputError
from seqviz.messages import Message, msg
from seqviz.tools.tensors import dense, real_values


def check_call(rnn: object, packed: object, hx: object) -> dict[str, Tensor]:
    """Refuse a call that cannot work; otherwise give its initial "h" and, for an LSTM, "c"."""
    if not isinstance(rnn, nn.LSTM | nn.GRU | nn.RNN):
        raise InputError(_not_recurrent(rnn))
    if rnn.training and rnn.dropout and rnn.num_layers > 1:
        raise InputError(
            msg("The module has dropout and is in training mode: call `rnn.eval()` first.")
        )
    data = check_packed(packed).data
    if data.ndim != 2 or data.shape[1] != rnn.input_size:
        raise InputError(
            msg(
                "The packed data has shape {found}, but the module has `input_size={width}` and "
                "needs (tokens, {width}). Embed token ids first.",
                found=tuple(data.shape),
                width=rnn.input_size,
            )
        )
    weight = weight_of(rnn)
    assert isinstance(packed, PackedSequence)
    _check_alike("packed.data", data, weight)

    leading = (rnn.num_layers * (2 if rnn.bidirectional else 1), int(packed.batch_sizes[0]))
    shapes = {"h": (*leading, rnn.proj_size or rnn.hidden_size)}
    if isinstance(rnn, nn.LSTM):
        shapes["c"] = (*leading, rnn.hidden_size)
    if hx is None:
        return {name: data.new_zeros(shape) for name, shape in shapes.items()}
    return _check_state(hx, shapes, weight)


def weight_of(rnn: nn.RNNBase) -> Tensor:
    """For its dtype and device. A weight that a hook computes can be stale, but not a parameter."""
    return next(rnn.parameters())


def _not_recurrent(rnn: object) -> Message:
    kind = type(rnn)
    if "quantiz" in kind.__module__:
        return msg(
            "A quantized module rounds inside its kernel, where no gate can be seen. Pass the "
            "float module that it was made from."
        )
    if kind.__name__ == "OptimizedModule" or isinstance(rnn, ScriptModule):
        return msg(
            "This module is compiled. Pass the one that went into `torch.compile` or `torch.jit`."
        )
    return msg(
        "`rnn` must be an `nn.LSTM`, `nn.GRU` or `nn.RNN`, not `{found}`.", found=kind.__name__
    )


def check_packed(packed: object) -> PackedSequence:
    if not isinstance(packed, PackedSequence):
        raise InputError(
            msg("`packed` must be a `PackedSequence`, not `{found}`.", found=type(packed).__name__)
        )
    real_values(packed.data, "packed.data")
    sizes = packed.batch_sizes
    counts = sizes.ndim == 1 and len(sizes) > 0 and not sizes.is_floating_point()
    if not counts or sizes[-1] < 1 or (sizes.diff() > 0).any():
        raise InputError(msg("`batch_sizes` must be positive whole numbers that never rise."))
    rows = len(packed.data) if packed.data.ndim else 0
    if rows != sizes.sum():
        raise InputError(
            msg(
                "`data` has {rows} rows, but `batch_sizes` adds up to {total}. A length was "
                "probably larger than the padded tensor.",
                rows=rows,
                total=int(sizes.sum()),
            )
        )
    order, rank = packed.sorted_indices, packed.unsorted_indices
    if (order is not None or rank is not None) and not _inverse(order, rank, int(sizes[0])):
        raise InputError(
            msg("`sorted_indices` and `unsorted_indices` must be inverse permutations.")
        )
    return packed


def _inverse(order: Tensor | None, rank: Tensor | None, size: int) -> bool:
    if order is None or rank is None or order.shape != (size,):
        return False
    values, positions = order.sort()
    return values.tolist() == list(range(size)) and positions.tolist() == rank.tolist()


def _check_state(
    hx: object, shapes: dict[str, tuple[int, int, int]], weight: Tensor
) -> dict[str, Tensor]:
    given = list(hx) if "c" in shapes and isinstance(hx, tuple | list) else [hx]
    states = [state for state in given if isinstance(state, Tensor)]
    if not len(states) == len(given) == len(shapes):
        raise InputError(
            msg("`hx` must be a pair `(h0, c0)` for an LSTM, and one tensor for a GRU or an RNN.")
        )
    for (name, shape), state in zip(shapes.items(), states, strict=True):
        if state.shape != shape:
            raise InputError(
                msg(
                    "`{name}0` has shape {found}, but must be {shape}: (layers × directions, "
                    "batch, width), whatever `batch_first` says.",
                    name=name,
                    found=tuple(state.shape),
                    shape=shape,
                )
            )
        dense(state, f"{name}0")
        _check_alike(f"{name}0", state, weight)
    return dict(zip(shapes, states, strict=True))


def _check_alike(name: str, tensor: Tensor, weight: Tensor) -> None:
    if (tensor.dtype, tensor.device) != (weight.dtype, weight.device):
        found, needed = (f"{each.dtype}, {each.device}" for each in (tensor, weight))
        raise InputError(
            msg(
                "`{name}` is `{found}`, but the module's weights are `{needed}`.",
                name=name,
                found=found,
                needed=needed,
            )
        )
