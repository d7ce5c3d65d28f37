"""The errors of masks, in attention and elsewhere."""

from seqviz.lessons.mistakes.errors.signs import CANNOT_VIEW, SIZES_DIFFER, Cause, Sign
from seqviz.messages import msg

_MASKING = "scaled_dot_product_attention|masked_fill"
_NOT_BOOLEAN = "only bool and floating types of "

CAUSES = (
    Cause(
        "padding_mask_shape",
        msg(
            "The padding mask is not `(B, T)` for the input as attention reads it. Without "
            "`batch_first=True`, it reads the input as `(T, B, E)`."
        ),
        msg(
            "For a `(B, T, E)` input, build the layer with `batch_first=True`. The mask is `(B, "
            "T)` in either layout, with the T of the keys."
        ),
        (
            Sign(
                "Expected key_padded_mask.shape",
                "expecting key_padding_mask shape of",
                "expected key_padding_mask to be None or",
                "For mask_type == 1 mask shape should be",
                "Mask size should match input size",
            ),
        ),
    ),
    Cause(
        "integer_padding_mask",
        msg(
            "The padding mask holds integers. A tokenizer's mask is 1 at tokens, but this one "
            "must be `True` at padding."
        ),
        msg(
            "Convert and invert it at once: `attention_mask == 0`. `.bool()` alone would hide the "
            "tokens."
        ),
        (Sign(_NOT_BOOLEAN + "… key_padding_mask"),),
    ),
    Cause(
        "integer_attention_mask",
        msg(
            "The attention mask holds integers. For this layer it must be `True` where attention "
            "is forbidden."
        ),
        msg("If 1 means attend, pass `mask == 0`. If 1 means forbidden, pass `mask.bool()`."),
        (Sign(_NOT_BOOLEAN + "… mask are"),),
    ),
    Cause(
        "integer_sdpa_mask",
        msg(
            "`scaled_dot_product_attention` takes a mask that is `True` where attention is allowed."
        ),
        msg("If 1 means attend, pass `mask.bool()`. As floats, ones and zeros would mask nothing."),
        (Sign("Expected attn_mask dtype to be bool or float"),),
    ),
    Cause(
        "integer_fill_mask",
        msg("The mask holds numbers, where booleans are needed."),
        msg("If it is 1 at tokens, `mask == 0` is `True` at the padding."),
        (
            Sign(
                "masked_fill … only supports boolean masks", "(operator.invert) is only implemented"
            ),
        ),
    ),
    Cause(
        "mask_lacks_axes",
        msg(
            "A `(B, T)` mask meets a tensor with more axes, and broadcasting lines up the last "
            "ones."
        ),
        msg(
            "For `(B, heads, T, T)` scores write `mask[:, None, None, :]`, and for `(B, T, F)` "
            "features `mask[:, :, None]`."
        ),
        (Sign(SIZES_DIFFER, only_if=lambda n: n[2] in (1, 2), near=f"{_MASKING}|mask"),),
    ),
    Cause(
        "causal_mask_size",
        msg(
            "The `(T, T)` attention mask was made for another T, or for B. It also happens when "
            "the layer reads the batch axis as time."
        ),
        msg(
            "Make it for each batch, with `T = x.size(1)`, and build the layer with "
            "`batch_first=True` for a `(B, T, E)` input."
        ),
        (
            Sign(
                "The shape of the 2D attn_mask is", only_if=lambda n: n[1] == n[2] or n[3] != n[4]
            ),
            Sign(CANNOT_VIEW, inside=("in merge_masks",)),
            Sign(SIZES_DIFFER, only_if=lambda n: n[2] > 0, near=f"{_MASKING}|causal|tri[lu]"),
        ),
    ),
    Cause(
        "padding_mask_misplaced",
        msg("A `(B, T)` padding mask was given as the attention mask, which is `(T, T)`."),
        msg(
            "Pass it by name: `src_key_padding_mask=`, or `key_padding_mask=` to "
            "`MultiheadAttention`."
        ),
        (
            Sign("The shape of the 2D attn_mask is", only_if=lambda n: n[1] != n[2]),
            Sign(CANNOT_VIEW, inside=("in merge_masks",)),
        ),
    ),
    Cause(
        "mask_per_head",
        msg("A mask for each row must have the shape `(B * heads, T, T)` in this layer."),
        msg("From `(B, T, T)`, write `mask.repeat_interleave(heads, dim=0)`."),
        (Sign("The shape of the 3D attn_mask is", "expected attn_mask to be None, 2-D or 3-D"),),
    ),
    Cause(
        "causal_hint",
        msg("In this layer `is_causal=True` only describes a mask, and does not make one."),
        msg("Pass `nn.Transformer.generate_square_subsequent_mask(T)` as the mask too."),
        (Sign("Need attn_mask if specifying the is_causal hint"),),
    ),
    Cause(
        "causal_and_mask",
        msg("`scaled_dot_product_attention` was given both a mask and `is_causal=True`."),
        msg("Join the two into one mask: `mask & torch.ones(T, T, dtype=torch.bool).tril()`."),
        (Sign("Explicit attn_mask should not be set when is_causal"),),
    ),
    Cause(
        "fill_overflows",
        msg("The fill value does not fit the dtype, like -1e9 in float16 or `-inf` in integers."),
        msg("For scores, fill with `torch.finfo(scores.dtype).min`. Pad ids with an id."),
        (Sign("value cannot be converted to type … without overflow"),),
    ),
    Cause(
        "crf_mask",
        msg(
            "The CRF needs a token at step 0 of every row: the padding is on the left, a row is "
            "empty, or the layout is wrong."
        ),
        msg(
            "Pad on the right, drop empty rows, and build the CRF with the tensor's `batch_first`."
        ),
        (Sign("mask of the first timestep must all be on"),),
    ),
)
