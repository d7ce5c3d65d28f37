"""The errors and warnings of Hugging Face's tokenizers and models."""

from seqviz.lessons.mistakes.errors.signs import (
    CANNOT_EXPAND,
    OUT_OF_BOUNDS,
    OUT_OF_RANGE,
    OUT_OF_TABLE_ON_GPU,
    SIZES_DIFFER,
    Cause,
    Sign,
)
from seqviz.messages import msg

_NO_TENSOR = "Unable to create tensor, you should probably activate truncation"
_NO_LABELS = "All labels in your dataset are -100"
_POSITIONS = r"position|pos_?e|wpe\(|\bpe\[|token_type_ids\.expand"
# The usual sizes of a position table. RoBERTa's has two spare rows.
_TABLE_SIZES = (77, 512, 514, 1024, 1026, 2048, 4096, 5000)


CAUSES = (
    Cause(
        "too_long",
        msg("The input is longer than the model's table of positions."),
        msg(
            "Cut it, or split it into windows. A tokenizer cuts with `truncation=True` and "
            "`max_length`."
        ),
        (
            Sign("Token indices sequence length is longer than the specified maximum"),
            Sign(
                SIZES_DIFFER,
                only_if=lambda n: n[2] < 2,
                near=_POSITIONS,
                likely_if=lambda n: min(n[0], n[1]) in _TABLE_SIZES,
            ),
            Sign(
                CANNOT_EXPAND,
                only_if=lambda n: n[0] > n[1],
                near=_POSITIONS,
                likely_if=lambda n: n[1] in _TABLE_SIZES,
            ),
            Sign(OUT_OF_BOUNDS, near=_POSITIONS, likely_if=lambda n: n[2] in (514, 1026)),
            Sign(OUT_OF_RANGE, *OUT_OF_TABLE_ON_GPU, inside=("in embedding",), near=_POSITIONS),
        ),
    ),
    Cause(
        "not_padded",
        msg("The tokenizer was asked for a tensor, but its rows differ in length."),
        msg("Call it with `padding=True`."),
        (
            Sign(_NO_TENSOR, near=r"tokenizer\("),
            Sign(f"{_NO_TENSOR} … (input_ids in this case"),
        ),
    ),
    Cause(
        "labels_not_padded",
        msg("The collator pads only the inputs, and the labels are still ragged, or are text."),
        msg(
            "Use a collator that pads labels with -100: `DataCollatorForTokenClassification` or "
            "`DataCollatorForSeq2Seq`. Map names of classes to numbers."
        ),
        (Sign(f"{_NO_TENSOR} … (labels in this case", f"{_NO_TENSOR} … (label in this case"),),
    ),
    Cause(
        "column_not_padded",
        msg("The field that the message names is text or ragged, and the collator cannot pad it."),
        msg("Leave that field out of the samples, or pad it in a `collate_fn` of your own."),
        (Sign(f"{_NO_TENSOR} … in this case"),),
    ),
    Cause(
        "no_pad_token",
        msg("This tokenizer has no pad token, as is usual for GPT-style models."),
        msg(
            "Set `tokenizer.pad_token = tokenizer.eos_token`. Then mask labels by "
            "`attention_mask`, not by id, or the model never learns to stop."
        ),
        (Sign("Asking to pad but the tokenizer does not have a padding token"),),
    ),
    Cause(
        "no_pad_id",
        msg("The classifier finds each row's last token by the pad id, and its config has none."),
        msg("Set `model.config.pad_token_id = tokenizer.pad_token_id`."),
        (Sign("Cannot handle batch sizes > 1 if no padding token is defined"),),
    ),
    Cause(
        "right_padded_prompts",
        msg("Generation continues from the last column, which is padding in every short row."),
        msg('Set `tokenizer.padding_side = "left"`, and pass the `attention_mask` to `generate`.'),
        (Sign("right-padding was detected"),),
    ),
    Cause(
        "right_padded_for_flash_attention",
        msg(
            "Flash Attention refuses right padding when the model keeps a cache, as it does in "
            "generation, and in evaluation during training."
        ),
        msg(
            'To generate, set `tokenizer.padding_side = "left"`. To evaluate a loss, set '
            "`model.config.use_cache = False`."
        ),
        (Sign("attempting to perform batched generation with padding_side=right"),),
    ),
    Cause(
        "mask_left_out",
        msg("Ids that hold the pad id went into the model without their mask."),
        msg("Pass all that the tokenizer returned: `model(**inputs)`."),
        (Sign("We strongly recommend passing in an attention_mask"),),
    ),
    Cause(
        "response_not_found",
        msg(
            "The marker that opens an answer was never found, so every token was masked as prompt."
        ),
        msg(
            "Make the marker match the chat template exactly. Alone, it may be split into other "
            "tokens than it is within a text."
        ),
        (Sign(_NO_LABELS),),
    ),
    Cause(
        "response_cut_off",
        msg("Truncation cut every answer off, and only the masked prompts are left."),
        msg("Raise the maximum length, or shorten the prompts."),
        (Sign(_NO_LABELS),),
    ),
    Cause(
        "no_attention_mask",
        msg("`generate` was given no mask, so it may take padding for part of a prompt."),
        msg("Pass all that the tokenizer returned: `model.generate(**inputs)`."),
        (Sign("The attention mask … not set … Please pass your input's attention_mask"),),
    ),
)
