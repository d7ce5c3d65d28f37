"""Silent mistakes that hand one sequence's numbers to another."""

from seqviz.lessons.mistakes.mistake import (
    BATCH,
    FINAL_STATES,
    FRAMES,
    LAST,
    PACKED_ROWS,
    RNN,
    Mistake,
    View,
    pack,
    spelling_rnn,
)
from seqviz.listings.snippets import lines
from seqviz.messages import msg

SORT = "sorted_lengths, order = lengths.sort(descending=True)"
SORTED_BY_HAND = lines(
    BATCH,
    FRAMES,
    RNN,
    SORT,
    "packed = pack_padded_sequence(x[order], sorted_lengths, batch_first=True)",
)

MIXED_ROWS = (
    Mistake(
        "sorted_h_n",
        "mixed_rows",
        msg("Sorting by hand, and never unsorting"),
        msg(
            "torch knows nothing of your own sort, so `h_n` comes back longest first. "
            "Undo the sort with `order.argsort()`, or leave it all to `enforce_sorted=False`."
        ),
        setup=lines(SORTED_BY_HAND, "_, h_n = rnn(packed)"),
        wrong="last = h_n[-1]",
        right="last = h_n[-1][order.argsort()]",
        view=LAST,
    ),
    Mistake(
        "sorted_labels",
        "mixed_rows",
        msg("Sorting the rows but not the labels"),
        msg(
            "Each state is now scored against the label of another sequence. "
            "The shapes still fit, so the model trains on noise."
        ),
        setup=lines(
            SORTED_BY_HAND,
            "_, h_n = rnn(packed)",
            "labels = torch.tensor([45, 7, 123])  # what each sequence spells",
        ),
        wrong="targets = labels",
        right="targets = labels[order]",
        view=View(
            "torch.stack([h_n.flatten(), targets], dim=1)",
            msg("Each state beside its target, longest sequence first"),
            rows_are_sequences=False,
        ),
    ),
    Mistake(
        "sorted_h0",
        "mixed_rows",
        msg("Sorting the rows but not `h0`"),
        msg(
            "Each sequence starts from the initial state of another. "
            "After a sort of your own, reorder `h0` along axis 1 too."
        ),
        setup=lines(SORTED_BY_HAND, "h0 = torch.tensor([6.0, 8.0, 9.0]).view(1, 3, 1)"),
        wrong="_, h_n = rnn(packed, h0)",
        right="_, h_n = rnn(packed, h0[:, order])",
        view=View("h_n[0][order.argsort()]", msg("`h_n`, put back in the original order")),
    ),
    Mistake(
        "sorted_lengths",
        "mixed_rows",
        msg("Sorting the lengths but not the rows"),
        msg(
            "The error about the order goes away, but each row gets the length of another. "
            "Some rows lose tokens, and others take padding in."
        ),
        setup=lines(BATCH, SORT),
        wrong="packed = pack_padded_sequence(padded, sorted_lengths, batch_first=True)",
        right=pack(),
        view=PACKED_ROWS,
    ),
    Mistake(
        "unsorted_twice",
        "mixed_rows",
        msg("Unsorting twice"),
        msg(
            "With `enforce_sorted=False`, `h_n` is already in your original order. "
            "Applying `unsorted_indices` shuffles it again."
        ),
        setup=lines(BATCH, FRAMES, RNN, pack("x"), "_, h_n = rnn(packed)"),
        wrong="last = h_n[-1][packed.unsorted_indices]",
        right="last = h_n[-1]",
        view=LAST,
    ),
    Mistake(
        "h_n_view",
        "mixed_rows",
        msg("`h_n.view(B, -1)` to join the directions"),
        msg(
            "The batch is axis 1 of `h_n`, whatever `batch_first` says. "
            "`view` moves no data, so it puts the states of different sequences in one row."
        ),
        setup=lines(
            BATCH, FRAMES, spelling_rnn(bidirectional=True), pack("x"), "_, h_n = rnn(packed)"
        ),
        wrong="last = h_n.view(3, -1)",
        right="last = h_n.transpose(0, 1).reshape(3, -1)",
        view=View("last", msg("`last`: the forward and the reverse state of each sequence")),
    ),
    Mistake(
        "batch_first_forgotten",
        "mixed_rows",
        msg("`batch_first` forgotten"),
        msg(
            "By default torch treats the columns as the sequences. "
            "When B equals T, no shape ever gives the mistake away."
        ),
        setup=BATCH,
        wrong="packed = pack_padded_sequence(padded, lengths, enforce_sorted=False)",
        right=pack(),
        view=PACKED_ROWS,
    ),
    Mistake(
        "batch_sizes_as_lengths",
        "mixed_rows",
        msg("`batch_sizes` read as lengths"),
        msg(
            "`batch_sizes` has one entry per time step: how many sequences are still running. "
            "The lengths are the second result of `pad_packed_sequence`."
        ),
        setup=lines(BATCH, pack()),
        wrong="found = packed.batch_sizes",
        right="_, found = pad_packed_sequence(packed)",
        view=View("found", msg("The length found for each sequence")),
    ),
    Mistake(
        "data_end_to_end",
        "mixed_rows",
        msg("`data` read as sequences end to end"),
        msg(
            "`data` holds step 0 of every sequence, then step 1, and so on. "
            "Cutting it by the lengths mixes the sequences."
        ),
        setup=lines(BATCH, pack()),
        wrong="rows = packed.data.split(lengths.tolist())",
        right="rows = unpack_sequence(packed)",
        view=View("rows", msg("`rows`, one per sequence")),
    ),
    Mistake(
        "rebuilt_from_two_fields",
        "mixed_rows",
        msg("Rebuilding a `PackedSequence` from two fields"),
        msg(
            "The other two fields remember your original order, and without them it is lost. "
            "`_replace` swaps the data and keeps the rest."
        ),
        setup=lines(BATCH, RNN, pack(), "frames = packed.data.float().unsqueeze(-1)"),
        wrong="_, h_n = rnn(PackedSequence(frames, packed.batch_sizes))",
        right="_, h_n = rnn(packed._replace(data=frames))",
        view=FINAL_STATES,
    ),
)
