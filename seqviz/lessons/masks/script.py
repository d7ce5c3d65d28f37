"""The PyTorch for each case of masking, with a line for each step of its picture."""

from seqviz.core.masking import next_token_losses
from seqviz.draw.window import Window
from seqviz.figures.language_model import MODEL_SOURCE, WIDTH
from seqviz.lessons.masks.next_token import END, has_tokens
from seqviz.lessons.masks.run import (
    BY_HAND,
    CHANNELS,
    CLASSES,
    IGNORE,
    KERNEL,
    Comparison,
    own_tags,
)
from seqviz.listings.script import (
    LENGTHS,
    MASK,
    Code,
    embedding_lines,
    feature_width,
    features,
    network_lines,
    pad_call,
    whole_script,
)
from seqviz.listings.source import source_of

_ROWS = "rows = [row[:n] for row, n in zip(x, lengths) if n]  # each sequence without its padding"

# The script from here on. A pair is a line that the step of that name shows.
Lines = list[str | tuple[str, str]]


def mask_script(result: Comparison, window: Window) -> Code:
    batch, architecture = result.padding.batch, result.architecture
    lines: Lines = [LENGTHS, f"padded = {pad_call(batch)}", MASK, ""]
    if result.case != "attention":  # the module takes a mask itself
        lines.append(f"\n{source_of(BY_HAND[result.case])}\n")
    lines += (network_lines if result.case == "loss" else embedding_lines)(batch, architecture)
    lines += [("input", f"x = {features(batch, 'padded')}"), _ROWS]
    cases = {"conv": _conv, "attention": _attention, "loss": _tagger}
    lines += cases.get(result.case, _pool)(result, feature_width(batch, architecture))
    lines.append("print(unmasked, masked, alone, sep='\\n')")
    if result.case == "loss" and has_tokens(result, window):
        lines += _language_model(window, architecture.seed)
    shown = dict(line for line in lines if isinstance(line, tuple))
    return shown, whole_script(batch, [s if isinstance(s, str) else s[1] for s in lines])


def _pool(result: Comparison, width: int) -> Lines:
    method = "amax" if result.case == "max" else "mean"
    return [
        ("unmasked", f"unmasked = x.{method}(dim=1)"),
        ("zeros", f"zeros = (x * mask[..., None]).{method}(dim=1)"),
        ("masked", f"masked = masked_{result.case}(x, mask)"),
        ("alone", f"alone = torch.stack([row.{method}(dim=0) for row in rows])"),
    ]


def _conv(result: Comparison, width: int) -> Lines:
    return [
        f"first = nn.Conv1d({width}, {CHANNELS}, {KERNEL}, stride={result.stride}, padding=1)",
        f"second = nn.Conv1d({CHANNELS}, {CHANNELS}, {KERNEL}, padding=1)",
        "# Conv1d wants (B, channels, T), and .mT swaps the last two axes.",
        ("edge", "hidden = first(x.mT).relu()"),
        ("unmasked", "unmasked = second(hidden).mT"),
        ("zeros", "between, new_mask = masked_conv(first, x, mask)"),
        ("second", "zeros = second(between.relu().mT).mT"),
        ("masked", "masked, _ = masked_conv(second, between.relu(), new_mask)"),
        ("alone", "alone = [second(first(row.mT).relu()).mT for row in rows]"),
    ]


def _attention(result: Comparison, width: int) -> Lines:
    attend, fused = "attention(x, x, x", "F.scaled_dot_product_attention(query, key, value"
    ignoring = "key_padding_mask=attention_mask == 0"
    flipped = "key_padding_mask=attention_mask.bool()"
    return [
        f"attention = nn.MultiheadAttention({width}, num_heads=1, batch_first=True)",
        "query, key, value = F.linear(x, attention.in_proj_weight).chunk(3, dim=-1)",
        ("input", f"scores = query @ key.mT / {width} ** 0.5"),
        ("unmasked", f"unmasked, weights = {attend})"),
        ("mask", "attention_mask = mask.long()"),
        ("infinity", "scores = scores.masked_fill(attention_mask[:, None, :] == 0, -torch.inf)"),
        ("masked", "masked_weights = scores.softmax(dim=-1)"),
        ("alone", "alone = [attention(row, row, row)[0] for row in rows]"),
        ("polarity", f"masked, _ = {attend}, {ignoring})"),
        ("flipped", f"flipped, _ = {attend}, {flipped})"),
        "pairs = mask[:, :, None] & mask[:, None, :]",
        ("empty", f"empty, _ = {attend}, attn_mask=~pairs)"),
        ("fused", f"fused = {fused}, attn_mask=pairs)"),
        "",
        ("input.causal", "future = torch.ones_like(pairs[0]).triu(diagonal=1)"),
        ("unmasked.causal", f"causal_unmasked, _ = {attend}, attn_mask=future)"),
        "blocked = future | (attention_mask[:, None, :] == 0)",
        ("infinity.causal", "scores = scores.masked_fill(blocked, -torch.inf)"),
        ("masked.causal", f"causal_masked, _ = {attend}, {ignoring}, attn_mask=future)"),
    ]


