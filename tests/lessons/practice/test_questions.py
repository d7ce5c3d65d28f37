import re
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz.batch import InputError
from seqviz.lessons.practice.asking import KINDS, kind_of, question
from seqviz.lessons.practice.grading import grade, read_numbers
from seqviz.listings.snippets import execute
from seqviz.settings.table import Settings


def typed(numbers):
    return " ".join(map(str, numbers))


def in_turn(number, quiz=0, v=2):
    return question(quiz, number, kind_of(Settings(v=v, question=number)))


def by_hand(asked):
    """The answer from the batch and the words of the prompt alone, without torch."""
    rows, prompt = asked.batch.values, asked.prompt.text()
    size, steps = len(rows), max(map(len, rows))
    ordered = sorted(rows, key=len, reverse=True)
    data = [row[t] for t in range(steps) for row in ordered if t < len(row)]
    layout = [size, steps] if "batch_first=True" in prompt else [steps, size]
    starts = [0, *accumulate(map(len, rows))]
    directions = 2 if "bidirectional" in prompt else 1

    def number(pattern):
        return int(re.search(pattern + r"(\d+)", prompt)[1])

    match asked.kind:
        case "padded_shape":
            return layout
        case "batch_sizes":
            return [sum(len(row) > t for row in rows) for t in range(steps)]
        case "data":
            return data
        case "sorted_indices":
            return [rows.index(row) for row in ordered]
        case "unsorted_indices":
            return [ordered.index(row) for row in rows]
        case "lengths":
            sizes = [int(n) for n in re.findall(r"\d+", prompt)]
            return [sum(n > b for n in sizes) for b in range(sizes[0])]
        case "token_position":
            return [data.index(number("does "))]
        case "output_shape":
            return [*layout, directions * number(r"LSTM\(1, ")]
        case "h_n_shape":
            layers = number("num_layers=") if "num_layers" in prompt else 1
            return [layers * directions, size, number(r"LSTM\(1, ")]
        case "last_state":
            b = number("sequence ")
            return [b, 0 if directions == 2 else len(rows[b]) - 1]
        case "ignored_labels":
            b, start = number("Row "), number(", :")
            return [t for t in range(steps) if not start <= t < len(rows[b])]
        case "shift":
            token = number("label ")
            return next([b, row.index(token) - 1] for b, row in enumerate(rows) if token in row)
        case "next_token":
            b = number("sequence ")
            return [b, steps - 1 if asked.layout == "left" else len(rows[b]) - 1]
        case "left_positions":
            length = len(rows[number("Row ")])
            return [0] * (steps - length) + list(range(length))
        case "cu_seqlens":
            return starts
        case "row_positions":
            return [t for row in rows for t in range(len(row))]
        case "row_labels":
            return starts[:-1]
        case "choose_mask":
            ignores = "key_padding_mask" in prompt
            mask = tuple(tuple((t < len(r)) != ignores for t in range(steps)) for r in rows)
            return [[option.shows for option in asked.options].index(mask) + 1]
        case "need_packing":
            return [1 if re.search(r"h_n|, 1\]$", asked.listing[-1]) else 2]
        case "spot_bug":
            mended = asked.code.partition("def mended")[2]
            return [n for n, line in enumerate(asked.options, 1) if f"{line.shows}\n" not in mended]


@pytest.mark.parametrize("kind", KINDS)
def test_answers_and_diagnoses(kind):
    for number in range(1, 16):
        asked = question(number % 3, number, kind)
        assert list(asked.answer) == by_hand(asked)
        lengths, ids = asked.batch.lengths, [i for row in asked.batch.values for i in row]
        assert len(set(lengths)) == len(lengths) in (3, 4) and max(lengths) <= 6
        assert asked.options or kind == "ignored_labels" or len(set(ids)) == len(ids)
        assert asked.shows_batch == (kind != "lengths")
        assert asked.explanation.text() and not re.search(r"[1-9]", asked.hint.text())
        assert grade(asked, typed(asked.answer)).correct
        for numbers, diagnosis in asked.confusions:
            verdict = grade(asked, typed(numbers))
            assert not verdict.correct and verdict.wrong_positions
            assert verdict.diagnosis.text().startswith(diagnosis.text())


@pytest.mark.parametrize("kind", KINDS)
def test_the_code_prints_the_answer(kind):
    asked, printed = question(5, 1, kind), []
    execute(asked.code, printed)
    assert printed if asked.options else list(map(read_numbers, printed)) == [asked.answer]
    assert max(map(len, asked.code.splitlines())) <= 80


def test_kinds_take_turns_on_fresh_batches():
    series = [in_turn(number, quiz=7) for number in range(1, 21)]
    assert sorted(asked.kind for asked in series) == sorted(KINDS)
    assert len({asked.batch for asked in series}) == 20
    assert in_turn(1, quiz=8).batch != series[0].batch


