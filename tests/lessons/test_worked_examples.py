"""Results printed in published tutorials, from the examples that the sidebar offers."""

import pytest
import torch

from seqviz import read
from seqviz.lessons import dataloader, lstm
from seqviz.lessons.pack.run import pack_strictly
from seqviz.lessons.unpack.run import round_trip, unpack
from seqviz.networks.recurrent import Architecture
from seqviz.settings.examples import EXAMPLES
from seqviz.settings.table import Settings
from seqviz.subwords import TokenizerUnavailable
from seqviz.tensors.packing import pack
from tests.lessons.helpers import run


def example(key):
    try:
        reading = read(EXAMPLES[key].text, unit=EXAMPLES[key].settings.get("unit"))
    except TokenizerUnavailable:
        pytest.skip("the tokenizer is not cached, and huggingface.co is out of reach")
    return reading.batch(range(len(reading.lengths)), 100)


def test_three_short_sequences():
    packing = pack(example("three"))
    assert packing.packed.data.tolist() == [4, 1, 3, 5, 2, 6]
    assert (packing.batch_sizes, packing.order, packing.rank) == ([3, 2, 1], [2, 0, 1], [1, 2, 0])
    trip = round_trip(packing)
    assert (trip.wide.shape, trip.back.shape) == ((3, 4), (3, 3))
    assert trip.holds and trip.holds_with_total_length


def test_five_sentences_as_bert_ids():
    packing = pack(example("bert"))
    data = """101 101 101 101 101 2769 872 5439 704 872 6206 1962 2038 1744 102 1962 2769 5439 782
        1962 3221 2038 102 2339 671 5439 868 702 2038 1222 156 2769 1213 10986 4263 2914 2339 872
        7178 4923 102 743 2360 2791 102 743 6756 102"""
    assert packing.packed.data.tolist() == [int(n) for n in data.split()]
    assert packing.batch_sizes == [5, 5, 5, 4, 4, 3, 3, 3, 3, 3, 3, 2, 2, 1, 1, 1]
    assert (packing.order, packing.rank) == ([2, 0, 4, 1, 3], [1, 3, 0, 4, 2])


def test_three_sentences_into_an_lstm():
    result = unpack(example("lstm"), Architecture(embedding=1, hidden=3))
    packing = result.packing
    assert packing.batch_sizes == [3, 3, 3, 2, 2, 1]
    assert (packing.order, packing.rank) == ([2, 0, 1], [1, 2, 0])
    assert result.output.data.shape == (14, 3)
    assert "must be sorted in decreasing order" in pack_strictly(packing.padding).text


def test_three_words_by_character():
    batch = example("dishes")
    assert batch.values == (
        (5, 6, 1, 15, 10, 1, 14, 1, 9, 1),
        (11, 7, 2, 4, 9, 1),
        (2, 6, 16, 15, 13, 1, 8, 12, 3, 1, 14),
    )
    result = unpack(batch, Architecture(embedding=3, hidden=5), batch_first=False)
    assert result.packing.batch_sizes == [3, 3, 3, 3, 3, 3, 2, 2, 2, 2, 1]
    assert result.packing.order == [2, 0, 1]
    assert (result.output.data.shape, result.unpacked.shape) == ((27, 5), (11, 3, 5))
    assert result.h_n.shape == (1, 3, 5)
    assert torch.equal(result.h_n[0, result.packing.order], result.output.data[[26, 25, 17]])


def test_raw_ids_saturate_an_lstm_until_every_row_reads_alike():
    settings = Settings(**EXAMPLES["lstm"].settings)
    lesson = lstm.build(example("lstm"), settings)
    assert "[−0.7616, −0.7616, −0.7616]" in str(lesson.scene.notes[0])
    ran, traced = run(lesson)
    torch.testing.assert_close(ran["h_n"], traced.packed.result)
    embedded = lstm.build(example("lstm"), settings.changed(raw_ids=False)).result.packed.result
    assert (embedded[0] - embedded[0, 0]).abs().max() > 0.01


def test_a_data_loader_of_four():
    loading = dataloader.build(example("loader"), Settings(**EXAMPLES["loader"].settings)).result
    assert loading.batches[0].result.output[0].tolist() == [[1, 2, 3, 4], [9, 0, 0, 0]]
