import math
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from seqviz.lessons.mistakes.catalogue import MISTAKES, SYMPTOMS, with_symptom
from seqviz.lessons.mistakes.claims import CLAIMS, evidence
from seqviz.lessons.mistakes.run import run
from seqviz.listings.snippets import execute
from seqviz.tensors.torch_error import TorchError

ROWS = "4 5 | 7 | 1 2 3"
PADDED = "4 5 0 | 7 0 0 | 1 2 3"
STATES = "45 | 7 | 123"
BOTH_WAYS = "45 54 | 7 7 | 123 321"
TOKEN_LOSS = math.log(math.exp(5) + 7)  # on a padding cell the loss is 5 less

# Links hold these keys. Each maps to (what the wrong line gives, what the right line gives).
SILENT = {
    "no_packing": ("450 | 700 | 123", STATES),
    "last_column": ("0 | 0 | 123", STATES),
    "bidirectional_last": ("45 5 | 7 7 | 123 3", BOTH_WAYS),
    "mean_over_padding": ("3 | 2.33 | 2", "4.5 | 7 | 2"),
    "max_over_padding": ("0 | 0 | -1", "-4 | -7 | -1"),
    "softmax_over_padding": (
        "0.36 0.4 0.24 | 0.5 0.25 0.25 | 0.3 0.33 0.37",
        "0.48 0.52 0 | 1 0 0 | 0.3 0.33 0.37",
    ),
    "loss_over_padding": (f"{TOKEN_LOSS - 5 * 3 / 9:.2f}", f"{TOKEN_LOSS:.2f}"),
    "accuracy_over_padding": ("0.33", "0"),
    "sorted_h_n": ("123 | 45 | 7", STATES),
    "sorted_labels": ("123 45 | 45 7 | 7 123", "123 123 | 45 45 | 7 7"),
    "sorted_h0": ("845 | 97 | 6123", "645 | 87 | 9123"),
    "sorted_lengths": ("4 5 0 | 7 0 | 1", ROWS),
    "unsorted_twice": ("7 | 123 | 45", STATES),
    "h_n_view": ("45 7 | 123 54 | 7 321", BOTH_WAYS),
    "batch_first_forgotten": ("4 7 | 5 | 0 0 3", ROWS),
    "batch_sizes_as_lengths": ("3 | 2 | 1", "2 | 1 | 3"),
    "data_end_to_end": ("1 4 | 7 | 2 5 3", ROWS),
    "rebuilt_from_two_fields": ("123 | 45 | 7", STATES),
    "pad_id_is_a_token": ("4 5 | 7 | 3 0", "4 5 | 7 | 3 0 8"),
    "wrong_pad_id": ("4 5 9 | 7 9 9 | 1 2 3", ROWS),
    "length_too_short": (ROWS, "4 5 9 | 7 9 | 1 2 3 9"),
    "length_too_long": (PADDED, ROWS),
    "float_lengths": ("4 5 | 7 | 1 2", ROWS),
    "too_few_lengths": ("4 5 | 7 | ", ROWS),
    "left_padding": ("0 4 | 0 | 1 2 3", ROWS),
}
LOUD = {
    "lengths_on_gpu": ("RuntimeError: .* 1D CPU int64 tensor", "1 2 3 | 4 5 | 7"),
    "unsorted_lengths": ("RuntimeError: .* must be sorted", ROWS),
    "empty_sequence": ("RuntimeError: .* greater than 0", "1 2 3 | 7"),
    "hidden_empty_sequence": ("RuntimeError: .* must be sorted", "1 2 3 | 7"),
    "length_halved_to_zero": ("RuntimeError: .* greater than 0", "4 | 7 | 1 3"),
    "empty_batch": ("RuntimeError: Cannot pack empty", "4 5 | 1 2 3"),
    "length_above_t": ("RuntimeError: start .* exceeds dimension size", "4 | 7 | 13"),
    "default_collate": ("RuntimeError: stack expects each tensor to be equal size", PADDED),
    "float_padding": ("RuntimeError: .*FloatTensor.*embedding", PADDED),
    "packed_into_layer": ("TypeError: .* not PackedSequence", "8 10 | 14 | 2 4 6"),
    "packed_into_conv": ("TypeError: conv1d.*PackedSequence", "9 9 0 | 7 0 0 | 3 6 5"),
    "packed_into_loss": ("AttributeError: 'PackedSequence'", "4"),
    "packed_size": ("AttributeError: 'PackedSequence' .* 'size'", "3 3"),
    "unpack_two_fields": ("ValueError: too many values", "1 4 7 | 2 5 | 3"),
    "data_parallel": ("RuntimeError: Sizes of tensors must match", PADDED),
}


