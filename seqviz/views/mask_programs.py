"""The PyTorch for each case of masking."""

from seqviz.lessons.masking import CHANNELS, CLASSES, IGNORE, KERNEL, Comparison
from seqviz.views.code import (
    LENGTHS,
    MASK,
    embedding_lines,
    feature_width,
    features,
    network_lines,
    pack_call,
    pad_call,
    run_line,
)
from seqviz.views.programs import Program, program

_ROWS = "rows = [row[:n] for row, n in zip(x, lengths)]  # each sequence without its padding"
_JAGGED = """# The end-to-end layout.
cu_seqlens = torch.cat([lengths.new_zeros(1), lengths.cumsum(dim=0)])
end_to_end = torch.cat(sequences)
print(cu_seqlens)"""


def mask_program(result: Comparison) -> Program:
    batch, architecture = result.packing.batch, result.architecture
    before = [LENGTHS, f"padded = {pad_call(batch)}", MASK, ""]
    if result.case == "loss":
        setup, lines, after = _loss(result)
    else:
        before += embedding_lines(batch, architecture)
        before += [f"x = {features(batch, 'padded')}", _ROWS]
        width = feature_width(batch, architecture)
        cases = {"conv": _conv, "attention": _attention}
        setup, lines, after = cases.get(result.case, _pool)(result, width)
    shown = "print(unmasked, masked, alone, sep='\\n')"
    return program(batch, [*before, *setup], lines, f"{after}\n{shown}", _JAGGED)


Parts = tuple[list[str], dict[str, str], str]


def _pool(result: Comparison, width: int) -> Parts:
    method, masked = "mean", "(x * mask[..., None]).sum(dim=1) / lengths[:, None]"
    if result.case == "max":
        method, masked = "amax", "x.masked_fill(~mask[..., None], -torch.inf).amax(dim=1)"
    lines = {
        "unmasked": f"unmasked = x.{method}(dim=1)",
        "masked": f"masked = {masked}",
        "alone": f"alone = torch.stack([row.{method}(dim=0) for row in rows])",
    }
    return [], lines, ""


def _conv(result: Comparison, width: int) -> Parts:
    setup = [
        f"first = nn.Conv1d({width}, {CHANNELS}, {KERNEL}, stride={result.stride}, padding=1)",
        f"second = nn.Conv1d({CHANNELS}, {CHANNELS}, {KERNEL}, padding=1)",
        f"new_lengths = (lengths + 2 - {KERNEL}) // {result.stride} + 1",
        "new_mask = torch.arange(new_lengths.max()) < new_lengths[:, None]",
        "# Conv1d wants (B, channels, T), and .mT swaps the last two axes.",
    ]
    lines = {
        "unmasked": "unmasked = second(first(x.mT).relu()).mT",
        "masked": "masked = second(first(x.mT * mask[:, None]).relu() * new_mask[:, None]).mT",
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
    setup = [
        *network_lines(batch, architecture),
        f"head = nn.Linear({architecture.hidden}, {CLASSES})",
        f"labels = torch.randint({CLASSES}, mask.shape) * mask  # made up, and padded with 0",
        run_line(cell, pack_call(features(batch, "padded"))),
        "logits = head(pad_packed_sequence(output, batch_first=True)[0]).mT  # (B, classes, T)",
        f"packed_labels = {pack_call('labels')}",
        f"solo_logits = torch.cat([head({cell}({features(batch, 's')})[0]) for s in sequences])",
    ]
    lines = {
        "unmasked": "unmasked = F.cross_entropy(logits, labels)",
        "masked": 'masked = F.cross_entropy(logits, labels, reduction="none")[mask].mean()\n'
        "by_packing = F.cross_entropy(head(output.data), packed_labels.data)\n"
        f"ignoring = F.cross_entropy(logits, labels.masked_fill(~mask, {IGNORE}), "
        f"ignore_index={IGNORE})",
        "alone": "alone = F.cross_entropy(solo_logits, labels[mask])",
    }
    return setup, lines, "print(by_packing, ignoring)"
