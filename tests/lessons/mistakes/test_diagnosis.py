import textwrap
import traceback

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import (
    PackedSequence,
    pack_padded_sequence,
    pad_packed_sequence,
    pad_sequence,
)
from torch.utils.data import DataLoader, default_collate

from seqviz.lessons.common.torch_error import TorchError
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.mistakes.diagnosis import KNOWN_ERRORS, diagnose, looks_like_error
from seqviz.lessons.mistakes.run import run

X = torch.ones(3, 4, 2)
PACKED = pack_padded_sequence(X, [3, 2, 1], batch_first=True)
OVERLONG = pack_padded_sequence(X, [9, 9, 1], batch_first=True)
GRU, LSTM = nn.GRU(2, 5), nn.LSTM(2, 5)

# These raise the very same message as another entry.
TWINS = {
    "hidden_empty_sequence": "unsorted_lengths",
    "length_halved_to_zero": "empty_sequence",
    "packed_into_loss": "packed_size",
}

# A call that fails, and words of the cause that it should be given.
FAILING = [
    (lambda: pack_padded_sequence(X, torch.tensor([[3], [2], [1]]), True), "one-dimensional"),
    (lambda: pack_padded_sequence(X, [3, 2, 1]), "number of lengths"),
    (lambda: pack_padded_sequence(X, [1, 1, 1, 1], True, False), "number of lengths"),
    (lambda: pack_padded_sequence(torch.ones(3), [1]), "lacks an axis"),
    (lambda: pad_packed_sequence(OVERLONG), "was above T"),
    (lambda: pad_packed_sequence(PACKED)[0].view(3, 4, 2), "A view asks"),
    (lambda: pad_packed_sequence(PACKED, True)[0] * X, "shorter than your mask"),
    (lambda: pad_packed_sequence(PACKED, True)[0].view(-1), "not contiguous"),
    (lambda: pad_packed_sequence(PACKED, total_length=2), "total_length is below"),
    (lambda: pad_packed_sequence(GRU(PACKED)), "not a PackedSequence"),
    (lambda: pad_packed_sequence(PACKED).size(), "A tuple"),
    (lambda: PACKED[:, -1], "A tuple"),
    (lambda: nn.Linear(5, 1)(GRU(X)), "A tuple"),
    (lambda: pad_sequence([]), "nothing at all"),
    (lambda: pad_sequence([[1, 2], [3]]), "plain lists"),
    (lambda: pad_sequence([torch.ones(2, 3), torch.ones(2, 4)]), "only their first axis"),
    (lambda: PackedSequence(PACKED.data, PACKED.batch_sizes.to("meta")), "built by hand"),
    (lambda: torch.tensor([[1], [1, 2]]), "list of sequences"),
    (lambda: np.array([[1], [1, 2]]), "list of sequences"),
    (lambda: default_collate([[1], [1, 2]]), "being stacked"),
    (lambda: iter(DataLoader([1])).next(), "Old tutorials"),
    (lambda: GRU(X, torch.zeros(1, 3, 5)), "initial state does not fit"),
    (lambda: LSTM(X, (torch.zeros(1, 3, 5),) * 2), "initial state does not fit"),
    (lambda: LSTM(X, torch.zeros(2, 4, 5)), "whether there is a batch axis"),
    (lambda: GRU(X, torch.zeros(4, 5)), "whether there is a batch axis"),
    (lambda: LSTM(torch.ones(3, 4, 7)), "input_size"),
    (lambda: GRU(pack_padded_sequence(X[..., 0], [3, 2, 1], True)), "number of axes"),
    (lambda: LSTM(X[None]), "number of axes"),
    (lambda: LSTM(X.long()), "different dtypes"),
    (lambda: LSTM(PACKED.double()), "different dtypes"),
    (lambda: LSTM(X[:0]), "zero or less"),
    (lambda: nn.Embedding(3, 1)(torch.tensor([3])), "Embedding table"),
    (lambda: nn.Embedding(3, 1)(PACKED), "A layer was given"),
    (lambda: F.cross_entropy(PACKED, X), "A loss was given"),
    (lambda: F.mse_loss(PACKED, X), "A loss was given"),
    (lambda: F.cross_entropy(X[0], torch.tensor([0, 0, 0, -1])), "not one of the classes"),
    (lambda: F.cross_entropy(X[0], torch.tensor([0, 0])), "do not line up"),
    (lambda: F.cross_entropy(X, torch.zeros(3, 4).long()), "do not line up"),
]

