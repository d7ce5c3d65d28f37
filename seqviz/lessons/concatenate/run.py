"""The batch is laid into rows, and the fullest row is run with each safeguard on and off."""

from dataclasses import dataclass

from torch import Tensor

from seqviz.batch import Batch, InputError
from seqviz.core.samplers import best_fit_rows
from seqviz.lessons.concatenate.code import read_row
from seqviz.messages import msg
from seqviz.networks.language_model import LanguageModel, check_attention, language_model
from seqviz.settings.table import Settings

USUAL_ROW = 12
# By whether the row has the block mask, and restarting positions: the code's name for its output.
_VARIABLES = {
    (True, True): ("output", "attention"),
    (False, True): ("no_mask", "no_mask_attention"),
    (True, False): ("run_on", "run_on_attention"),
    (False, False): ("neither", "neither_attention"),
}


@dataclass(frozen=True)
class Output:
    """The model on the row, with the block mask and restarting positions on or off."""

    position_ids: list[int]
    attention: list[list[float]]  # of the last layer, (N, N)
    gaps: list[float]  # per token, how far its output is from that of its sequence alone
    words: list[str]  # that each token predicts


@dataclass(frozen=True)
class Concatenation:
    model: LanguageModel
    row_length: int
    rows: list[list[int]]  # of sequences; the first has the most, and is the one that is run
    cu_seqlens: list[int]
    labels: dict[bool, list[int]]  # by whether each sequence's first is -100
    outputs: dict[tuple[bool, bool], Output]  # by whether it has the mask, and the positions
    words_alone: list[str]

    @property
    def batch(self) -> Batch:
        return self.model.batch

    def places(self, r: int) -> list[tuple[int, int]]:
        """(sequence, step) of each token of row `r`."""
        return [(b, t) for b in self.rows[r] for t in range(self.batch.lengths[b])]

    def filled(self, row: list[int]) -> int:
        return sum(self.batch.lengths[b] for b in row)


def run_concatenation(batch: Batch, settings: Settings) -> Concatenation:
    row_length = settings.row_length or min(
        sum(batch.lengths), max(USUAL_ROW, batch.longest + min(batch.lengths))
    )
    if batch.longest > row_length:
        raise InputError(
            msg(
                "Sequence {b} has {length} tokens, so it cannot fit a row of {n}. Nothing is cut: "
                "make the rows longer.",
                b=batch.lengths.index(batch.longest),
                length=batch.longest,
                n=row_length,
            )
        )
    rows = sorted(
        map(sorted, best_fit_rows(batch.lengths, row_length)), key=lambda row: (-len(row), row)
    )
    filled = sum(batch.lengths[b] for b in rows[0])
    check_attention(1, filled)
    model = language_model(batch, filled, settings.seed, trained=settings.has_trained_networks)
    ran = read_row(model.learned, [model.prompts[b] for b in rows[0]])

    def words(output: Tensor) -> list[str]:
        return [model.words[n] for n in model.learned.logits(output[0]).argmax(dim=1).tolist()]

    outputs = {
        (has_mask, restarts): Output(
            ran["position_ids" if restarts else "columns"].flatten().tolist(),
            ran[attention][0].tolist(),
            (ran[output] - ran["alone"]).abs().amax(dim=2)[0].tolist(),
            words(ran[output]),
        )
        for (has_mask, restarts), (output, attention) in _VARIABLES.items()
    }
    labels = {True: ran["labels"][0].tolist(), False: ran["plain_labels"][0].tolist()}
    starts = ran["cu_seqlens"].tolist()
    return Concatenation(model, row_length, rows, starts, labels, outputs, words(ran["alone"]))
