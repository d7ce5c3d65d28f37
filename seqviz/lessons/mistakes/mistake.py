"""What an entry of the catalogue holds, and the pieces of source that entries share."""

from dataclasses import dataclass

from seqviz.listings.snippets import lines
from seqviz.messages import Message, msg

Sequences = tuple[tuple[int, ...], ...]

DIGITS: Sequences = ((4, 5), (7,), (1, 2, 3))


@dataclass(frozen=True)
class View:
    """What to look at once the wrong or the right lines have run."""

    expression: str  # gives a tensor, or a list of tensors
    caption: Message
    rows_are_sequences: bool = True  # row b of the result belongs to sequence b


@dataclass(frozen=True)
class Mistake:
    key: str  # goes into links, so it never changes
    symptom: str  # a key of `catalogue.SYMPTOMS`
    title: Message
    why: Message
    setup: str
    wrong: str
    right: str
    view: View
    sequences: Sequences = DIGITS
    stand_in: Message | None = None  # what takes the place of hardware that the server lacks

    @property
    def uses_rnn(self) -> bool:
        """Whether the page should explain the RNN that spells its digits."""
        return "nn.RNN(" in self.setup


def ragged(sequences: Sequences = DIGITS) -> str:
    return f"sequences = [torch.tensor(s) for s in {[list(row) for row in sequences]}]"


def pack(tensor: str = "padded", lengths: str = "lengths") -> str:
    return lines(
        "packed = pack_padded_sequence(",
        f"    {tensor}, {lengths}, batch_first=True, enforce_sorted=False",
        ")",
    )


def spelling_rnn(bidirectional: bool = False) -> str:
    return lines(
        "# Each step computes h = 10 * h + x, so h spells the digits read so far.",
        'rnn = nn.RNN(1, 1, nonlinearity="relu", bias=False, batch_first=True'
        + (",\n             bidirectional=True)" if bidirectional else ")"),
        "for name, weight in rnn.named_parameters():",
        '    nn.init.constant_(weight, 10 if "hh" in name else 1)',
    )


PADDED = "padded = torch.tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])"
LENGTHS = "lengths = torch.tensor([2, 1, 3])"
BATCH = lines(PADDED, LENGTHS)
FRAMES = "x = padded.float().unsqueeze(-1)  # (B, T, 1)"
MASK = "mask = torch.arange(padded.size(1)) < lengths[:, None]"
RNN = spelling_rnn()

PACKED_ROWS = View("unpack_sequence(packed)", msg("What was packed, one row per sequence"))
FINAL_STATES = View("h_n[0]", msg("`h_n`, one row per sequence"))
LAST = View("last", msg("`last`, one row per sequence"))
