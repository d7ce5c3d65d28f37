"""How much harm does padding do?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.core import recurrence as core
from seqviz.draw.window import choose_window
from seqviz.lessons.common.lesson import Lesson
from seqviz.lessons.common.settings import Settings
from seqviz.lessons.why_pack.run import Drift, drift
from seqviz.lessons.why_pack.scene import CELLS_PER_TOKEN, drift_scene
from seqviz.lessons.why_pack.script import drift_script


def followed(batch: Batch, settings: Settings) -> int:
    shortest = batch.lengths.index(min(batch.lengths))
    return shortest if settings.follow is None else min(settings.follow, batch.size - 1)


def build(batch: Batch, settings: Settings) -> Lesson[Drift]:
    architecture = replace(settings.architecture, random_h0=False)
    result = drift(batch, architecture, side=settings.padding_side, gather=settings.gather)
    lines, script = drift_script(result)
    b = followed(batch, settings)
    window = choose_window(batch.lengths, CELLS_PER_TOKEN, settings.rows, settings.steps, around=b)
    return Lesson(
        result, drift_scene(result, b, window, lines), script, window, (core.run_direction,)
    )
