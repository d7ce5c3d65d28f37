"""Questions on a few lines of code. Each is settled by running them in the batch, and alone."""

from dataclasses import dataclass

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
from seqviz.messages import Message, joined, msg

COMPARE = lines(
    "in_batch = run(sequences)",
    "alone = torch.cat([run([s]) for s in sequences])",
    "print(in_batch, alone)",
)


def _digit_network(options: str = "") -> str:
    return lines(
        "sequences = [s.float().unsqueeze(-1) for s in sequences]",
        "# h = 10 * h + x, so the state spells the digits that it has read.",
        "rnn = nn.RNN(",
        f'    1, 1, nonlinearity="relu", bias=False{options}',
        ")",
        "for name, weight in rnn.named_parameters():",
        '    nn.init.constant_(weight, 10 if "hh" in name else 1)',
    )


def _function(name: str, *body: str) -> str:
    indented = (f"    {line}" for line in (*body, "return result.detach().flatten()"))
    return lines("", f"def {name}(sequences):", *indented, "")


@dataclass(frozen=True)
class _Line:
    code: str
    why_sound: Message
    bugs: tuple[tuple[str, Message], ...] = ()  # other code for this line, and what it does


_PADS = msg("It pads on the right, and every token keeps its place.")
_COUNTS = msg("It counts each row's tokens before any padding is added.")
_COUNTS_PADDING = msg("It measures the padded batch, so every length is the longest one.")
_LAST_STATE = (
    _Line(
        "x = pad_sequence(sequences)",
        _PADS,
        (
            (
                'x = pad_sequence(sequences, padding_side="left")',
                msg("Packing keeps the first steps of each row, and here those are padding."),
            ),
        ),
    ),
    _Line(
        LENGTHS,
        _COUNTS,
        (("lengths = torch.tensor([len(x) for s in sequences])", _COUNTS_PADDING),),
    ),
    _Line(
        "packed = pack_padded_sequence(x, lengths, enforce_sorted=False)",
        msg("With `enforce_sorted=False` it sorts the rows and their lengths together."),
        (
            (
                "packed = pack_padded_sequence(x, lengths.sort(descending=True)[0])",
                msg("It sorts the lengths but not the rows, so rows get each other's lengths."),
            ),
        ),
    ),
    _Line(
        "output, h_n = rnn(packed)",
        msg("Given a packed batch, the network stops each row at the length that it was given."),
        (
            (
                "output, h_n = rnn(x)",
                msg("It runs on `x` and not on `packed`, so it reads padding."),
            ),
        ),
    ),
    _Line(
        "result = h_n[-1]",
        msg("`h_n[-1]` is the top layer's last state, with the rows in their original order."),
        (
            (
                "result = h_n[-1, packed.unsorted_indices]",
                msg("`h_n` is in the original order already, so this shuffles its rows."),
            ),
            (
                "result = pad_packed_sequence(output)[0][-1]",
                msg("The last step of the unpacked output is padding for every short row."),
            ),
        ),
    ),
)
_MEAN = (
    _Line("x = pad_sequence(sequences, batch_first=True)", _PADS),
    _Line(LENGTHS, _COUNTS, (("lengths = torch.tensor([len(s) for s in x])", _COUNTS_PADDING),)),
    _Line(
        "mask = torch.arange(x.shape[1]) < lengths[:, None]",
        msg("It is True for exactly the first `lengths[b]` steps of row b."),
        (
            (
                "mask = torch.arange(x.shape[1]) <= lengths[:, None]",
                msg("`<=` lets in one step of padding after each short row."),
            ),
        ),
    ),
    _Line(
        "total = (layer(x) * mask).sum(dim=1)",
        msg("It masks after the layer, so whatever the layer makes of padding is dropped."),
        (
            (
                "total = layer(x * mask).sum(dim=1)",
                msg("It masks before the layer, whose bias then turns each 0 of padding into 1."),
            ),
        ),
    ),
    _Line(
        "result = total / lengths",
        msg("It divides each row's sum by that row's own length."),
        (("result = total / x.shape[1]", msg("It divides by T, which counts the padding too.")),),
    ),
)
_PROGRAMS = (
    (
        msg("`rnn` spells the digits that it reads. One line spoils its last states. Which?"),
        _digit_network(),
        _LAST_STATE,
    ),
    (
        msg("`layer(x)` is `2 * x + 1`. One line spoils its mean over each sequence. Which?"),
        "layer = lambda x: 2 * x + 1",
        _MEAN,
    ),
)


