"""The story's cards, and what the picture shows under each."""

import pytest
from hypothesis import given, settings
from torch.nn.utils.rnn import pack_sequence

import seqviz
from seqviz.batch import Batch
from seqviz.lessons import walkthrough
from seqviz.networks.reviewer import accuracy
from seqviz.settings.examples import EXAMPLES
from seqviz.settings.table import DEFAULTS
from seqviz.tensors.padding import tensors
from tests.batches import id_batches
from tests.figures import network
from tests.pictures import CHARACTERS, SENTENCES, seen, step_of

EXAMPLE = Batch.of(list(seqviz.read(DEFAULTS.seqs).sequences))
YES = Batch.of(list(seqviz.read(EXAMPLES["sentences"].text).sequences))


def card(scene, name):
    return scene.steps[step_of(scene, name)]


def test_it_opens_on_7_turned_into_7000():
    scene = walkthrough.build(YES, DEFAULTS).scene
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
    scene = walkthrough.build(YES, DEFAULTS).scene
    asked = {
        s.name: [str(guess) for guess, reply in s.guesses if str(reply) == "Yes."]
        for s in scene.steps
        if s.guesses
    }
    assert asked == {"sort": ["“the”"], "predict": ["7"]}
    assert not seen(scene, "sort").cells("data") and not network.states(scene, "predict")
    assert not any(part.text for part in seen(scene, "predict").find("result"))


@settings(max_examples=15)
@given(id_batches)
def test_sorting_data_and_batch_sizes_are_torchs(batch):
    scene = walkthrough.build(batch, DEFAULTS).scene
    packed = pack_sequence(tensors(batch), enforce_sorted=False)
    assert [lane[0][0] for lane in network.tokens(scene, "pad")] == list(range(batch.size))
    assert [lane[0][0] for lane in network.tokens(scene, "sort")] == packed.sorted_indices.tolist()
    assert network.counts(scene, "sizes") == packed.batch_sizes.tolist()
    places = [map(int, cell.key.split(",")) for cell in seen(scene, "sizes").cells("data")]
    assert [batch.values[b][t] for b, t in places] == packed.data.tolist()


def test_without_padding_no_card_claims_a_bug():
    scene = walkthrough.build(Batch.of([[1, 2], [3, 4]]), DEFAULTS).scene
    assert "every answer is right" in str(card(scene, "wrong").caption)
    assert "fades" not in str(card(scene, "words").caption)


def test_the_real_lstm_turns_the_opening_example_in_words():
    scene = walkthrough.build(EXAMPLE, DEFAULTS).scene
    assert "is negative alone, and positive in this batch" in str(card(scene, "words").caption)
    assert [row[1] for row in network.results(scene, "words")] == ["negative"] * 2 + ["positive"]


@pytest.mark.parametrize(
    "batch",
    [SENTENCES, CHARACTERS, Batch.of([["good"] * 11, ["bad"] * 10])],
    ids=["en", "zh", "11"],
)
def test_rows_that_the_digits_cannot_spell_are_read_whole_by_the_lstm(batch):
    scene = walkthrough.build(batch, DEFAULTS).scene
    assert "Why?" in str(card(scene, "wrong").caption)
    assert seen(scene, "wrong").verdicts() == [n < batch.longest for n in batch.lengths]
    for step in ("back", "unpack"):
        assert [len(lane) for lane in network.tokens(scene, step)] == batch.lengths
    assert network.counts(scene, "sizes") == network.counts(scene, "right")


def test_unpacking_draws_a_rectangle():
    picture = seen(walkthrough.build(SENTENCES, DEFAULTS).scene, "unpack")
    zeros = [cell for cell in picture.find(kind="pad") if cell.text == "0"]
    rows = picture.rows([*picture.find(kind="cell"), *zeros])
    assert [len(row) for row in rows] == [SENTENCES.longest] * SENTENCES.size


@pytest.mark.parametrize(("step", "way"), [("proof", "random"), ("proof.zero", "zero")])
def test_the_proof_draws_each_seeds_accuracy(step, way):
    picture, measured = seen(walkthrough.build(EXAMPLE, DEFAULTS).scene, step), accuracy()
    fifty, *_, ninety = (axis.points[0][1] for axis in picture.find("axis"))

    def shares(curve):
        return [0.5 + 0.4 * (fifty - y) / (fifty - ninety) for _, y in curve.points]

    for curve, expected in zip(picture.find("harmed"), measured.shares(way), strict=True):
        assert shares(curve) == pytest.approx(expected, abs=0.001)
    [packed] = picture.find("packed")
    assert shares(packed) == pytest.approx(
        measured.shares("packed")[measured.stored_seed], abs=0.001
    )
