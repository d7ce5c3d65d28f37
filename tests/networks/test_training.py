"""Two models that differ only in packing."""

import torch
from torch.nn.utils import parameters_to_vector
from torch.testing import assert_close

from seqviz.networks.training import Classifier, train


def test_both_models_start_alike_and_see_the_same_batches(monkeypatch):
    seen, forward = {False: [], True: []}, Classifier.forward

    def noting(model, ids, lengths, packed):
        seen[packed].append((parameters_to_vector(model.parameters()), ids, lengths))
        return forward(model, ids, lengths, packed)

    monkeypatch.setattr(Classifier, "forward", noting)
    train(0, lambda done: None, steps=2)
    (padded_weights, *padded_data), (packed_weights, *packed_data) = (
        zip(*calls, strict=True) for calls in seen.values()
    )
    assert_close(padded_data, packed_data)
    # The first test and the first training batch come before any update.
    assert list(map(torch.equal, padded_weights, packed_weights)) == [True, True, False]


def test_the_packed_model_learns_first():
    reports = []
    result = train(0, reports.append, steps=20)
    assert result.steps == [0, 5, 10, 15, 20] and reports[-1] == 1
    assert max(result.packed[0], result.padded[0]) < 0.3
    assert result.packed[-1] > 0.95 > result.padded[-1]
