"""Which question a seed and a number stand for. Links depend on this never changing."""

from collections.abc import Callable
from functools import lru_cache

from seqviz.batch import InputError
from seqviz.lessons.practice import (
    on_concatenating,
    on_generating,
    on_judgement,
    on_masks,
    on_packing,
    on_recurrence,
)
from seqviz.lessons.practice.questions import Example, Question, StableRandom
from seqviz.messages import Message, msg
from seqviz.settings.table import Settings

# Each gives None for an example that would not make its point.
_KINDS: dict[str, tuple[Message, Callable[[Example, StableRandom], Question | None]]] = {
    "padded_shape": (msg("The padded shape"), on_packing.padded_shape),
    "batch_sizes": (msg("What `batch_sizes` is"), on_packing.batch_sizes),
    "data": (msg("What `data` is"), on_packing.data),
    "sorted_indices": (msg("What `sorted_indices` is"), on_packing.sorted_indices),
    "unsorted_indices": (msg("What `unsorted_indices` is"), on_packing.unsorted_indices),
    "lengths": (msg("The lengths, from `batch_sizes`"), on_packing.lengths),
    "token_position": (msg("Where a token lands"), on_packing.token_position),
    "output_shape": (msg("The shape of `output`"), on_recurrence.output_shape),
    "h_n_shape": (msg("The shape of `h_n`"), on_recurrence.h_n_shape),
    "last_state": (msg("Which cell is the last state"), on_recurrence.last_state),
    "need_packing": (msg("Is packing needed?"), on_judgement.need_packing),
    "spot_bug": (msg("Spot the bug"), on_judgement.spot_bug),
    "choose_mask": (msg("Choose the mask"), on_masks.choose_mask),
    "ignored_labels": (msg("Which labels are −100"), on_masks.ignored_labels),
    "shift": (msg("The shift by one"), on_masks.shift),
    "next_token": (msg("Which column gives the next token"), on_generating.next_token),
    "left_positions": (msg("`position_ids` under left padding"), on_generating.left_positions),
    "cu_seqlens": (msg("What `cu_seqlens` is"), on_concatenating.cu_seqlens),
    "row_positions": (msg("`position_ids` of a concatenated row"), on_concatenating.row_positions),
    "row_labels": (msg("The labels of a concatenated row"), on_concatenating.row_labels),
}
KINDS: dict[str, Message] = {key: title for key, (title, _) in _KINDS.items()}

# The order in which the kinds take turns, from each link format on.
ROTATIONS = {
    1: tuple(KINDS)[:10],
    2: (
        *("data", "batch_sizes", "last_state", "need_packing", "padded_shape", "spot_bug"),
        *("sorted_indices", "h_n_shape", "token_position", "lengths", "output_shape"),
        *("unsorted_indices", "choose_mask", "ignored_labels", "shift", "next_token"),
        *("left_positions", "cu_seqlens", "row_positions", "row_labels"),
    ),
}

MAX_TOKENS = 12  # nobody should have to type more


def kind_of(settings: Settings) -> str:
    rotation = ROTATIONS[min(settings.v, max(ROTATIONS))]
    return settings.again or settings.topic or rotation[(settings.question - 1) % len(rotation)]


@lru_cache(maxsize=256)
def question(seed: int, number: int, kind: str) -> Question:
    """Question `number`, counting from 1, of the series `seed`."""
    if kind not in KINDS:
        raise InputError(msg("There is no kind of question called `{kind}`.", kind=kind))
    _, ask = _KINDS[kind]
    rng = StableRandom(f"{seed}/{number}/{kind}")
    while True:
        example = Example.random(rng)
        if example.batch.size == example.batch.longest or sum(example.lengths) > MAX_TOKENS:
            continue
        candidate = ask(example, rng)
        if candidate and _tells_answers_apart(candidate):
            return candidate


def _tells_answers_apart(candidate: Question) -> bool:
    """No misunderstanding gives the right answer, and no two give the same wrong one."""
    answers = [candidate.answer, *(numbers for numbers, _ in candidate.confusions)]
    return len(set(answers)) == len(answers)
