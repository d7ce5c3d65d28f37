"""What are `data`, `batch_sizes` and the two index tensors?"""

from seqviz.draw.shapes import listed
from seqviz.lessons.pack import build
from seqviz.lessons.pack.charts import batch_sizes_chart
from seqviz.lessons.pack.run import (
    pack_in_one_call,
    pack_sorted_by_hand,
    pack_strictly,
    same_values,
)
from seqviz.lessons.pack.scene import TITLE
from seqviz.lessons.pack.script import BY_HAND, IN_ONE_CALL, STRICT_CALL
from seqviz.messages import msg
from seqviz.tensors.torch_error import TorchError
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import chart
from seqviz.ui.prose import check, notice, printed, say, source
from seqviz.ui.shell import open_page
from seqviz.ui.state import language

page = open_page(TITLE)
lesson = page.lesson(build)
packing = lesson.result
page.play(lesson)

with controls.results():
    printed(packing.packed)
    topics: dict[str, widgets.Label] = {
        "sizes": "batch_sizes",
        "strict": "enforce_sorted=True",
        "by_hand": msg("Sorting by hand"),
        "one_call": "pack_sequence",
    }
    topic, tab = widgets.tabs("pack", topics)
    with tab:
        if topic == "sizes":
            about = msg("`batch_sizes[t]` counts the sequences that are still running at step t.")
            say(about, msg("It is not the lengths, and it never rises."))
            chart(batch_sizes_chart(packing, language()), about)
        elif topic == "strict":
            source(STRICT_CALL)
            strict = pack_strictly(packing.padding)
            if isinstance(strict, TorchError):
                fix = msg(
                    "By default torch wants the longest row first, and these lengths are "
                    "{lengths}. Pass `enforce_sorted=False`, or sort by hand.",
                    lengths=listed(page.batch.lengths),
                )
                notice(fix, tone="error", torch_error=strict)
            else:
                say(msg("The rows were already longest first, so both index tensors are `None`."))
                printed(strict)
        elif topic == "by_hand":
            order, by_hand = pack_sorted_by_hand(packing.padding)
            source(BY_HAND)
            printed(by_hand)
            say(
                msg(
                    "Now torch does not know the original order. Outputs come back in the order "
                    "{order}, so the labels must be sorted too: `labels[order]`.",
                    order=listed(order.tolist()),
                )
            )
            check(msg("Same `data` and `batch_sizes`"), same_values(by_hand, packing.packed))
        else:
            source(IN_ONE_CALL)
            say(msg("`pack_sequence` is `pad_sequence` and then `pack_padded_sequence`."))
            in_one_call = pack_in_one_call(packing.padding)
            check(msg("Same `data` and `batch_sizes`"), same_values(in_one_call, packing.packed))
page.finish(lesson)