PINNED = [
    (1, "padded_shape", (94,), (4, 6)),
    (2, "batch_sizes", (30, 87, 75), (3, 3, 3, 2, 1)),
    (3, "data", (70, 46), (14, 70, 74, 35, 46, 37, 81, 71, 77)),
    (4, "sorted_indices", (37, 21, 16), (2, 0, 1)),
    (5, "unsorted_indices", (33, 52, 32, 23, 75, 31), (0, 2, 3, 1)),
    (6, "lengths", (98, 61, 43, 65, 22), (5, 4, 3)),
    (7, "token_position", (75, 25, 54, 89), (7,)),
    (8, "output_shape", (93, 15, 29, 96), (5, 4, 16)),
    (9, "h_n_shape", (51, 84, 95, 53), (1, 3, 16)),
    (10, "last_state", (12,), (2, 1)),
]


@pytest.mark.parametrize(("number", "kind", "first_row", "answer"), PINNED)
def test_links_keep_their_questions(number, kind, first_row, answer):
    asked = in_turn(number, v=1)
    assert (asked.kind, asked.batch.values[0], asked.answer) == (kind, first_row, answer)


def test_threads_get_the_same_questions():
    with ThreadPoolExecutor(4) as pool:
        fresh = list(pool.map(lambda kind: question.__wrapped__(0, 1, kind), KINDS))
    assert fresh == [question(0, 1, kind) for kind in KINDS]


def test_an_unknown_kind():
    with pytest.raises(InputError):
        question(0, 1, "riddle")


@pytest.mark.parametrize(
    "text",
    [
        "3 4",
        " [3,4]\n",
        "(3, 4).",
        "tensor([3., 4.])",
        "tensor([3, 4], dtype=torch.int64)",
        "torch.Size([3, 4])",
        "3x4",
        "3 × 4",
        "(B=3, T=4)",
        "output[3, 4]",
        "output[3][4]",
        "output[3, 4, :]",
        "（３，４）",
        "3、4。",
    ],
)
def test_typing_is_forgiving(text):
    assert read_numbers(text) == (3, 4)


@pytest.mark.parametrize("text", ["", "[]", "three", "3 or 4", "2.5", "3-1", "9" * 20, "1 " * 999])
def test_unreadable_answers(text):
    with pytest.raises(InputError):
        grade(in_turn(1), text)


def test_lengths_given_for_batch_sizes():
    asked = question(0, 1, "batch_sizes")
    assert "Those are the lengths" in grade(asked, typed(asked.batch.lengths)).diagnosis.text()


def test_a_miscounted_column_is_lit():
    asked = question(0, 1, "batch_sizes")
    verdict = grade(asked, typed([asked.answer[0], 9, *asked.answer[2:]]))
    assert verdict.wrong_positions == (1,)
    assert verdict.right_cells == tuple((b, 1) for b, n in enumerate(asked.batch.lengths) if n > 1)


def test_the_first_misplaced_token_is_lit():
    asked = question(0, 1, "data")
    first, second, *rest = asked.answer
    verdict = grade(asked, typed([second, first, *rest]))
    assert verdict.wrong_positions == (0, 1) and "wrong order" in verdict.diagnosis.text()
    assert [asked.batch.values[b][t] for b, t in verdict.right_cells] == [first]
    assert [asked.batch.values[b][t] for b, t in verdict.wrong_cells] == [second]


def test_an_index_may_count_from_the_end():
    asked = question(0, 1, "last_state")
    (b, t), steps = asked.answer, asked.batch.longest
    assert grade(asked, f"output[{b}, {t - steps}]").correct
    verdict = grade(asked, f"output[{b}, -1]")
    assert "padding" in verdict.diagnosis.text() and verdict.given == (b, -1)
    assert (verdict.right_cells, verdict.wrong_cells) == (((b, t),), ((b, steps - 1),))


@given(st.integers(1, 20), st.lists(st.integers(-8, 20), min_size=1, max_size=5))
def test_any_numbers_get_a_verdict_that_points_into_the_picture(number, numbers):
    asked = in_turn(number)
    try:
        verdict = grade(asked, typed(numbers))
    except InputError:  # an option or a column that the picture does not have
        assert asked.options or asked.clicks == "set"
        return
    assert verdict.correct == (not verdict.wrong_positions) and verdict.diagnosis.text()
    assert verdict.correct or verdict.right_cells or verdict.wrong_cells or asked.options
    for b, t in verdict.right_cells + verdict.wrong_cells + asked.focus:
        assert 0 <= b < asked.batch.size and 0 <= t < asked.batch.longest
