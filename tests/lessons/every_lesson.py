"""Each lesson in the package, under each of its choices. A new lesson is found by itself."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module

import numpy as np

from seqviz import lessons
from seqviz.batch import Batch
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.lessons.practice.asking import KINDS as TOPICS
from seqviz.settings.fields import Choice, Flag
from seqviz.settings.table import KINDS, PAGE_OF, Settings

NAMES = [each.name for each in pkgutil.iter_modules(lessons.__path__) if each.ispkg]
# Its order, ranks, lengths and batch sizes all differ, so that no answer is in sight by chance.
ROWS = ["dogs bark", "we like hot green tea", "Yes", "the cat sat down"]
LENGTHS = np.random.default_rng(0).geometric(0.05, 4_000)
NETWORKS = [
    {"cell": "digits"},
    {"cell": "lstm", "bidirectional": True, "layers": 2, "h0": True, "zero_pad": True},
]
OTHER_CHOICES = {
    "why_pack": NETWORKS,
    "lstm": [*NETWORKS, {"cell": "gru"}, {"cell": "rnn"}],
    "unpack": [*NETWORKS, {"batch_first": False}],
    "walkthrough": [{"v": 2}],
    "masks": [{"v": 2}, {"v": 2, "case": "loss"}],
    "generate": [{"v": 2}],
    "concatenate": [{"v": 2}],
    "pad": [{"padding_side": "left"}],
    "mistakes": [{"mistake": key} for key in MISTAKES],
    "practice": [{"topic": key} for key in TOPICS],
}


def choices(name):
    yield {}
    yield from OTHER_CHOICES.get(name, ())
    for setting, kind in KINDS.items():
        if PAGE_OF[setting] == name and isinstance(kind, Choice | Flag):
            values = [True] if isinstance(kind, Flag) else kind.keys
            yield from ({setting: value} for value in values)


@cache
def built(name):
    build = import_module(f"seqviz.lessons.{name}").build
    inputs = {"batch": Batch.of([row.split() for row in ROWS]), "data": LENGTHS}
    given = [inputs[each] for each in inspect.signature(build).parameters if each in inputs]
    return [build(*given, Settings(**chosen)) for chosen in choices(name)]
