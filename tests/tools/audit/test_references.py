"""A reference with the batch's own fault would pass anything."""

import pytest
import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

import seqviz
from tests.tools.audit import zoo

SAMPLES = zoo.samples_of(3, 1, 6, 4)
PARTS, _ = zoo.build(zoo.LEAKY["total"])


def widened(samples, width=12, side="right"):
    return pad_sequence([*samples, torch.ones(width).long()], True, 0, side)[:-1]


def pooled(input_ids, attention_mask=None, words=None):
    return PARTS.embed(input_ids).mean(1)


def masked(input_ids, attention_mask):
    return zoo.masked_mean(PARTS.embed(input_ids), attention_mask)


def unpadded(samples):
    return {"input_ids": samples[0][None]}


def kinds(report):
    return [(leak.operation, leak.rows) for leak in report.leaks]


@pytest.mark.parametrize("side", ["right", "left"])
def test_a_fixed_width_is_trimmed_to_its_mask(side):
    def collate(samples):
        ids = widened(samples, side=side)
        return {"input_ids": ids, "attention_mask": (ids != 0).long()}

    assert kinds(seqviz.audit(pooled, SAMPLES, collate_fn=collate)) == [("mean", [0, 1, 2, 3])]
    report = seqviz.audit(masked, SAMPLES, collate_fn=collate)
    assert report.ok and "lengths 1 to 6 in a width of 12" in str(report).splitlines()[-1]


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("has_other", [False, True])
def test_a_fixed_width_without_a_mask_needs_alone(has_other, side):
    def collate(samples):
        other = {"words": pad_sequence(samples, True)} if has_other else {}
        return {"input_ids": widened(samples, side=side)} | other

    with pytest.raises(seqviz.InputError, match="as alone one that does not pad"):
        seqviz.audit(pooled, SAMPLES, collate_fn=collate)
    report = seqviz.audit(pooled, SAMPLES, collate_fn=collate, alone=unpadded)
    assert kinds(report) == [("mean", [0, 1, 2, 3])]


@pytest.mark.parametrize("lengths", [(3, 3, 3, 3), (3, 12, 12, 12)])
def test_a_fixed_width_shows_when_its_rows_are_alike_or_mostly_full(lengths):
    def collate(pairs):
        fixed, words = zip(*pairs, strict=True)
        return {"input_ids": widened(fixed), "words": pad_sequence(words, True)}

    pairs = list(zip(zoo.samples_of(*lengths), SAMPLES, strict=True))
    with pytest.raises(seqviz.InputError, match="alone"):
        seqviz.audit(pooled, pairs, collate_fn=collate)


def test_a_sound_model_with_one_fixed_width_stays_ok():
    def collate(samples):
        return widened(samples), pad_sequence(samples, True)

    def model(fixed, ids):
        return zoo.masked_mean(PARTS.embed(fixed), fixed != 0) + PARTS.zeroed(ids).sum(1)

    assert seqviz.audit(model, SAMPLES, collate_fn=collate).ok


def test_widths_rounded_up_do_not_hide_a_leak_at_the_edge():
    def collate(samples):
        return widened(samples, -(-(max(map(len, samples)) + 1) // 8) * 8)

    def model(ids):
        return PARTS.conv1(PARTS.embed(ids).mT) * (ids != 0)[:, None]

    with pytest.raises(seqviz.InputError, match="alone"):
        seqviz.audit(model, zoo.samples_of(3, 12, 5), collate_fn=collate)


def test_a_function_that_pads_to_a_fixed_width_is_refused():
    def model(samples):
        shifted = [sample + 0 for sample in samples]
        return pooled(torch.stack([F.pad(each, (0, 12 - len(each))) for each in shifted]))

    with pytest.raises(seqviz.InputError, match="alone"):
        seqviz.audit(model, SAMPLES)


def test_unused_classes_of_one_hot_steps_are_not_taken_for_padding():
    samples = [F.one_hot(sample % 3, 8).float() for sample in SAMPLES]
    assert seqviz.audit(PARTS.head, samples, collate_fn=lambda xs: pad_sequence(xs, True)).ok


def test_rows_of_labels_are_not_taken_for_padding():
    def collate(samples):
        classes = torch.tensor([len(sample) for sample in samples])
        return pad_sequence(samples, True), F.one_hot(classes, 8).float()

    def loss(ids, labels):
        return F.binary_cross_entropy_with_logits(masked(ids, ids != 0), labels)

    assert seqviz.audit(loss, SAMPLES, collate_fn=collate).ok


@pytest.mark.parametrize("keeps_apart", [False, True])
def test_rows_packed_beforehand_are_split_where_positions_restart(keeps_apart):
    def collate(rows):
        documents = [document for row in rows for document in row]
        positions = torch.cat([torch.arange(len(each)) for each in documents])
        return {"input_ids": torch.cat(documents)[None], "position_ids": positions[None]}

    def model(input_ids, position_ids):
        x, starts = PARTS.embed(input_ids), position_ids[0] == 0
        # Wrongly, only the items are kept apart: each of them starts with 19.
        block = (starts if keeps_apart else starts & (input_ids[0] == 19)).cumsum(0)
        return F.scaled_dot_product_attention(x, x, x, block[:, None] == block)

    one, two, three = (each.clamp(max=18) for each in zoo.samples_of(3, 4, 2))
    rows = [[torch.tensor([19, 1]), one, two], [torch.tensor([19, 2, 5, 7, 3])], [19 + 0 * three]]
    report = seqviz.audit(model, rows, collate_fn=collate)
    assert kinds(report) == [("scaled_dot_product_attention", [0])] * (not keeps_apart)
    assert "Each of their 5 sequences was run alone" in str(report)


def test_a_sequence_that_comes_twice_in_a_row_is_not_taken_for_its_copy():
    def collate(rows):
        positions = [torch.arange(len(row)).repeat(2) for row in rows]
        ids = pad_sequence([row.repeat(2) for row in rows], True)
        return {"input_ids": ids, "position_ids": pad_sequence(positions, True)}

    def model(input_ids, position_ids):
        return PARTS.embed(input_ids).cumsum(1)

    report = seqviz.audit(model, zoo.samples_of(3, 5), collate_fn=collate)
    assert kinds(report) == [("cumsum", [0, 1])]


def test_a_collate_that_masks_tokens_at_random_is_run_once():
    def collate(samples):
        ids = pad_sequence(samples, True)
        noisy = ids.masked_fill((torch.rand(ids.shape) < 0.5) & (ids != 0), 19)
        return {"input_ids": noisy, "attention_mask": (ids != 0).long()}

    assert seqviz.audit(masked, SAMPLES, collate_fn=collate).ok
    assert kinds(seqviz.audit(pooled, SAMPLES, collate_fn=collate)) == [("mean", [0, 1, 3])]


FRAMES = [torch.randn(n, 4, generator=torch.Generator().manual_seed(n)) for n in (5, 9, 3)]


def test_samples_that_are_cropped_need_no_padding():
    assert seqviz.audit(lambda xs: torch.stack([x[-3:].mean() for x in xs]), FRAMES).ok


def test_a_leak_between_rows_shows_on_equal_lengths():
    report = seqviz.audit(lambda x: x - x.mean(0), [x[:3] for x in FRAMES], collate_fn=torch.stack)
    assert [(leak.operation, leak.kind) for leak in report.leaks] == [("mean", "across")]
