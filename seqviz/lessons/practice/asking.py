"""Which question a seed and a number stand for. Links depend on this never changing."""

from collections.abc import Callable
from functools import lru_cache

from seqviz.batch import InputError
from seqviz.lessons.practice import on_packing, on_recurrence
from seqviz.lessons.practice.questions import Example, Question, StableRandom
from seqviz.messages import Message, msg

_KINDS: dict[str, tuple[Message, Callable[[Example, StableRandom], Question]]] = {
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
}
KINDS: dict[str, Message] = {key: title for key, (title, _) in _KINDS.items()}

MAX_TOKENS = 12  # nobody should have to type more


@lru_cache(maxsize=256)
def question(seed: int, number: int, kind: str | None = None) -> Question:
    """Question `number`, counting from 1, of the series `seed`. With no `kind`, they take turns."""
    if kind is None:
        kind = list(KINDS)[(number - 1) % len(KINDS)]
    if kind not in KINDS:
        raise InputError(msg("There is no kind of question called `{kind}`.", kind=kind))
    _, ask = _KINDS[kind]
    rng = StableRandom(f"{seed}/{number}/{kind}")
    while True:
        example = Example.random(rng)
        if example.batch.size == example.batch.longest or sum(example.lengths) > MAX_TOKENS:
            continue
        candidate = ask(example, rng)
        if _tells_answers_apart(candidate):
            return candidate


def _tells_answers_apart(candidate: Question) -> bool:
    """No misunderstanding gives the right answer, and no two give the same wrong one."""
    answers = [candidate.answer, *(numbers for numbers, _ in candidate.confusions)]
    return len(set(answers)) == len(answers)
