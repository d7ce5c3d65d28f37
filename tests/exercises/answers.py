"""Answers as students write them. Each wrong one comes with words that its result must have."""

from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import PackedSequence, pad_sequence


def pad_by_loop(sequences, padding_value, dtype=None):
    size = len(sequences), max(len(s) for s in sequences)
    out = torch.full(size, padding_value, dtype=dtype or sequences[0].dtype)
    for i, s in enumerate(sequences):
        out[i, : len(s)] = s
    return out


def pad_by_lists(seqs, value):
    longest = max(map(len, seqs))
    return torch.tensor([s.tolist() + [value] * (longest - len(s)) for s in seqs])


def pad_each(seqs, value, steps=None, left=False):
    spare = [(steps or max(map(len, seqs))) - len(s) for s in seqs]
    sides = [(n, 0) if left else (0, n) for n in spare]
    return torch.stack([F.pad(s, side, value=value) for s, side in zip(seqs, sides, strict=True)])


def mask_by_loop(lengths, steps):
    out = torch.zeros(len(lengths), steps, dtype=torch.bool)
    for i, n in enumerate(lengths):
        out[i, :n] = True
    return out


def gathered(output, steps):
    return output.gather(1, steps.view(-1, 1, 1).expand(-1, 1, output.size(2)))


def pack_by_loops(padded, lengths, order=None, by_rows=False):
    if order is None:
        order = sorted(range(len(lengths)), key=lambda b: -lengths[b])
    places = [(b, t) for t in range(max(lengths)) for b in order if t < lengths[b]]
    if by_rows:
        places = [(b, t) for b in order for t in range(lengths[b])]
    sizes = [sum(1 for n in lengths if n > t) for t in range(max(lengths))]
    data = torch.stack([padded[place] for place in places])
    return PackedSequence(data, torch.tensor(sizes), torch.tensor(order))


def pack_with_ties_reversed(padded, lengths, trims=True):
    order = lengths.argsort(stable=True).flip(0)
    real = torch.arange(padded.size(1))[:, None] < lengths[order]
    sizes = real.sum(1)
    sizes = sizes[sizes > 0] if trims else sizes
    return PackedSequence(padded[order].T[real], sizes, order, order.argsort())


def pack_without_indices_if_sorted(padded, lengths):
    packed = pack_by_loops(padded, lengths)
    return packed if (lengths.diff() > 0).any() else PackedSequence(packed.data, packed.batch_sizes)


def pack_by_two_sorts(padded, lengths):
    ties_reversed = pack_with_ties_reversed(padded, lengths)
    return pack_by_loops(padded, lengths)._replace(data=ties_reversed.data)


def pack_with_swapped_indices(padded, lengths):
    data, sizes, order, inverse = pack_by_loops(padded, lengths)
    return PackedSequence(data, sizes, inverse, order)


def unpack_by_mask(packed, rows="unsorted_indices", lengths="unsorted_indices"):
    real = torch.arange(packed.batch_sizes[0]) < packed.batch_sizes[:, None]
    out = packed.data.new_zeros(real.shape).masked_scatter(real, packed.data).T
    return out[getattr(packed, rows, ...)], real.sum(0)[getattr(packed, lengths, ...)]


def unpack_by_lists(packed):
    rows, tokens = [[] for _ in packed.sorted_indices], iter(packed.data)
    for size in packed.batch_sizes:
        for i in range(size):
            rows[packed.sorted_indices[i]].append(next(tokens))
    return [pad_sequence(list(map(torch.stack, rows)), True), torch.LongTensor([*map(len, rows)])]


def unpack_as_rows(packed):
    lengths = unpack_by_mask(packed)[1]
    return pad_sequence(packed.data.split(lengths.tolist()), batch_first=True), lengths


def unpack_counting_zeros(packed):
    padded = unpack_by_mask(packed)[0]
    return padded, (padded != 0).sum(1)


def each_row(reduce, right_only=False):
    def answer(x, mask):
        rows = zip(x, mask, strict=True)
        return torch.stack([reduce(row[: m.sum()] if right_only else row[m]) for row, m in rows])

    return answer


