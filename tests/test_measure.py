"""`measure` on loaders as people write them, against the lengths that their data really has."""

import io
import re
import weakref
from collections import UserDict, namedtuple
from itertools import count

import pytest
import torch
from torch.nn.functional import pad
from torch.nn.utils.rnn import pack_sequence, pad_sequence
from torch.utils.data import DataLoader, IterableDataset

import seqviz
from seqviz.lessons.batching.distribution import text_like
from seqviz.measuring import progress

LENGTHS = (text_like(45, 0) + 1).tolist()
IDS = [torch.randint(3, 900, (n,), generator=torch.Generator().manual_seed(n)) for n in LENGTHS]
Named = namedtuple("Named", "features lengths")


def padded(rows, value=0, side="right"):
    return pad_sequence(rows, True, value, side)


def lengths_of(rows):
    return torch.tensor([len(row) for row in rows])


def mask_of(rows, side="right"):
    return padded([torch.ones_like(row) for row in rows], 0, side)


def frames(rows, value=0):
    return padded([row[:, None] * torch.tensor([0.5, 0.25, 2]) for row in rows], value)


def classes(rows):
    return torch.stack([row[0] % 3 + 1 for row in rows])


def loader_of(collate, **options):
    return DataLoader(IDS, batch_size=8, collate_fn=collate, **options)


def true_share(width=None):
    batches = [LENGTHS[start : start + 8] for start in range(0, len(LENGTHS), 8)]
    return 1 - sum(LENGTHS) / sum(len(batch) * (width or max(batch)) for batch in batches)


def with_start_and_end(rows):
    return padded([pad(pad(row[2:], (1, 0), value=0), (0, 1), value=2) for row in rows], 1)


