"""Silent mistakes in reducing a padded row to one result: a mean, a loss, a last state."""

from seqviz.lessons.mistakes.mistake import (
    BATCH,
    FINAL_STATES,
    FRAMES,
    LAST,
    MASK,
    PADDED,
    RNN,
    Mistake,
    View,
    pack,
    spelling_rnn,
)
from seqviz.listings.snippets import lines
from seqviz.messages import msg

PADDING_COUNTED = (
    Mistake(
        "mean_over_padding",
        "padding_counted",
        msg("A mean over the padding"),
        msg(
            "`mean` divides by T, whatever the length of the sequence. "
            "The more padding a row has, the more its mean shrinks."
        ),
        setup=lines(BATCH, MASK),
        wrong="mean = padded.float().mean(dim=1)",
        right="mean = (padded * mask).sum(dim=1) / lengths",
        view=View("mean", msg("`mean`, one row per sequence")),
    ),
    Mistake(
        "max_over_padding",
        "padding_counted",
        msg("A maximum over the padding"),
        msg(
            "When all real values are negative, a padding zero is the largest. "
            "Fill the padding with `-inf`, which never wins."
        ),
        setup=lines(BATCH, MASK, "scores = (-padded).float()"),
        wrong="best = scores.amax(dim=1)",
        right="best = scores.masked_fill(~mask, -torch.inf).amax(dim=1)",
        view=View("best", msg("`best`, one row per sequence")),
    ),
    Mistake(
        "softmax_over_padding",
        "padding_counted",
        msg("Attention on the padding"),
        msg(
            "A score of 0 still gets weight, because `exp(0)` is 1. "
            "Only a score of `-inf` gets none."
        ),
        setup=lines(BATCH, MASK, "scores = padded / 10"),
        wrong="weights = scores.softmax(dim=1)",
        right="weights = scores.masked_fill(~mask, -torch.inf).softmax(dim=1)",
        view=View("weights", msg("`weights`, one row per sequence")),
    ),
    Mistake(
        "loss_over_padding",
        "padding_counted",
        msg("A loss over the padding"),
        msg(
            "Padding is easy to predict, so it makes the loss look better than it is. "
            "`ignore_index` leaves it out of both the sum and the count."
        ),
        setup=lines(
            PADDED,
            "logits = torch.zeros(3, 8, 3)  # (B, classes, T)",
            "logits[:, 0] = 5  # a model that always predicts the pad id",
        ),
        wrong="loss = F.cross_entropy(logits, padded)",
        right="loss = F.cross_entropy(logits, padded, ignore_index=0)",
        view=View("loss", msg("`loss`, for the whole batch"), rows_are_sequences=False),
    ),
    Mistake(
        "accuracy_over_padding",
        "padding_counted",
        msg("Accuracy over the padding"),
        msg(
            "Every padding cell counts as a right answer. "
            "This model gets no real token right, and still scores."
        ),
        setup=lines(BATCH, MASK, "predicted = torch.zeros_like(padded)  # always the pad id"),
        wrong="accuracy = (predicted == padded).float().mean()",
        right="accuracy = (predicted == padded)[mask].float().mean()",
        view=View("accuracy", msg("`accuracy`, for the whole batch"), rows_are_sequences=False),
    ),
)

UNPACKED = lines(
    pack("x"),
    "output, h_n = rnn(packed)",
    "output, _ = pad_packed_sequence(output, batch_first=True)",
)

WRONG_STATE = (
    Mistake(
        "no_packing",
        "wrong_state",
        msg("Padding without packing"),
        msg(
            "The RNN does not know that a zero is padding, and keeps stepping. "
            "Packing stops each sequence at its own last token."
        ),
        setup=lines(BATCH, FRAMES, RNN),
        wrong="_, h_n = rnn(x)",
        right=lines(pack("x"), "_, h_n = rnn(packed)"),
        view=FINAL_STATES,
    ),
    Mistake(
        "last_column",
        "wrong_state",
        msg("`output[:, -1]` as the last state"),
        msg(
            "After unpacking, the last column is padding for all but the longest sequences. "
            "Each last state is at `length - 1`, and `h_n` already holds it."
        ),
        setup=lines(BATCH, FRAMES, RNN, UNPACKED),
        wrong="last = output[:, -1]",
        right="last = h_n[-1]",
        view=LAST,
    ),
    Mistake(
        "bidirectional_last",
        "wrong_state",
        msg("The last output of a bidirectional RNN"),
        msg(
            "At the last token, the reverse direction has read only that token. "
            "It finishes at step 0, and `h_n` holds the final state of both directions."
        ),
        setup=lines(BATCH, FRAMES, spelling_rnn(bidirectional=True), UNPACKED),
        wrong="last = output[torch.arange(3), lengths - 1]",
        right="last = torch.cat([h_n[-2], h_n[-1]], dim=1)",
        view=View("last", msg("`last`: the forward and the reverse state of each sequence")),
    ),
)
