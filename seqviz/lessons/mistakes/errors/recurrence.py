"""The errors of `nn.RNN`, `nn.GRU` and `nn.LSTM`."""

from collections.abc import Sequence

from seqviz.lessons.mistakes.errors.signs import (
    CANNOT_MULTIPLY,
    IN_LSTM,
    OUT_OF_BOUNDS,
    OUT_OF_DATA,
    OUT_OF_RANGE,
    SIZES_DIFFER,
    TOO_FEW_VALUES,
    TOO_MANY_VALUES,
    TUPLE_LACKS,
    Cause,
    Sign,
)
from seqviz.messages import msg

_STATE_SIZE, _LSTM_STATE_SIZE = "Expected hidden size", "Expected hidden[ … ] size"
_REORDERING_STATE = ("permute_hidden", "_apply_permutation")


def _only_batch_differs(shapes: Sequence[int]) -> bool:
    return shapes[0] == shapes[3] and shapes[2] == shapes[5]


CAUSES = (
    Cause(
        "input_width",
        msg("The last axis of the input is not as wide as the RNN's `input_size`."),
        msg("Embed ids first, and put the features last. After `Conv1d`, transpose them back."),
        (
            Sign("must be equal to input_size"),
            Sign(CANNOT_MULTIPLY, inside=IN_LSTM, only_if=lambda n: n[5] % 4 == 0),
        ),
    ),
    Cause(
        "input_axes",
        msg("The RNN's input has the wrong number of axes. Often the feature axis is missing."),
        msg("Pack a tensor of shape `(B, T, F)`: embed ids, or use `unsqueeze(-1)` on numbers."),
        (
            Sign("input must have … dimensions, got", "Expected input to be 2D or 3D"),
            Sign(CANNOT_MULTIPLY, inside=IN_LSTM, only_if=lambda n: n[2] == 1),
            Sign("doesn't match the broadcast shape", inside=IN_LSTM, needs_frames=True),
        ),
    ),
    Cause(
        "state_shape",
        msg(
            "The initial state does not fit the batch. "
            "Its batch axis is axis 1, whatever `batch_first` says."
        ),
        msg(
            "Make it `(layers * directions, B, H)` with the B of this very batch, "
            "or leave it out to start from zeros."
        ),
        (
            Sign(_STATE_SIZE, _LSTM_STATE_SIZE, "Expected more hidden states in stacked_rnn"),
            Sign(OUT_OF_DATA, OUT_OF_RANGE, inside=_REORDERING_STATE),
            Sign(SIZES_DIFFER, inside=IN_LSTM, only_if=lambda n: n[2] == 0),
            # The recurrent weights are (H, 4 * H).
            Sign(CANNOT_MULTIPLY, inside=IN_LSTM, only_if=lambda n: n[5] == 4 * n[4]),
            Sign("Dimension out of range", inside=IN_LSTM, needs_frames=True),
        ),
    ),
    Cause(
        "module_layout",
        msg("The RNN takes the time axis for the batch, and so expects a state for T rows."),
        msg(
            "Build it with `batch_first=True` if its padded input is `(B, T, F)`, and without if "
            "not."
        ),
        (
            Sign(_STATE_SIZE, only_if=_only_batch_differs),
            Sign(_LSTM_STATE_SIZE, only_if=lambda n: _only_batch_differs(n[1:])),
        ),
    ),
    Cause(
        "state_axes",
        msg("The input and the initial state disagree on whether there is a batch axis."),
        msg("For a batch, both are 3-D. An LSTM takes its state as a pair, `(h0, c0)`."),
        (Sign("input, hx … should also be"),),
    ),
    Cause(
        "state_not_pair",
        msg("An LSTM was given one tensor as its initial state."),
        msg("Its state is a pair: `lstm(x, (h0, c0))`."),
        (
            Sign("lstm() received an invalid combination of arguments"),
            Sign(OUT_OF_BOUNDS, inside=("hx[",), only_if=lambda n: list(n[:3]) == [1, 0, 1]),
        ),
    ),
    Cause(
        "state_is_pair",
        msg("The state of a GRU or a plain RNN is treated as an LSTM's pair, but it has no `c`."),
        msg("Its state is one tensor, going in and coming out: `output, h_n = gru(x, h0)`."),
        (
            Sign(TOO_MANY_VALUES, TOO_FEW_VALUES, near=r",\(\w+,\w+\)=|h\w*,c\w*=|gru\("),
            Sign(
                TUPLE_LACKS,
                inside=(*_REORDERING_STATE, "check_hidden_size", "hx.dim()"),
                needs_frames=True,
            ),
        ),
    ),
)
