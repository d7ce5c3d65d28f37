"""Batches as Hugging Face's collators make them: the broken are marked, and the sound are not."""

import pytest

import seqviz
from seqviz.figures.batch_faults import inspect_batch
from seqviz.networks.from_tensors import as_packing
from tests.figures.test_as_given import pasted, printed

E, X = 50256, -100
GPT2 = {
    "input_ids": [[464, 3797, 3332, E], [5297, 0, E, E], [1135, E, E, E]],
    "attention_mask": [[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 0, 0]],
}
T5 = {"input_ids": [[37, 1712, 5, 1], [2163, 1, 0, 0]], "attention_mask": [[1] * 4, [1, 1, 0, 0]]}
ROBERTA = T5 | {"input_ids": [[0, 713, 16, 2], [0, 2, 1, 1]]}
ONES = {"attention_mask": [[1] * 4] * 2}


def marks(tensors):
    """The causes and their cells, which are the same in a notebook and on the page."""
    found = [
        inspect_batch(batch.given, batch.pad_id).faults
        for batch in (as_packing(tensors, None, False)[0].batch, pasted(printed(tensors)))
    ]
    assert found[0] == found[1]
    return {str(what): [(b, t) for _, b, t in cells] for what, cells in found[0].items()}


@pytest.mark.parametrize(
    ("tensors", "cause", "cells"),
    [
        (
            GPT2 | {"labels": [[464, 3797, 3332, X], [5297, 0, X, X], [1135, X, X, X]]},
            "never learns to stop",
            [(0, 3), (1, 2), (2, 1)],
        ),
        (  # no row is padded, and the end token is Llama 2's
            ONES
            | {"input_ids": [[1, 5, 6, 2], [1, 7, 8, 2]], "labels": [[1, 5, 6, X], [1, 7, 8, X]]},
            "never learns to stop",
            [(0, 3), (1, 3)],
        ),
        (  # a chat template puts a newline after the end token
            T5
            | {"input_ids": [[5, 6, 2, 13], [6, 2, 2, 2]], "labels": [[X, 6, X, 13], [6, X, X, X]]},
            "never learns to stop",
            [(0, 2), (1, 1)],
        ),
        (
            GPT2 | {"labels": [[X, X, 3332, E], [X] * 4, [X, E, X, X]]},
            "every label is −100",
            [(1, 0), (1, 1), (1, 2)],
        ),
        (
            T5 | {"labels": [[X] * 4] * 2},
            "every label is −100",
            [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1)],
        ),
        (
            ONES
            | {"input_ids": [[E, E, 5, 6], [7, 8, 9, 6]], "labels": [[X, X, 5, 6], [7, 8, 9, 6]]},
            "lets padding through",
            [(0, 0), (0, 1)],
        ),
        (
            ONES
            | {"input_ids": [[E, 4, 5, 6], [7, 8, 9, 6]], "labels": [[X, 4, 5, 6], [7, 8, 9, 6]]},
            "lets padding through",
            [(0, 0)],
        ),
        (ONES | {"input_ids": ROBERTA["input_ids"]}, "lets padding through", [(1, 2), (1, 3)]),
        (ONES | {"input_ids": [[0, 9, 8, 2], [0, 9, 2, 1]]}, "lets padding through", [(1, 3)]),
        (T5 | {"attention_mask": [[1] * 4, [1, 1, 1, 0]]}, "lets padding through", [(1, 2)]),
        (T5 | {"labels": [[3, 0, 4, 0], [3, 4, 0, 0]]}, "padding has a label", [(1, 2), (1, 3)]),
        (T5 | {"labels": [[55, 1, 0, 0], [9, 8, 7, 1]]}, "padding has a label", [(0, 2), (0, 3)]),
        (  # the ids are padded on the right, and the labels on the left
            T5 | {"labels": [[37, 1712, 5, 1], [X, X, 2163, 1]]},
            "padding has a label",
            [(1, 2), (1, 3)],
        ),
        (
            T5 | {"labels": [[X, 5, 1, X], [1, X, X, X]]},
            "shifted already",
            [(0, 1), (0, 2), (1, 0)],
        ),
        (
            T5 | {"position_ids": [[2, 3, 4, 5], [2, 3, 1, 1]]},
            "do not count",
            [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0), (1, 1)],
        ),
        (ROBERTA | {"position_ids": [[2, 3, 5, 5], [2, 3, 1, 1]]}, "do not count", [(0, 2)]),
        (T5 | {"position_ids": [[0] * 4] * 2}, "do not count", [(0, 1), (0, 2), (0, 3)]),
        (  # `ids != pad_id`, where the pad is the end token
            GPT2 | {"attention_mask": [[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]},
            "hides the end token",
            [(0, 3), (1, 2), (2, 1)],
        ),
    ],
)
def test_a_broken_batch_is_marked(tensors, cause, cells):
    [(what, found)] = marks(tensors).items()
    assert cause in what and found == cells
    assert "no fault found" not in seqviz.show(tensors).to_html()


