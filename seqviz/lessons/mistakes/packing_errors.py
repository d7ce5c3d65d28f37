"""The errors of batching, padding, packing and unpacking. Narrow wordings come before wide ones."""

from seqviz.lessons.mistakes.known_error import Diagnosis, KnownError
from seqviz.messages import msg

LENGTH_COUNT = Diagnosis(
    msg("The number of lengths is not the number of sequences that torch sees."),
    msg("If the batch is axis 0, pass `batch_first=True`. Give exactly one length per sequence."),
    "batch_first_forgotten",
)
LENGTH_ABOVE_T = Diagnosis(
    msg(
        "Most likely a length was above T when you packed, so `data` is "
        "shorter than `batch_sizes` says."
    ),
    msg("Shrink the lengths whenever you truncate or downsample, and check `batch_first`."),
    "length_above_t",
)
UNEQUAL_SAMPLES = Diagnosis(
    msg("Samples of different lengths are being stacked, as `DataLoader` does by default."),
    msg("Pad them with `pad_sequence`. For a `DataLoader`, do that in a `collate_fn`."),
    "default_collate",
)

PACKING_ERRORS = (
    KnownError(
        ("should be a 1D CPU int64 tensor, but got … D cpu",),
        Diagnosis(
            msg("`lengths` is not one-dimensional. `squeeze()` does this to a batch of one."),
            msg("Pass `lengths.view(-1)`, with one number per sequence."),
        ),
    ),
    KnownError(
        ("should be a 1D CPU int64 tensor",),
        Diagnosis(
            msg("The lengths are on the GPU, but torch needs them on the CPU."),
            msg("Pass `lengths.cpu()`. The padded tensor stays where it is."),
            "lengths_on_gpu",
        ),
    ),
    KnownError(
        (
            "lengths array must be sorted in decreasing order",
            "lengths array has to be sorted in decreasing order",
            "sequences must be sorted in the order of decreasing length",
        ),
        Diagnosis(
            msg("The sequences are not longest first, which torch expects by default."),
            msg(
                "Pass `enforce_sorted=False`. torch then sorts, and restores your order afterwards."
            ),
            "unsorted_lengths",
        ),
    ),
    KnownError(
        (
            "Length of all samples has to be greater than 0",
            "Expected sequence length to be larger than 0",
        ),
        Diagnosis(
            msg("A length is zero or less: a sequence is empty, or a division rounded it down."),
            msg(
                "Drop empty sequences together with their labels, or give each a placeholder token."
            ),
            "empty_sequence",
        ),
    ),
    KnownError(
        ("Cannot pack empty tensors", "received an empty list of sequences"),
        Diagnosis(
            msg("The batch holds nothing at all, often because a filter removed every sequence."),
            msg("Skip empty batches before packing."),
            "empty_batch",
        ),
    ),
    KnownError(
        ("len(lengths) to be equal to batch_size", "lengths array has incorrect size"), LENGTH_COUNT
    ),
    KnownError(("index out of range in self",), LENGTH_COUNT, raised_in="pack_padded_sequence"),
    KnownError(
        ("Dimension out of range", "Index is supposed to be a vector"),
        Diagnosis(
            msg("The padded tensor lacks an axis, or `lengths` has one too many."),
            msg("Pack a tensor with a batch axis and a time axis, and give 1-D lengths."),
        ),
        raised_in="pack_padded_sequence",
    ),
    KnownError(("start ( … ) + length ( … ) exceeds dimension size",), LENGTH_ABOVE_T),
    KnownError(("is invalid for input of size",), LENGTH_ABOVE_T, raised_in="pad_packed_sequence"),
    KnownError(
        ("shape [ … ] is invalid for input of size",),
        Diagnosis(
            msg(
                "A `view` asks for a size that the tensor does not have. An unpacked batch is only "
                "as long as its longest sequence, and a length above T makes unpacking itself fail."
            ),
            msg("Unpack with `total_length=T`, and check that no length is above T."),
        ),
    ),
    KnownError(
        ("Expected total_length to be at least",),
        Diagnosis(
            msg("`total_length` is below the longest length. It can pad, but it cannot truncate."),
            msg("Use the T of the padded input. With `batch_first=True` that is `padded.size(1)`."),
        ),
    ),
    KnownError(
        (
            "stack expects each tensor to be equal size",
            "each element in list of batch should be of equal size",
            "invalid argument 0: Sizes of tensors must match",
        ),
        UNEQUAL_SAMPLES,
    ),
    KnownError(
        (
            "expected sequence of length … at dim",
            "setting an array element with a sequence",
            "only one element tensors can be converted to Python scalars",
        ),
        Diagnosis(
            msg("Most likely a list of sequences is being turned into one tensor or array."),
            msg("Make one tensor per sequence, and join them with `pad_sequence`."),
        ),
    ),
    KnownError(
        ("expected Tensor as element … in argument",),
        Diagnosis(
            msg("The list holds plain lists or arrays, where tensors are needed."),
            msg("Convert each sequence first: `[torch.as_tensor(s) for s in sequences]`."),
        ),
    ),
    KnownError(
        ("size of tensor … must match",),
        Diagnosis(
            msg("The sequences differ in width. `pad_sequence` pads only their first axis."),
            msg("Give each sequence the shape `(L, F)`, with time first and the same F."),
        ),
        raised_in="pad_sequence",
    ),
    KnownError(
        ("size of tensor a ( … must match the size of tensor b",),
        Diagnosis(
            msg(
                "Two tensors differ along one axis. In `pad_sequence`, the sequences differ in "
                "width. After unpacking, the output may be shorter than your mask or targets."
            ),
            msg("Give each sequence the shape `(L, F)`, and unpack with `total_length=T`."),
        ),
    ),
    KnownError(
        (
            "Input tensor at index … has invalid shape",
            "Gather got an input of invalid size",
            "Sizes of tensors must match except in dimension",
        ),
        Diagnosis(
            msg(
                "Tensors of different sizes are being joined. Under `DataParallel`, each shard "
                "unpacks only as far as its own longest sequence."
            ),
            msg("Pass `total_length=T` to `pad_packed_sequence`."),
            "data_parallel",
        ),
    ),
    KnownError(
        ("object has no attribute batch_sizes",),
        Diagnosis(
            msg("`pad_packed_sequence` was given something that is not a `PackedSequence`."),
            msg("An RNN returns a pair. Write `output, h_n = rnn(packed)`, and unpack `output`."),
        ),
    ),
    KnownError(
        ("batch_sizes should always be on CPU",),
        Diagnosis(
            msg("A `PackedSequence` was built by hand, with `batch_sizes` on the GPU."),
            msg("Move it with `packed.to(device)`, which leaves `batch_sizes` on the CPU."),
        ),
    ),
    KnownError(
        ("DataLoaderIter object has no attribute next",),
        Diagnosis(
            msg("Old tutorials call `.next()` on the loader's iterator."),
            msg("That method is gone. Write `next(iter(loader))`."),
        ),
    ),
)
