"""Silent mistakes in the lengths: packing follows them, and never looks at the values."""

from seqviz.lessons.mistakes.mistake import (
    BATCH,
    LENGTHS,
    PACKED_ROWS,
    PADDED,
    Mistake,
    pack,
    ragged,
)
from seqviz.listings.snippets import lines
from seqviz.messages import msg

WITH_A_REAL_ZERO = ((4, 5), (7,), (3, 0, 8))
PAD = "padded = pad_sequence(sequences, batch_first=True)"
COUNTED_BEFORE_PADDING = lines("lengths = [len(s) for s in sequences]", pack())
COUNTED_FROM_ZEROS = lines("lengths = (padded != 0).sum(dim=1)", pack())

WRONG_TOKENS = (
    Mistake(
        "pad_id_is_a_token",
        "wrong_tokens",
        msg("The pad id is also a real token"),
        msg(
            "Counting the cells that are not 0 misses a real 0, so the row loses its end. "
            "Take the lengths before padding, and keep one id for padding alone."
        ),
        setup=lines(ragged(WITH_A_REAL_ZERO), PAD),
        wrong=COUNTED_FROM_ZEROS,
        right=COUNTED_BEFORE_PADDING,
        view=PACKED_ROWS,
        sequences=WITH_A_REAL_ZERO,
    ),
    Mistake(
        "wrong_pad_id",
        "wrong_tokens",
        msg("Counting with the wrong pad id"),
        msg(
            "This batch is padded with 9, so no cell is 0 and every length comes out as T. "
            "Not every tokenizer pads with 0."
        ),
        setup=lines(
            ragged(), "padded = pad_sequence(sequences, batch_first=True, padding_value=9)"
        ),
        wrong=COUNTED_FROM_ZEROS,
        right=COUNTED_BEFORE_PADDING,
        view=PACKED_ROWS,
    ),
    Mistake(
        "length_too_short",
        "wrong_tokens",
        msg("Lengths that are too short"),
        msg(
            "These lengths were taken before the end token was added. "
            "Packing trusts them, and drops the end of every row."
        ),
        setup=lines(
            BATCH,
            "padded = F.pad(padded, (0, 1))",
            "padded[torch.arange(3), lengths] = 9  # add an end token to each row",
        ),
        wrong=pack(),
        right=pack(lengths="lengths + 1"),
        view=PACKED_ROWS,
    ),
    Mistake(
        "length_too_long",
        "wrong_tokens",
        msg("Lengths taken after padding"),
        msg(
            "After padding, every row has length T. "
            "Packing then keeps all the padding, and does nothing for you."
        ),
        setup=lines(ragged(), PAD),
        wrong=lines("lengths = [len(row) for row in padded]", pack()),
        right=COUNTED_BEFORE_PADDING,
        view=PACKED_ROWS,
    ),
    Mistake(
        "float_lengths",
        "wrong_tokens",
        msg("Lengths that are floats"),
        msg(
            "torch cuts the fraction off, so 2.9 becomes 2. "
            "Round the lengths yourself, the same way that the frames were counted."
        ),
        setup=lines(PADDED, "lengths = torch.tensor([2.0, 1.0, 2.9])  # seconds × frame rate"),
        wrong=pack(),
        right=pack(lengths="lengths.ceil().long()"),
        view=PACKED_ROWS,
    ),
    Mistake(
        "too_few_lengths",
        "wrong_tokens",
        msg("Fewer lengths than rows"),
        msg(
            "With `enforce_sorted=False`, torch picks one row per length and drops the rest. "
            "Only with `enforce_sorted=True` does it compare the counts and raise an error."
        ),
        setup=PADDED,
        wrong=pack(lengths="[2, 1]"),
        right=pack(lengths="[2, 1, 3]"),
        view=PACKED_ROWS,
    ),
    Mistake(
        "left_padding",
        "wrong_tokens",
        msg("Left padding, then packing"),
        msg(
            "Packing takes the first cells of each row, as many as its length. "
            "After left padding, those are the padding."
        ),
        setup=lines(ragged(), LENGTHS),
        wrong=lines(
            'padded = pad_sequence(sequences, batch_first=True, padding_side="left")', pack()
        ),
        right=lines(PAD, pack()),
        view=PACKED_ROWS,
    ),
)
