"""The words for each kind of leak. `causes.py` decides which of them fit what was seen.

In a fix, `mask` is True on real tokens, and (B, T). A fix leaves each sample's result alone as it
was, unless that result is itself the fault, as with a softmax over the batch.
"""

from dataclasses import replace
from typing import NamedTuple

from seqviz.messages import Message, msg


class Advice(NamedTuple):
    cause: Message
    fix: Message | None = None


def filled(fix: Message | None, **facts: object) -> Message | None:
    return fix and replace(fix, arguments=tuple((dict(fix.arguments) | facts).items()))


NOT_FROM_PADDING = {
    "accumulation",
    "across",
    "batch_first",
    "blocks",
    "concatenated",
    "order",
    "outside",
    "positions",
    "random",
    "reshaping",
    "script",
    "other",
}
_STEPS = "mask[..., None]"

ONE_BY_ONE = msg("Apply it to each sequence without its padding.")
PASS_THE_MASK = msg("The model was given no mask. Pass the tokenizer's `attention_mask` to it.")
PAD_RIGHT = msg("Pad on the right.")
PAD_INSTEAD = msg("Give each sequence a row of its own, and pad, in place of concatenating.")
FILL_FOR_POOLING = msg(
    "Fill the padding with `-inf` first: `x.masked_fill(~{mask}, -torch.inf)`.", mask=_STEPS
)
RESTART_POSITIONS = msg("Pass `position_ids` that restart from {first} at each sequence.", first=0)
RESTART_FOR_BLOCKS = msg(
    "This model keeps the sequences apart when it is given `position_ids` that restart, "
    "`use_cache=False` and no `attention_mask`."
)
CACHE_OFF = msg(
    "Pass `use_cache=False`. With its cache on, this model does not keep apart the sequences that "
    "`position_ids` mark."
)
LAST_COLUMN = msg("With the padding on the left, every row ends in the last column: `x[:, -1]`.")
LAST_OF_EACH = msg("Take each row's own last step: `x[torch.arange(len(x)), mask.sum(1) - 1]`.")
FIRST_OF_EACH = msg(
    "Pad on the right, or take each row's own first step: "
    "`x[torch.arange(len(x)), mask.int().argmax(1)]`."
)
BATCH_AXIS_FIRST = msg(
    "Move the batch axis to the front first: `h_n.transpose(0, 1).reshape(B, -1)`."
)
INTERLEAVE = msg("To repeat rows, use `repeat_interleave`.")

