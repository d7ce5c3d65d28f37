import re
import textwrap

import pytest

from seqviz.lessons.mistakes import run as catalogue_run
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.mistakes.diagnosis import diagnose, looks_like_error
from seqviz.lessons.mistakes.errors import CAUSES
from tests.lessons.mistakes.made import MADE, REPORTED, REPORTED_WITH_SEVERAL, SETUP, failure, run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BY_KEY = {cause.key: cause for cause in CAUSES}
# These raise the very same message as another entry.
TWINS = {
    "hidden_empty_sequence": "unsorted_lengths",
    "length_halved_to_zero": "empty_sequence",
    "packed_into_loss": "packed_size",
    "data_parallel": None,  # its stand-in for several GPUs is a plain `cat`
}


@pytest.fixture(scope="module")
def names():
    made = {}
    exec(SETUP, made)
    return made


def keys(text):
    diagnosis = diagnose(text)
    return [cause.key for cause in diagnosis.causes] if diagnosis else []


def disguises(text):
    yield text
    yield "\r\n".join(textwrap.wrap(text, 17))
    yield "\n".join(text[start : start + 7] for start in range(0, len(text), 7))
    yield "\x1b[0;31m" + text.replace(" ", "\x1b[0m \x1b[38;5;241m")
    yield text.replace("`", "").replace("'", "’")
    yield textwrap.indent(text, "[rank3]: ")


@pytest.mark.parametrize("key", [key for key in MISTAKES if "error" in MISTAKES[key].symptom])
def test_the_errors_of_the_catalogue_lead_back_to_it(key):
    torch_error = catalogue_run(key).wrong
    assert looks_like_error(str(torch_error))
    for text in (torch_error.text, *disguises(str(torch_error))):
        assert TWINS.get(key, key) in [cause.mistake for cause in diagnose(text).causes]


@pytest.mark.parametrize(("key", "code"), [(key, c) for key in MADE for c in MADE[key][1:]])
def test_a_real_traceback_leads_to_its_cause(key, code, names):
    pasted, message = failure(code.lstrip("?"), names)
    assert looks_like_error(pasted)
    for text in disguises(pasted):
        assert key in keys(text) if code.startswith("?") else keys(text) == [key]
    # The message alone may say less, but then it is never sure of something else.
    alone = diagnose(message)
    if alone and key not in keys(message):
        assert set(keys(message)) <= {"tuple_as_tensor", "list_as_tensor", "packed_as_tensor"}


@pytest.mark.parametrize("key", MADE)
def test_a_fix_runs_as_it_is_written(key, names):
    mended = MADE[key][0]
    run(mended, names)
    # Code with a call, an index or a comparison in it, as opposed to a name or a shape.
    quoted = [
        code
        for code in re.findall("`(.*?)`", BY_KEY[key].fix.template)
        if re.search(r"\w[(\[]|==", code)
    ]
    assert not quoted or any(code in mended for code in quoted)


@pytest.mark.parametrize(("key", "text"), REPORTED)
def test_wordings_from_elsewhere(key, text):
    assert keys(text) == [key] and looks_like_error(text)


@pytest.mark.parametrize(("causes", "text"), REPORTED_WITH_SEVERAL)
def test_wordings_from_elsewhere_with_several_causes(causes, text):
    assert keys(text) == causes and looks_like_error(text) and not diagnose(text).is_sure


@pytest.mark.parametrize(
    ("code", "causes"),
    [
        (
            "gru(pack(x, lengths, enforce_sorted=False))",
            ["length_above_t", "packed_wrong_way_round"],
        ),
        ("embedding(ids.float())", ["float_ids", "empty_first_sequence"]),
    ],
)
def test_a_traceback_that_two_mistakes_share_lists_both(code, causes, names):
    pasted = failure(code, names)[0]
    assert keys(pasted) == causes and not diagnose(pasted).is_sure


