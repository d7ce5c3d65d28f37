"""Every cause of an error that we can explain. Each is tested by really making the mistake."""

from seqviz.lessons.mistakes.errors import (
    batching,
    language_models,
    layers,
    losses,
    masks,
    packing,
    recurrence,
)

# Where several causes fit a message, they are listed in this order.
CAUSES = (
    *batching.CAUSES,
    *losses.CAUSES,
    *packing.CAUSES,
    *recurrence.CAUSES,
    *masks.CAUSES,
    *layers.CAUSES,
    *language_models.CAUSES,
)