# What only a GPU or an older torch says.
REPORTED = [
    ("'lengths' argument should be a 1D CPU int64 tensor, but got 1D cuda:1 Long tensor", "GPU"),
    ("ValueError: lengths array has to be sorted in decreasing order", "longest first"),
    ("ValueError: lengths array has incorrect size", "number of lengths"),
    ("RuntimeError: invalid argument 0: Sizes of tensors must match except in", "being stacked"),
    ("Gather got an input of invalid size: got [32, 7, 9], but expected [32, 6, 9]", "shard"),
    (
        "RuntimeError: Input tensor at index 1 has invalid shape [5, 6], but expected [5, 7]",
        "shard",
    ),
    ("Input and hidden tensors are not at the same device, found input tensor at", "one device"),
    ("RuntimeError: CUDA error: device-side assert triggered", "GPU kernel"),
    ("Assertion `srcIndex < srcSelectDimSize` failed.", "Embedding table"),
]


def traceback_of(call):
    with pytest.raises(Exception) as caught:
        call()
    return "".join(traceback.format_exception(caught.value))


def disguises(text):
    yield text
    yield "\r\n".join(textwrap.wrap(text, 17))
    yield "\n".join(text[start : start + 7] for start in range(0, len(text), 7))
    yield "\x1b[0;31m" + text.replace(" ", "\x1b[0m \x1b[38;5;241m")
    yield text.replace("`", "").replace("'", "’")


@pytest.mark.parametrize("key", [key for key in MISTAKES if "error" in MISTAKES[key].symptom])
def test_the_errors_of_the_catalogue_lead_back_to_it(key):
    torch_error = run(key).wrong
    assert isinstance(torch_error, TorchError) and looks_like_error(str(torch_error))
    for text in (torch_error.text, *disguises(str(torch_error))):
        assert diagnose(text).mistake == TWINS.get(key, key)


@pytest.mark.parametrize(("call", "cause"), FAILING)
def test_real_tracebacks(call, cause):
    pasted = traceback_of(call)
    assert looks_like_error(pasted)
    for text in disguises(pasted):
        assert cause in diagnose(text).cause.text()


@pytest.mark.parametrize(("text", "cause"), REPORTED)
def test_wordings_from_elsewhere(text, cause):
    assert cause in diagnose(text).cause.text()
    assert looks_like_error(text)


def test_every_known_error_is_tested_and_links_to_a_real_mistake():
    texts = [traceback_of(call) for call, _ in FAILING] + [text for text, _ in REPORTED]
    texts += [str(run(key).wrong) for key in MISTAKES if "error" in MISTAKES[key].symptom]
    assert set(map(diagnose, texts)) == {known.diagnosis for known in KNOWN_ERRORS}
    assert {known.diagnosis.mistake for known in KNOWN_ERRORS} <= {None, *MISTAKES}


def test_source_lines_that_quote_another_error_are_ignored():
    pasted = (
        "Traceback (most recent call last):\n"
        '    raise RuntimeError("Cannot pack empty tensors.")\n'
        "KeyError: 'label'"
    )
    assert diagnose(pasted) is None and looks_like_error(pasted)


def test_a_known_error_behind_an_unknown_one():
    def train():
        try:
            pad_sequence([])
        except RuntimeError as error:
            raise OSError("the job failed") from error

    assert diagnose(traceback_of(train)).mistake == "empty_batch"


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


@pytest.mark.parametrize("filler", ["a", " ", "[1;", "start ("])
def test_an_error_is_found_after_a_long_log(filler):
    pasted = filler * 50_000 + "\nRuntimeError: Cannot pack empty tensors."
    assert looks_like_error(pasted) and diagnose(pasted).mistake == "empty_batch"
