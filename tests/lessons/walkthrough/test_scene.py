"""The story's cards, and what the picture shows under each."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch.nn.utils.rnn import pack_sequence

import seqviz
from seqviz.batch import Batch
from seqviz.lessons import walkthrough
from seqviz.lessons.walkthrough import proof
from seqviz.networks.training import TEST_SIZE
from seqviz.settings.table import DEFAULTS
from seqviz.tensors.padding import tensors
from tests.batches import id_batches
from tests.lessons import network

EXAMPLE = Batch.of(list(seqviz.read(DEFAULTS.seqs).sequences))


def card(scene, name):
    return scene.steps[network.step_of(scene, name)]


def test_it_opens_on_7_turned_into_7000():
    scene = walkthrough.build(EXAMPLE, DEFAULTS).scene
    assert scene.steps[scene.opens_on].name == "wrong"
    assert "“Yes” gives 7. In this batch it gives 7000" in str(card(scene, "wrong").caption)
    assert network.results(scene, "wrong")[1] == ["7000", "7", "✗"]
    assert network.results(scene, "back")[1] == ["7", "7", "✓"]


def test_the_example_keeps_apart_what_learners_confuse():
    packing = walkthrough.build(EXAMPLE, DEFAULTS).result.lstm.packed.packing
    assert packing.batch_sizes != sorted(EXAMPLE.lengths, reverse=True)
    assert packing.order != packing.rank
    assert len({EXAMPLE.size, EXAMPLE.longest, DEFAULTS.hidden, DEFAULTS.embedding}) == 4


def test_each_prediction_comes_before_its_answer_and_has_one_right_guess():
    scene = walkthrough.build(EXAMPLE, DEFAULTS).scene
    asked = {
        s.name: [str(guess) for guess, reply in s.guesses if str(reply) == "Yes."]
        for s in scene.steps
        if s.guesses
    }
    assert asked == {"sort": ["“the”"], "predict": ["7"]}
    assert not [
        e
        for e, _, classes in network.parts(scene, "sort")
        if "data" in classes and e.get("data-key")
    ]
    assert not network.states(scene, "predict") and "7" not in [
        network.text(e) for e, _, c in network.parts(scene, "predict") if {"result", "held"} <= c
    ]


@settings(max_examples=15)
@given(id_batches)
def test_sorting_data_and_batch_sizes_are_torchs(batch):
    scene = walkthrough.build(batch, DEFAULTS).scene
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    assert [lane[0][0] for lane in network.tokens(scene, "pad")] == list(range(batch.size))
    assert [lane[0][0] for lane in network.tokens(scene, "sort")] == packed.sorted_indices.tolist()
    assert network.counts(scene, "sizes") == packed.batch_sizes.tolist()
    keys = [
        e.get("data-key") for e, _, classes in network.parts(scene, "sizes") if "data" in classes
    ]
    places = [map(int, key.split(",")) for key in keys if key]
    assert [batch.values[b][t] for b, t in places] == packed.data.tolist()


def test_without_padding_no_card_claims_a_bug():
    scene = walkthrough.build(Batch.of([[1, 2], [3, 4]]), DEFAULTS).scene
    assert "every answer is right" in str(card(scene, "wrong").caption)
    assert "fades" not in str(card(scene, "words").caption)


def test_long_rows_are_shortened_for_the_digits_only():
    scene = walkthrough.build(Batch.of([["a"] * 16, ["b"] * 3]), DEFAULTS).scene
    assert [len(lane) for lane in network.tokens(scene, "back")] == [10, 2]
    assert [len(lane) for lane in network.tokens(scene, "unpack")] == [16, 3]
    assert "shortened" in str(scene.notes[0])


@pytest.mark.parametrize("is_packed", [False, True])
def test_the_proof_draws_a_mark_for_each_held_out_sequence(is_packed):
    marks = proof.marks(is_packed)
    svg = proof.proof_panel(is_packed, 20).blocks[0].node.markup("en")
    assert (svg.count("h0"), svg.count("l8 8")) == (sum(marks), TEST_SIZE - sum(marks))
    assert f"{proof.accuracy(is_packed):.0%}" == ("100%" if is_packed else "82%")


def test_the_stored_test_is_the_task_that_the_card_describes():
    with np.load(proof.MODELS) as file:
        ids, lengths, labels = (torch.from_numpy(file[n]) for n in ("ids", "lengths", "labels"))
    assert torch.equal(ids[torch.arange(TEST_SIZE), lengths - 1] - 1, labels)
    assert torch.equal((ids > 0).sum(dim=1), lengths)
