"""Every mistake, by key, and the symptoms that group them."""

from seqviz.lessons.mistakes.building_a_batch import BUILDING_A_BATCH
from seqviz.lessons.mistakes.counting import WRONG_TOKENS
from seqviz.lessons.mistakes.mistake import Mistake
from seqviz.lessons.mistakes.ordering import MIXED_ROWS
from seqviz.lessons.mistakes.pooling import PADDING_COUNTED, WRONG_STATE
from seqviz.lessons.mistakes.using_packed_data import USING_PACKED_DATA
from seqviz.messages import Message, msg

SYMPTOMS: dict[str, Message] = {
    "wrong_state": msg("The last state is wrong"),
    "padding_counted": msg("The result changes with the amount of padding"),
    "mixed_rows": msg("Numbers end up with the wrong sequence"),
    "wrong_tokens": msg("Tokens go missing, or padding gets in"),
    "packing_error": msg("An error from batching or packing"),
    "packed_error": msg("An error from using a packed batch"),
}

MISTAKES: dict[str, Mistake] = {
    mistake.key: mistake
    for group in (
        WRONG_STATE,
        PADDING_COUNTED,
        MIXED_ROWS,
        WRONG_TOKENS,
        BUILDING_A_BATCH,
        USING_PACKED_DATA,
    )
    for mistake in group
}


def with_symptom(symptom: str) -> list[Mistake]:
    return [mistake for mistake in MISTAKES.values() if mistake.symptom == symptom]
