"""The errors of the layers around a packed batch. Narrow wordings come before wide ones."""

from seqviz.lessons.mistakes.known_error import Diagnosis, KnownError
from seqviz.messages import msg

PACKED_INTO_LOSS = Diagnosis(
    msg("A loss was given a `PackedSequence`, but it takes tensors."),
    msg("Pack the targets with the same lengths, and pass the two `data` tensors."),
    "packed_into_loss",
)

MODEL_ERRORS = (
    KnownError(
        ("conv … received an invalid combination of arguments … PackedSequence",),
        Diagnosis(
            msg("A convolution was given a `PackedSequence`. Only the recurrent layers take one."),
            msg("Give it the padded tensor, and mask the padding between the layers."),
            "packed_into_conv",
        ),
    ),
    KnownError(("loss(): argument … not PackedSequence",), PACKED_INTO_LOSS),
    KnownError(("PackedSequence object has no attribute",), PACKED_INTO_LOSS, raised_in="mse_loss"),
    KnownError(
        ("must be Tensor, not PackedSequence", "invalid combination of arguments … PackedSequence"),
        Diagnosis(
            msg("A layer was given a `PackedSequence`. Only the recurrent layers take one."),
            msg("Unpack it first, or write `packed._replace(data=layer(packed.data))`."),
            "packed_into_layer",
        ),
    ),
    KnownError(
        ("PackedSequence object has no attribute",),
        Diagnosis(
            msg(
                "A `PackedSequence` is being used as a tensor, by your code or by a layer or loss."
            ),
            msg("Use `packed.data` for the tokens, or `pad_packed_sequence` for a padded tensor."),
            "packed_size",
        ),
    ),
    KnownError(
        ("too many values to unpack (expected 2",),
        Diagnosis(
            msg("If the right-hand side is a `PackedSequence`: it has four fields, not two."),
            msg("Ask for the fields by name: `packed.data` and `packed.batch_sizes`."),
            "unpack_two_fields",
        ),
    ),
    KnownError(
        (
            "must be Tensor, not tuple",
            "tuple object has no attribute size",
            "tuple object has no attribute shape",
            "tuple object has no attribute dim",
            "tuple indices must be integers or slices, not tuple",
        ),
        Diagnosis(
            msg(
                "A tuple is being used as a tensor. An RNN and `pad_packed_sequence` return pairs, "
                "an LSTM's state is a pair, and a `PackedSequence` is a tuple too."
            ),
            msg("Take it apart first: `output, lengths = pad_packed_sequence(packed)`."),
        ),
    ),
    KnownError(
        ("Expected hidden size", "Expected hidden[ … ] size"),
        Diagnosis(
            msg(
                "The initial state does not fit the batch. "
                "Its batch axis is axis 1, whatever `batch_first` says."
            ),
            msg(
                "Make it `(layers * directions, B, H)` with the B of this very batch, "
                "or leave it out to start from zeros."
            ),
        ),
    ),
    KnownError(
        ("input, hx … should also be",),
        Diagnosis(
            msg("The input and the initial state disagree on whether there is a batch axis."),
            msg("For a batch, both are 3-D. An LSTM takes its state as a pair, `(h0, c0)`."),
        ),
    ),
    KnownError(
        ("must be equal to input_size",),
        Diagnosis(
            msg("The last axis of the input is not as wide as the RNN's `input_size`."),
            msg("Embed ids first, and put the features last. After `Conv1d`, transpose them back."),
        ),
    ),
    KnownError(
        ("input must have … dimensions, got", "Expected input to be 2D or 3D"),
        Diagnosis(
            msg("The RNN's input has the wrong number of axes. Often the feature axis is missing."),
            msg(
                "Pack a tensor of shape `(B, T, F)`: embed ids, or use `unsqueeze(-1)` on numbers."
            ),
        ),
    ),
    KnownError(
        ("input dtype … does not match weight dtype", "mat1 and mat2 must have the same dtype"),
        Diagnosis(
            msg("The input and the weights have different dtypes. NumPy makes float64 by default."),
            msg("Embed integer ids, and convert other input with `x.float()`."),
        ),
    ),
    KnownError(
        ("Input and … tensors are not at the same device",),
        Diagnosis(
            msg("The input, the initial state and the weights are not all on one device."),
            msg("Move the model and the input together, and make `h0` with `device=x.device`."),
        ),
    ),
    KnownError(
        ("indices to have … scalar type",),
        Diagnosis(
            msg("`Embedding` was given floats. Padding by hand with `torch.zeros` makes them."),
            msg("Pad with `pad_sequence`, which keeps the dtype, or call `.long()` on the ids."),
            "float_padding",
        ),
    ),
    KnownError(
        ("index out of range in self", "srcIndex < srcSelectDimSize"),
        Diagnosis(
            msg(
                "Most likely an id is outside the `Embedding` table. "
                "In `pack_padded_sequence`, the same error means more lengths than rows."
            ),
            msg("Keep every id, the pad id too, from 0 to `num_embeddings - 1`."),
        ),
    ),
    KnownError(
        ("device-side assert triggered",),
        Diagnosis(
            msg(
                "A GPU kernel failed a check, most often on an id or a target that is out of range."
            ),
            msg("Run the same batch on the CPU, where the error names its real cause."),
        ),
    ),
    KnownError(
        ("Target … is out of bounds",),
        Diagnosis(
            msg("A target is not one of the classes. Often it is the value that pads the targets."),
            msg("Pad the targets with -100, or pass your pad value as `ignore_index`."),
        ),
    ),
    KnownError(
        ("Expected input batch_size … to match target batch_size", "Expected target size"),
        Diagnosis(
            msg(
                "The logits and the targets do not line up. The loss wants the classes on axis 1, "
                "and an unpacked batch is only as long as its longest sequence."
            ),
            msg("Unpack with `total_length=T`, and pass `logits.transpose(1, 2)` to the loss."),
        ),
    ),
    KnownError(
        ("view size is not compatible with input tensor",),
        Diagnosis(
            msg("The tensor is not contiguous, as after a transpose or a `batch_first` unpacking."),
            msg("Use `reshape` instead of `view`."),
        ),
    ),
)
