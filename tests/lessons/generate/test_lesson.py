"""What /generate draws and says, held against its own script."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.batch import Batch, InputError
from seqviz.lessons import generate
from seqviz.lessons.generate.run import WORDS
from seqviz.settings.table import DEFAULTS, Settings
from tests.batches import SENTENCES, batches
from tests.lessons.helpers import cells, run
from tests.lessons.network import step_of

SCRIPT_NAMES = {"right": "right", "left": "left", "ids": "with_ids", "rotary": "rotary"}


@settings(max_examples=12)
@given(batches().filter(lambda batch: not batch.features), st.integers(0, 9))
def test_only_position_ids_or_rotary_positions_give_what_a_prompt_gets_alone(batch, seed):
    ran, result = run(generate.build(batch, Settings(seed=seed)))
    short = [b for b, n in enumerate(result.batch.lengths) if n < result.batch.longest]
    for name, way in result.ways.items():
        assert_close(ran[SCRIPT_NAMES[name]], way.logits)
        assert way.wrong_rows == (short if name in ("right", "left") else [])


@pytest.mark.parametrize("name", SCRIPT_NAMES)
def test_the_words_drawn_are_the_likeliest_and_marked_where_wrong(name):
    lesson = generate.build(SENTENCES, DEFAULTS)
    way = lesson.result.ways[name]
    drawn = [
        each
        for each in cells(lesson.scene, "lanes", step_of(lesson.scene, f"{name}.1"))
        if each[0].startswith(name)
    ]
    for row, logits in ((drawn[::2], way.logits), (drawn[1::2], way.alone)):
        assert [text for _, text, _ in row] == [
            WORDS[n] for n in logits[:, :2].argmax(dim=2).flatten()
        ]
    for (_, word, look), (_, alone, _) in zip(drawn[::2], drawn[1::2], strict=True):
        assert ("wrong" in look) == (word != alone)
    assert any("wrong" in look for _, _, look in drawn) == (name in ("right", "left"))


def test_position_ids_restart_at_the_first_real_token():
    ways = generate.build(SENTENCES, DEFAULTS).result.ways
    assert ways["left"].position_ids[1].tolist() == [0, 1, 2, 3, 4, 5, 6]
    assert ways["ids"].position_ids[1].tolist() == [0, 0, 0, 0, 0, 1, 2]


def test_a_large_batch_is_shortened_aloud_and_bad_input_is_named():
    lesson = generate.build(Batch.of([[7] * 48, [8] * 8] * 4), DEFAULTS)
    assert lesson.result.batch.lengths == [12, 2, 12, 2, 12] and "first 5" in str(
        lesson.scene.notes[0]
    )
    for rows, cause in (([[1], []], "Sequence 1 is empty"), ([[[0.5, 1.0]]], "feature frames")):
        with pytest.raises(InputError, match=cause):
            generate.build(Batch.of(rows), DEFAULTS)
