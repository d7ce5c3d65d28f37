"""I cannot pack: how do I mask attention, a CNN, a mean or a loss?"""

from dataclasses import replace

from seqviz.batch import Batch
from seqviz.core import masking
from seqviz.draw.window import sentence_window
from seqviz.figures.tokens import Tokens
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.masks.attention import attention_scene
from seqviz.lessons.masks.convolution import convolution_scene
from seqviz.lessons.masks.loss import loss_scene
from seqviz.lessons.masks.next_token import NextToken, can_predict, predict_next
from seqviz.lessons.masks.pooling import pooling_scene
from seqviz.lessons.masks.run import BY_HAND, Comparison, compare
from seqviz.lessons.masks.script import loss_script, mask_script
from seqviz.lessons.masks.sequences import Sequences
from seqviz.messages import Message, msg, verbatim
from seqviz.networks.language_model import WRITER_FILES, why_not_the_writer, writer_knows
from seqviz.networks.stored import FOLDER, unknown_note
from seqviz.settings.table import Settings

MOST_TOKENS, MOST_STEPS = 128, 16  # each token has a whole row of the attention matrix
CASE_NAMES = {
    "attention": msg("Attention"),
    "conv": verbatim("Conv1d"),
    "loss": msg("Loss"),
    "mean": msg("Mean"),
    "max": msg("Max"),
}
_SCENES = {"attention": attention_scene, "conv": convolution_scene}


def build(batch: Batch, settings: Settings) -> Lesson[Comparison | NextToken]:
    case, architecture = settings.case, replace(settings.plain_lstm, zero_pad=settings.zero_pad)
    window = sentence_window(batch.lengths, settings.rows, settings.steps, MOST_TOKENS, MOST_STEPS)
    is_trained, notes = _uses_the_writer(batch, settings)
    tokens = Tokens(batch, window, writer_knows if is_trained else None)
    files = (FOLDER / WRITER_FILES[0],) if is_trained else ()
    if case == "loss":
        run = (
            predict_next(batch, settings.seed, is_trained=is_trained)
            if can_predict(batch)
            else None
        )
        # The writer tells the whole story, unless the input has tags of its own.
        tagged = (
            None if run and is_trained and not batch.tags else compare(case, batch, architecture)
        )
        lines, script = loss_script(batch, tagged, run, settings.seed)
        scene = loss_scene(tagged, run, tokens, lines, notes)
        by_hand = (BY_HAND[case], masking.next_token_losses)
        found = tagged or run
        assert found
        return Lesson(found, scene, script, window, by_hand, files)
    result = compare(case, batch, architecture, settings.stride, is_trained=is_trained)
    lines, script = mask_script(result)
    sequences = Sequences.of(tokens, settings.open_row)
    scene = _SCENES.get(case, pooling_scene)(result, sequences, lines)
    scene.notes = (*scene.notes, *notes)
    return Lesson(result, scene, script, window, (BY_HAND[case],), files)


def _uses_the_writer(batch: Batch, settings: Settings) -> tuple[bool, tuple[Message, ...]]:
    is_offered = settings.case == "attention" or (settings.case == "loss" and can_predict(batch))
    if not (is_offered and settings.has_trained_networks):
        return False, ()
    if why_not := why_not_the_writer(batch, batch.longest + 1):
        return False, (why_not,)
    return True, unknown_note(batch, writer_knows)
