"""A measured epoch beside what each batching strategy would make of it."""

from dataclasses import replace
from functools import cached_property
from html import escape

import numpy as np

from seqviz.draw.export import to_fragment
from seqviz.lessons.batching.run import WORTH_SAVING, Comparison, Recommendation, compare
from seqviz.lessons.batching.scene import MEASURES, epoch_scene
from seqviz.measuring.epoch import Epoch
from seqviz.messages import Message, msg
from seqviz.tools.plan_batches.strategies import BY_CELLS, STRATEGIES


class Measurement:
    """The result of `measure`: see `padding` and `lengths`, or print it."""

    def __init__(self, epoch: Epoch) -> None:
        self._epoch, self._batches = epoch, epoch.found.batches
        self._drawn = np.concatenate([rows.lengths for rows in self._batches])
        self._cells = sum(rows.cells for rows in self._batches)
        self.padding: float = 1 - int(self._drawn.sum()) / self._cells
        self.lengths: list[int] = (
            self._drawn if epoch.by_index is None else epoch.by_index
        ).tolist()

    def __str__(self) -> str:
        advice = self._comparison.recommendation
        paragraphs = (
            self._findings(),
            self._table(),
            [advice.reason, *advice.caveats, *self._use()],
        )
        return "\n\n".join("\n".join(map(str, lines)) for lines in paragraphs)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def paragraphs(lines: list[Message]) -> str:
            return "".join(f"<p>{line.html()}</p>" for line in lines)

        table = escape("\n".join(self._table()))
        return (
            paragraphs(self._findings())
            + to_fragment(epoch_scene(self._comparison).as_json("en"))
            + f'<pre style="overflow-x: auto; padding-bottom: 0.3em">{table}</pre>'
            + paragraphs([*self._comparison.recommendation.caveats, *self._use()])
        )

    @cached_property
    def _comparison(self) -> Comparison:
        counts = [len(rows.lengths) for rows in self._batches]
        full = counts[:-1] or counts  # the last batch may be a remainder
        comparison = compare(self.lengths, batch_size=max(1, round(sum(full) / len(full))))
        advised = comparison.figures[comparison.recommendation.strategy].padding_share
        if self.padding - advised >= WORTH_SAVING:
            return comparison
        reason = msg(
            "Keep this loader. Its padding is {share:.1%}, and another way to batch would save "
            "little.",
            share=self.padding,
        )
        return replace(comparison, recommendation=Recommendation("", reason))

    def _findings(self) -> list[Message]:
        lines = [
            msg(
                "{share:.1%} of the cells are padding. Sequences: {count:,}; batches: {batches:,}.",
                share=self.padding,
                count=len(self._drawn),
                batches=len(self._batches),
            ),
            msg("The lengths come from {how}.", how=self._epoch.found.way.how),
            *self._epoch.found.warnings,
        ]
        if self._epoch.is_cut_short:
            lines.append(msg("Only the first batches were read, and all figures are for those."))
        tight = sum(len(rows.lengths) * int(rows.lengths.max(initial=0)) for rows in self._batches)
        if 0 < tight < (1 - WORTH_SAVING) * self._cells:
            wide = msg(
                "The batches are wider than their longest sequences. Padding each only to its "
                "longest, as the figures below do, leaves {share:.1%}.",
                share=1 - int(self._drawn.sum()) / tight,
            )
            lines.append(wide)
        return lines

    def _table(self) -> list[str]:
        comparison = self._comparison
        titles = (MEASURES["padding"], msg("cells saved"), MEASURES["batches"])
        rows = [
            ("", *map(str, titles), "batch_sampler="),
            (str(msg("this loader")), f"{self.padding:.1%}", "", f"{len(self._batches):,}", ""),
        ]
        for strategy in STRATEGIES:
            figures = comparison.figures[strategy]
            size = "max_cells" if strategy in BY_CELLS else "batch_size"
            call = f'seqviz.plan_batches(lengths, "{strategy}", {size}={getattr(comparison, size)})'
            saved = f"{round(100 * (1 - figures.padded_cells / self._cells))}%"
            rows.append(
                (strategy, f"{figures.padding_share:.1%}", saved, f"{figures.batches:,}", call)
            )
        return ["{:<12}  {:>7}  {:>11}  {:>7}  {}".format(*row).rstrip() for row in rows]

    def _use(self) -> list[Message]:
        order = msg(
            "For `lengths`, pass this result's `.lengths`: they are in the data set's order."
        )
        if self._epoch.by_index is None:
            order = msg(
                "For `lengths`, pass one length for each item, in the data set's order. This "
                "result's `.lengths` are only in the order in which they came."
            )
        return [
            order,
            msg(
                "Note that `sorted` never shuffles, and that `concatenated` needs a model that "
                "keeps sequences apart."
            ),
        ]
