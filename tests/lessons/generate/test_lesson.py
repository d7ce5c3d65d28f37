"""What /generate draws and says, held against its own script."""

from itertools import chain

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from seqviz.batch import Batch, InputError
from seqviz.lessons import generate
from seqviz.lessons.generate.run import WAYS
from seqviz.settings.table import DEFAULTS, Settings
from tests.batches import batches
from tests.lessons.helpers import run
from tests.pictures import CHARACTERS, SCREENS, SENTENCES, seen

SOUND = {"ids", "rotary", "ids_rotary"}


@pytest.fixture(scope="module", params=[SENTENCES, CHARACTERS], ids=["trained", "untrained"])
def lesson(request):
    return generate.build(request.param, DEFAULTS)


@pytest.fixture(scope="module")
def ran(lesson):
    return run(lesson)[0]


def alone(ran, way):
    return torch.cat([each.logits for each in ran["rotary_alone" if way.is_rotary else "alone"]])


@settings(max_examples=8)
@given(batches().filter(lambda batch: not batch.features), st.integers(0, 9))
def test_only_position_ids_or_rotary_positions_give_what_a_prompt_gets_alone(batch, seed):
    ran, result = run(generate.build(batch, Settings(v=2, seed=seed)))
    short = [b for b, n in enumerate(batch.lengths) if n < batch.longest]
    assert len(result.ways) == 8
    for name, decoding in result.ways.items():
        best = torch.tensor([[token.logit for token in row] for row in decoding.new])
        assert_close(ran[WAYS[name].variable].logits.amax(dim=2), best)
        assert decoding.wrong_rows == ([] if name in SOUND else short)


@pytest.mark.parametrize("name", WAYS)
def test_the_words_and_the_marks_are_the_scripts(lesson, ran, name):
    picture, way = seen(lesson.scene, f"{name}.2"), WAYS[name]
    found, wanted = ran[way.variable].logits, alone(ran, way)
    assert picture.line.startswith(f"{way.variable} = generate(")
    assert picture.verdicts() == ((found - wanted)[:, -1].abs().amax(dim=1) > 1e-4).tolist()
    lines = picture.rows(cell for cell in picture.cells() if cell.key.startswith(name))
    for drawn, logits in ((lines[::2], found), (lines[1::2], wanted)):
        words = [[ran["names"][n] for n in row] for row in logits.argmax(dim=2)]
        assert [[cell.text for cell in line] for line in drawn] == words
    for word, own in zip(chain(*lines[::2]), chain(*lines[1::2]), strict=True):
        assert ("wrong" in word.classes) == (word.text != own.text)
    assert bool(picture.find("wrong")) == (name not in SOUND)


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(("name", "tensor"), [("right", "mask"), ("left", "left_mask")])
def test_a_token_stands_in_its_tensors_column(lesson, ran, name, tensor, screen):
    picture, batch = seen(lesson.scene, f"{name}.0", screen), lesson.result.batch
    lanes = picture.rows(picture.by_place().values(), down=screen == "phone")
    assert [[cell.kind == "token" for cell in lane] for lane in lanes] == ran[
        tensor
    ].bool().tolist()
    assert [tuple(c.text for c in lane if c.kind == "token") for lane in lanes] == list(
        batch.tokens
    )


def test_position_ids_restart_at_the_first_real_token():
    scene = generate.build(Batch.of([[1, 2, 3], [4]]), DEFAULTS).scene
    for step, positions in (("left.2", "2 3 4"), ("ids.2", "0 1 2")):
        assert [
            part.text for part in seen(scene, step).find("position", lane=1)
        ] == positions.split()


def test_the_switches_reach_all_eight_ways(lesson):
    assert len({step.positions for step in lesson.scene.steps}) == 8


def test_a_large_batch_is_run_whole_and_bad_input_is_named():
    lesson = generate.build(Batch.of([[7] * 48, [8] * 8] * 4), DEFAULTS)
    assert lesson.result.batch.lengths == [48, 8] * 4 and lesson.window.steps[-1] == 47
    for rows, cause in (
        ([[1], []], "Sequence 1 is empty"),
        ([[[0.5, 1.0]]], "feature frames"),
        ([[1] * 1000, [2]], "the limit is 1,000,000"),
    ):
        with pytest.raises(InputError, match=cause):
            generate.build(Batch.of(rows), DEFAULTS)
