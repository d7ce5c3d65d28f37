"""What old tutorials say, what holds today, and a few lines that show it."""

from dataclasses import dataclass
from functools import cache

from seqviz.lessons.mistakes.mistake import ragged
from seqviz.listings.snippets import execute, lines, with_imports
from seqviz.messages import Message, msg
from seqviz.tensors.torch_error import TorchError, catch_torch_error

PACKED = lines(ragged(), "packed = pack_sequence(sequences, enforce_sorted=False)")


@dataclass(frozen=True)
class Claim:
    key: str
    claim: Message
    today: Message
    snippet: str | None = None  # None where showing it would take worker processes or a stopwatch
    holds: bool = False


@dataclass(frozen=True)
class Evidence:
    script: str
    output: str  # what it printed
    torch_error: TorchError | None  # the error that it ended in, if that is the point


_CLAIMS = (
    Claim(
        "variable",
        msg("Wrap tensors in `Variable(...)`."),
        msg("Tensors track gradients themselves. `Variable` just returns a tensor."),
        "print(type(Variable(torch.ones(2))))",
    ),
    Claim(
        "iterator_next",
        msg("Get a batch with `iter(loader).next()`."),
        msg("That method is gone. Write `next(iter(loader))`."),
        lines(
            "loader = DataLoader([4, 7, 1], batch_size=3)",
            "print(next(iter(loader)))",
            "iter(loader).next()",
        ),
    ),
    Claim(
        "unpacked_is_sorted",
        msg("The unpacked batch is sorted by length."),
        msg("`pad_packed_sequence` gives the rows back in the order in which you packed them."),
        lines(PACKED, "print(pad_packed_sequence(packed, batch_first=True)[0])"),
    ),
    Claim(
        "packing_removes_zeros",
        msg("Packing removes the zeros."),
        msg("Packing follows the lengths, not the values. A real zero stays."),
        lines(
            "padded = torch.tensor([[3, 0, 8, 0]])",
            "print(pack_padded_sequence(padded, [3], batch_first=True).data)",
        ),
    ),
    Claim(
        "module_batch_first",
        msg("Give the LSTM `batch_first=True` if you packed with it."),
        msg("Packed data has only one layout, so the module's flag has no effect on it."),
        lines(
            "packed = pack_sequence([torch.ones(3, 1), torch.ones(2, 1)])",
            "one, other = nn.LSTM(1, 4, batch_first=True), nn.LSTM(1, 4)",
            "other.load_state_dict(one.state_dict())",
            "print(torch.equal(one(packed)[0].data, other(packed)[0].data))",
        ),
    ),
    Claim(
        "collate_cannot_pack",
        msg("A `collate_fn` cannot return a `PackedSequence`."),
        msg("It can. The loader passes on whatever `collate_fn` returns."),
        lines(
            ragged(),
            "loader = DataLoader(",
            "    sequences,",
            "    batch_size=3,",
            "    collate_fn=lambda batch: pack_sequence(batch, enforce_sorted=False),",
            ")",
            "print(type(next(iter(loader))))",
        ),
    ),
    Claim(
        "workers_are_threads",
        msg("`DataLoader` workers are threads."),
        msg("They are processes. Each has its own copy of the data set, and shares no changes."),
    ),
    Claim(
        "always_faster",
        msg("Packing is always faster."),
        msg(
            "Packing saves cells, but not always time: on a CPU it is often slower. "
            "Pack to get the right states, and measure the speed on your own hardware."
        ),
    ),
    Claim(
        "cnn_cannot_take_packed",
        msg("A CNN cannot take a `PackedSequence`."),
        msg("This still holds. Pad the batch, and mask the padding between the layers."),
        lines("packed = pack_sequence([torch.ones(3, 1)])", "nn.Conv1d(1, 1, 3)(packed)"),
        holds=True,
    ),
)

CLAIMS: dict[str, Claim] = {claim.key: claim for claim in _CLAIMS}


@cache
def evidence(key: str) -> Evidence | None:
    snippet = CLAIMS[key].snippet
    if snippet is None:
        return None
    script = with_imports(snippet)
    printed: list[str] = []
    result = catch_torch_error(lambda: execute(script, printed))
    return Evidence(script, lines(*printed), result if isinstance(result, TorchError) else None)
