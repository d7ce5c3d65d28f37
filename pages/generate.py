"""Why pad on the left, and what are `position_ids` for?"""

from seqviz.hosting.memory_budget import has_room_for
from seqviz.lessons.generate import build
from seqviz.lessons.generate.real_model import gpt2_scene, prompts_of
from seqviz.lessons.generate.scene import TITLE
from seqviz.messages import msg
from seqviz.networks import gpt2
from seqviz.settings.examples import EXAMPLES
from seqviz.ui import controls, widgets
from seqviz.ui.prose import aside, say
from seqviz.ui.shell import open_page
from seqviz.ui.slow_jobs import on_request

FEW_PROMPTS = 8

page = open_page(TITLE)
if page.batch.size > FEW_PROMPTS:  # each is also continued alone, however short it is
    page.take_turn(is_light=page.batch.size <= 4 * FEW_PROMPTS)
lesson = page.lesson(build)
page.play(lesson)

with controls.results():
    if has_room_for(gpt2.MEMORY_MB):
        label = msg("Run these prompts through a real GPT-2")
        if not gpt2.is_downloaded():
            aside(
                msg("The first run downloads `{name}`: {n} MB.", name=gpt2.NAME, n=gpt2.MEGABYTES)
            )
        batch, unit = page.batch, page.reading.resolved.unit
        scene = on_request(label, batch, lambda bar: gpt2_scene(prompts_of(batch, unit), bar))
        if scene:
            page.figure(scene)
            aside(
                msg(
                    "⏎ is a line break, and � a part of a character. GPT-2 has most to say after "
                    "an unfinished sentence."
                )
            )
        if scene and page.settings.seqs != (famous := EXAMPLES["prompts"].text):
            widgets.button("famous", msg("Try it on “Once upon a”"), {"seqs": famous})
    else:
        aside(msg("On your own computer, seqviz can also run these prompts through a real GPT-2."))
    say(
        msg(
            'With Hugging Face, set `tokenizer.padding_side = "left"` and pass the '
            "`attention_mask`. `model.generate` then works out `position_ids` for you; a plain "
            "`model(...)` call does not."
        )
    )
    page.link_to("practice", msg("Practise this"), topic="left_positions")
page.finish(lesson)
