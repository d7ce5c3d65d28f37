"""One sample of each kind of thing that people paste, read as text and as a file."""

import pytest

import seqviz

BATCH = [[21, 6], [3, 14, 15, 92], [65]]

# name: (text, sequences, a part of the note on what was guessed)
WITH_VALUES = {
    "list with a comment": (
        "batch = [\n    [21, 6],  # short\n    [3, 14, 15, 92],\n    [65],\n]\n",
        BATCH,
        None,
    ),
    "tensors in source code": (
        "u = torch.tensor([21, 6])\nv = torch.tensor([3, 14, 15, 92])\n"
        "w = torch.tensor([65])\nexamples = [u, v, w]\n",
        BATCH,
        None,
    ),
    "lists printed by a loop": ("[21, 6]\n[3, 14, 15, 92]\n[65]\n", BATCH, None),
    "full-width commas": ("[[21，6]，\u00a0[3，14，15，92]，\u00a0[65]]\n", BATCH, None),
    "an empty row": ("[[8], [], [6, 7, 5]]\n", [[8], [], [6, 7, 5]], None),
    "padded on a GPU": (
        "tensor([[21,  6,  0,  0],\n        [ 3, 14, 15, 92],\n"
        "        [65,  0,  0,  0]], device='cuda:1')\n",
        BATCH,
        "batch-first, with 0 as padding",
    ),
    "printed by NumPy": (
        "[[21  6  0  0]\n [ 3 14 15 92]\n [65  0  0  0]]\n",
        BATCH,
        "batch-first, with 0 as padding",
    ),
    "time-major beside its lengths": (
        "src: tensor([[ 3, 21, 65],\n        [14,  6,  0],\n        [15,  0,  0],\n"
        "        [92,  0,  0]])\nlengths: tensor([4, 2, 1])\n",
        [[3, 14, 15, 92], [21, 6], [65]],
        None,
    ),
    "square, at a prompt": (
        ">>> x = torch.tensor([[5,0,0], [1,2,3], [8,4,0]])\n>>> lens = [1, 3, 2]\n",
        [[5], [1, 2, 3], [8, 4]],
        "fit both axes",
    ),
    "frames with a grad_fn": (
        "tensor([[[ 0.2500, -1.5000],\n         [ 0.0000,  0.0000]],\n\n"
        "        [[-0.7500,  0.1250],\n         [ 2.0000,  0.5000]]], grad_fn=<CopySlices>)\n",
        [[[0.25, -1.5]], [[-0.75, 0.125], [2.0, 0.5]]],
        "batch-first, with 0 as padding",
    ),
    "packed out of order": (
        "PackedSequence(data=tensor([ 3, 21, 65, 14,  6, 15, 92]), "
        "batch_sizes=tensor([3, 2, 1, 1]), sorted_indices=tensor([2, 0, 1]), "
        "unsorted_indices=tensor([1, 2, 0]))\n",
        [[21, 6], [65], [3, 14, 15, 92]],
        None,
    ),
    "packed output of a network": (
        "PackedSequence(data=tensor([[ 0.5000, -0.2500],\n        [ 0.1250,  0.7500],\n"
        "        [-0.5000,  0.0625]], grad_fn=<CatBackward0>), batch_sizes=tensor([2, 1]), "
        "sorted_indices=None, unsorted_indices=None)\n",
        [[[0.5, -0.25], [-0.5, 0.0625]], [[0.125, 0.75]]],
        None,
    ),
    "a tokenizer's dictionary": (
        "{'input_ids': tensor([[101, 55, 102,   0],\n        [101, 31, 47, 102]]), "
        "'token_type_ids': tensor([[0, 0, 0, 0],\n        [0, 0, 0, 0]]), "
        "'attention_mask': tensor([[1, 1, 1, 0],\n        [1, 1, 1, 1]])}\n",
        [[101, 55, 102], [101, 31, 47, 102]],
        None,
    ),
    "single words": ("names = ['Okafor', 'Li']\n", [list("Okafor"), list("Li")], "single word"),
    "Chinese strings": (
        'lines = [\n    "火车晚点了",\n    "对"\n]\n',
        [list("火车晚点了"), ["对"]],
        None,
    ),
    "sentences with a comma and a quote": (
        'We ate, and slept.\nNo\n\n"Wait for me, she called\n',
        [["We", "ate,", "and", "slept."], ["No"], ['"Wait', "for", "me,", "she", "called"]],
        "1 blank line",
    ),
    "quoted CSV": (
        'id,text,label\n7,"slow, but kind",0\n8,NA,1\n9,"up\nand down",0\n10,None,1\n',
        [["slow,", "but", "kind"], ["NA"], ["up", "and", "down"], ["None"]],
        "header",
    ),
    "cells from a spreadsheet": (
        "series\tt1\tt2\tt3\nnorth\t4\t\t\nsouth\t0\t2.5\t0\neast\t1\t7\t\n",
        [[4], [0, 2.5, 0], [1, 7]],
        "one sequence of numbers",
    ),
    "CoNLL-2003": (
        '-DOCSTART- -X- -X- O\n\n" " O O\nGo VB B-VP O\n\n'
        "Lima NNP B-NP B-LOC\nwon VBD B-VP O\n. . O O\n",
        [['"', "Go"], ["Lima", "won", "."]],
        None,
    ),
    "FASTA": (">a wrapped\nMSLLTEV\nET\n>b\nWYK\n", [list("MSLLTEVET"), list("WYK")], None),
}

LENGTHS_ONLY = {
    "a vector": ("tensor([640, 1811, 95], device='cuda:0')\n", [640, 1811, 95], "as lengths"),
    "shapes": ("torch.Size([640, 80])\ntorch.Size([95, 80])\n", [640, 95], None),
    # Cutting off the fraction would give 112 and 56 frames.
    "a speech manifest": (
        '{"audio_filepath": "a.flac", "duration": 1.13, "text": "come in"}\n'
        '{"audio_filepath": "b.flac", "duration": 0.57, "text": "who is at the door"}\n',
        [113, 57],
        "100 frames a second",
    ),
}


@pytest.fixture(params=["pasted", "file"])
def read(request, tmp_path):
    def read_as_file(text):
        path = tmp_path / "sample.txt"
        path.write_text(text, "utf-8")
        return seqviz.read(path)

    return seqviz.read if request.param == "pasted" else read_as_file


def assert_noted(reading, note):
    assert note in " ".join(reading.notes) if note else reading.notes == []


@pytest.mark.parametrize("kind", WITH_VALUES)
def test_sequences(read, kind):
    text, sequences, note = WITH_VALUES[kind]
    reading = read(text)
    assert (reading.sequences, reading.lengths) == (sequences, list(map(len, sequences)))
    assert_noted(reading, note)


@pytest.mark.parametrize("kind", LENGTHS_ONLY)
def test_lengths(read, kind):
    text, lengths, note = LENGTHS_ONLY[kind]
    reading = read(text)
    assert (reading.sequences, reading.lengths) == (None, lengths)
    assert_noted(reading, note)


def test_an_elided_tensor_is_refused_with_what_to_print(read):
    text = "tensor([[52, 18,  ...,  0,  0],\n        ...,\n        [77, 40,  ...,  9,  0]])\n"
    with pytest.raises(seqviz.InputError, match=r"hides.*tolist\(\)"):
        read(text)
