"""How do I write `collate_fn`?"""

from seqviz.lessons.loading import COLLATES, Loading, load
from seqviz.lessons.refusal import Refusal
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import table
from seqviz.ui.prose import aside, notice, printed, say, source
from seqviz.ui.shell import open_page
from seqviz.ui.state import tr
from seqviz.views.code import script
from seqviz.views.loader_code import collate_source, loader_code
from seqviz.views.scenes.loader import COPIES, TITLE, loader_scene
from seqviz.views.shapes import listed

NAMES = {
    "default": msg("The default collate"),
    "fixed": msg("One fixed length, in the Dataset"),
    "longest": msg("Pad to each batch's longest"),
    "sorted": msg("Sort, then pad"),
    "packed": msg("Return a PackedSequence"),
    "along": msg("Pad along any dimension"),
}

visit = open_page(TITLE)
settings = visit.settings
with widgets.row():
    widgets.select("collate", "collate_fn", NAMES, width=280)
    widgets.number("batch_size", "batch_size", inline=True)
    if settings.collate == "fixed":
        widgets.number("fixed_length", msg("Length"), inline=True)
    elif settings.collate == "along":
        widgets.toggle("time_last", msg("Frames are (F, T)"))
    with controls.more():
        widgets.toggle("shuffle", "shuffle")
        controls.seed()
        widgets.toggle("drop_last", "drop_last")

batch = visit.batch


def run(collate: str) -> Loading:
    return load(
        batch,
        next(known for known in COLLATES if known == collate),
        batch_size=settings.batch_size,
        shuffle=settings.shuffle,
        seed=settings.seed,
        drop_last=settings.drop_last,
        fixed_length=settings.fixed_length,
        time_last=settings.time_last,
    )


result = run(settings.collate)
widest = max(batch.longest, settings.fixed_length if settings.collate == "fixed" else 0)
visit.play(loader_scene(result, visit.window(COPIES, widest)))

with controls.results():
    refusals = [each.result for each in result.batches if isinstance(each.result, Refusal)]
    if refusals and settings.collate == "default":
        fix = msg("The default collate only stacks. Give the loader a `collate_fn` that pads.")
        notice(fix, tone="error", refusal=refusals[0])
    elif refusals:
        fix = msg("An empty sequence cannot be packed. Remove it, or give it one token.")
        notice(fix, tone="error", refusal=refusals[0])
    if settings.collate == "along" and not batch.features:
        aside(msg("These sequences have one axis. Load the example of feature frames to see two."))

    topics: dict[str, widgets.Label] = {
        "source": "collate_fn",
        "first": msg("The first batch"),
        "compare": msg("Compare all six"),
    }
    topic, tab = widgets.tabs("dataloader", topics)
    with tab:
        if topic == "source":
            source(collate_source(result.collate))
        elif topic == "first" and result.batches:
            first = result.batches[0].result
            printed(first if isinstance(first, Refusal) else "\n".join(map(str, first.output)))
        elif topic == "first":
            say(msg("There is no batch: `drop_last` drops the only one, which is incomplete."))
        else:
            runs = [run(collate) for collate in COLLATES]
            table(
                {
                    "collate_fn": [tr(NAMES[each.collate]) for each in runs],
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
visit.finish(loader_code(script(batch), result))
