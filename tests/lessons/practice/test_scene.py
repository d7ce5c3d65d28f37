"""The picture keeps the answer back until it is asked for."""

import torch
from torch.nn.utils.rnn import pack_sequence

from seqviz.lessons import practice
from seqviz.lessons.common.settings import Settings
from tests.lessons.helpers import cells


def test_the_packed_data_is_drawn_only_with_the_solution():
    for number in range(1, 11):
        asked = practice.build(Settings(question=number))
        given = "list" if asked.result.shows_batch else "sizes"
        assert [step.panels for step in asked.scene.steps] == [(given,), (given, "sorted", "data")]
        assert asked.scene.is_quiz and set(asked.scene.apart) == {"sorted", "data"}
        assert str(asked.result.explanation) in str(asked.scene.steps[1].caption)
        rows = [torch.tensor(row) for row in asked.result.batch.values]
        solved = practice.build(Settings(question=number), solved=True).scene
        data = [int(text) for _, text, _ in cells(solved, "data")]
        assert data == pack_sequence(rows, enforce_sorted=False).data.tolist()
