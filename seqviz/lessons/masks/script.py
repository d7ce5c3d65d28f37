"""The script for each case of masking: its modules, the code that ran, and the comparison."""

from seqviz.batch import Batch
from seqviz.core.masking import next_token_losses
from seqviz.lessons.masks import code
from seqviz.lessons.masks.next_token import NextToken, untrained_reader
from seqviz.lessons.masks.run import (
    BY_HAND,
    CHANNELS,
    CLASSES,
    KERNEL,
    Comparison,
    first_attention,
    own_tags,
)
from seqviz.listings.language_model import MODEL_SOURCE, writer_lines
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
from seqviz.listings.source import Function, body_of, source_of
from seqviz.networks.language_model import WIDTH, WRITER_LAYERS, untrained_model

_ROWS = "rows = [row[:n] for row, n in zip(x, lengths) if n]  # each sequence without its padding"
_COMPARISON = """print("How far each sequence is from what it gives alone:")
for name, found in [("unmasked", unmasked), ("masked", masked)]:
    gaps = [(row[: len(own)] - own).abs().max() for row, own in zip(found[lengths > 0], alone)]
    print(name, [round(gap.item(), 4) for gap in gaps])"""
_CODE: dict[str, Function] = {
    "mean": code.pool_by_mean,
    "max": code.pool_by_max,
    "conv": code.convolve,
    "attention": code.attend,
}


def _padding(batch: Batch) -> list[str]:
    return [LENGTHS, f"padded = {pad_call(batch)}", MASK]


def mask_script(result: Comparison) -> Code:
    batch, architecture, case = result.padding.batch, result.architecture, result.case
    width, body = feature_width(batch, architecture), body_of(_CODE[case])
    embed = f"x = {features(batch, 'padded')}"
    lines = [*embedding_lines(batch, architecture), embed]
    if result.is_trained:
        lines = [
            *writer_lines(),
            f"\n\n{source_of(first_attention)}\n",
            f"x, attention = first_attention(weights, prompts, zero_pad={architecture.zero_pad})",
        ]
    elif case == "attention":
        lines.append(f"attention = nn.MultiheadAttention({width}, num_heads=1, batch_first=True)")
    else:
        lines.insert(0, f"\n{source_of(BY_HAND[case])}\n")
    if case == "conv":
        lines += [
            f"first = nn.Conv1d({width}, {CHANNELS}, {KERNEL}, stride={result.stride}, padding=1)",
            f"second = nn.Conv1d({CHANNELS}, {CHANNELS}, {KERNEL}, padding=1)",
            "# Conv1d wants (B, channels, T), and .mT swaps the last two axes.",
        ]
    script = whole_script(batch, _padding(batch), [*lines, _ROWS], body.text, _COMPARISON)
    return body.lines if case == "attention" else {"input": embed} | body.lines, script


def loss_script(batch: Batch, tagged: Comparison | None, run: NextToken | None, seed: int) -> Code:
    lines: dict[str, str] = {}
    paragraphs: list[str | list[str]] = []
    if tagged:
        body, before = body_of(code.tag), _tagger(tagged)
        lines = {"input": before[-1]} | body.lines
        printed = 'print(f"unmasked {unmasked:.4f}, masked {masked:.4f}, alone {alone:.4f}")'
        paragraphs += [_padding(batch), before, body.text, printed]
    if run:
        body = body_of(code.predict)
        lines |= body.lines
        before = [f"\n\n{MODEL_SOURCE}\n\n{source_of(next_token_losses, code.score)}\n"]
        if run.is_trained:
            before += [*writer_lines(), f"model = Model(weights, layers={WRITER_LAYERS})"]
        else:
            before += [
                f"\n{source_of(untrained_model, untrained_reader)}\n",
                f"model, prompts = untrained_reader(sequences, {WIDTH}, seed={seed})",
            ]
        printed = (
            'print(f"with padding {with_padding.mean():.4f}, masked {over_tokens:.4f}")\n'
            'print(f"alone {torch.cat(each_alone).mean():.4f}, mean of means {mean_of_means:.4f}")'
        )
        paragraphs += [[*before, f"eos = {run.end}"], body.text, printed]
    return lines, whole_script(batch, *paragraphs)


def _tagger(result: Comparison) -> list[str]:
    """Its last line makes the labels."""
    batch, architecture = result.padding.batch, result.architecture
    labels = f"mask.cumsum(dim=1) % {CLASSES}"
    if architecture.one_stream:
        labels = f"torch.randint({CLASSES}, mask.shape)"
    made = [f"labels = {labels} * mask  # made up, and padded with 0"]
    if names := own_tags(batch, architecture):
        made = [
            f"tags = [torch.tensor(row, dtype=torch.int64) for row in {batch.tag_numbers}]",
            "labels = pad_sequence(tags, batch_first=True)",
        ]
    return [
        *network_lines(batch, architecture),
        f"x = {features(batch, 'padded')}",
        _ROWS,
        f"head = nn.Linear({architecture.hidden}, {max(len(names), CLASSES)})",
        *made,
    ]