@pytest.mark.parametrize(
    "tensors",
    [
        GPT2 | {"labels": [[X, X, 3332, E], [X, 0, E, X], [X, E, X, X]]},  # masked prompts
        T5 | {"labels": [[55, 1, X, X], [9, 8, 7, 1]]},  # targets as wide as the inputs
        T5 | {"labels": [[4, 55, 6, 1], [9, 8, 7, 1]]},
        T5 | {"labels": [[55, 3, X, X], [9, 8, 7, 7]], "decoder_input_ids": [[0] * 4] * 2},
        # Targets with no end token, of which one is a cell longer than its input.
        {
            "input_ids": [[14681, 13404], [5143, E]],
            "attention_mask": [[1, 1], [1, 0]],
            "labels": [[14201, 1158], [15, 13]],
        },
        ROBERTA | {"position_ids": [[2, 3, 4, 5], [2, 3, 1, 1]]},
        ROBERTA | {"labels": [[X, 3, 0, X], [0, X, X, X]]},  # tags
        # Padded to a multiple of 8, which leaves the longest row one cell.
        {
            "input_ids": [[5] * 7 + [E], [6] * 3 + [E] * 5],
            "attention_mask": [[1] * 7 + [0], [1] * 3 + [0] * 5],
        },
        ONES | {"input_ids": [[4, 5, 6, 7]] * 2, "position_ids": [[0, 0, 0, 1], [0, 1, 0, 0]]},
        # Texts laid end to end, where a row may open with the end token.
        ONES | {name: [[E, 4, 5, 6], [7, E, 9, 6]] for name in ("input_ids", "labels")},
        # The end token is also the start token.
        ONES | {"input_ids": [[E, 4, 5, E], [E, 8, 9, E]], "labels": [[X, X, 5, E], [X, 8, 9, E]]},
    ],
)
def test_a_sound_batch_has_no_mark(tensors):
    assert marks(tensors) == {}


@pytest.mark.parametrize(
    ("ids", "hidden"),
    [(ROBERTA["input_ids"], [(0, 0), (1, 0)]), ([[5, 6, 7, 0], [8, 9, E, E]], [(0, 3)])],
)
def test_a_mask_made_with_the_wrong_pad_id_is_marked(ids, hidden):
    mask = [[int(n != 0) for n in row] for row in ids]
    assert marks({"input_ids": ids, "attention_mask": mask}) == {
        "the mask hides a token that is not the pad id": hidden,
        "the mask lets padding through": [(1, 2), (1, 3)],
    }
    assert "on the left" not in seqviz.show({"input_ids": ids, "attention_mask": mask}).to_html()


def test_an_inverted_mask_is_called_so():
    with pytest.raises(seqviz.InputError, match="looks inverted"):
        seqviz.show(T5 | {"attention_mask": [[0] * 4, [0, 0, 1, 1]]})


def test_a_mask_that_was_not_given_is_not_blamed():
    page = seqviz.show(dict.fromkeys(("input_ids", "labels"), T5["input_ids"])).to_html()
    assert "there is padding, and no" in page and "the mask lets" not in page


@pytest.mark.parametrize("labels", [[[55, 1, X], [9, 8, 1]], [0, 1]])
def test_labels_of_another_shape_are_not_vouched_for(labels):
    page = seqviz.show(T5 | {"labels": labels}).to_html()
    assert "no fault found: the mask against the ids." in page and "not compared" in page


@pytest.mark.parametrize(
    "tensors",
    [
        ROBERTA | {"labels": [[X, 0, 2, X], [2, X, X, X]]},  # the last tags equal the end token
        T5 | {"labels": [[1712, 5, 1, X], [1, X, X, X]]},  # shifted
    ],
)
def test_labels_in_the_ids_columns_are_not_called_a_decoders(tensors):
    assert "read as a decoder" not in seqviz.show(tensors).to_html()


def test_a_mask_that_was_not_given_is_not_vouched_for():
    page = seqviz.show({"input_ids": [[4, 5, 6]], "labels": [[4, 5, 6]]}).to_html()
    assert "no fault found: no label on padding" in page
