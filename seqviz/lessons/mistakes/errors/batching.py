"""The errors of turning samples into one tensor."""

from collections.abc import Sequence

from seqviz.lessons.mistakes.errors.signs import (
    CANNOT_EXPAND,
    CANNOT_JOIN,
    SIZES_DIFFER,
    TUPLE_IN_LIST,
    TUPLE_LACKS,
    Cause,
    Sign,
)
from seqviz.messages import msg

_CANNOT_STACK = "stack expects each tensor to be equal size"
_NOT_ONE_NUMBER = (
    "only one element tensors can be converted to Python scalars",
    "only integer tensors of a single element",
)
_ELEMENT = "expected Tensor as element … but got "


def _differ_after_first_axis(numbers: Sequence[int]) -> bool:
    """The numbers are a shape, "at entry 0", and another shape."""
    axes = next((n for n in range(1, len(numbers)) if numbers[n] == 0), len(numbers))
    return list(numbers[1:axes]) != list(numbers[axes + 2 : 2 * axes + 1])


CAUSES = (
    Cause(
        "stacked_lengths",
        msg("Samples of different lengths are being stacked, as `DataLoader` does by default."),
        msg("Pad them with `pad_sequence`. For a `DataLoader`, do that in a `collate_fn`."),
        (
            Sign(_CANNOT_STACK, only_if=lambda n: not _differ_after_first_axis(n)),
            Sign(
                "each element in list of batch should be of equal size",
                "invalid argument 0: Sizes of tensors must match except in dimension",
            ),
            Sign("Trying to resize storage that is not resizable", inside=("collate",)),
        ),
        "default_collate",
    ),
    Cause(
        "time_not_first",
        msg(
            "The samples differ on an axis other than their first, as `(F, L)` spectrograms and "
            "`(1, L)` ids do. `pad_sequence` pads only the first axis."
        ),
        msg(
            "If time is last, move it to the front: `pad_sequence([s.movedim(-1, 0) for s in "
            "sequences], batch_first=True)`. If the features differ in width, make them alike."
        ),
        (
            Sign(_CANNOT_STACK, only_if=_differ_after_first_axis),
            Sign(SIZES_DIFFER, inside=("in pad_sequence",)),
        ),
    ),
    Cause(
        "ragged_tensor",
        msg(
            "A list of sequences is being turned into one tensor or array, which takes only "
            "numbers in rows of one length."
        ),
        msg("Pad them: `pad_sequence([torch.as_tensor(s) for s in sequences], batch_first=True)`."),
        (
            Sign("expected sequence of length … at dim", "inhomogeneous shape after"),
            Sign(*_NOT_ONE_NUMBER, near=r"[tT]ensor\("),
            Sign(
                "setting an array element with a sequence.",
                "can't convert np.ndarray of type numpy.object_",
                "all input arrays must have the same shape",
                near=r"[tT]ensor\(|array\(|stack\(",
            ),
        ),
    ),
    Cause(
        "tensor_as_number",
        msg("A whole tensor stands where one number is needed, as in `x[:, :lengths]`."),
        msg(
            "Give one number, such as `lengths.max()`. To treat each row by its own length, use a "
            "mask."
        ),
        (Sign(*_NOT_ONE_NUMBER, near=r"range\(|[\[,]:\w|float\("),),
    ),
    Cause(
        "ragged_join",
        msg("Rows or batches of different lengths are being joined, by `cat` or `vstack`."),
        msg("Pad the sequences instead: `pad_sequence(sequences, batch_first=True)`."),
        (
            # Rows are joined on the batch axis, which is 0 or 1.
            Sign(CANNOT_JOIN, only_if=lambda n: n[0] < 2, near=r"vstack|column_stack"),
            Sign("dimensions except for the concatenation axis must match exactly"),
        ),
    ),
    Cause(
        "copied_into_row",
        msg("A sequence is being copied into a row of another length, as in padding by hand."),
        msg("Make the rows as long as the longest sequence, and write `padded[b, :len(s)] = s`."),
        (Sign(CANNOT_EXPAND, near=r"\]=[^=]"),),
    ),
    Cause(
        "samples_are_tuples",
        msg("The list holds tuples, such as `(x, y)` samples, where tensors are needed."),
        msg("Take the samples apart with `sequences, labels = zip(*batch)`, and pad `sequences`."),
        (
            Sign(TUPLE_IN_LIST, inside=("in pad_sequence",)),
            Sign(TUPLE_LACKS, inside=("in pack_sequence",), needs_frames=True),
        ),
    ),
    Cause(
        "samples_are_dicts",
        msg("The list holds dictionaries, where tensors are needed."),
        msg('Pad each field by itself, starting from `[sample["input_ids"] for sample in batch]`.'),
        (Sign(_ELEMENT + "dict", _ELEMENT + "BatchEncoding"),),
    ),
    Cause(
        "rows_are_lists",
        msg("The list holds plain lists or arrays, where tensors are needed."),
        msg("Convert each sequence first: `[torch.as_tensor(s) for s in sequences]`."),
        (
            Sign(_ELEMENT + "list", _ELEMENT + "numpy.ndarray"),
            Sign(
                "list object has no attribute size",
                "int object is not callable",  # an array's `size` is a number
                inside=("in pack_sequence",),
                needs_frames=True,
            ),
        ),
    ),
    Cause(
        "rows_are_numbers",
        msg("The list holds single numbers, not sequences: it is one sequence, or the labels."),
        msg("One number per sample needs no padding: `torch.tensor(labels)`."),
        (
            Sign(_ELEMENT + "int", _ELEMENT + "float"),
            Sign("ArrayRef: invalid slice", inside=("in pad_sequence",)),
        ),
    ),
    Cause(
        "rows_are_text",
        msg("The samples hold text, and a tensor holds only numbers."),
        msg("Look the tokens up first: `torch.tensor([vocab[token] for token in tokens])`."),
        (Sign(_ELEMENT + "str", "too many dimensions str"),),
    ),
    Cause(
        "pad_value_not_number",
        msg(
            "`padding_value` is not a number. A tokenizer without a pad token has `None` for its "
            "id."
        ),
        msg("Pass the pad token's id, as in `padding_value=0`."),
        (Sign("argument padding_value … must be float"),),
    ),
    Cause(
        "loader_next",
        msg("Old tutorials call `.next()` on the loader's iterator."),
        msg("That method is gone. Write `next(iter(loader))`."),
        (Sign("DataLoaderIter object has no attribute next"),),
    ),
    Cause(
        "nested_shape",
        msg("A nested tensor has no one shape, because its rows differ in length."),
        msg("Take its rows with `nested.unbind()`, or pad it with `nested.to_padded_tensor(0)`."),
        (Sign("NestedTensorImpl doesn't support sizes", "is irregular and does not have a size"),),
    ),
)