ADVICE: dict[str, Advice] = {
    "recurrence": Advice(
        msg(
            "The recurrence reads the padding: after a row's last token, or before its first if "
            "it runs in reverse or the padding is on the left."
        ),
        msg(
            "Pad on the right, give it `pack_padded_sequence(x, lengths, batch_first={first}, "
            "enforce_sorted=False)`, and unpack its output.",
            first=True,
        ),
    ),
    "loop": Advice(
        msg("This loop over time also takes steps on the padding, and the state keeps them."),
        msg("Keep the old state there: `h = torch.where(mask[:, t, None], new_h, h)`."),
    ),
    "packing": Advice(
        msg(
            "What is packed is not the real tokens: the lengths are wrong, or the padding is on "
            "the left."
        ),
        msg(
            "Pad on the right, and take the lengths before padding. `seqviz.check` tests such a "
            "call."
        ),
    ),
    "convolution": Advice(
        msg("The kernel reaches past the end of the sequence, where the values are not 0."),
        msg(
            "Zero them before this line, as before every convolution: `x = x * {mask}`. "
            "After a stride, shorten the mask to match.",
            mask="mask[:, None, :]",
        ),
    ),
    "stride": Advice(
        msg(
            "This takes the row in strides from its start, which is not where the sequence starts."
        ),
        PAD_RIGHT,
    ),
    "window": Advice(
        msg("The window reaches past the end of the sequence, where alone it would find the edge."),
        ONE_BY_ONE,
    ),
    "mean": Advice(
        msg("The mean is taken over the padding too. Even zeros there count in the divisor."),
        msg(
            "Add up the real steps, and divide by their number: `(x * {mask}).sum({dim}) / "
            "{mask}.sum({dim})`.",
            mask=_STEPS,
            dim=1,
        ),
    ),
    "max": Advice(
        msg("The padding takes part in the comparison, and can win it."),
        msg("Rule it out first: `x.masked_fill(~{mask}, {fill})`.", mask=_STEPS, fill="-torch.inf"),
    ),
    "sum": Advice(
        msg("The sum runs over the padding, which is not 0 here."),
        msg(
            "Zero it first: `x = x * {mask}`. If there is a mask already, check its pad id.",
            mask=_STEPS,
        ),
    ),
    "softmax": Advice(
        msg("The padding gets a share of the weight, and the real tokens get less."),
        msg(
            "Mask the scores before the softmax: `x.masked_fill(~{mask}, -torch.inf)`.", mask="mask"
        ),
    ),
    "attention": Advice(
        msg("Real tokens attend to the padding."),
        msg(
            "Pass the mask: `key_padding_mask=~mask` to `nn.MultiheadAttention`, "
            "`src_key_padding_mask=~mask` to an encoder, or `attn_mask=mask[:, None, None, :]` to "
            "`scaled_dot_product_attention`."
        ),
    ),
    "blocks": Advice(
        msg("The sequences share a row, and one attends to another."),
        msg(
            "Keep attention within each sequence, with a block-diagonal mask. If the model takes "
            "none, pad in place of concatenating."
        ),
    ),
    "concatenated": Advice(
        msg("The sequences share a row, and this runs on from one into the next."),
        msg(
            "Split the row by the lengths and apply it to each part, or pad in place of "
            "concatenating."
        ),
    ),
    "normalisation": Advice(
        msg("The mean and the variance are taken over time, and so over the padding too."),
        ONE_BY_ONE,
    ),
    "batch_norm": Advice(
        msg("In training, the batch's statistics include the padding, and so do the running ones."),
        msg("Normalise the real steps only: `y[mask] = norm(x[mask])`, with `x` as (B, T, C)."),
    ),
    "positions": Advice(
        msg(
            "Positions are counted from the start of the row, which is not where the sequence "
            "starts."
        ),
        msg(
            "Count real tokens only: `position_ids = (mask.cumsum(1) - 1).clamp(min=0){offset}`.",
            offset="",
        ),
    ),
    "mask": Advice(
        msg("The mask and the tokens are padded on different sides."),
        msg("Make the mask from the padded batch, or pad it in the same way."),
    ),
    "indexing": Advice(
        msg("This takes a place in the row that, in the batch, holds padding or another step.")
    ),
    "generation": Advice(
        msg("The next token is predicted from the last column, where a short prompt has padding."),
        msg('To generate, pad on the left: `padding_side="left"`.'),
    ),
    "pad_id": Advice(
        msg("The model finds a row's end by its own pad id, and the batch is padded with another."),
        msg(
            "`config.pad_token_id` is {own}, and the batch is padded with {batch}. Set "
            "`model.config.pad_token_id = {batch}`.",
            own=None,
            batch=None,
        ),
    ),
    "reshaping": Advice(
        msg(
            "This deals the values out anew, so that a row gets another row's values or its "
            "padding."
        )
    ),
    "across": Advice(
        msg(
            "This works across the rows of the batch, so each sample's result depends on the "
            "others."
        ),
        msg("Check `dim` and the shapes that broadcast: the batch axis must stay apart."),
    ),
    "batch_first": Advice(
        msg(
            "This module takes the batch axis for time, so it reads from one sample into the next."
        ),
        msg("Build it with the `batch_first` that its input has, or transpose the input."),
    ),
    "order": Advice(
        msg("The rows were put into another order, and not all of them were put back."),
        msg("Undo a sort with `x[order.argsort()]`, or leave sorting to `enforce_sorted=False`."),
    ),
    "length": Advice(
        msg("This uses the padded length, where alone it has the sequence's own."),
        msg(
            "Use each row's length: `mask.sum(1)`. If it does so already, check the mask's pad id."
        ),
    ),
    "loss": Advice(
        msg("Cells that no sample has alone count in this total, or in its divisor."),
        msg(
            "Set their labels to -100, or select the real ones with `x[mask]`. With shifted "
            "labels, a sequence's first token is no label either. Over several batches, add up "
            "the losses and divide once by the number of tokens."
        ),
    ),
    "nan": Advice(
        msg(
            "The padding holds NaN, as after a softmax over a fully masked row, and 0 × NaN is NaN."
        ),
        msg(
            "Overwrite it, since multiplying cannot remove it: `x.masked_fill(~{mask}, 0)`.",
            mask=_STEPS,
        ),
    ),
    "random": Advice(
        msg(
            "The random draws depend on the batch: even with a seed, its shape decides which "
            "numbers a sample gets."
        )
    ),
    "backward_nan": Advice(
        msg(
            "The output is right, but the backward pass of this line gives NaN in the padding. "
            "Masking its result does not help, since 0 × NaN is NaN."
        ),
        msg("Give it a harmless value there first: `x.masked_fill(~{mask}, 1)`.", mask=_STEPS),
    ),
    "backward": Advice(
        msg(
            "The output is right, but the backward pass of this line sends a gradient to the "
            "padding, or another one to the real steps."
        ),
        msg("Mask its input, even where the padding is 0 already: `x = x * {mask}`.", mask=_STEPS),
    ),
    "gradient": Advice(msg("The gradient of the batch is not made of its samples' own gradients.")),
    "accumulation": Advice(
        msg(
            "Each micro-batch counts the same, however many tokens it has, so the gradient is not "
            "that of the whole batch."
        ),
        msg(
            "Count the tokens of all the micro-batches first. Take each loss with "
            '`reduction="sum"`, and divide it by that count.'
        ),
    ),
    "script": Advice(
        msg(
            "The difference begins inside code whose operations cannot be seen: a scripted module "
            "or a fused kernel."
        ),
        msg("Audit the module as it was before `torch.jit`, or in training mode."),
    ),
    "outside": Advice(
        msg("The values come from code outside torch, which gave others for the sample alone.")
    ),
    "other": Advice(
        msg(
            "Its inputs agree on the real tokens and its output does not, so it reads the padding "
            "or another row."
        )
    ),
}
