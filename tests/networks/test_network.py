"""The network that the lessons share."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from seqviz.batch import Batch, InputError
from seqviz.lessons.masks.run import compare
from seqviz.networks.recurrent import Architecture, build_network
from tests.batches import SENTENCES


def test_work_is_bounded_before_it_starts():
    long = Batch.of([[1] * 2_000])
    with pytest.raises(InputError, match="12,000 steps"):
        build_network(long, Architecture(layers=3, bidirectional=True))
    with pytest.raises(InputError, match="4,000,000 weights"):
        compare("attention", long, Architecture())


def test_weights_do_not_depend_on_other_threads():
    def weights(seed):
        return build_network(SENTENCES, Architecture(seed=seed)).rnn.weight_hh_l0

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(weights, [0, 1] * 20))
    assert all(torch.equal(each, weights(n % 2)) for n, each in enumerate(found))
