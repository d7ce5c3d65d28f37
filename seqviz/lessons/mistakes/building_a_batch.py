"""Mistakes in building a batch and packing it, which torch answers with an error."""

from seqviz.lessons.mistakes.mistake import (
    BATCH,
    FINAL_STATES,
    FRAMES,
    PACKED_ROWS,
    RNN,
    Mistake,
    View,
    pack,
    ragged,
)
from seqviz.listings.snippets import lines
from seqviz.messages import msg

WITH_AN_EMPTY_ROW = ((1, 2, 3), (), (7,))
EMPTY_ROW_BATCH = lines(
    "padded = torch.tensor([[1, 2, 3], [0, 0, 0], [7, 0, 0]])",
    "lengths = torch.tensor([3, 0, 1])",
)
DROP_EMPTY_ROWS = lines("keep = lengths > 0", pack("padded[keep]", "lengths[keep]"))
KEPT_ROWS = View(
    "unpack_sequence(packed)", msg("The sequences that were packed"), rows_are_sequences=False
)
PACK_SORTED = "packed = pack_padded_sequence(padded, lengths, batch_first=True)"
HALVE_ROUNDING_UP = "halved = (lengths + 1) // 2"

BUILDING_A_BATCH = (
    Mistake(
        "lengths_on_gpu",
        "packing_error",
        msg("Lengths on the GPU"),
        msg(
            "The lengths steer a loop that runs on the CPU, so torch wants them there. "
            "Move only the data, or pass `lengths.cpu()`."
        ),
        # The data stays on the CPU: packing on `meta` would import `torch._dynamo`, some 80 MB.
        setup=lines(
            "padded = torch.tensor([[1, 2, 3], [4, 5, 0], [7, 0, 0]])",
            'device = "meta"  # stands in for "cuda"',
        ),
        wrong=lines("lengths = torch.tensor([3, 2, 1]).to(device)", PACK_SORTED),
        right=lines("lengths = torch.tensor([3, 2, 1])", PACK_SORTED),
        view=PACKED_ROWS,
        sequences=((1, 2, 3), (4, 5), (7,)),
        stand_in=msg(
            "The `meta` device stands in for a GPU here, and only the lengths are put on it. "
            "On a GPU the error names `cuda:0` instead."
        ),
    ),
    Mistake(
        "unsorted_lengths",
        "packing_error",
        msg("Unsorted lengths"),
        msg(
            "By default torch expects the longest sequence first. "
            "With `enforce_sorted=False` it sorts for you, and restores your order afterwards."
        ),
        setup=BATCH,
        wrong=PACK_SORTED,
        right=pack(),
        view=PACKED_ROWS,
    ),
    Mistake(
        "empty_sequence",
        "packing_error",
        msg("An empty sequence"),
        msg(
            "Padding accepts an empty sequence, but packing does not. "
            "Drop it together with its label, or give it a placeholder token."
        ),
        setup=EMPTY_ROW_BATCH,
        wrong=pack(),
        right=DROP_EMPTY_ROWS,
        view=KEPT_ROWS,
        sequences=WITH_AN_EMPTY_ROW,
    ),
    Mistake(
        "hidden_empty_sequence",
        "packing_error",
        msg("An empty sequence behind the sorting error"),
        msg(
            "torch looks for a zero only in the last length, so here it complains of the order. "
            "`enforce_sorted=False` alone just brings up the next error."
        ),
        setup=EMPTY_ROW_BATCH,
        wrong=PACK_SORTED,
        right=DROP_EMPTY_ROWS,
        view=KEPT_ROWS,
        sequences=WITH_AN_EMPTY_ROW,
    ),
    Mistake(
        "length_halved_to_zero",
        "packing_error",
        msg("`lengths // 2` reaches zero"),
        msg(
            "A stride of 2 keeps step 0, so a sequence of length 1 still has one step. "
            "Round the lengths the way the layer rounds."
        ),
        setup=lines(BATCH, "strided = padded[:, ::2]  # keep every second step"),
        wrong=lines("halved = lengths // 2", pack("strided", "halved")),
        right=lines(HALVE_ROUNDING_UP, pack("strided", "halved")),
        view=PACKED_ROWS,
    ),
    Mistake(
        "empty_batch",
        "packing_error",
        msg("An empty batch"),
        msg(
            "A filter can remove every sequence of a batch. "
            "There is then nothing to pack, so skip that batch."
        ),
        setup=lines(
            BATCH,
            "filters = [lengths > 3, lengths > 1]  # the first one keeps nothing",
            "batches = [(padded[keep], lengths[keep]) for keep in filters]",
        ),
        wrong=lines(
            "for rows, n in batches:",
            "    packed = pack_padded_sequence(",
            "        rows, n, batch_first=True, enforce_sorted=False",
            "    )",
        ),
        right=lines(
            "for rows, n in batches:",
            "    if len(n) == 0:",
            "        continue",
            "    packed = pack_padded_sequence(",
            "        rows, n, batch_first=True, enforce_sorted=False",
            "    )",
        ),
        view=KEPT_ROWS,
    ),
    Mistake(
        "length_above_t",
        "packing_error",
        msg("A length above T"),
        msg(
            "The tensor was downsampled, but the lengths were not. "
            "Packing does not notice, and the RNN then runs off the end of `data`."
        ),
        setup=lines(BATCH, FRAMES, RNN, "strided = x[:, ::2]  # keep every second step"),
        wrong=lines(pack("strided"), "_, h_n = rnn(packed)"),
        right=lines(HALVE_ROUNDING_UP, pack("strided", "halved"), "_, h_n = rnn(packed)"),
        view=FINAL_STATES,
    ),
    Mistake(
        "default_collate",
        "packing_error",
        msg("The default `collate_fn`"),
        msg(
            "`DataLoader` stacks its samples, and only equal shapes can be stacked. "
            "Give it a `collate_fn` that pads, and that returns the lengths too."
        ),
        setup=ragged(),
        wrong="padded = next(iter(DataLoader(sequences, batch_size=3)))",
        right=lines(
            "def collate(batch):",
            "    return pad_sequence(batch, batch_first=True), [len(s) for s in batch]",
            "",
            "loader = DataLoader(sequences, batch_size=3, collate_fn=collate)",
            "padded, lengths = next(iter(loader))",
        ),
        view=View("padded", msg("`padded`, one row per sequence")),
    ),
    Mistake(
        "float_padding",
        "packing_error",
        msg("Padding by hand with `torch.zeros`"),
        msg(
            "`torch.zeros` makes floats, and the ids copied into it silently become floats too. "
            "The error comes later, from `Embedding`."
        ),
        setup=lines(
            ragged(),
            "# Id n is embedded as the number n.",
            "embedding = nn.Embedding.from_pretrained(torch.arange(8.0)[:, None])",
        ),
        wrong=lines(
            "padded = torch.zeros(3, 3)",
            "for row, sequence in zip(padded, sequences):",
            "    row[: len(sequence)] = sequence",
            "x = embedding(padded)",
        ),
        right=lines("padded = pad_sequence(sequences, batch_first=True)", "x = embedding(padded)"),
        view=View("x", msg("The embedded batch, one row per sequence")),
    ),
)