def _tagger(result: Comparison, width: int) -> Lines:
    labels = f"mask.cumsum(dim=1) % {CLASSES}"
    if result.architecture.one_stream:
        labels = f"torch.randint({CLASSES}, mask.shape)"
    labels = f"labels = {labels} * mask  # made up, and padded with 0"
    batch, tags = result.padding.batch, []
    if names := own_tags(batch, result.architecture):
        tags = [f"tags = [torch.tensor(row, dtype=torch.int64) for row in {batch.tag_numbers}]"]
        labels = "labels = pad_sequence(tags, batch_first=True)"
    return [
        f"head = nn.Linear({result.architecture.hidden}, {max(len(names), CLASSES)})",
        *tags,
        ("input", labels),
        "logits = head(lstm(x)[0] * mask[..., None])",
        ("unmasked", "unmasked = F.cross_entropy(logits.mT, labels)"),
        ("masked", f"masked = F.cross_entropy(logits.mT, labels.masked_fill(~mask, {IGNORE}))"),
        "assert torch.isclose(masked, masked_cross_entropy(logits, labels, mask))",
        "solo_logits = torch.cat([head(lstm(row)[0]) for row in rows])",
        ("alone", "alone = F.cross_entropy(solo_logits, labels[mask])"),
    ]


def _language_model(window: Window, seed: int) -> Lines:
    rows, steps, drawn = window.rows, window.steps, "sequences"
    if window.is_needed:
        drawn = f"[s[{steps.start}:{steps.stop}] for s in sequences[{rows.start}:{rows.stop}]]"
    return [
        f"\n\n{MODEL_SOURCE}\n\n{source_of(next_token_losses)}\n",
        "def mean_loss(labels):",
        f"    return next_token_losses(logits, labels)[labels[:, 1:] != {IGNORE}].mean()\n\n",
        f"texts, eos = {drawn}, {END}",
        "known = torch.cat(texts).unique()",
        "texts = [F.pad(torch.searchsorted(known, s) + 2, (0, 1), value=eos) for s in texts]",
        "input_ids = pad_sequence(texts, batch_first=True)",
        "is_real, columns = input_ids != 0, torch.arange(input_ids.shape[1])",
        f"table = torch.randn(len(known) + 2, {WIDTH}, generator=torch.manual_seed({seed}))",
        f"model = random_model({WIDTH}, seed={seed})",
        "h, _ = transformer(model, table[input_ids], columns, causal_mask(is_real))",
        f"logits = h @ table.T / {WIDTH} ** 0.5",
        ("copy", f"labels = input_ids.masked_fill(~is_real, {IGNORE})"),
        ("shift", "losses = F.cross_entropy(logits[:, :-1].mT, labels[:, 1:], reduction='none')"),
        "is_prompt = columns < is_real.sum(dim=1, keepdim=True) // 2",
        ("prompt", f"answer_only = mean_loss(labels.masked_fill(is_prompt, {IGNORE}))"),
        "padded_with_eos = input_ids.masked_fill(~is_real, eos)",
        (
            "end",
            f"by_id = mean_loss(padded_with_eos.masked_fill(padded_with_eos == eos, {IGNORE}))",
        ),
        f"counts = (labels[:, 1:] != {IGNORE}).sum(dim=1)",
        ("means", "mean_of_means = (losses.sum(dim=1) / counts).nanmean()"),
        ("tokens", "over_tokens = losses.sum() / counts.sum()"),
        "print(over_tokens, answer_only, by_id, mean_of_means)",
    ]
