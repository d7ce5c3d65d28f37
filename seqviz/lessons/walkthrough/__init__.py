"""What goes wrong with a batch of unequal sequences, and how does packing mend it?"""

from seqviz.batch import Batch
from seqviz.core import packing as core
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.walkthrough.decision import WAYS
from seqviz.lessons.walkthrough.run import Story, run_story
from seqviz.lessons.walkthrough.scene import story_scene
from seqviz.listings.script import network_lines, packed_run_lines, padding_lines, with_script
from seqviz.settings.table import Settings


def build(batch: Batch, settings: Settings) -> Lesson[Story]:
    story = run_story(batch, settings)
    architecture = story.choice.architecture
    lines = dict(zip(("list", "pad"), padding_lines(batch), strict=True))
    lines |= packed_run_lines(batch, architecture)
    lines["unpack"] = "unpacked, _ = pad_packed_sequence(output, batch_first=True)"
    shown = "print(packed.batch_sizes)\nprint(h_n)"
    others = [f"# Or, without packing:\n{way.code}" for key, way in WAYS.items() if key != "pack"]
    _, script = with_script(batch, network_lines(batch, architecture), lines, shown, *others)
    lines["all"] = "\n".join(lines.values())
    lines |= {f"do_{key}": way.code for key, way in WAYS.items()}
    scene = story_scene(story, lines)
    return Lesson(
        story, scene, script, story.window, (core.pack_padded_sequence,), story.choice.files
    )
