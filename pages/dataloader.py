"""How do I write `collate_fn`?"""

from dataclasses import replace

from seqviz.draw.shapes import listed
from seqviz.lessons.dataloader import COLLATE_NAMES, build, run_epoch
from seqviz.lessons.dataloader.scene import TITLE
from seqviz.listings.source import source_of
from seqviz.messages import msg
from seqviz.settings.table import COLLATES
from seqviz.tensors.torch_error import TorchError
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import table
from seqviz.ui.prose import aside, notice, printed, say, source
from seqviz.ui.shell import open_page
from seqviz.ui.state import tr

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    widgets.select("collate", "collate_fn", COLLATE_NAMES, width=280)
    widgets.number("batch_size", "batch_size", inline=True)
    if settings.collate == "fixed":
        widgets.number("fixed_length", msg("Length"), inline=True)
    elif settings.collate == "along":
        widgets.toggle("time_last", msg("Frames are (F, T)"))
    with controls.more():
        widgets.toggle("shuffle", "shuffle")
        controls.seed()
        widgets.toggle("drop_last", "drop_last")

batch = page.batch
lesson = page.lesson(build)
result = lesson.result
page.play(lesson)

with controls.results():
    errors = [each.result for each in result.batches if isinstance(each.result, TorchError)]
    if errors and settings.collate == "default":
        fix = msg("The default collate only stacks. Give the loader a `collate_fn` that pads.")
        notice(fix, tone="error", torch_error=errors[0])
    elif errors:
        fix = msg("An empty sequence cannot be packed. Remove it, or give it one token.")
        notice(fix, tone="error", torch_error=errors[0])
    if settings.collate == "along" and not batch.features:
        aside(msg("These sequences have one axis. Load the example of feature frames to see two."))

    if settings.collate == "tags" and not batch.tags:
        aside(msg("These tags are made up. Paste or upload CoNLL, and its own are used."))

    topics: dict[str, widgets.Label] = {
        "source": msg("How it works"),
        "first": msg("The first batch"),
        "compare": msg("Compare them all"),
    }
    topic, tab = widgets.tabs("dataloader", topics)
    with tab:
        if topic == "source":
            source(source_of(*lesson.by_hand))
        elif topic == "first" and result.batches:
            first = result.batches[0].result
            printed(first if isinstance(first, TorchError) else "\n".join(map(str, first.output)))
        elif topic == "first":
            say(msg("There is no batch: `drop_last` drops the only one, which is incomplete."))
        else:
            usable = [each for each in COLLATES if each != "concatenated" or not batch.features]
            runs = [run_epoch(batch, settings, collate) for collate in usable]
            table(
                {
                    "collate_fn": [tr(COLLATE_NAMES[each.collate]) for each in runs],
                    msg("shapes"): [listed(each.outcomes, 5) for each in runs],
                    msg("padding cells"): [each.pad_cells for each in runs],
                    msg("tokens lost"): [each.tokens_lost for each in runs],
                }
            )
    aside(
        msg(
            "With `num_workers=2`, two processes fetch and collate batches while the model "
            "trains; they get the `Dataset` and `collate_fn` by pickling or forking. This page "
            "starts none."
        )
    )
page.finish(replace(lesson, by_hand=()))  # the first tab shows it
