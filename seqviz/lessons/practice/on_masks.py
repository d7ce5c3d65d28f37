"""Questions on attention masks, and on the labels of a padded batch."""

from seqviz.batch import Batch
from seqviz.lessons.practice.pointing import CLICK_A_CELL, CLICK_COLUMNS, grid_choices, grid_remarks
from seqviz.lessons.practice.questions import (
    LENGTHS,
    Comparison,
    Example,
    Option,
    Question,
    StableRandom,
    rows_of,
)
from seqviz.listings.snippets import lines
from seqviz.messages import joined, msg

END = 2  # the id of the end token

_MULTIHEAD = lines(
    "attention = nn.MultiheadAttention(1, 1, bias=False, batch_first=True)",
    "for weight in attention.parameters():",
    "    nn.init.ones_(weight)",
    "",
    "def attend(ids, mask=None):",
    "    x = ids.float().unsqueeze(-1)",
    "    return attention(0 * x, x, x, key_padding_mask=mask)[0][:, 0, 0].detach()",
)
_SCALED_DOT_PRODUCT = lines(
    "def attend(ids, mask=None):",
    "    x = ids.float().unsqueeze(-1)",
    "    mask = None if mask is None else mask[:, None, :]",
    "    return F.scaled_dot_product_attention(0 * x, x, x, attn_mask=mask)[:, 0, 0]",
)


def choose_mask(_: Example, rng: StableRandom) -> Question | None:
    example = Example.of_digits(rng)
    b = example.short_row(rng)
    rows = [(0, *row[1:]) if n == b else row for n, row in enumerate(example.rows)]
    example, ignores = Example(tuple(rows)), rng.choice((True, False))
    if ignores:
        prompt = msg("Which is the `key_padding_mask` for `nn.MultiheadAttention`?")
        polarity = msg("In `key_padding_mask`, True means ignore: it marks the hatched cells.")
    else:
        prompt = msg("Which mask goes to `scaled_dot_product_attention`, as `mask[:, None, :]`?")
        polarity = msg("In `attn_mask` here, True means attend: it marks the real tokens.")
    kept = (
        ("steps < lengths[:, None]", polarity),
        ("steps >= lengths[:, None]", joined([msg("That mask is inverted."), polarity], " ")),
        ("steps <= lengths[:, None]", msg("That mask lets in one hatched cell of each short row.")),
        ("ids != 0", msg("That mask goes by the id, so it also hides the real 0 of row {b}.", b=b)),
    )
    masks = rng.sample(kept, len(kept))
    found, code = example.run(
        "ids = pad_sequence(sequences, batch_first=True)",
        LENGTHS,
        "steps = torch.arange(ids.shape[1])",
        "masks = [",
        *(f"    ~({mask})," if ignores else f"    {mask}," for mask, _ in masks),
        "]",
        "# All scores are equal, so attention is the mean of what it may read.",
        _MULTIHEAD if ignores else _SCALED_DOT_PRODUCT,
        "",
        "alone = torch.cat([attend(s[None]) for s in sequences])",
        "in_batch = torch.stack([attend(ids, mask) for mask in masks])",
        "print(in_batch, alone)",
    )
    options = tuple(
        Option(tuple(map(tuple, mask.tolist())), Comparison.of(in_batch, found["alone"]))
        for mask, in_batch in zip(found["masks"], found["in_batch"], strict=True)
    )
    answer = tuple(n for n, option in enumerate(options, 1) if not option.comparison.differing)
    if len(answer) != 1:
        return None
    scores = msg("With equal scores, attention is the mean of what it may read.")
    return Question(
        "choose_mask",
        example.batch,
        prompt,
        msg("Click the mask."),
        answer,
        joined([polarity, scores, options[answer[0] - 1].comparison.finding], " "),
        code,
        layout="right",
        options=options,
        clicks="one",
        remarks=tuple(
            ((n,), joined([remark, scores], " "))
            for n, (_, remark) in enumerate(masks, 1)
            if (n,) != answer
        ),
    )


def ignored_labels(example: Example, rng: StableRandom) -> Question:
    example = Example(tuple((*row[:-1], END) for row in example.rows))
    b = example.short_row(rng)
    length, steps = example.lengths[b], range(example.batch.longest)
    start = rng.choice(range(1, length))
    found, code = example.run(
        f"ids = pad_sequence(sequences, batch_first=True, padding_value={END})",
        LENGTHS,
        "is_padding = torch.arange(ids.shape[1]) >= lengths[:, None]",
        "labels = ids.masked_fill(is_padding, -100)  # by place, never by id",
        f"labels[{b}, :{start}] = -100  # the prompt",
        f"answer = (labels[{b}] == -100).nonzero().flatten()",
        "print(answer)",
    )
    in_prompt = msg("It is part of the prompt, which the model reads but need not write.")
    in_reply = msg("It is part of the reply, which is what the model learns to write.")
    end = msg("It is the real end token. Without its label the model never learns to stop.")
    padding = msg("It is hatched: padding, though it has the end token's id.")
    parts = [*[in_prompt] * start, *[in_reply] * (length - start - 1), end, *[padding] * len(steps)]
    return Question(
        "ignored_labels",
        Batch.of(example.rows, pad_id=END),
        msg(
            "The end token, {end}, is also the pad id. Row {b} has a prompt, `ids[{b}, :{start}]`, "
            "and only its reply is to be learned. Which of its labels are −100?",
            end=END,
            b=b,
            start=start,
        ),
        CLICK_COLUMNS,
        tuple(found["answer"].tolist()),
        msg("The loss skips −100: the prompt and the padding. The real end token keeps its label."),
        code,
        layout="right",
        focus=tuple((b, t) for t in steps),
        solution=("labels", rows_of(found["labels"])),
        clicks="set",
        choices=tuple(((t,), ((b, t),)) for t in steps),
        remarks=tuple(((t,), parts[t]) for t in steps),
    )


def shift(example: Example, rng: StableRandom) -> Question:
    b, t = rng.choice([cell for cell in example.end_to_end if cell[1] > 0])
    token = example.rows[b][t]
    found, code = example.run(
        "labels = pad_sequence(sequences, batch_first=True, padding_value=-100)",
        "# The loss scores logits[:, :-1] against labels[:, 1:].",
        "targets = F.pad(labels[:, 1:], (0, 1), value=-100)",
        f"answer = (targets == {token}).nonzero()[0]",
        "print(answer)",
    )
    own = msg("That cell has already read {token}, so it would only have to copy it.", token=token)
    return Question(
        "shift",
        example.batch,
        msg(
            "A causal language model gets these ids as its labels too. Which `logits[b, t]` is "
            "scored against the label {token}?",
            token=token,
        ),
        CLICK_A_CELL,
        tuple(found["answer"].tolist()),
        msg("Each step predicts the next token: `logits[b, t]` meets `labels[b, t + 1]`."),
        code,
        layout="right",
        focus=((b, t),),
        solution=("targets", rows_of(found["targets"])),
        clicks="one",
        confusions=(((b, t), own),),
        evidence=(((b, t - 1),),) * 2,
        reasons=(msg("{token} is predicted one step earlier, at the bold cell.", token=token),) * 2,
        choices=grid_choices(example, "right"),
        remarks=grid_remarks(example, "right"),
        axis_sizes=(example.batch.size, example.batch.longest),
    )
