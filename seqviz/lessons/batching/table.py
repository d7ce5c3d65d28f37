"""The strategies' figures as a table."""

from typing import TYPE_CHECKING

from seqviz.lessons.batching.run import Comparison
from seqviz.lessons.batching.scene import MEASURES, NAMES
from seqviz.messages import msg

if TYPE_CHECKING:
    import pandas as pd


def comparison_table(comparison: Comparison, language: str) -> "pd.DataFrame":
    import pandas as pd

    def percent(share: float | None) -> float | None:
        return None if share is None else round(100 * share, 2)

    def name(measure: str, unit: str = "") -> str:
        return MEASURES[measure].text(language) + unit

    rows = [
        {
            msg("Strategy").text(language): NAMES[key].text(language),
            name("padding", " %"): percent(figures.padding_share),
            name("batches"): figures.batches,
            name("largest"): figures.largest_batch,
            name("again", " %"): percent(figures.meet_again),
        }
        for key, figures in comparison.figures.items()
    ]
    return pd.DataFrame(rows)