COLLATES = {
    "the ones in batch['attention_mask']": lambda rows: UserDict(
        labels=classes(rows),
        input_ids=padded(rows, 9, "left"),
        attention_mask=mask_of(rows, "left"),
    ),
    "the ones in batch[0]['attention_mask']": lambda rows: (
        {"input_ids": padded(rows).tolist(), "attention_mask": mask_of(rows).tolist()},
        ["a text"] * len(rows),
    ),
    "the ones in each column of": lambda rows: {
        "input_ids": pad_sequence(rows),
        "attention_mask": mask_of(rows).T,
    },
    "batch['attention_mask'], which agrees": lambda rows: {
        "input_ids": padded(rows),
        "attention_mask": mask_of(rows) == 0,
    },
    "batch['input_mask'], which agrees": lambda rows: {
        "input_ids": padded(rows),
        "input_mask": mask_of(rows),
        "masked_lm_positions": padded([torch.arange(len(row) // 3) for row in rows]),
    },
    "runs of 0 in batch['input_ids']": lambda rows: {
        "input_ids": padded(rows, 0, "left"),
        "position_ids": padded([torch.arange(len(row)) for row in rows], 0, "left"),
    },
    "Any padding in batch['tokens'] is not counted": lambda rows: {
        "audio": padded(rows) / 900,
        "tokens": padded([row[::2] for row in rows]),
    },
    "batch[2], which agrees": lambda rows: (padded(rows), classes(rows), lengths_of(rows)),
    "batch[1], which agrees with batch[0] (batch on axis 1": lambda rows: (
        pad_sequence(rows),
        lengths_of(rows).tolist(),
    ),
    "(batch on axis 0, time on axis 3": lambda rows: (frames(rows).mT[:, None], lengths_of(rows)),
    "batch['padding_mask'], which agrees": lambda rows: {
        "src": pad_sequence(rows),
        "padding_mask": mask_of(rows) == 0,
    },
    "batch.lengths, whose largest": lambda rows: Named(frames(rows).cumsum(1), lengths_of(rows)),
    "runs of 0 in batch[0] (batch on axis 0": lambda rows: (padded(rows), classes(rows)),
    "runs of 0 in batch (batch on axis 1": pad_sequence,
    "runs of 1 in": with_start_and_end,
    "runs of 50256 in": lambda rows: padded(rows, 50256, "left").numpy(),
    "runs of nan in": lambda rows: frames(rows, torch.nan),
    "runs of -80 in batch (batch on axis 0, time on axis 2": lambda rows: frames(rows, -80).mT,
}


@pytest.mark.parametrize("how", COLLATES)
def test_the_lengths_are_found_and_it_says_how(how):
    result = seqviz.measure(loader_of(COLLATES[how]))
    assert result.lengths == LENGTHS and result.padding == pytest.approx(true_share())
    assert how in str(result)


@pytest.mark.parametrize(
    "collate",
    [
        lambda rows: (pack_sequence(rows, enforce_sorted=False), classes(rows)),
        lambda rows: torch.nested.nested_tensor(rows),
        lambda rows: {
            "input_ids": torch.cat(rows)[None],
            "position_ids": torch.cat([torch.arange(len(row)) for row in rows])[None],
        },
        lambda rows: {
            "input_ids": torch.cat(rows)[None],
            "position_ids": torch.cat([torch.arange(len(row)) + 2 for row in rows])[None],
        },
        lambda rows: {
            "input_ids": torch.cat(rows)[None],
            "cu_seqlens": pad(lengths_of(rows).cumsum(0), (1, 0)),
        },
    ],
)
@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_batches_without_padding_are_left_as_they_are(collate):
    result = seqviz.measure(loader_of(collate))
    assert (result.lengths, result.padding) == (LENGTHS, 0) and "Keep this loader" in str(result)


def test_the_mask_of_sorted_batches_is_read_the_right_way_round():
    def collate(rows):
        return {"attention_mask": mask_of(sorted(rows, key=len, reverse=True)).T}

    assert sorted(seqviz.measure(loader_of(collate)).lengths) == sorted(LENGTHS)


def test_each_choice_of_a_sample_is_a_sequence():
    def collate(rows):
        ids = padded([choice for row in rows for choice in (row, row[1:])])
        ids = ids.unflatten(0, (-1, 2))
        return {"input_ids": ids, "attention_mask": ids != 0}

    assert seqviz.measure(loader_of(collate)).lengths == [n - k for n in LENGTHS for k in (0, 1)]


def test_batches_of_one_sequence():
    result = seqviz.measure(DataLoader(IDS))
    assert (result.lengths, result.padding) == (LENGTHS, 0)


def test_padding_to_a_fixed_width_is_counted_and_named():
    result = seqviz.measure(DataLoader([pad(row, (0, 128 - len(row))) for row in IDS], 8))
    assert result.padding == pytest.approx(true_share(128))
    assert f"as the figures below do, leaves {true_share():.1%}" in str(result)


def test_a_first_batch_without_padding_settles_nothing():
    batches = [[IDS[0], IDS[0] + 1], IDS[1:9]]
    assert seqviz.measure(padded(rows, 7) for rows in batches).lengths[2:] == LENGTHS[1:9]


def test_a_mask_of_ones_over_padding_is_no_all_clear():
    def collate(rows):
        return {"input_ids": padded(rows), "attention_mask": torch.ones_like(padded(rows))}

    assert "the values look padded" in str(seqviz.measure(loader_of(collate)))


@pytest.mark.parametrize(("hidden", "is_warned"), [(0, True), (1, False)])
def test_a_mask_made_with_the_wrong_pad_id_gets_a_warning(hidden, is_warned):
    def as_roberta(rows):
        ids = padded([pad(row, (1, 0)) for row in rows], 1)
        return {"input_ids": ids, "attention_mask": (ids != hidden).long()}

    assert ("look more padded" in str(seqviz.measure(loader_of(as_roberta)))) == is_warned


def test_longformers_global_mask_is_not_taken_for_lengths():
    def collate(rows):
        first = mask_of(rows).cumsum(dim=1).eq(1).long()
        return {"input_ids": padded(rows), "global_attention_mask": first}

    assert seqviz.measure(loader_of(collate)).lengths == LENGTHS


@pytest.mark.parametrize("workers", [0, 1])
def test_the_printed_calls_give_the_printed_figures(workers):
    state = torch.get_rng_state()
    result = seqviz.measure(loader_of(pad_sequence, shuffle=True, num_workers=workers))
    assert torch.equal(state, torch.get_rng_state()) and result.lengths == LENGTHS
    rows = re.findall(r"([\d.]+%) +-?\d+% +(\d+) +(seqviz\..*)", str(result))
    assert len(rows) == 5
    for share, batches, call in rows[:4]:
        plan = eval(call, {"seqviz": seqviz, "lengths": result.lengths})
        again = seqviz.measure(DataLoader(IDS, batch_sampler=plan, collate_fn=padded))
        assert (f"{again.padding:.1%}", len(plan)) == (share, int(batches))
        assert again.lengths == LENGTHS


@pytest.mark.parametrize(
    ("loader", "batches"),
    [
        (loader_of(lambda rows: padded(sorted(rows, key=len, reverse=True))), None),
        (loader_of(padded, drop_last=True), None),
        (loader_of(padded), 2),
    ],
)
def test_lengths_that_plan_batches_cannot_take_are_said_to_be_so(loader, batches):
    result = seqviz.measure(loader, batches=batches)
    came = [n for batch in loader for n in (batch != 0).sum(dim=1).tolist()]
    assert result.lengths == came[: batches and 8 * batches]
    assert "only in the order in which they came" in str(result)


def test_a_collate_that_sorts_by_something_else_is_noticed():
    def collate(rows):  # as by the length of a target
        return padded(sorted(rows, key=lambda row: int(row[0])))

    assert "only in the order in which they came" in str(seqviz.measure(loader_of(collate)))


def test_a_collate_that_crops_at_random_is_not_taken_to_sort():
    def collate(rows):
        return padded([row[int(torch.randint(2, ())) :] for row in rows])

    assert "they are in the data set's order" in str(seqviz.measure(loader_of(collate)))


def test_an_endless_stream_is_read_without_keeping_a_batch(monkeypatch):
    made = []

    class Stream(IterableDataset):
        def __iter__(self):
            return (IDS[n % len(IDS)] for n in count())

    def collate(rows):
        assert not any(reference() is not None for reference in made[:-1])
        made.append(weakref.ref(batch := padded(rows)))
        return batch

    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    result = seqviz.measure(DataLoader(Stream(), 5, collate_fn=collate), batches=9)
    assert result.lengths == LENGTHS and "Only the first batches" in str(result)
    assert "batch 9 of 9" in terminal.getvalue() and made[-1]() is None


def test_a_notebook_shows_the_picture_and_keys_as_text():
    page = seqviz.measure(loader_of(lambda rows: {"<i>": padded(rows)}))._repr_html_()
    assert "<script" in page and "global maximum" in page and "<i>" not in page.split("<script")[0]


def seeded(make, *arguments):
    return DataLoader(make(*arguments, generator=torch.Generator().manual_seed(0)), 8)


NOISE = torch.rand(64, 100, generator=torch.Generator().manual_seed(0))
WORD_COUNTS = (torch.arange(1, 101) ** -1.5 > NOISE).float()


@pytest.mark.parametrize(
    ("loader", "options", "cause"),
    [
        (DataLoader(WORD_COUNTS, 8), {}, "cannot be told"),
        (DataLoader(pad(NOISE, (0, 3)), 8), {}, "cannot be told"),
        (DataLoader(torch.cat([NOISE[:, :9], NOISE[:, 9:10].round()], 1), 8), {}, "cannot be told"),
        (DataLoader([(row, 99 + n % 2) for n, row in enumerate(NOISE)]), {}, "cannot be told"),
        (seeded(torch.randn, (64, 30, 4)), {}, r"cannot be told.*batch: \(8, 30, 4\)"),
        (seeded(torch.randint, 4, (64, 30)), {}, "cannot be told"),
        (seeded(torch.randint, 2, (64, 30)), {}, "cannot be told"),
        (seeded(torch.randint, 30, (64, 30)), {}, "cannot be told"),
        (DataLoader(pad(torch.arange(1.0, 65).view(16, 4), (3, 3)), 8), {}, "cannot be told"),
        (DataLoader(["a", "b"], 2), {}, "no tensor with a batch axis"),
        (loader_of(list), {}, "no tensor with a batch axis"),
        (DataLoader([]), {}, "gave no batch"),
        ({"input_ids": padded(IDS)}, {}, "not dict. To see one batch"),
        (loader_of(padded), {"batches": 0}, "batches must be a whole number"),
    ],
)
def test_refusals_name_the_cause(loader, options, cause):
    with pytest.raises(seqviz.InputError, match=cause):
        seqviz.measure(loader, **options)
