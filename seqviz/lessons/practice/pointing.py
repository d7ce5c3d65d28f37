"""For questions whose answer is a place in the picture."""

from seqviz.draw.placement import Placement
from seqviz.lessons.practice.questions import Cells, Example, Numbers
from seqviz.messages import Message, msg

CLICK_A_CELL = msg("Click the cell, or type its b and t.")
CLICK_COLUMNS = msg("Click each of them, or type their columns.")


def grid_choices(example: Example, side: str) -> tuple[tuple[Numbers, Cells], ...]:
    placement = Placement.padded(example.lengths, side)
    return tuple(
        ((b, column), ((b, placement.token(b, column)),))
        for b in range(example.batch.size)
        for column in range(example.batch.longest)
    )


def grid_remarks(example: Example, side: str) -> tuple[tuple[Numbers, Message], ...]:
    def remark(b: int, t: int) -> Message:
        if t >= example.lengths[b]:
            return msg("The red cell is padding of sequence {b}.", b=b)
        return msg("The red cell is token {t} of sequence {b}.", t=t, b=b)

    return tuple((place, remark(*cell)) for place, (cell,) in grid_choices(example, side))