def drawn(grid):
    return " | ".join(" ".join(cell.text for cell in row if cell.text) for row in grid.rows)


def marked(grid):
    return [(b, t) for b, row in enumerate(grid.rows) for t, cell in enumerate(row) if cell.wrong]


def test_every_mistake_is_tested_and_grouped():
    assert set(MISTAKES) == set(SILENT) | set(LOUD)
    groups = [with_symptom(symptom) for symptom in SYMPTOMS]
    assert all(groups) and sum(map(len, groups)) == len(MISTAKES)
    assert {key for key in MISTAKES if MISTAKES[key].stand_in} == {
        "lengths_on_gpu",
        "data_parallel",
    }


@pytest.mark.parametrize("key", SILENT)
def test_a_silent_mistake(key):
    outcome = run(key)
    assert (drawn(outcome.wrong), drawn(outcome.right)) == SILENT[key]
    assert marked(outcome.wrong) and not marked(outcome.right)


@pytest.mark.parametrize("key", LOUD)
def test_a_loud_mistake(key):
    outcome = run(key)
    pattern, right = LOUD[key]
    assert isinstance(outcome.wrong, TorchError) and re.match(pattern, str(outcome.wrong))
    assert drawn(outcome.right) == right


def test_wrong_and_missing_cells_are_marked():
    assert marked(run("no_packing").wrong) == [(0, 0), (1, 0)]
    assert marked(run("sorted_lengths").wrong) == [(0, 2), (1, 1), (2, 1), (2, 2)]
    assert marked(run("too_few_lengths").wrong) == [(2, 0), (2, 1), (2, 2)]


@pytest.mark.parametrize("key", MISTAKES)
def test_the_script_prints_what_each_version_gives_alone(key):
    outcome, mistake = run(key), MISTAKES[key]
    imports = outcome.script.partition("\n\n")[0]
    show = f"print({mistake.view.expression})"
    expected, printed = [], []
    if isinstance(outcome.wrong, TorchError):
        expected.append(outcome.wrong.text)
    else:
        execute("\n".join([imports, mistake.setup, mistake.wrong, show]), expected)
    execute("\n".join([imports, mistake.setup, mistake.right, show]), expected)
    variables = execute(outcome.script, printed)
    assert printed == expected
    assert max(map(len, outcome.script.splitlines())) <= 80
    for row, sequence in zip(variables["padded"].tolist(), mistake.sequences, strict=True):
        assert tuple(row[: len(sequence)]) == sequence
    if outcome.right.rows_are_sequences:
        assert len(outcome.right.rows) == len(mistake.sequences)


def test_threads_get_the_same_results():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run.__wrapped__, MISTAKES)) == list(map(run, MISTAKES))


@pytest.mark.slow
def test_nothing_heavy_is_loaded():
    script = (
        "import sys\n"
        "from seqviz.lessons.mistakes.run import MISTAKES, run\n"
        "list(map(run, MISTAKES))\n"
        "assert 'torch._dynamo' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("key", "output", "error"),
    [
        ("variable", "<class 'torch.Tensor'>", None),
        ("iterator_next", "tensor([4, 7, 1])", "AttributeError"),
        ("unpacked_is_sorted", "tensor([[4, 5, 0], [7, 0, 0], [1, 2, 3]])", None),
        ("packing_removes_zeros", "tensor([3, 0, 8])", None),
        ("module_batch_first", "True", None),
        ("collate_cannot_pack", "<class 'torch.nn.utils.rnn.PackedSequence'>", None),
        ("cnn_cannot_take_packed", "", "TypeError"),
    ],
)
def test_the_evidence_on_old_claims(key, output, error):
    found = evidence(key)
    assert " ".join(found.output.split()) == output
    assert (found.torch_error and found.torch_error.kind) == error


def test_one_claim_still_holds_and_two_are_not_run():
    assert [key for key in CLAIMS if CLAIMS[key].holds] == ["cnn_cannot_take_packed"]
    assert [key for key in CLAIMS if not evidence(key)] == ["workers_are_threads", "always_faster"]
