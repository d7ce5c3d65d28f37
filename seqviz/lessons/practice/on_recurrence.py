"""Questions on what a recurrent layer returns for a packed batch."""

from seqviz.lessons.practice.on_packing import ONE_PER_AXIS, axis_reasons
from seqviz.lessons.practice.pointing import CLICK_A_CELL, grid_choices, grid_remarks
from seqviz.lessons.practice.questions import Example, Question, StableRandom
from seqviz.listings.snippets import lines
from seqviz.messages import msg

PACK_FRAMES = lines(
    "frames = [s.float().unsqueeze(-1) for s in sequences]",
    "packed = pack_sequence(frames, enforce_sorted=False)",
)


def _random_lstm(rng: StableRandom) -> tuple[int, int, int, str]:
    # Wider than any B or T, so that no axis can be mistaken for another.
    width = rng.choice((7, 8, 10, 16))
    layers, directions = rng.choice(((1, 1), (2, 1), (1, 2), (3, 2)))
    options = f", num_layers={layers}" * (layers > 1) + ", bidirectional=True" * (directions > 1)
    return width, layers, directions, f"nn.LSTM(1, {width}{options})"


def output_shape(example: Example, rng: StableRandom) -> Question:
    width, layers, directions, lstm = _random_lstm(rng)
    unpack = rng.choice(
        ("pad_packed_sequence(output)", "pad_packed_sequence(output, batch_first=True)")
    )
    answer, code = example.solve(
        PACK_FRAMES, f"output, _ = {lstm}(packed)", f"padded, _ = {unpack}", "answer = padded.shape"
    )
    first, second, features = answer
    layout = msg("B and T are swapped. Unpacking puts time first, unless `batch_first=True`.")
    flat = msg("That is the shape of `output.data`, before unpacking.")
    confusions = [
        ((second, first, features), layout),
        ((sum(example.lengths), features), flat),
        ((first, second, 1), msg("The last axis holds the hidden state, not the input.")),
    ]
    if directions > 1:
        both = msg("Both directions are joined on the last axis, which doubles it.")
        confusions.append(((first, second, width), both))
    if layers > 1:
        top = msg("`output` holds only the top layer.")
        confusions.append(((first, second, features * layers), top))
    step = 1 if "batch_first" in unpack else -1
    return Question(
        "output_shape",
        example.batch,
        msg(
            "The packed batch goes through `{lstm}`. "
            "What is the shape of the tensor from `{unpack}`?",
            lstm=lstm,
            unpack=unpack,
        ),
        ONE_PER_AXIS,
        answer,
        msg(
            "B={size} and T={steps}, with time first unless `batch_first=True`. "
            "The last axis is directions × hidden size, {directions} × {width}.",
            size=example.batch.size,
            steps=example.batch.longest,
            directions=directions,
            width=width,
        ),
        code,
        confusions=tuple(confusions),
        evidence=(*(example.column(0), example.row(example.longest_first[0]))[::step], ((0, 0),)),
        reasons=(
            *axis_reasons(step == 1),
            msg(
                "Axis 2 is what one token, such as the bold one, turns into: a hidden state for "
                "each direction, joined."
            ),
        ),
    )


def h_n_shape(example: Example, rng: StableRandom) -> Question:
    width, layers, directions, lstm = _random_lstm(rng)
    lstm = lstm.removesuffix(")") + rng.choice((")", ", batch_first=True)"))
    answer, code = example.solve(
        PACK_FRAMES, f"lstm = {lstm}", "_, (h_n, c_n) = lstm(packed)", "answer = h_n.shape"
    )
    states, size, _ = answer
    layout = msg("The batch is axis 1 of `h_n`, whatever `batch_first` says.")
    no_time = msg("`h_n` has no time axis. It holds only the last state of each sequence.")
    axis_zero = msg("Axis 0 has one entry for each layer and direction, even if there is just one.")
    confusions = [
        ((size, states, width), layout),
        ((size, example.batch.longest, directions * width), no_time),
        ((example.batch.longest, size, directions * width), no_time),
        ((size, width), axis_zero),
        *(
            ((count, size, width), axis_zero)
            for count in sorted({1, layers, directions} - {states})
        ),
    ]
    if directions > 1:
        stacked = msg("In `h_n` the directions are stacked on axis 0. Only `output` joins them.")
        confusions.append(((layers, size, 2 * width), stacked))
    return Question(
        "h_n_shape",
        example.batch,
        msg("The packed batch goes through `{lstm}`. What is the shape of `h_n`?", lstm=lstm),
        ONE_PER_AXIS,
        answer,
        msg(
            "It is layers × directions, {layers} × {directions}, then B={size}, then the hidden "
            "size. `batch_first` changes nothing here.",
            layers=layers,
            directions=directions,
            size=size,
        ),
        code,
        confusions=tuple(confusions),
        evidence=(example.row(0), example.column(0), example.row(0)),
        reasons=(
            msg("Axis 0 counts the passes over the bold row: one for each layer and direction."),
            msg("Axis {axis} counts the sequences: the rows of the bold column.", axis=1),
            msg("Axis 2 is the one state that a pass leaves of the bold row: the hidden size."),
        ),
    )


def last_state(example: Example, rng: StableRandom) -> Question:
    b = example.short_row(rng)
    direction = rng.choice((0, 0, 1))
    answer, code = example.solve(
        PACK_FRAMES,
        "# With weights of 1 the state is a running sum, so it never repeats.",
        'rnn = nn.RNN(1, 1, nonlinearity="relu", bias=False'
        + (", bidirectional=True)" if direction else ")"),
        "for weight in rnn.parameters():",
        "    nn.init.ones_(weight)",
        "output, h_n = rnn(packed)",
        "output, _ = pad_packed_sequence(output, batch_first=True)",
        f"answer = (output[:, :, {direction}] == h_n[{direction}, {b}]).nonzero()[0]",
    )
    length, steps = example.lengths[b], example.batch.longest
    order = msg("`output` is back in the original order, so the row keeps its number.")
    confusions = [
        ((b, steps - 1), msg("That cell is padding. Only the longest sequence reaches it.")),
        (answer[::-1], msg("With `batch_first=True` the sequence comes first, then the step.")),
        ((example.longest_first.index(b), answer[1]), order),
    ]
    if direction:
        prompt = msg(
            "The `output` of a bidirectional RNN is unpacked with `batch_first=True`. "
            "Which `output[b, t]` holds the final reverse state of sequence {b}?",
            b=b,
        )
        explanation = msg("The reverse direction starts at the last token, and ends at step 0.")
        confusions.append(((b, length - 1), msg("That is where the reverse direction starts.")))
    else:
        prompt = msg(
            "The `output` of an RNN is unpacked with `batch_first=True`. "
            "Which `output[b, t]` holds the last state of sequence {b}?",
            b=b,
        )
        explanation = msg(
            "Sequence {b} has length {length}, so its last token is at step {t}.",
            b=b,
            length=length,
            t=answer[1],
        )
        confusions.append(((b, length), msg("One too far: the last step is `length - 1`.")))
    return Question(
        "last_state",
        example.batch,
        prompt,
        CLICK_A_CELL,
        answer,
        explanation,
        code,
        layout="right",
        focus=example.row(b),
        confusions=tuple(confusions),
        evidence=(((b, answer[1]),),) * 2,
        reasons=(msg("The pass over sequence {b} ends on the bold cell.", b=b),) * 2,
        choices=grid_choices(example, "right"),
        remarks=grid_remarks(example, "right"),
        clicks="one",
        axis_sizes=(example.batch.size, steps),
    )
