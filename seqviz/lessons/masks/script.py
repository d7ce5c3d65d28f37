"""The PyTorch for each case of masking."""

from seqviz.core.masking import cumulative_lengths
from seqviz.lessons.common.code import (
    LENGTHS,
    MASK,
    Code,
    embedding_lines,
    feature_width,
    features,
    network_lines,
    pack_call,
    pad_call,
    run_line,
    with_script,
)
from seqviz.lessons.common.lesson import source_of
from seqviz.lessons.masks.run import BY_HAND, CHANNELS, CLASSES, IGNORE, KERNEL, Comparison

_ROWS = "rows = [row[:n] for row, n in zip(x, lengths)]  # each sequence without its padding"
_JAGGED = f"\n{source_of(cumulative_lengths)}\n\ncu_seqlens = cumulative_lengths(lengths)"


def mask_script(result: Comparison) -> Code:
    batch, architecture = result.packing.batch, result.architecture
    before = [LENGTHS, f"padded = {pad_call(batch)}", MASK, ""]
    if result.case != "attention":  # the module takes a mask itself
        before.append(f"\n{source_of(BY_HAND[result.case])}\n")
    if result.case == "loss":
        setup, lines, after = _loss(result)
    else:
        before += embedding_lines(batch, architecture)
        before += [f"x = {features(batch, 'padded')}", _ROWS]
        width = feature_width(batch, architecture)
        cases = {"conv": _conv, "attention": _attention}
        setup, lines, after = cases.get(result.case, _pool)(result, width)
    shown = "print(unmasked, masked, alone, sep='\\n')"
    return with_script(batch, [*before, *setup], lines, f"{after}\n{shown}", _JAGGED)


Parts = tuple[list[str], dict[str, str], str]


def _pool(result: Comparison, width: int) -> Parts:
    method = "amax" if result.case == "max" else "mean"
    lines = {
        "unmasked": f"unmasked = x.{method}(dim=1)",
        "masked": f"masked = masked_{result.case}(x, mask)",
        "alone": f"alone = torch.stack([row.{method}(dim=0) for row in rows])",
    }
    return [], lines, ""


def _conv(result: Comparison, width: int) -> Parts:
    setup = [
        f"first = nn.Conv1d({width}, {CHANNELS}, {KERNEL}, stride={result.stride}, padding=1)",
        f"second = nn.Conv1d({CHANNELS}, {CHANNELS}, {KERNEL}, padding=1)",
        "# Conv1d wants (B, channels, T), and .mT swaps the last two axes.",
    ]
    lines = {
        "unmasked": "unmasked = second(first(x.mT).relu()).mT",
        "masked": "between, new_mask = masked_conv(first, x, mask)\n"
        "masked, _ = masked_conv(second, between.relu(), new_mask)",
        "alone": "alone = [second(first(row.mT).relu()).mT for row in rows]",
    }
    return setup, lines, ""


def _attention(result: Comparison, width: int) -> Parts:
    setup = [
        f"attention = nn.MultiheadAttention({width}, num_heads=1, batch_first=True)",
        "attention_mask = mask.long()  # Hugging Face: 1 on real tokens",
        "key_padding_mask = attention_mask == 0  # torch.nn: True on padding",
    ]
    lines = {
        "unmasked": "unmasked, weights = attention(x, x, x)",
        "masked": "masked, _ = attention(x, x, x, key_padding_mask=key_padding_mask)",
        "alone": "alone = [attention(row, row, row)[0] for row in rows]",
    }
    share = "on_padding = ((weights * ~mask[:, None]).sum(dim=2) * mask).sum(dim=1) / lengths"
    return setup, lines, f"{share}\nprint(on_padding)"


def _loss(result: Comparison) -> Parts:
    batch, architecture = result.packing.batch, result.architecture
    cell = architecture.cell
    labels = f"mask.cumsum(dim=1) % {CLASSES}"
    if architecture.one_stream:
        labels = f"torch.randint({CLASSES}, mask.shape)"
    setup = [
        *network_lines(batch, architecture),
        f"head = nn.Linear({architecture.hidden}, {CLASSES})",
        f"labels = {labels} * mask  # made up, and padded with 0",
        run_line(cell, pack_call(features(batch, "padded"))),
        "logits = head(pad_packed_sequence(output, batch_first=True)[0]).mT  # (B, classes, T)",
        f"packed_labels = {pack_call('labels')}",
        f"solo_logits = torch.cat([head({cell}({features(batch, 's')})[0]) for s in sequences])",
    ]
    lines = {
        "unmasked": "unmasked = F.cross_entropy(logits, labels)",
        "masked": "masked = masked_cross_entropy(logits.mT, labels, mask)\n"
        "by_packing = F.cross_entropy(head(output.data), packed_labels.data)\n"
        f"ignoring = F.cross_entropy(logits, labels.masked_fill(~mask, {IGNORE}), "
        f"ignore_index={IGNORE})",
        "alone": "alone = F.cross_entropy(solo_logits, labels[mask])",
    }
    return setup, lines, "print(by_packing, ignoring)"
