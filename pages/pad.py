"""How does a ragged list become a rectangle?"""

from seqviz.batch import InputError
from seqviz.figures.features import embedding_scene
from seqviz.lessons.pad import build
from seqviz.lessons.pad.run import embed
from seqviz.lessons.pad.scene import TITLE, unpad_figure
from seqviz.messages import msg
from seqviz.ui import controls, widgets
from seqviz.ui.outputs import table
from seqviz.ui.prose import notice, printed, say, show_error
from seqviz.ui.shell import open_page

page = open_page(TITLE)
settings = page.settings
with widgets.row():
    widgets.toggle("batch_first", "batch_first")
    widgets.number("padding_value", "padding_value", empty=msg("pad id"), inline=True)
    sides = {side: f'padding_side="{side}"' for side in ("right", "left")}
    widgets.segments("padding_side", "padding_side", sides)

batch = page.batch
lesson = page.lesson(build)
padding, window = lesson.result, lesson.window
assert window is not None
page.play(lesson)

with controls.results():
    if padding.pad_cells and batch.is_integer and not float(padding.value).is_integer():
        warning = msg(
            "The tensor holds integers, so torch silently truncates {value} to {whole}.",
            value=padding.value,
            whole=int(padding.value),
        )
        notice(warning, tone="warning")
    if padding.value_is_also_real():
        notice(
            msg(
                "The padding value is also a real value in this batch. Only `lengths` can tell "
                "the two apart."
            )
        )

    topics: dict[str, widgets.Label] = {
        "tensor": msg("The tensor"),
        "vocabulary": msg("Vocabulary"),
        "features": msg("The third axis"),
        "unpad": "unpad_sequence",
    }
    topic, tab = widgets.tabs("pad", topics)
    with tab:
        if topic == "tensor":
            say(
                msg("By default `pad_sequence` puts time first; `batch_first=True` swaps the axes.")
            )
            printed(padding.padded)
        elif topic == "vocabulary" and batch.tokens:
            vocabulary = {batch.pad_token: batch.pad_id}.items(), batch.vocabulary.items()
            tokens, ids = zip(
                *dict.fromkeys(pair for part in vocabulary for pair in part), strict=True
            )
            table({msg("token"): tokens, msg("id"): ids})
        elif topic == "vocabulary":
            say(msg("Numbers need no vocabulary: they go into the tensor as they are."))
        elif topic == "features":
            if batch.is_integer:
                widgets.number("embedding", msg("Embedding size"), inline=True)
            try:
                page.figure(embedding_scene(padding, embed(padding, settings.plain_lstm), window))
            except InputError as error:
                show_error(error)
        else:
            page.figure(unpad_figure(padding, window))
page.finish(lesson)
