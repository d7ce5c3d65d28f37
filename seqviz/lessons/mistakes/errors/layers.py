"""The errors of the layers and the plain code around a batch."""

from seqviz.lessons.mistakes.errors.signs import (
    CANNOT_JOIN,
    CANNOT_MULTIPLY,
    CANNOT_VIEW,
    LIST_LACKS,
    OUT_OF_BOUNDS,
    OUT_OF_DATA,
    OUT_OF_RANGE,
    OUT_OF_TABLE_ON_GPU,
    SIZES_DIFFER,
    TOO_FEW_VALUES,
    TOO_MANY_VALUES,
    TUPLE_IN_LIST,
    TUPLE_LACKS,
    Cause,
    Sign,
)
from seqviz.messages import msg

_IN_LINEAR = ("F.linear(",)
_OF_TENSORS = (
    *("size", "shape", "dim", "device", "to", "cuda", "cpu", "view", "reshape", "detach"),
    *("contiguous", "squeeze", "unsqueeze", "transpose", "permute", "index_select"),
)

CAUSES = (
    Cause(
        "id_outside_table",
        msg(
            "An id is outside the `Embedding` table: a new pad token, a negative pad value, or an "
            "id of another vocabulary."
        ),
        msg("Keep every id, the pad id too, from 0 to `num_embeddings - 1`."),
        (
            Sign(
                OUT_OF_RANGE,
                *OUT_OF_TABLE_ON_GPU,
                inside=("in embedding",),
                near=r"\((?!pos)\w*(ids|tokens)\)",
            ),
            Sign("Padding_idx must be within num_embeddings"),
        ),
    ),
    Cause(
        "float_ids",
        msg("`Embedding` was given floats. Padding by hand with `torch.zeros` makes them."),
        msg("Pad with `pad_sequence`, which keeps the dtype, or call `.long()` on the ids."),
        (Sign("indices to have … scalar type"),),
        "float_padding",
    ),
    Cause(
        "empty_first_sequence",
        msg(
            "The batch's first sequence is empty. `torch.tensor([])` is a float tensor, and "
            "`pad_sequence` gives the whole batch the dtype of the first."
        ),
        msg(
            "Make each sequence with `torch.tensor(row, dtype=torch.long)`, or drop the empty ones."
        ),
        (Sign("indices to have … scalar type"),),
    ),
    Cause(
        "both_directions",
        msg("A layer gets twice the width that it was built for, as after a bidirectional RNN."),
        msg("Build it for both directions: `nn.Linear(2 * H, classes)`."),
        (Sign(CANNOT_MULTIPLY, inside=_IN_LINEAR, only_if=lambda n: n[3] == 2 * n[4]),),
    ),
    Cause(
        "linear_width",
        msg(
            "The last axis is not as wide as the `Linear` layer's input. If time was flattened "
            "into it, its width changes with each batch."
        ),
        msg("Put the features last, and pool over time with a mask instead of flattening it."),
        (Sign(CANNOT_MULTIPLY, inside=_IN_LINEAR),),
    ),
    Cause(
        "channels_last",
        msg(
            "A convolution got the wrong number of channels. `Conv1d` takes `(B, F, T)`, with "
            "time last."
        ),
        msg("Give it `x.transpose(1, 2)` for a `(B, T, F)` batch, and build it for F channels."),
        (Sign("expected input … to have … channels, but got"),),
    ),
    Cause(
        "shorter_than_kernel",
        msg("The axis that the kernel slides over is shorter than the kernel."),
        msg(
            "Check that time is last. For short sequences, give the layer `padding`, or pad the "
            "batch further."
        ),
        (
            Sign(
                "Kernel size can't be greater than actual input size",
                "Invalid computed output size",
            ),
        ),
    ),
    Cause(
        "fixed_view",
        msg(
            "A `view` asks for a fixed B or T, but the last batch is smaller, and T changes with "
            "each batch."
        ),
        msg("Take the sizes from the tensor itself: `B, T = x.shape[:2]`."),
        (Sign(CANNOT_VIEW, near=r"view\(|reshape\("),),
    ),
    Cause(
        "not_contiguous",
        msg("The tensor is not contiguous, as after a transpose or a `batch_first` unpacking."),
        msg("Use `reshape` instead of `view`."),
        (Sign("view size is not compatible with input tensor"),),
    ),
    Cause(
        "layouts_differ",
        msg(
            "One tensor has the batch on axis 0 and the other on axis 1. `pad_packed_sequence` "
            "does not remember `batch_first`."
        ),
        msg(
            "Pass the same `batch_first` to every call that pads, packs or unpacks, and to the "
            "modules."
        ),
        (
            Sign(
                SIZES_DIFFER, only_if=lambda n: n[2] < 2, near="pad_packed|^(?!.*scaled_dot).*mask"
            ),
            Sign(CANNOT_JOIN, only_if=lambda n: n[0] != 0, near="pad_packed"),
        ),
    ),
    Cause(
        "wrong_axis",
        msg(
            "An index is outside its axis. It may be meant for another axis, or come from another "
            "batch."
        ),
        msg(
            "Check which axis is the batch: 1 in `h_n`, and in a padded tensor without "
            "`batch_first=True`."
        ),
        (Sign(OUT_OF_DATA, OUT_OF_RANGE, OUT_OF_BOUNDS, near=r"index_select\(|len"),),
    ),
    Cause(
        "dtypes",
        msg("The input, the weights or the state differ in dtype. NumPy makes float64 by default."),
        msg("Embed integer ids, and convert other input with `x.float()`."),
        (
            Sign(
                "input dtype … does not match weight dtype",
                "input must have the type … got type",  # as torch 2.5 says it
                "mat1 and mat2 must have the same dtype",
                "get_mkldnn_dtype: unsupported data type",
            ),
        ),
    ),
    Cause(
        "devices",
        msg("The input, the weights, the mask and the initial state are not all on one device."),
        msg(
            "Move the model and the input together, and make masks and `h0` with `device=x.device`."
        ),
        (
            Sign(
                "Input and … tensors are not at the same device",
                "Expected all tensors to be on the same device",
            ),
        ),
    ),
    Cause(
        "device_assert",
        msg("A GPU kernel failed a check, most often on an id or a target that is out of range."),
        msg("Run the same batch on the CPU, where the error names its real cause."),
        (Sign("device-side assert triggered"),),
    ),
    Cause(
        "tuple_as_tensor",
        msg(
            "A tuple is being used as a tensor. An RNN and `pad_packed_sequence` return pairs, "
            "an LSTM's state is a pair, and a `PackedSequence` is a tuple too."
        ),
        msg(
            "Take it apart first: `output, state = rnn(x)`, or `output, lengths = "
            "pad_packed_sequence(packed)`."
        ),
        (
            Sign(
                "must be Tensor, not tuple",
                "invalid combination of arguments - got (tuple",
                "tuple indices must be integers or slices, not tuple",
                TUPLE_IN_LIST,
                *(f"{TUPLE_LACKS} {name}" for name in _OF_TENSORS),
            ),
        ),
    ),
    Cause(
        "list_as_tensor",
        msg("A list or a NumPy array stands where a tensor is needed."),
        msg("Convert it with `torch.as_tensor(x)`. If its rows differ in length, pad them first."),
        (
            Sign(
                "must be Tensor, not list",
                "must be Tensor, not numpy.ndarray",
                *(f"{LIST_LACKS} {name}" for name in _OF_TENSORS),
                *(f"numpy.ndarray object has no attribute {name}" for name in _OF_TENSORS),
            ),
        ),
    ),
    Cause(
        "other_count",
        msg(
            "The right-hand side does not have two items: a `collate_fn` may add lengths, and a "
            "shape may have three axes."
        ),
        msg("Give each item a name, as in `x, lengths, y = batch`."),
        (Sign(TOO_MANY_VALUES, TOO_FEW_VALUES, near=r"\.shape|\.size\(|loader|=batch"),),
    ),
)
