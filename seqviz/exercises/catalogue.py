"""The exercises in the order of the course, and the ones with which each lesson ends."""

from seqviz.exercises.on_language_models import BLOCK_MASK, POSITION_IDS
from seqviz.exercises.on_masks import MASKED_MAX, MASKED_MEAN, MASKED_SOFTMAX
from seqviz.exercises.on_packing import BATCH_SIZES, PACK, UNPACK
from seqviz.exercises.on_padding import COLLATE, LAST_STATE, MASK, PAD

PROBLEMS = {
    problem.name: problem
    for problem in (
        PAD,
        MASK,
        LAST_STATE,
        BATCH_SIZES,
        PACK,
        UNPACK,
        MASKED_MEAN,
        MASKED_MAX,
        MASKED_SOFTMAX,
        POSITION_IDS,
        BLOCK_MASK,
        COLLATE,
    )
}

AFTER_LESSON = {
    "walkthrough": [PAD],
    "why_pack": [LAST_STATE],
    "pad": [PAD, MASK],
    "pack": [BATCH_SIZES, PACK],
    "lstm": [LAST_STATE],
    "unpack": [UNPACK, LAST_STATE],
    "masks": [MASKED_MEAN, MASKED_MAX, MASKED_SOFTMAX],
    "generate": [POSITION_IDS],
    "concatenate": [BLOCK_MASK],
    "dataloader": [COLLATE],
    "batching": [COLLATE],
    "mistakes": [MASKED_MAX],
    "audit": [MASKED_MEAN],
}