def test_every_cause_is_tested_and_links_to_a_real_mistake():
    several = (key for causes, _ in REPORTED_WITH_SEVERAL for key in causes)
    assert {*MADE, *dict(REPORTED), *several} == set(BY_KEY) and len(BY_KEY) == len(CAUSES)
    assert {cause.mistake for cause in CAUSES} <= {None, *MISTAKES}


@pytest.mark.parametrize(
    ("code", "causes"),
    [
        ("torch.vstack(sequences)", ["ragged_join"]),
        ("zeros(1, 512).expand(2, 600)", ["too_long"]),
        ("zeros(2, 600, 4) + zeros(1, 512, 4)", ["too_long"]),
        ("q @ q.mT + zeros(4, 4)", ["time_not_first", "causal_mask_size"]),
        ("x.index_select(1, lengths)", ["length_count", "state_shape", "wrong_axis"]),
        ("nn.LSTM(7, H)(packed)", ["input_width", "linear_width"]),
        ("out, (h, c) = nn.GRU(2, H, 3)(x)", ["two_fields", "state_is_pair", "other_count"]),
    ],
)
def test_a_message_alone_is_narrowed_by_its_numbers_and_is_not_sure(code, causes, names):
    message = failure(code, names)[1]
    assert keys(message) == causes and not diagnose(message).is_sure


@pytest.mark.parametrize(
    "code", ["ones(2, 3) @ ones(4, 8)", "x.narrow(1, 4, 3)", "x.size(7)", "B()"]
)
def test_a_known_wording_from_another_place_is_not_explained(code, names):
    assert diagnose(failure(code, names)[0]) is None


def test_a_message_cut_short_keeps_all_its_causes():
    assert keys("The shape of the 2D attn_mask is") == [
        "causal_mask_size",
        "padding_mask_misplaced",
    ]


def test_a_notebook_is_judged_by_the_line_that_it_points_at():
    pasted = """
ValueError                                Traceback (most recent call last)
Cell In[7], line 3
      1 model = Tagger()
----> 3 model(x)

File ~/work/model.py:12, in Tagger.forward(self, x)
     11     data = packed
---> 12     out, (h, c) = self.rnn(data)
     13     B, T = out.shape

ValueError: too many values to unpack (expected 2)"""
    assert keys(pasted) == ["state_is_pair"]


def test_source_lines_that_quote_another_error_are_ignored():
    pasted = (
        "Traceback (most recent call last):\n"
        '    raise RuntimeError("Cannot pack empty tensors.")\n'
        "KeyError: 'label'"
    )
    assert diagnose(pasted) is None and looks_like_error(pasted)


def test_a_known_error_behind_an_unknown_one(names):
    code = "try: pad_sequence([])\nexcept RuntimeError as error: raise OSError('failed') from error"
    assert keys(failure(code, names)[0]) == ["empty_batch"]


@pytest.mark.parametrize(
    "text",
    [
        "ZeroDivisionError: division by zero",
        "\x1b[0;31mKeyError\x1b[0m: 3",
        "[rank0]: torch.OutOfMemoryError: CUDA out of memory.",
        '  File "train.py", line 3, in <module>',
    ],
)
def test_an_unknown_error_is_seen_but_not_guessed_at(text):
    assert looks_like_error(text) and diagnose(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "cats nap\nYes\nwe like hot tea",
        "Error: the printer is out of paper",
        "to err is human\nthere is one exception: cats",
        "the target is far\nthe ball is out of bounds",
        "I got a ValueError yesterday",
        "[[4, 5], [7], [1, 2, 3]]",
    ],
)
def test_ordinary_text_is_no_error(text):
    assert not looks_like_error(text)


@pytest.mark.parametrize("filler", ["a", " ", "[1;", "start (", "/torch/a", "a.py:1"])
def test_an_error_is_found_after_a_long_log(filler):
    pasted = filler * 50_000 + "\nRuntimeError: Cannot pack empty tensors."
    assert looks_like_error(pasted) and keys(pasted) == ["empty_batch"]
