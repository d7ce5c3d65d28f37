"""Records the batch and each sample alone, under conditions in which they can be compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seqviz.batch import InputError
from seqviz.messages import msg
from seqviz.tools.audit.determinism import Determinism
from seqviz.tools.audit.memory import LARGEST_WHOLE_RUN, Budget, Folding, OverBudget
from seqviz.tools.audit.model_state import KeptRandomState
from seqviz.tools.audit.recording import Conditions, Observer
from seqviz.tools.audit.references import Reference, references_of
from seqviz.tools.audit.runner import Feed, Run, Runner
from seqviz.tools.audit.samples import size_of


@dataclass(frozen=True)
class Session:
    runner: Runner
    conditions: Conditions
    feed: Feed  # of the batch
    references: Sequence[Reference]
    batch: Run
    alone: Sequence[Run]  # one for each reference
    draws_at_random: bool = False

    def run(self, feed: Feed, observer: Observer | None = None, is_plain: bool = False) -> Run:
        return self.runner.run(feed, self.conditions, observer, is_plain)

    @property
    def shortest(self) -> int:
        return min(range(len(self.alone)), key=lambda b: _size(self.references[b].feed))


def record(
    runner: Runner, feed: Feed, alone: Callable[..., Any] | None, conditions: Conditions
) -> Session:
    """Starts again, as often as a run shows that other conditions are needed."""
    runner.release()
    conditions, random_state = replace(conditions, determinism=Determinism()), KeptRandomState()
    try:
        session = _record(runner, feed, alone, conditions)
    except OverBudget:
        if conditions.folding:
            raise
        session = None
    if session is None:  # outside the handler, whose traceback holds on to the activations
        runner.release()
        folding = _folding(runner, feed, alone, conditions)
        return record(runner, feed, alone, replace(conditions, folding=folding))
    # Layer drop, masking and noise cannot be turned off call by call. Nor can the dropout that a
    # checkpoint runs again during the backward pass.
    is_checkpointed = conditions.gradients and session.batch.recording.has_checkpoints
    is_random = random_state.was_drawn_from() or is_checkpointed
    if is_random and runner.was_training and not conditions.as_eval:
        return record(runner, feed, alone, replace(conditions, as_eval=True))
    return replace(session, draws_at_random=random_state.was_drawn_from())


def _record(
    runner: Runner, feed: Feed, alone: Callable[..., Any] | None, conditions: Conditions
) -> Session:
    runner.progress.begin(msg("recording the batch"))
    with conditions.budget.at_most(None if conditions.folding else LARGEST_WHOLE_RUN):
        batch = runner.run(feed, conditions)
    references, runs = references_of(feed, batch.given, alone, runner.config), []
    for n, reference in enumerate(references, 1):
        runner.progress.begin(msg("recording {n} of {total} alone", n=n, total=len(references)))
        runs.append(_run_alone(runner, reference, conditions))
    return Session(runner, conditions, feed, references, batch, runs)


def _run_alone(runner: Runner, reference: Reference, conditions: Conditions) -> Run:
    try:
        return runner.run(reference.feed, conditions)
    except InputError:
        raise
    except Exception as error:
        error.add_note(
            str(msg("The batch ran. This came from sample {b} alone.", b=reference.sample))
        )
        if reference.feed.edits:
            said = msg("It was cut to its own length. To make it in another way, pass `alone`.")
            error.add_note(str(said))
        raise


def _folding(
    runner: Runner, feed: Feed, alone: Callable[..., Any] | None, conditions: Conditions
) -> Folding:
    """The shapes of the shortest sample's run tell which axes hold features."""
    references = references_of(feed, feed.made(), alone, runner.config)
    shortest = min(references, key=lambda each: _size(each.feed))
    runner.progress.begin(msg("measuring the shortest sample"))
    own = replace(conditions, determinism=Determinism(), budget=Budget(conditions.budget.limit))
    run = _run_alone(runner, shortest, own)
    folding = Folding(run.recording.operations, conditions.budget.limit)
    runner.release()
    return folding


def _size(feed: Feed) -> int:
    return size_of(feed.made() if feed.collate else feed.samples)
