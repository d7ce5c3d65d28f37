"""A padded batch is drawn as it was given, and what disagrees in it is named."""

from collections import UserDict
from xml.etree import ElementTree

import pytest
import torch

import seqviz
from seqviz.figures.batch_faults import inspect_batch
from seqviz.lessons import dataloader, pad
from seqviz.settings.table import DEFAULTS, Settings
from tests.lessons.helpers import cells
from tests.pictures import seen

SOUND = {
    "input_ids": [[9, 9, 4, 9], [1, 2, 3, 9]],  # 9 pads, and ends each text
    "attention_mask": [[0, 0, 1, 1], [1, 1, 1, 1]],
    "position_ids": [[0, 0, 0, 1], [0, 1, 2, 3]],
    "labels": [[-100, -100, 4, 9], [-100, 2, 3, 9]],
}
CONLL = "Ana NNP B-PER\nnaps VBZ O\n\nIn IN O\nOslo NNP B-LOC\ntoday NN O\n"


def pasted(text):
    reading = seqviz.read(text)
    return reading.batch(range(len(reading.lengths)), 99)


def printed(tensors):
    return str({name: torch.tensor(rows) for name, rows in tensors.items()})


def drawn(figure):
    return [
        e.text for e in ElementTree.fromstring(figure.to_svg()).iter() if e.tag.endswith("}text")
    ]


@pytest.mark.parametrize("text", [printed(SOUND), str(SOUND), str(SOUND).replace("'", '"')])
def test_a_pasted_batch_keeps_its_side_and_its_labels(text):
    scene = pad.build(pasted(text), DEFAULTS).scene
    step = scene.steps[scene.opens_on]
    assert "padded on the left" in str(step.caption) and "no fault found" in str(step.caption)
    expected = [str(n) for b in range(2) for rows in SOUND.values() for n in rows[b]]
    assert [text for _, text, _ in cells(scene, "given")] == expected


@pytest.mark.parametrize(
    ("name", "row", "cause", "places"),
    [
        ("labels", [9, 9, 4, 9], "padding has a label", [0, 1]),
        ("position_ids", [0, 1, 2, 3], "do not count", [2, 3]),
        ("input_ids", [9, 5, 4, 9], "hides a token", [1]),
        ("attention_mask", [1, 1, 1, 1], "lets padding through", [0, 1]),
    ],
)
def test_what_disagrees_is_named_and_marked(name, row, cause, places):
    tensors = SOUND | {name: [row, SOUND[name][1]]}
    if name == "attention_mask":
        tensors = {"input_ids": [[0, 0, 4, 9], [1, 2, 3, 9]], name: tensors[name]}
    batch = pasted(printed(tensors))
    [(what, faults)] = inspect_batch(batch.given, batch.pad_id).faults.items()
    assert cause in str(what) and [(b, t) for _, b, t in faults] == [(0, t) for t in places]
    assert sum(
        "wrong" in look for _, _, look in cells(pad.build(batch, DEFAULTS).scene, "given")
    ) == len(places)


def test_labels_that_are_shifted_already():
    batch = pasted(
        printed(
            {"input_ids": [[1, 2, 3, 4]], "attention_mask": [[1] * 4], "labels": [[2, 3, 4, -100]]}
        )
    )
    assert "shifted already" in str(*inspect_batch(batch.given, 0).faults)


def test_plain_sequences_and_right_padding_get_no_extra_step():
    assert (
        pasted("a b\nc").given is pasted("tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])").given is None
    )


def test_show_takes_a_hugging_face_batch_and_sees_left_padding():
    encoding = UserDict({name: torch.tensor(rows) for name, rows in SOUND.items()})
    assert {"labels[1]", "position_ids[0]", "-100"} <= set(drawn(seqviz.show(encoding)))
    ragged = {"input_ids": [[4, 5], [7]], "attention_mask": [[1, 1], [1]]}
    assert drawn(seqviz.show(ragged)) == drawn(seqviz.show([[4, 5], [7]]))
    with pytest.raises(seqviz.InputError, match="shape of input_ids"):
        seqviz.show(ragged | {"attention_mask": [[1, 1]]})

    figure = seqviz.show(torch.tensor([[0, 0, 4], [1, 2, 3]]), [1, 3], batch_first=True)
    assert "padded on the left" in figure.to_html() and "“0”" not in figure.to_html()
    assert [text for text in drawn(figure) if text in ("0", "1", "4")][1:7] == [
        "0",
        "0",
        "4",
        "0",
        "0",
        "1",
    ]


def test_a_conll_files_tags_are_the_taggers_labels():
    batch = pasted(CONLL)
    assert batch.tags == (("B-PER", "O"), ("O", "B-LOC", "O"))
    lesson = dataloader.build(batch, Settings(collate="tags"))
    assert lesson.result.batches[0].result.output[2].tolist() == [[1, 2, -100], [2, 0, 2]]
    texts = [text for _, text, _ in cells(lesson.scene, "batch0")]
    assert texts == [
        "Ana",
        "naps",
        "pad",
        "B-PER",
        "O",
        "−100",
        "In",
        "Oslo",
        "today",
        "O",
        "B-LOC",
        "O",
    ]


def test_the_concatenating_collate():
    lesson = dataloader.build(
        pasted("[[4, 5], [7], [1, 2, 3]]"), Settings(collate="concatenated", batch_size=3)
    )
    texts = [text for _, text, _ in cells(lesson.scene, "batch0")]
    assert texts == [
        "4",
        "5",
        "7",
        "1",
        "2",
        "3",
        "0",
        "1",
        "0",
        "0",
        "1",
        "2",
        "−100",
        "5",
        "−100",
        "−100",
        "2",
        "3",
    ]
    assert lesson.result.pad_cells == lesson.result.tokens_lost == 0


def test_rows_of_one_length_are_not_called_ragged():
    for text, is_ragged in (("a b\nc d", False), ("a b\nc", True)):
        caption = str(pad.build(pasted(text), DEFAULTS).scene.steps[0].caption)
        assert ("must be equally long" in caption) == is_ragged


@pytest.mark.parametrize("screen", ["desk", "phone"])
def test_a_column_has_one_place_in_every_row(screen):
    tensors = {
        "input_ids": [[50256] * 8 + [4], [7] * 9],
        "attention_mask": [[0] * 8 + [1], [1] * 9],
    }
    scene = pad.build(pasted(printed(tensors)), DEFAULTS).scene
    lefts = [part.box[0] for part in seen(scene, screen=screen).find("cell", panel="given")]
    assert len(lefts) == 36 and lefts[:18] == lefts[18:]
