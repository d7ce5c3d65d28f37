"""How much of my data set is padding, and what should I do about it?"""

from dataclasses import dataclass

from seqviz.lessons.batching.distribution import Distribution, Generated, describe
from seqviz.lessons.batching.run import Comparison, compare
from seqviz.lessons.batching.scene import epoch_scene
from seqviz.lessons.batching.script import plan_code
from seqviz.lessons.lesson import Lesson
from seqviz.messages import msg
from seqviz.settings.table import Settings
from seqviz.tools.plan_batches.strategies import Integers

SOURCE_NAMES = {"mine": msg("My data"), "text": msg("Text-like"), "speech": msg("Speech-like")}
A_DATA_SET = 20  # fewer sequences are a batch, and say little about batching


@dataclass(frozen=True)
class Batching:
    distribution: Distribution
    comparison: Comparison
    strategy: str  # the one that the script uses
    needs_file: bool


def build(data: Generated | Integers, settings: Settings) -> Lesson[Batching]:
    """This lesson takes a whole data set's lengths in place of a batch."""
    lengths = data.lengths() if isinstance(data, Generated) else data
    comparison = compare(
        lengths,
        batch_size=settings.plan_size,
        max_cells=settings.max_cells,
        pool_batches=settings.pool_batches,
        seed=settings.seed,
    )
    strategy = comparison.recommendation.strategy
    if settings.strategy and settings.strategy in comparison.figures:
        strategy = settings.strategy
    code = plan_code(comparison, strategy, data)
    result = Batching(describe(lengths), comparison, strategy, code.needs_file)
    return Lesson(result, epoch_scene(comparison), code.script)
