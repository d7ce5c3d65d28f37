"""The errors of packing and unpacking."""

from seqviz.lessons.mistakes.errors.signs import (
    CANNOT_JOIN,
    CANNOT_VIEW,
    IN_PACKING,
    LIST_LACKS,
    OUT_OF_BOUNDS,
    OUT_OF_DATA,
    OUT_OF_RANGE,
    SIZES_DIFFER,
    TOO_MANY_VALUES,
    TUPLE_LACKS,
    WRONG_TARGETS,
    Cause,
    Sign,
)
from seqviz.messages import msg

_NOT_CPU_VECTOR = "should be a 1D CPU int64 tensor"
_INPUT_IS = "_pack_padded_sequence(): argument input … must be Tensor, not "
_TOO_LITTLE_DATA = (
    Sign("start ( … ) + length ( … ) exceeds dimension size", inside=("_VF.",)),
    Sign(CANNOT_VIEW, inside=("in pad_packed_sequence",)),
)
_PACKED_LACKS = "PackedSequence object has no attribute"

CAUSES = (
    Cause(
        "lengths_on_gpu",
        msg("The lengths are on the GPU, but torch needs them on the CPU."),
        msg("Pass `lengths.cpu()`. The padded tensor stays where it is."),
        (Sign(_NOT_CPU_VECTOR),),
        "lengths_on_gpu",
    ),
    Cause(
        "lengths_not_vector",
        msg("`lengths` is not one-dimensional. `squeeze()` does this to a batch of one."),
        msg("Give one number per sequence: `lengths.flatten()`, or `mask.sum(1)` for a mask."),
        (
            Sign(*(f"{_NOT_CPU_VECTOR}, but got {axes}D" for axes in (0, 2, 3))),
            Sign("Index is supposed to be a vector", inside=IN_PACKING),
        ),
    ),
    Cause(
        "lengths_reversed",
        msg("A NumPy array was reversed with `[::-1]`, and torch cannot read such a view."),
        msg("Pass a copy: `lengths.copy()`."),
        (Sign("stride in the given numpy array is negative"),),
    ),
    Cause(
        "unsorted",
        msg("The sequences are not longest first, which torch expects by default."),
        msg("Pass `enforce_sorted=False`. torch then sorts, and restores your order afterwards."),
        (
            Sign(
                "lengths array must be sorted in decreasing order",
                "lengths array has to be sorted in decreasing order",
                "sequences must be sorted in the order of decreasing length",
            ),
        ),
        "unsorted_lengths",
    ),
    Cause(
        "empty_sequence",
        msg("A length is zero or less: a sequence is empty, or a division rounded it down."),
        msg(
            "Drop empty sequences together with their labels. If a length was rounded down, use "
            "`lengths.clamp(min=1)`."
        ),
        (
            Sign(
                "Length of all samples has to be greater than 0",
                "Expected sequence length to be larger than 0",
            ),
        ),
        "empty_sequence",
    ),
    Cause(
        "empty_batch",
        msg("The batch holds nothing at all, often because a filter removed every sequence."),
        msg("Skip empty batches before packing."),
        (Sign("Cannot pack empty tensors", "received an empty list of sequences"),),
        "empty_batch",
    ),
    Cause(
        "length_count",
        msg("The number of lengths is not the number of sequences that torch sees."),
        msg(
            "If the batch is axis 0, pass `batch_first=True`. Give exactly one length per sequence."
        ),
        (
            Sign("len(lengths) to be equal to batch_size", "lengths array has incorrect size"),
            Sign(OUT_OF_RANGE, OUT_OF_DATA, inside=IN_PACKING),
        ),
        "batch_first_forgotten",
    ),
    Cause(
        "one_axis",
        msg("The tensor that is packed has only one axis."),
        msg("It needs a batch axis and a time axis. Make one sequence a batch with `x[None]`."),
        (Sign("Dimension out of range", inside=IN_PACKING, needs_frames=True),),
    ),
    Cause(
        "list_packed",
        msg("`pack_padded_sequence` takes one padded tensor, but was given a list or a tuple."),
        msg("Pack a list of tensors with `pack_sequence(sequences, enforce_sorted=False)`."),
        (
            Sign(_INPUT_IS + "list", _INPUT_IS + "tuple"),
            Sign(f"{LIST_LACKS} device", inside=IN_PACKING),
            Sign(TUPLE_LACKS, inside=IN_PACKING, needs_frames=True),
        ),
    ),
    Cause(
        "packed_twice",
        msg("`pack_padded_sequence` was given a batch that is packed already."),
        msg("Leave the call out. A recurrent layer's packed output goes straight into the next."),
        (
            Sign(_INPUT_IS + "PackedSequence"),
            Sign(_PACKED_LACKS, inside=IN_PACKING, needs_frames=True),
        ),
    ),
    Cause(
        "length_above_t",
        msg("A length was above T when you packed, so `data` is shorter than `batch_sizes` says."),
        msg("Shrink the lengths whenever you truncate or downsample."),
        _TOO_LITTLE_DATA,
        "length_above_t",
    ),
    Cause(
        "packed_wrong_way_round",
        msg(
            "`batch_first` was wrong when you packed, so torch took the batch axis for time, and a "
            "length was above it."
        ),
        msg("If the batch is axis 0, pass `batch_first=True` to `pack_padded_sequence`."),
        _TOO_LITTLE_DATA,
        "batch_first_forgotten",
    ),
    Cause(
        "total_length_short",
        msg("`total_length` is below the longest length. It can pad, but it cannot truncate."),
        msg("Use the T of the padded input. With `batch_first=True` that is `padded.size(1)`."),
        (Sign("Expected total_length to be at least"),),
    ),
    Cause(
        "unpacked_shorter",
        msg(
            "An unpacked batch is only as long as its longest sequence, so it can be shorter than "
            "the input, the mask or the targets."
        ),
        msg("Pass `total_length=T` to `pad_packed_sequence`."),
        (
            # Time is axis 0 or 1.
            Sign(
                SIZES_DIFFER, only_if=lambda n: n[2] < 2, near="pad_packed|^(?!.*scaled_dot).*mask"
            ),
            Sign(CANNOT_JOIN, only_if=lambda n: n[0] != 0, near="pad_packed"),
            Sign(*WRONG_TARGETS, near="pad_packed"),
            Sign(CANNOT_VIEW, near=r"view\(|reshape\("),
            Sign("shape of the mask … does not match the shape of the indexed", near="pad_packed"),
        ),
    ),
    Cause(
        "data_parallel",
        msg("Under `DataParallel`, each shard unpacks only as far as its own longest sequence."),
        msg("Pass `total_length=T` to `pad_packed_sequence`."),
        (
            Sign(
                "Input tensor at index … has invalid shape",
                "Gather got an input of invalid size",
                near="pad_packed",
            ),
        ),
        "data_parallel",
    ),
    Cause(
        "index_is_length",
        msg("A length is used as an index. The last token is at `length - 1`."),
        msg("Write `output[torch.arange(len(lengths)), lengths - 1]`, if the batch is axis 0."),
        (Sign(OUT_OF_BOUNDS, only_if=lambda n: n[0] == n[2], near="len"),),
    ),
    Cause(
        "pair_unpacked",
        msg("`pad_packed_sequence` was given the pair that an RNN returns."),
        msg("Write `output, state = rnn(packed)`, and unpack `output`."),
        (Sign(f"{TUPLE_LACKS} batch_sizes"),),
    ),
    Cause(
        "tensor_unpacked",
        msg(
            "`pad_packed_sequence` was given a tensor. An RNN's output is packed only if its "
            "input is."
        ),
        msg(
            "Give the RNN the packed batch. To unpack new `data`, use `packed._replace(data=data)`."
        ),
        (Sign("Tensor object has no attribute batch_sizes"),),
    ),
    Cause(
        "batch_sizes_on_gpu",
        msg("A `PackedSequence` was built by hand, with `batch_sizes` on the GPU."),
        msg("Move it with `packed.to(device)`, which leaves `batch_sizes` on the CPU."),
        (Sign("batch_sizes should always be on CPU"),),
    ),
    Cause(
        "two_fields",
        msg("A `PackedSequence` is taken apart into two names, but it has four fields."),
        msg("Ask for the fields by name: `packed.data` and `packed.batch_sizes`."),
        (Sign(TOO_MANY_VALUES, near=r"\w=[\w.]*(?<!pad_)pack|batch_sizes="),),
        "unpack_two_fields",
    ),
    Cause(
        "packed_into_conv",
        msg("A convolution was given a `PackedSequence`. Only the recurrent layers take one."),
        msg("Give it the padded tensor, and mask the padding between the layers."),
        (Sign("conv … received an invalid combination of arguments … PackedSequence"),),
        "packed_into_conv",
    ),
    Cause(
        "packed_into_loss",
        msg("A loss was given a `PackedSequence`, but it takes tensors."),
        msg("Pack the targets with the same lengths, and pass the two `data` tensors."),
        (
            Sign("loss(): argument … must be Tensor, not PackedSequence"),
            Sign(_PACKED_LACKS, inside=("in mse_loss", "in l1_loss"), needs_frames=True),
        ),
        "packed_into_loss",
    ),
    Cause(
        "packed_into_layer",
        msg("A layer was given a `PackedSequence`. Only the recurrent layers take one."),
        msg(
            "Unpack it first. For a layer that treats each token alone, "
            "`packed._replace(data=layer(packed.data))` will do."
        ),
        (
            Sign(
                "must be Tensor, not PackedSequence",
                "invalid combination of arguments … PackedSequence",
            ),
        ),
        "packed_into_layer",
    ),
    Cause(
        "packed_as_tensor",
        msg("A `PackedSequence` is being used as a tensor, by your code or by a layer or loss."),
        msg("Use `packed.data` for the tokens, or `pad_packed_sequence` for a padded tensor."),
        (
            Sign(
                _PACKED_LACKS,
                "unsupported operand type … PackedSequence",
                "expected Tensor as element … but got PackedSequence",
            ),
        ),
        "packed_size",
    ),
)
