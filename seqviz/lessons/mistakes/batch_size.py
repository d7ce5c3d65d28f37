"""Why a score changes with the batch size: one sequence, answered in batches of three sizes."""

from functools import cache, partial

import torch
from torch.nn.utils.rnn import pad_sequence

from seqviz.draw.layout import Panel
from seqviz.draw.scene import Scene, still
from seqviz.draw.screen import Screen
from seqviz.draw.shapes import Cell, panel
from seqviz.draw.table import Totals, table
from seqviz.messages import msg
from seqviz.networks.digits import digit_network

SEQUENCES = ((7,), (4, 5), (1, 2, 3))


@cache
def batch_size_scene() -> Scene:
    rnn, panels, answers = digit_network(), [], []
    for size in range(1, len(SEQUENCES) + 1):
        rows = SEQUENCES[:size]
        padded = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        _, h_n = rnn(padded.double().unsqueeze(-1))
        answers.append(int(h_n[0, 0].item()))
        cells = [
            [Cell(str(n), b, "" if t < len(rows[b]) else "pad") for t, n in enumerate(row)]
            for b, row in enumerate(padded.tolist())
        ]
        answer = Cell(str(answers[-1]), style="total" + " wrong" * (answers[-1] != answers[0]))
        panels.append(partial(_batch, cells, answer))
    caption = msg(
        "This network spells the digits that it reads. Alone, the first sequence gives {alone}. "
        "Beside longer ones it gives {second}, then {third}, because the padding is read too.",
        alone=answers[0],
        second=answers[1],
        third=answers[2],
    )
    return still(caption, *panels)


def _batch(cells: list[list[Cell]], answer: Cell, screen: Screen) -> Panel:
    drawn = table(screen, cells, side=Totals("h_n", [answer]))
    return panel(screen, f"size{len(cells)}", f"batch_size={len(cells)}", "", drawn)
