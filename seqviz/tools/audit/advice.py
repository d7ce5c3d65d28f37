"""The cause and the fix of each kind of leak. `mask` is True on real tokens, and (B, T)."""

from seqviz.messages import Message, msg

NOT_FROM_PADDING = {
    "across",
    "batch_first",
    "blocks",
    "concatenated",
    "order",
    "outside",
    "positions",
    "reshaping",
    "script",
    "other",
}

ADVICE: dict[str, tuple[Message, Message]] = {
    "recurrence": (
        msg(
            "The recurrence reads the padding: after a row's last token, or before its first if "
            "it runs in reverse or the padding is on the left."
        ),
        msg(
            "Pad on the right, give it `pack_padded_sequence(x, lengths, batch_first=True, "
            "enforce_sorted=False)`, and unpack its output."
        ),
    ),
    "loop": (
        msg("This loop over time also takes steps on the padding, and the state keeps them."),
        msg("Keep the old state there: `h = torch.where(mask[:, t, None], new_h, h)`."),
    ),
    "packing": (
        msg(
            "What is packed is not the real tokens: the lengths are wrong, or the padding is on "
            "the left."
        ),
        msg(
            "Pad on the right, and take the lengths before padding. `seqviz.check` tests such a "
            "call."
        ),
    ),
    "convolution": (
        msg("The kernel reaches past the end of the sequence, where the values are not 0."),
        msg(
            "Zero them before this line, as before every convolution: `x = x * mask[:, None, :]`. "
            "After a stride, shorten the mask to match."
        ),
    ),
    "window": (
        msg("The window reaches past the end of the sequence, where alone it would find the edge."),
        msg(
            "Before a maximum, fill the padding with `-inf`. Otherwise apply this to each "
            "sequence without its padding."
        ),
    ),
    "mean": (
        msg("The mean is taken over the padding too. Even zeros there count in the divisor."),
        msg(
            "Add up the real steps, and divide by their number: `(x * mask[..., None]).sum(1) / "
            "mask.sum(1, keepdim=True)`."
        ),
    ),
    "max": (
        msg("The padding takes part in the comparison, and can win it."),
        msg(
            "Rule it out first: `x.masked_fill(~mask[..., None], -torch.inf)`, or `torch.inf` for "
            "a minimum."
        ),
    ),
    "sum": (
        msg("The sum runs over the padding, which is not 0 here."),
        msg(
            "Zero it first: `x = x * mask[..., None]`. If there is a mask already, check its pad "
            "id."
        ),
    ),
    "softmax": (
        msg("The padding gets a share of the weight, and the real tokens get less."),
        msg(
            "Mask the scores before the softmax: `scores.masked_fill(~mask, -torch.inf)`, with "
            "the mask along the softmax's axis."
        ),
    ),
    "attention": (
        msg("Real tokens attend to the padding."),
        msg(
            "Pass the mask: `key_padding_mask=~mask` to `nn.MultiheadAttention`, "
            "`src_key_padding_mask=~mask` to an encoder, `attn_mask=mask[:, None, None, :]` to "
            "`scaled_dot_product_attention`, or `attention_mask` to a Hugging Face model."
        ),
    ),
    "blocks": (
        msg("The sequences share a row, and one attends to another."),
        msg(
            "Keep attention within each sequence, with a block-diagonal mask. A Hugging Face "
            "model does so given `position_ids` that restart, `use_cache=False` and no "
            "`attention_mask`."
        ),
    ),
    "concatenated": (
        msg("The sequences share a row, and this runs on from one into the next."),
        msg(
            "Split the row by the lengths and apply it to each part, or pad in place of "
            "concatenating."
        ),
    ),
    "normalisation": (
        msg("The mean and the variance are taken over time, and so over the padding too."),
        msg(
            "Normalise each step over its features, with `nn.LayerNorm`, or apply this to each "
            "sequence without its padding."
        ),
    ),
    "batch_norm": (
        msg("In training, the batch's statistics include the padding, and so do the running ones."),
        msg(
            "Normalise the real steps only: `y[mask] = norm(x[mask])`, with `x` as (B, T, C). Or "
            "use `nn.LayerNorm`."
        ),
    ),
    "positions": (
        msg(
            "Positions are counted from the start of the row, which is not where the sequence "
            "starts."
        ),
        msg(
            "Count real tokens only: `position_ids = (mask.cumsum(1) - 1).clamp(min=0)`. In a "
            "shared row, restart them at each sequence."
        ),
    ),
    "mask": (
        msg("The mask and the tokens are padded on different sides."),
        msg("Make the mask from the padded batch, or pad it in the same way."),
    ),
    "indexing": (
        msg("This takes a fixed place in the row, where a short sequence has padding."),
        msg(
            "Take each row's own place: with right padding the last is `x[torch.arange(len(x)), "
            "lengths - 1]`, and with left padding the first is at `T - lengths`."
        ),
    ),
    "reshaping": (
        msg(
            "This deals the values out anew, so that a row gets another row's values or its "
            "padding."
        ),
        msg(
            "Move the batch axis to the front first: `h_n.transpose(0, 1).reshape(B, -1)`. To "
            "repeat rows, use `repeat_interleave`."
        ),
    ),
    "across": (
        msg(
            "This works across the rows of the batch, so each sample's result depends on the "
            "others."
        ),
        msg("Check `dim` and the shapes that broadcast: the batch axis must stay apart."),
    ),
    "batch_first": (
        msg(
            "This module takes the batch axis for time, so it reads from one sample into the next."
        ),
        msg("Build it with the `batch_first` that its input has, or transpose the input."),
    ),
    "order": (
        msg("The rows were put into another order, and not all of them were put back."),
        msg("Undo a sort with `x[order.argsort()]`, or leave sorting to `enforce_sorted=False`."),
    ),
    "length": (
        msg("This uses the padded length, where alone it has the sequence's own."),
        msg(
            "Use each row's length: `mask.sum(1)`. If it does so already, check the mask's pad id."
        ),
    ),
    "loss": (
        msg("Cells that no sample has alone count in this total, or in its divisor."),
        msg(
            "Set their labels to -100, or select the real ones with `x[mask]`. With shifted "
            "labels, a sequence's first token is no label either. Over several batches, add up "
            "the losses and divide once by the number of tokens."
        ),
    ),
    "nan": (
        msg(
            "The padding holds NaN, as after a softmax over a fully masked row, and 0 × NaN is NaN."
        ),
        msg(
            "Overwrite it, since multiplying cannot remove it: `x.masked_fill(~mask[..., None], "
            "0)`."
        ),
    ),
    "script": (
        msg(
            "The difference begins inside code whose operations cannot be seen: a scripted module "
            "or a fused kernel."
        ),
        msg("Audit the module as it was before `torch.jit`, or in training mode."),
    ),
    "outside": (
        msg("The values come from code outside torch, which gave others for the sample alone."),
        msg("Check what that code does with the padding, and that it is not random."),
    ),
    "other": (
        msg(
            "Its inputs agree on the real tokens and its output does not, so it reads the padding "
            "or another row."
        ),
        msg("Apply it to each sequence without its padding."),
    ),
}