def mean_in_numpy(x, mask):
    hidden = np.broadcast_to(~mask.numpy()[..., None], x.shape)
    return torch.tensor(np.ma.array(x.numpy(), mask=hidden).mean(1).data, dtype=torch.float64)


def softmax_by_hand(scores, mask):
    out = torch.zeros_like(scores)
    for b in range(len(scores)):
        e = (scores[b, mask[b]] - scores[b, mask[b]].max()).exp()
        out[b, mask[b]] = e / e.sum()
    return out


def blocks_cell_by_cell(cu_seqlens):
    n = cu_seqlens[-1].item()
    bounds, out = cu_seqlens.tolist(), [[False] * n for _ in range(n)]
    for i in range(n):
        for j in range(n):
            for k in range(len(bounds) - 1):
                if bounds[k] <= j <= i < bounds[k + 1]:
                    out[i][j] = True
    return torch.tensor(out)


def full_blocks(cu_seqlens):
    out = torch.zeros(cu_seqlens[-1], cu_seqlens[-1], dtype=torch.bool)
    for start, end in pairwise(cu_seqlens):
        out[start:end, start:end] = True
    return out


def collate(items, batch_first=True, lengths=None):
    xs, ys = zip(*items, strict=True)
    padded = pad_sequence(xs, batch_first=batch_first)
    return padded, lengths(padded) if lengths else torch.tensor([*map(len, xs)]), torch.tensor(ys)


def collate_sorting_in_place(batch):
    batch.sort(key=lambda item: len(item[0]), reverse=True)
    return collate(batch)


def collate_leaving_labels(items):
    labels = collate(items)[2]
    return *collate_sorting_in_place(items)[:2], labels


def filled(x, mask, value):
    return x.masked_fill(~mask.unsqueeze(-1), value)


RIGHT = {
    "pad": [pad_by_loop, pad_by_lists, pad_each],
    "mask": [
        mask_by_loop,
        lambda lengths, steps: lengths.unsqueeze(1) > torch.arange(steps).unsqueeze(0),
        lambda n, steps: F.one_hot(n, steps + 1).cumsum(1)[:, :-1] == 0,
    ],
    "last_state": [
        lambda output, lengths: gathered(output, lengths - 1).squeeze(1),
        lambda o, n: torch.stack([o[b, n[b] - 1] for b in range(len(n))]),
    ],
    "batch_sizes": [
        lambda lengths: torch.tensor([sum(n > t for n in lengths) for t in range(max(lengths))]),
        lambda lengths: lengths.bincount()[1:].flip(0).cumsum(0).flip(0),
    ],
    "pack": [pack_by_loops, pack_with_ties_reversed, pack_without_indices_if_sorted],
    "unpack": [unpack_by_mask, unpack_by_lists],
    "masked_mean": [
        each_row(lambda row: row.mean(0)),
        mean_in_numpy,
        lambda x, m: filled(x, m, torch.nan).nanmean(1),
        lambda x, m: filled(x, m, 0).sum(1) / (m.sum(1, keepdim=True) + 1e-6),
        lambda x, m: torch.einsum("btf,bt->bf", x, F.normalize(m.float(), p=1)),
    ],
    "masked_max": [
        each_row(lambda row: row.max(0)[0]),
        lambda x, m: filled(x, m, -1e9).max(1).values,
        lambda x, m: (x - 1e4 * ~m[..., None]).amax(1),
        lambda x, m: torch.where(m[..., None], x, x.min()).amax(1),
    ],
    "masked_softmax": [
        softmax_by_hand,
        lambda s, m: F.softmax(s + (1 - m.float()) * -10000.0, dim=-1),
        lambda s, m: (s + m.log()).log_softmax(1).exp(),
    ],
    "position_ids": [
        lambda mask: (mask.long().cumsum(-1) - 1).masked_fill(mask == 0, 1),
        lambda mask: mask.cumsum(1) - mask.long(),
    ],
    "block_mask": [blocks_cell_by_cell, lambda cu: full_blocks(cu).tril()],
    "collate": [collate, collate_sorting_in_place, lambda items: list(collate(items[::-1]))],
}

