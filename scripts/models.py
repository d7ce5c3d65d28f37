"""Train the two models that the story tests: `make models`."""

import numpy as np
import torch

from seqviz.lessons.walkthrough.proof import MODELS
from seqviz.networks.training import train


def main() -> None:
    torch.set_num_threads(1)
    trained = train(seed=0, progress=lambda _: None)
    arrays = {
        f"{is_packed} {name}": weight.numpy()
        for is_packed, model in trained.models.items()
        for name, weight in model.state_dict().items()
    }
    ids, lengths, labels = (tensor.numpy() for tensor in trained.held_out)
    np.savez_compressed(
        MODELS, allow_pickle=False, ids=ids, lengths=lengths, labels=labels, **arrays
    )
    print(f"Wrote {MODELS}: packed {trained.packed[-1]:.0%}, padded {trained.padded[-1]:.0%}")


if __name__ == "__main__":
    main()
