"""Which network runs on a batch. One that cannot read it whole gives way, and a note says why."""

from dataclasses import dataclass, replace
from pathlib import Path

from seqviz.batch import Batch
from seqviz.messages import Message, msg
from seqviz.networks import reviewer
from seqviz.networks.digits import MAX_DIGITS, as_digits
from seqviz.networks.recurrent import DIGITS, SENTIMENT, Architecture
from seqviz.networks.stored import FOLDER, unknown_note


@dataclass(frozen=True)
class Choice:
    architecture: Architecture
    batch: Batch  # as that network reads it
    notes: tuple[Message, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return (FOLDER / reviewer.FILE,) if self.architecture.cell == SENTIMENT else ()


def choose_network(
    batch: Batch, wanted: Architecture, side: str = "right", *, trained: bool = False
) -> Choice:
    """With `trained`, the reviewer may stand in for the digit network."""
    if wanted.cell == DIGITS:
        return _digits(batch, wanted, side, trained)
    if wanted.cell == SENTIMENT:
        return _reviewer(batch, wanted)
    return Choice(wanted, batch)


def _digits(batch: Batch, wanted: Architecture, side: str, trained: bool) -> Choice:
    if batch.longest > MAX_DIGITS:
        other = _reviewer(batch, wanted) if trained else Choice(replace(wanted, cell="lstm"), batch)
        why = msg(
            "The digit network spells {n} tokens at most, so an LSTM reads these rows.",
            n=MAX_DIGITS,
        )
        is_reviewer = other.architecture.cell == SENTIMENT
        return replace(other, notes=(why, *other.notes) if is_reviewer else (why,))
    digits = as_digits(batch, padding_first=side == "left" or wanted.bidirectional)
    nine = msg("Padding is 9 here, because a leading 0 would change no number.")
    notes = (nine,) if digits.pad_id and len(set(digits.lengths)) > 1 else ()
    return Choice(Architecture(DIGITS, hidden=1, bidirectional=wanted.bidirectional), digits, notes)


def _reviewer(batch: Batch, wanted: Architecture) -> Choice:
    untrained = replace(wanted, cell="lstm")
    if not reviewer.is_english(batch):
        why = msg("The reviewer reads only English words, so this is an untrained LSTM.")
        return Choice(untrained, batch, (why,))
    if wanted.bidirectional:
        why = msg("The reviewer reads in one direction, so this is an untrained LSTM.")
        return Choice(untrained, batch, (why,))
    lstm, _ = reviewer.modules()
    own = Architecture(SENTIMENT, lstm.input_size, lstm.hidden_size, zero_pad=wanted.zero_pad)
    return Choice(own, batch, unknown_note(batch, reviewer.knows))
