"""What `print(batch)` gives, printed by torch itself."""

import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from seqviz.reading import read

ROWS = [[31, 8, 17], [52], [6, 44, 9, 23, 70], [12, 5]]
SEQS = [torch.tensor(row) for row in ROWS]
LENGTHS = torch.tensor([3, 1, 5, 2])
FLAT, OFFSETS = torch.cat(SEQS), torch.tensor([0, 3, 4, 9, 11], dtype=torch.int32)


def padded(value=0, side="right", more=0, seqs=SEQS):
    batch = pad_sequence(seqs, batch_first=True, padding_value=value, padding_side=side)
    return torch.nn.functional.pad(batch, (more, 0) if side == "left" else (0, more), value=value)


X, LEFT = padded(), padded(side="left")
PRINTED = {
    "classes": [X, torch.tensor([2, 3, 1, 4])],
    "classes first": (torch.tensor([0, 1, 1, 0]), X),
    "lengths and classes": (X, torch.tensor([2, 3, 1, 4]), LENGTHS),
    "tags": (X, padded(-100, seqs=[s % 3 for s in SEQS])),
    "a mask": (X, X != 0),
    "a padding mask": [X, X == 0],
    "a longer target": (X, padded(more=2, seqs=SEQS[::-1])),
    "a float target": (X, torch.tensor([0.5, 1.5, 2.0, 1.0])),
    "time-major": (X.T, LENGTHS),
    "a dictionary": {"tokens": X, "label": torch.tensor([2, 3, 1, 4])},
    "rows of one": [s[None] for s in SEQS],
    "label and tokens": list(enumerate(ROWS)),
    "name and tensor": [("pos", s) for s in SEQS],
    "tensor and label": [(s, torch.tensor(1)) for s in SEQS],
    "a label alongside": f"first batch {X}",
    "a shape alongside": f"{X.shape} {X}",
    "a shape below": f"x: {X}\nshape: {X.shape}",
    "NumPy's shape": f"{X.numpy().shape}\n{X.numpy()}",
    "left": LEFT,
    "left, fixed width": padded(side="left", more=3),
    "fixed width": padded(more=3),
    "ones": padded(1),
    "ones, fixed width": padded(1, more=2),
    "ignored": padded(-100),
    "end token": padded(50256, more=1),
    "end token, left": padded(2, "left"),
    "key mask, left": f"x = {LEFT}\nsrc_key_padding_mask = {LEFT == 0}",
    "key mask, time-major": f"x = {LEFT.T}\nkey_padding_mask = {LEFT == 0}",
    "positions": {
        "input_ids": FLAT[None],
        "position_ids": torch.cat([torch.arange(n) for n in LENGTHS])[None],
    },
    "cu_seqlens": {"input_ids": FLAT[None], "cu_seq_lens_q": OFFSETS, "max_length_q": 5},
    "offsets": (FLAT, OFFSETS),
    "EmbeddingBag": f"text = {FLAT}\noffsets = {OFFSETS[:-1]}",
    "flat with lengths": f"x = {FLAT}\nlengths = {LENGTHS}",
    "nested": "nested_tensor([\n  " + ",\n  ".join(map(str, SEQS)) + "\n])",
}


@pytest.mark.parametrize("batch", PRINTED.values(), ids=PRINTED)
def test_the_sequences_come_back(batch):
    reading = read(str(batch))
    assert reading.sequences == ROWS
    assert read(str(batch), **vars(reading.resolved)).sequences == ROWS


def test_offsets_alone_give_lengths():
    jagged = torch.nested.nested_tensor(SEQS, layout=torch.jagged)
    for text in (f"cu_seqlens = {OFFSETS!r}", repr(OFFSETS), repr(jagged)):
        assert read(text).lengths == LENGTHS.tolist()


def test_a_vector_that_disagrees_with_the_padding_is_noted():
    assert "not the lengths" in read(str(PRINTED["classes"])).notes[0]
    assert read(str((X, LENGTHS))).notes == []


def test_one_example_is_cut_by_its_mask():
    assert read(
        "{'input_ids': tensor([4, 5, 1]), 'attention_mask': tensor([1, 1, 0])}"
    ).lengths == [2]
