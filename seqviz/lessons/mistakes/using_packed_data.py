"""Mistakes in using a `PackedSequence`, which torch or Python answers with an error."""

from seqviz.lessons.mistakes.mistake import BATCH, FRAMES, Mistake, View, pack
from seqviz.listings.snippets import lines
from seqviz.messages import msg

UNPACKED_RESULT = View("unpack_sequence(result)", msg("`result` unpacked, one row per sequence"))

USING_PACKED_DATA = (
    Mistake(
        "packed_into_layer",
        "packed_error",
        msg("A `PackedSequence` into `Linear` or `Embedding`"),
        msg(
            "Only the recurrent layers take a `PackedSequence`. "
            "A layer that treats each token alone can run on `data`, which holds no padding."
        ),
        setup=lines(
            BATCH,
            FRAMES,
            pack("x"),
            "linear = nn.Linear(1, 1, bias=False)",
            "nn.init.constant_(linear.weight, 2)  # doubles its input",
        ),
        wrong="result = linear(packed)",
        right="result = packed._replace(data=linear(packed.data))",
        view=UNPACKED_RESULT,
    ),
    Mistake(
        "packed_into_conv",
        "packed_error",
        msg("A `PackedSequence` into `Conv1d`"),
        msg(
            "A convolution needs the neighbours in time, and in `data` they lie apart. "
            "Unpack, convolve, and zero the padding again before the next layer."
        ),
        setup=lines(
            BATCH,
            FRAMES,
            pack("x"),
            "conv = nn.Conv1d(1, 1, kernel_size=3, padding=1, bias=False)",
            "nn.init.ones_(conv.weight)  # adds each step to its two neighbours",
        ),
        wrong="result = conv(packed)",
        right=lines(
            "rows, _ = pad_packed_sequence(packed, batch_first=True)",
            "mask = torch.arange(rows.size(1)) < lengths[:, None]",
            "result = conv(rows.transpose(1, 2)) * mask[:, None]",
        ),
        view=View("result", msg("`result`, one row per sequence")),
    ),
    Mistake(
        "packed_into_loss",
        "packed_error",
        msg("A `PackedSequence` into a loss"),
        msg(
            "A loss takes tensors. "
            "Pack the targets with the same lengths, and the two `data` tensors line up."
        ),
        setup=lines(
            BATCH,
            pack("padded.float()"),
            "targets = pack_padded_sequence(",
            "    padded + 2.0, lengths, batch_first=True, enforce_sorted=False",
            ")",
        ),
        wrong="loss = F.mse_loss(packed, targets)",
        right="loss = F.mse_loss(packed.data, targets.data)",
        view=View("loss", msg("`loss`, for the whole batch"), rows_are_sequences=False),
    ),
    Mistake(
        "packed_size",
        "packed_error",
        msg("`.size()` of a `PackedSequence`"),
        msg(
            "A `PackedSequence` is a named tuple of four fields, and has no shape of its own. "
            "`batch_sizes` starts with B, and has T entries."
        ),
        setup=lines(BATCH, pack()),
        wrong="B, T = packed.size()",
        right="B, T = int(packed.batch_sizes[0]), len(packed.batch_sizes)",
        view=View("torch.tensor([[B, T]])", msg("B and T"), rows_are_sequences=False),
    ),
    Mistake(
        "unpack_two_fields",
        "packed_error",
        msg("`data, sizes = packed`"),
        msg(
            "Old tutorials show two fields, but a `PackedSequence` now has four. "
            "Ask for the ones you need by name."
        ),
        setup=lines(BATCH, pack()),
        wrong="data, sizes = packed",
        right="data, sizes = packed.data, packed.batch_sizes",
        view=View("data.split(sizes.tolist())", msg("`data`, one row per time step"), False),
    ),
    Mistake(
        "data_parallel",
        "packed_error",
        msg("`DataParallel` shards of different T"),
        msg(
            "Each GPU unpacks only as far as the longest sequence in its own shard. "
            "`total_length` gives all shards the same T, so that they can be joined."
        ),
        setup=lines(
            BATCH,
            "shards = [",
            "    pack_padded_sequence(rows, n, batch_first=True, enforce_sorted=False)",
            "    for rows, n in zip(padded.chunk(2), lengths.chunk(2))",
            "]",
        ),
        wrong=lines(
            "outputs = [pad_packed_sequence(s, batch_first=True)[0] for s in shards]",
            "gathered = torch.cat(outputs)",
        ),
        right=lines(
            "outputs = [",
            "    pad_packed_sequence(s, batch_first=True, total_length=padded.size(1))[0]",
            "    for s in shards",
            "]",
            "gathered = torch.cat(outputs)",
        ),
        view=View("gathered", msg("`gathered`, one row per sequence")),
        stand_in=msg(
            "`chunk` and `torch.cat` stand in for `DataParallel` on two GPUs here. "
            "Its own error is worded differently."
        ),
    ),
)
