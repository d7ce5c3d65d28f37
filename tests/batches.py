"""Batches and networks for property tests."""

from hypothesis import strategies as st

from seqviz.batch import Batch
from seqviz.settings.table import Settings

MARKUP = ["<s>", "**x**", "$a$", "</script>", "=1+1", "&amp;", "`q`", '"', "'", "{n}", "\\"]
SENTENCES = Batch.of(
    [s.split() for s in ("the cat sat", "Yes", "we like hot green tea", "dogs bark")]
)

_floats = st.integers(-300, 300).map(lambda n: n / 100)
_ITEMS = [
    st.sampled_from(["a", "cat", "好", *MARKUP]),
    st.sampled_from([0, 1, 2, 7, 101, 10986]),
    st.sampled_from([-100, 3, 2**40]),
    _floats,
    st.lists(_floats, min_size=2, max_size=2),
]

sides = st.sampled_from(["right", "left"])
id_batches = (
    st.sampled_from([1, 2, 5, 17, 24])
    .flatmap(
        lambda n: st.lists(
            st.lists(st.integers(0, 99), min_size=1, max_size=5), min_size=n, max_size=n
        )
    )
    .map(Batch.of)
)


@st.composite
def batches(draw, least_length=1):
    """Short lengths make ties common, and from 17 rows up torch's sort is not stable."""
    item = draw(st.sampled_from(_ITEMS))
    count = draw(st.sampled_from([1, 2, 3, 5, 17, 21]))
    rows = [draw(st.lists(item, min_size=least_length, max_size=4)) for _ in range(count)]
    rows[draw(st.integers(0, count - 1))].append(draw(item))
    return Batch.of(rows, pad_id=draw(st.sampled_from([0, 0, 1])))


def networks(**fixed):
    """Settings that choose a network."""
    choices = {
        "v": st.integers(1, 2),
        "cell": st.sampled_from(["lstm", "gru", "rnn"]),
        "embedding": st.integers(1, 5),
        "hidden": st.integers(1, 4),
        "layers": st.integers(1, 3),
        "bidirectional": st.booleans(),
        "h0": st.booleans(),
        "zero_pad": st.booleans(),
        "seed": st.integers(0, 50),
    }
    return st.builds(Settings, **choices | {k: st.just(v) for k, v in fixed.items()})


def architectures(**fixed):
    return networks(**fixed).map(lambda settings: settings.architecture)
