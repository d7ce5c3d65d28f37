"""The stored networks: their size, what they have learned, and when another one stands in."""

import pytest
import torch
from torch.nn.utils.rnn import pack_sequence

from seqviz.batch import Batch
from seqviz.lessons import generate, why_pack
from seqviz.networks import reviewer
from seqviz.networks.choice import choose_network
from seqviz.networks.recurrent import SENTIMENT, Architecture, build_network, run_packed
from seqviz.networks.stored import FOLDER, stored
from seqviz.settings.table import Settings
from seqviz.tensors.padding import tensors
from tests.pictures import CHARACTERS, SENTENCES, seen

POSITIVE = ["What a delightful evening!", "the staff were kind and helpful", "Superb.", "I love it"]
NEGATIVE = ["dull, slow and far too long", "Don't waste your money.", "horrible", "it was not good"]


def words(*texts):
    return Batch.of([text.split() for text in texts])


def test_the_files_are_small_and_the_reviewer_is_accurate():
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) <= 3_000_000
    assert len(stored(reviewer.FILE)[1]) >= 20_000
    measured = reviewer.accuracy()
    packed, padded = measured.shares("packed"), measured.shares("random")
    assert len(packed) == 5 and all(len(set(seed)) == 1 and seed[0] >= 0.82 for seed in packed)
    assert [seed[0] for seed in padded] == [seed[0] for seed in packed]  # a batch of one
    assert measured.stored_seed == min(range(5), key=lambda seed: sum(padded[seed]))


def test_the_reviewer_judges_sentences_as_people_type_them():
    batch = words(*POSITIVE, *NEGATIVE)
    network = build_network(batch, choose_network(batch, Architecture(SENTIMENT)).architecture)
    _, h_n = run_packed(network, pack_sequence(tensors(batch), enforce_sorted=False))
    assert torch.equal(network.head(h_n[0])[:, 0] > 0, torch.arange(8) < 4)


@pytest.mark.parametrize("lesson", [why_pack, generate])
def test_a_word_that_is_not_known_is_marked(lesson):
    scene = lesson.build(words("The food was flibbertigibbet.", "awful"), Settings()).scene
    assert [cell.text for cell in seen(scene, 0).find("unknown")] == ["flibbertigibbet."]
    assert "underlined" in str(scene.notes[0])


@pytest.mark.parametrize("lesson", [why_pack, generate])
@pytest.mark.parametrize(
    "batch",
    [
        CHARACTERS,
        Batch.of([[1, 2], [3]]),
        Batch.of([list("plum"), list("fig")]),
        words("ciò è così", "perché"),
    ],
)
def test_other_input_keeps_an_untrained_network_and_is_told_why(lesson, batch):
    built = lesson.build(batch, Settings())
    assert not built.files and "only English words" in str(built.scene.notes[0])


def test_settings_that_the_trained_networks_cannot_follow_are_named():
    [note] = why_pack.build(SENTENCES, Settings(bidirectional=True)).scene.notes
    assert "one direction" in str(note)
    [note] = generate.build(words("good " * 70, "bad"), Settings()).scene.notes
    assert "64 positions are too few" in str(note)