WRONG = {
    "pad": [
        ("You fill with 0", lambda s, v: pad_each(s, 0)),
        ("on the left", lambda s, v: pad_each(s, v, left=True)),
        ("batch comes first", lambda s, v: pad_each(s, v).T),
        ("cut off", lambda s, v: pad_each(s, v, len(s[0]))),
        ("You sorted", lambda s, v: pad_each(sorted(s, key=len)[::-1], v)),
        ("make floats", lambda s, v: pad_by_loop(s, v, torch.float32)),
        ("should be torch.float32", lambda s, v: pad_by_loop(s, v, torch.int64)),
        ("dtype torch.float64", lambda s, v: torch.tensor(np.array(pad_each(s, v).tolist()))),
    ],
    "mask": [
        ("not <=", lambda n, steps: torch.arange(steps) <= n[:, None]),
        ("inverted", lambda n, steps: torch.arange(steps) >= n[:, None]),
        ("steps wide", lambda n, steps: mask_by_loop(n, max(n))),
        ("batch comes first", lambda n, steps: torch.arange(steps)[:, None] < n),
        ("should be torch.bool", lambda n, steps: mask_by_loop(n, steps).long()),
        ("RuntimeError", lambda n, steps: torch.arange(steps) < n),
    ],
    "last_state": [
        ("same column", lambda o, n: o[:, -1, :]),
        ("one past the end", lambda o, n: gathered(o, n).squeeze(1)),
        ("one past the end", lambda o, n: gathered(o, n.clamp(max=o.size(1) - 1))[:, 0]),
        ("Pair each row", lambda o, n: o[:, n - 1, :]),
        ("first axis for time", lambda o, n: o[n - 1, range(len(n))]),
        ("every axis of size 1", lambda o, n: gathered(o, n - 1).squeeze()),
        ("Row 0 gives", lambda o, n: gathered(o, (o[..., 0] != 0).sum(1).clamp(1) - 1)[:, 0]),
    ],
    "batch_sizes": [
        ("Those are the lengths", lambda n: torch.tensor(sorted(n.tolist(), reverse=True))),
        ("not >=", lambda n: torch.stack([(n >= t).sum() for t in range(max(n))])),
        ("not sorted", lambda n: torch.stack([(n > t).sum() for t in range(n[0])])),
        ("that end at", lambda n: torch.stack([(n == t + 1).sum() for t in range(max(n))])),
        ("type list", lambda n: [int((n > t).sum()) for t in range(max(n))]),
        ("result[0] is", lambda n: torch.stack([(n.unique() > t).sum() for t in range(max(n))])),
    ],
    "pack": [
        ("end to end", lambda p, n: pack_by_loops(p, n, by_rows=True)),
        ("without sorting", lambda p, n: pack_by_loops(p, n, list(range(len(n))))),
        ("left out sorted_indices", lambda p, n: PackedSequence(*pack_by_loops(p, n)[:2])),
        ("its inverse", pack_with_swapped_indices),
        ("gets no entry", lambda p, n: pack_with_ties_reversed(p, n, trims=False)),
        ("data[", pack_by_two_sorts),
        ("data is of type list", lambda p, n: pack_by_loops(p, n)._replace(data=p.tolist())),
        ("type list", lambda p, n: pack_by_loops(p, n)._replace(batch_sizes=n.tolist())),
        ("data has shape ()", lambda p, n: PackedSequence(p.sum(), n)),
        ("be a PackedSequence", lambda p, n: pack_by_loops(p, n).data),
    ],
    "unpack": [
        ("rows are still sorted", lambda p: unpack_by_mask(p, "", "")),
        ("a second time", lambda p: unpack_by_mask(p, "sorted_indices", "sorted_indices")),
        ("holds columns", unpack_as_rows),
        ("batch comes first", lambda p: (unpack_by_mask(p)[0].T, unpack_by_mask(p)[1])),
        ("batch comes first", lambda p: (unpack_by_mask(p, "")[0].T, unpack_by_mask(p)[1])),
        ("lengths are still sorted", lambda p: unpack_by_mask(p, lengths="")),
        ("real token", unpack_counting_zeros),
        ("return padded, lengths", lambda p: unpack_by_mask(p)[0]),
    ],
    "masked_mean": [
        ("divided by T", lambda x, m: x.mean(1)),
        ("divided by T", lambda x, m: filled(x, m, 0).mean(1)),
        ("not always 0", lambda x, m: x.sum(1) / m.sum(1).unsqueeze(1)),
        ("whole batch", lambda x, m: filled(x, m, 0).sum(1) / m.sum()),
        ("Make them (B, 1)", lambda x, m: filled(x, m, 0).sum(1) / m.sum(1)),
        ("divided by T", lambda x, m: x.double().mean(1)),
        ("dtype torch.float16", each_row(lambda row: row.mean(0).half())),
        ("That is the sum", each_row(lambda row: row.sum(0))),
        ("kept the padding", lambda x, m: filled(x, ~m, 0).sum(1) / m.sum(1, keepdim=True)),
        ("on the left", each_row(lambda row: row.mean(0), right_only=True)),
        ("should give", lambda x, m: filled(x, m, 0).sum(1) / (filled(x, m, 0) != 0).sum(1)),
        ("should give", lambda x, m: filled(x, m, 0).sum(1) // m.sum(1, keepdim=True)),
        ("should give", each_row(lambda row: row.quantile(0.5, dim=0))),
    ],
    "masked_max": [
        ("takes part", lambda x, m: x.max(dim=1).values),
        ("padding to 0", lambda x, m: filled(x, m, 0).max(1)[0]),
        ("kept the padding", lambda x, m: filled(x, ~m, float("-inf")).amax(1)),
        ("on the left", each_row(lambda row: row.amax(0), right_only=True)),
        ("never below 0", each_row(lambda row: row.relu().amax(0))),
        ("not by a product", lambda x, m: (x - torch.inf * (1 - m.float())[..., None]).amax(1)),
        ("in the thousands", lambda x, m: filled(x, m, -999).amax(1)),
        ("Take .values", lambda x, m: filled(x, m, -1e9).max(1)),
        ("should give", each_row(lambda row: row[row[:, 0].argmax()])),
    ],
    "masked_softmax": [
        ("takes a share of", lambda s, m: F.softmax(s, dim=-1)),
        ("exp(0) is 1", lambda s, m: s.masked_fill(~m, 1e-9).softmax(1)),
        ("after the softmax", lambda s, m: s.softmax(1).masked_fill(~m, 0)),
        ("down the batch", lambda s, m: s.masked_fill(~m, -torch.inf).softmax(0)),
        ("kept the padding", lambda s, m: s.masked_fill(m, float("-inf")).softmax(1)),
        ("not by a product", lambda s, m: (s - (1 - m.float()) * torch.inf).softmax(1)),
        ("overflows", lambda s, m: s.exp() * m / (s.exp() * m).sum(1, keepdim=True)),
        ("it should be 0", lambda s, m: softmax_by_hand(s, m).where(m, s)),
        ("is 1e-09; it should be 0", lambda s, m: softmax_by_hand(s, m) + 1e-9),
        ("down the batch", lambda s, m: s.masked_fill(~m, -1e9).softmax(0)),
    ],
    "position_ids": [
        ("numbered the columns", lambda m: torch.arange(m.size(1)).repeat(len(m), 1) * m),
        ("start at 1", lambda m: m.cumsum(1) * m),
        ("negative position", lambda m: m.long().cumsum(-1) - 1),
        ("down the batch", lambda m: (m.cumsum(0) - 1).clamp(min=0)),
        ("should be torch.int64", lambda m: (m.float().cumsum(1) - 1).relu()),
    ],
    "block_mask": [
        ("plain causal", lambda cu: torch.ones(cu[-1], cu[-1]).tril().bool()),
        ("blocks are full", full_blocks),
        ("diagonal", lambda cu: full_blocks(cu).tril(-1)),
        ("transposed", lambda cu: full_blocks(cu).triu()),
        ("inverted", lambda cu: full_blocks(cu).tril() == 0),
    ],
    "collate": [
        ("batch_first=True", lambda items: collate(items, batch_first=False)),
        ("after padding", lambda i: collate(i, lengths=lambda p: torch.tensor([*map(len, p)]))),
        ("real token", lambda items: collate(items, lengths=lambda p: (p != 0).sum(1))),
        ("stayed behind", collate_leaving_labels),
        ("Return 3 tensors", lambda items: collate(items)[::2]),
        ("type tuple", lambda items: (*collate(items)[:2], tuple(y for _, y in items))),
    ],
}
