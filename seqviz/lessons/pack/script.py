"""The lines that the player lights, and the script to take away."""

from seqviz.batch import Batch
from seqviz.listings.script import (
    LENGTHS,
    PACK,
    Code,
    pad_call,
    with_script,
)

STRICT_CALL = "pack_padded_sequence(padded, lengths, batch_first=True)"
BY_HAND = (
    "sorted_lengths, order = lengths.sort(descending=True)\n"
    "by_hand = pack_padded_sequence(padded[order], sorted_lengths, batch_first=True)"
)
IN_ONE_CALL = "in_one_call = pack_sequence(sequences, enforce_sorted=False)"


def pack_script(batch: Batch) -> Code:
    lines = {
        "pad": f"padded = {pad_call(batch)}",
        "pack": PACK,
        "sort": "print(packed.sorted_indices)",
        "unsort": "print(packed.unsorted_indices)",
        "sizes": "print(packed.batch_sizes)",
    }
    return with_script(
        batch,
        [LENGTHS],
        lines,
        "print(packed)\nprint(packed.data.split(packed.batch_sizes.tolist()))",
        f"try:  # enforce_sorted=True is the default\n    {STRICT_CALL}\n"
        "except RuntimeError as error:\n    print(error)",
        BY_HAND,
        IN_ONE_CALL,
    )
