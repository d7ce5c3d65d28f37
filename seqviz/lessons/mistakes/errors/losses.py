"""The errors of losses over padded targets."""

from seqviz.lessons.mistakes.errors.signs import WRONG_TARGETS, Cause, Sign
from seqviz.messages import msg

CAUSES = (
    Cause(
        "classes_last",
        msg("The logits are `(B, T, classes)`, but the loss wants the classes on axis 1."),
        msg("Flatten both alike: `F.cross_entropy(logits.flatten(0, 1), targets.flatten())`."),
        (Sign(*WRONG_TARGETS),),
    ),
    Cause(
        "targets_apart",
        msg(
            "The targets were padded, cut or shifted differently from the inputs, or have the "
            "other layout."
        ),
        msg(
            "Pad both in one `collate_fn`, with one `batch_first`, and cut or shift them together."
        ),
        (Sign(*WRONG_TARGETS),),
    ),
    Cause(
        "target_not_class",
        msg("A target is not one of the classes. Often it is the value that pads the targets."),
        msg("Pad the targets with -100, or pass your pad value as `ignore_index`."),
        (Sign("Target … is out of bounds."),),
    ),
    Cause(
        "target_dtype",
        msg("The targets are not int64. Padding by hand with `torch.zeros` makes floats."),
        msg("Pass `targets.long()`."),
        (
            Sign("expected target dtype to be Long"),
            Sign("expected scalar type Long but found", inside=("cross_entropy", "nll_loss")),
        ),
    ),
    Cause(
        "ctc_lengths",
        msg("CTC was given lengths above T: they were not reduced with the model's stride."),
        msg(
            "Count the output's frames. For each convolution: `(lengths + 2 * padding - kernel) "
            "// stride + 1`."
        ),
        (Sign("Expected input_lengths to have value at most"),),
    ),
    Cause(
        "ctc_fractions",
        msg("CTC was given lengths as floats."),
        msg("Compute lengths with integers: `//` instead of `/`, rounded as your layers round."),
        (Sign("_lengths must be integral"),),
    ),
    Cause(
        "ctc_layout",
        msg(
            "CTC takes `(T, B, classes)`, and one input length and one target length for each row."
        ),
        msg(
            "For batch-first output, pass `log_probs.transpose(0, 1)`. If the loss is then `inf`, "
            "a target is too long for its input."
        ),
        (Sign("_lengths must be of size batch_size"),),
    ),
    Cause(
        "ctc_targets",
        msg("The target lengths do not fit the targets that CTC was given."),
        msg("Pass the padded `(B, S)` targets, with the lengths that they had before padding."),
        (Sign("Expected tensor to have size … targets … ctc_loss"),),
    ),
)
