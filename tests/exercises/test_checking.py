"""What `check` says of code that raises, loops, prints or cheats, and how a result shows."""

import inspect
import random
import sys

import pytest
import torch
from torch.nn.utils import rnn
from torch.nn.utils.rnn import pad_sequence as borrowed

import seqviz
from seqviz.core import masking
from seqviz.exercises import calling
from tests.exercises.answers import RIGHT, WRONG, filled
from tests.pictures import seen

MEAN = seqviz.exercise("masked_mean")


def test_the_result_in_a_terminal_and_in_an_assert():
    result = MEAN.check(lambda x, mask: x.mean(1))
    said = "Row 0 gives 3.5; alone it gives 7. You divided by T, which counts the padding."
    assert (result.ok, bool(result), repr(result)) == (False, False, said)
    assert str(result).splitlines() == [
        f"masked_mean: {said}",
        "    x = tensor([[[7.0], [0.0]], [[1.0], [2.0]]])",
        "    mask = tensor([[True, False], [True, True]])",
        "    yours = tensor([[3.5], [1.5]])",
        "    right = tensor([[7.0], [1.5]])",
        "The lesson: http://127.0.0.1:8501/masks?v=3&case=mean&lang=en",
    ]


@pytest.mark.parametrize("screen", ["desk", "phone"])
def test_the_picture_marks_the_wrong_cells_beside_the_right_ones(screen):
    result = MEAN.check(lambda x, mask: x.mean(1))
    picture, cells = seen(result._scene(result._failure), screen=screen), {}
    for cell in picture.cells():
        marks = sorted(cell.own_classes & {"pad", "wrong"})
        cells.setdefault(cell.panel, []).append(" ".join([cell.text, *marks]))
    assert cells["argument.x"] == ["7", "0 pad", "1", "2"]
    assert cells["result"] == ["3.5 wrong", "1.5", "7", "1.5"]
    picture_rows = picture.rows(picture.cells("result"))
    assert [[cell.text for cell in row] for row in picture_rows] == [["3.5", "7"], ["1.5", "1.5"]]


@pytest.mark.parametrize("name", WRONG)
def test_every_task_and_a_failure_of_it_are_drawn(name):
    task = seqviz.exercise(name)
    assert "right.{}".format(*task._problem.gives) in task._repr_html_()
    assert name in repr(task) and task.hint()
    assert r">yours\u003c" in task.check(WRONG[name][0][1])._repr_html_()


def raises(x, mask):
    total = x.sum(1)
    return total / mask.count()  # here


def forgets_to_return(x, mask):
    masking.masked_mean(x, mask).clone()  # here


def changes_its_argument(x, mask):
    count = mask.sum(1, keepdim=True)
    x[~mask] = 0  # here
    return x.sum(1) / count


def keeps_an_axis(x, mask):
    mean = filled(x, mask, 0).mean(1, keepdim=True)
    return mean + 0  # here


def never_ends(x, mask):
    while True:  # here
        pass  # here


def exits(x, mask):
    sys.exit()  # here


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (raises, "raises AttributeError: 'Tensor' object has no attribute 'count'"),
        (forgets_to_return, "Is a return missing?"),
        (changes_its_argument, "changes its argument x"),
        (keeps_an_axis, "has shape (2, 1, 1); it should be (B=2, F=1)"),
        (never_ends, "does not seem to end"),
        (exits, "raises SystemExit"),
    ],
)
def test_a_slip_is_a_plain_message_with_the_learners_line(answer, words, monkeypatch):
    monkeypatch.setattr(calling, "MOST_LINES", 1000)
    said = repr(MEAN.check(answer))
    lines, first = inspect.getsourcelines(answer)
    marked = [f"Line {n}: {line.strip()}" for n, line in enumerate(lines, first) if "#" in line]
    assert words in said and said.endswith(tuple(marked))
    assert sys.gettrace() is None


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("pad", lambda rows, value: borrowed(rows, True, value)),
        ("pad", lambda rows, value: torch.ops.aten.pad_sequence(rows, True, value)),
        ("pack", lambda padded, n: rnn.pack_padded_sequence(padded, n, True, False)),
        ("batch_sizes", lambda n: rnn.pack_sequence([*map(torch.ones, n.tolist())], False)[1]),
        ("unpack", lambda packed: rnn.pad_packed_sequence(packed, batch_first=True)),
    ],
)
def test_torchs_own_function_is_no_solution_under_any_name(name, answer):
    said = repr(seqviz.exercise(name).check(answer))
    assert "write it by hand" in said and f'("{name}", lambda' in said


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: x, "masked_mean(x, mask)"),
        (lambda x, mask: x.numpy(), "type ndarray"),
        (lambda x, mask: x.sum(1).to_sparse(), "dense"),
        pytest.param(
            lambda x, mask: torch.masked.masked_tensor(x[:, 0], x[:, 0] > 0),
            "dense",
            marks=pytest.mark.filterwarnings("ignore::UserWarning"),
        ),
        (lambda x, mask: x.sum(1).to(torch.complex64), "complex64"),
        (lambda x, mask: torch.zeros(0), "shape (0,)"),
        (lambda x, mask: torch.zeros(300, 300), "shape (300, 300)"),
        (lambda x, mask: x.sum(), "shape ()"),
        (lambda x, mask: {}["<img src=x>{0}"], "<img src=x>{0}"),
    ],
)
def test_whatever_comes_back_is_shown_as_text(answer, words):
    result = MEAN.check(answer)
    assert words in str(result) and len(str(result)) < 1000
    assert "<img" not in result._repr_html_()


def test_only_the_batch_that_is_shown_gets_its_prints_through(capsys):
    MEAN.check(lambda x, mask: print(mask.tolist()) or x.mean(1))
    assert capsys.readouterr().out == "[[True, False], [True, True]]\n"


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_check_leaves_the_random_state_alone_in_any_mode(mode):
    before = torch.get_rng_state(), random.getstate()
    with mode():
        assert MEAN.check(RIGHT["masked_mean"][0]).ok
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == random.getstate()


def test_the_list_and_the_solutions():
    names = seqviz.exercise()
    assert names == list(RIGHT) and "last_state(output, lengths)" in repr(names)
    assert MEAN.solution().endswith(inspect.getsource(masking.masked_mean))


def test_in_chinese():
    task = seqviz.exercise("masked_softmax", lang="zh")
    result = task.check(WRONG["masked_softmax"][0][1])
    for text in (repr(task), task.hint(), task.solution(), str(result), result._repr_html_()):
        assert any("一" <= character <= "鿿" for character in text), text


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: seqviz.exercise("mean"), "masked_mean, masked_max"),
        (lambda: seqviz.exercise(["pad"]), "no exercise"),
        (lambda: seqviz.exercise("pad", lang="fr"), "en, zh"),
        (lambda: MEAN.check(torch.ones(2)), "the function itself"),
    ],
)
def test_bad_calls_name_the_cause(call, cause):
    with pytest.raises(seqviz.InputError, match=cause):
        call()


def test_in_chinese_the_right_result_is_the_correct_one_and_not_a_side():
    result = seqviz.exercise("masked_mean", lang="zh").check(lambda x, mask: x.mean(1))
    assert "正确的 = tensor([[7.0], [1.5]])" in str(result)
    assert "右侧" not in result._repr_html_()
