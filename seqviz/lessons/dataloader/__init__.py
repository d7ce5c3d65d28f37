"""How do I write `collate_fn`?"""

from seqviz.batch import Batch
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import cell_cost
from seqviz.lessons.dataloader.run import Loading, load
from seqviz.lessons.dataloader.scene import CELLS_PER_TOKEN, loader_scene
from seqviz.lessons.dataloader.script import loader_code, parts_of
from seqviz.lessons.lesson import Lesson
from seqviz.listings.script import whole_script
from seqviz.messages import msg
from seqviz.settings.table import Settings

COLLATE_NAMES = {
    "default": msg("The default collate"),
    "fixed": msg("One fixed length, in the Dataset"),
    "longest": msg("Pad to each batch's longest"),
    "sorted": msg("Sort, then pad"),
    "packed": msg("Return a PackedSequence"),
    "along": msg("Pad along any dimension"),
    "tags": msg("A tagger: pad the tags too"),
    "concatenated": msg("A language model: concatenate"),
}


def run_epoch(batch: Batch, settings: Settings, collate: str) -> Loading:
    return load(
        batch,
        collate,
        batch_size=settings.batch_size,
        shuffle=settings.shuffle,
        seed=settings.seed,
        drop_last=settings.drop_last,
        fixed_length=settings.fixed_length,
        time_last=settings.time_last,
    )


def build(batch: Batch, settings: Settings) -> Lesson[Loading]:
    result = run_epoch(batch, settings, settings.collate)
    widest = max(batch.longest, settings.fixed_length if settings.collate == "fixed" else 0)
    cost = CELLS_PER_TOKEN * cell_cost(batch)
    window = choose_window(batch.lengths, cost, settings.rows, settings.steps, widest)
    code, by_hand = loader_code(whole_script(batch), result), parts_of(settings.collate)[-1:]
    return Lesson(result, loader_scene(result, window), code, window, by_hand)