def spot_bug(_: Example, rng: StableRandom) -> Question | None:
    example = Example.of_digits(rng)
    prompt, setup, program = rng.choice(_PROGRAMS)
    bugs = [(n, *bug) for n, line in enumerate(program, 1) for bug in line.bugs]
    number, bug, harm = rng.choice(bugs)
    mended = [line.code for line in program]
    shown = [bug if n == number else code for n, code in enumerate(mended, 1)]
    found, code = example.run(
        setup,
        _function("run", *shown) + _function("mended", *mended),
        COMPARE,
        "after_mending = mended(sequences)",
        "print(after_mending)",
    )
    comparison = Comparison.of(found["in_batch"], found["alone"])
    if not comparison.differing or Comparison.of(found["after_mending"], found["alone"]).differing:
        return None
    return Question(
        "spot_bug",
        example.batch,
        prompt,
        msg("Click the line."),
        (number,),
        msg(
            "Line {n} is the bug. {harm} With `{mended}`, the batch agrees with each sequence "
            "alone.",
            n=number,
            harm=harm,
            mended=mended[number - 1],
        ),
        code,
        options=tuple(Option(line, comparison) for line in shown),
        clicks="one",
        remarks=tuple(
            ((n,), msg("Line {n} is sound. {why}", n=n, why=line.why_sound))
            for n, line in enumerate(program, 1)
            if n != number
        ),
    )


_AT_THE_END = "output[torch.arange(len(x)), lengths - 1"
_BEFORE_PADDING = msg("The bold states come before any padding, so no 9 has reached them.")
_REVERSE_STARTS = msg("The reverse pass starts in the padding, so the bold states begin with 9.")
# Whether it is bidirectional, what is taken, from which direction and which steps, and why.
_USES = (
    (False, f"{_AT_THE_END}]", 0, "end", _BEFORE_PADDING),
    (False, "(output * (x != 9)).sum(dim=1)", 0, "tokens", _BEFORE_PADDING),
    (True, f"{_AT_THE_END}, 0]", 0, "end", _BEFORE_PADDING),
    (
        False,
        "h_n[0]",
        0,
        "last column",
        msg("`h_n` is the last column, in bold, which has read the padding. Pack, or gather."),
    ),
    (True, "h_n[1]", 1, "first column", _REVERSE_STARTS),
    (True, f"{_AT_THE_END}, 1]", 1, "end", _REVERSE_STARTS),
)


def need_packing(_: Example, rng: StableRandom) -> Question:
    example = Example.of_digits(rng)
    is_bidirectional, taken, direction, place, why = rng.choice(_USES)
    pad = "x = pad_sequence(sequences, batch_first=True, padding_value=9)"
    listing = (pad, "output, h_n = rnn(x)", f"result = {taken}")
    found, code = example.run(
        _digit_network(", batch_first=True" + ", bidirectional=True" * is_bidirectional),
        _function("run", LENGTHS, *listing),
        COMPARE,
        pad,
        f"states = rnn(x)[0][..., {direction}]",
    )
    comparison = Comparison.of(found["in_batch"], found["alone"])
    answer = 1 if comparison.differing else 2
    columns = {"first column": 0, "last column": example.batch.longest - 1}
    read = tuple((b, columns.get(place, n - 1)) for b, n in enumerate(example.lengths))
    return Question(
        "need_packing",
        example.batch,
        msg("`rnn` is bidirectional, and spells the digits that it reads. Must this code pack?")
        if is_bidirectional
        else msg("`rnn` runs one way, and spells the digits that it reads. Must this code pack?"),
        msg("Click your answer."),
        (answer,),
        joined([why, comparison.finding], " "),
        code,
        listing=listing,
        options=(
            Option(msg("Yes: padding changes the result"), comparison),
            Option(msg("No: padding is enough"), comparison),
        ),
        solution=(f"output[..., {direction}]", rows_of(found["states"])),
        clicks="one",
        evidence=(example.end_to_end if place == "tokens" else read,),
        remarks=(((3 - answer,), why),),
    )
