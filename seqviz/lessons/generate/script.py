"""The lines that the player lights, and the script to take away."""

from seqviz.core import transformer as core
from seqviz.lessons.generate.code import learned_positions, rotary_positions
from seqviz.lessons.generate.run import NEW_TOKENS
from seqviz.listings.language_model import model_lines
from seqviz.listings.script import Code, whole_script
from seqviz.listings.source import body_of, source_of
from seqviz.networks.language_model import LanguageModel

_COMPARISON = """for name, found, own in [
    ("right", right, alone),
    ("left", left, alone),
    ("position_ids", with_ids, alone),
    ("rotary", rotary, rotary_alone),
]:
    print(name)
    for logits, by_itself in zip(found.logits, (each.logits[0] for each in own)):
        new, wanted = ([names[i] for i in each.argmax(dim=1)] for each in (logits, by_itself))
        print(f"  {new}, alone {wanted}, logits off by {(logits - by_itself).abs().max():.2f}")"""


def generation_script(chosen: LanguageModel, seed: int) -> Code:
    learned, rotary = body_of(learned_positions), body_of(rotary_positions)
    script = whole_script(
        chosen.batch,
        [
            *model_lines(chosen, seed, with_rotary=True),
            f"\n\n{source_of(core.position_ids_for, core.Generated, core.generate)}\n",
            f"n = {NEW_TOKENS}",
            learned.text,
        ],
        rotary.text,
        _COMPARISON,
    )
    return learned.lines | rotary.lines, script
