"""Models to audit. A leak's line ends in its kind, and `fixed` applies what the report advises."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

LEAKY, SOUND = {}, {}


def samples_of(*lengths):
    generator = torch.Generator().manual_seed(sum(lengths))
    return [torch.randint(1, 20, (n,), generator=generator) for n in lengths]


def pad(samples, side="right"):
    ids = pad_sequence(samples, True, 0, side)
    return ids, ids != 0


def pad_left(samples):
    return pad(samples, "left")


def leaky(collate=pad, training=False):
    return lambda forward: LEAKY.setdefault(forward.__name__, (forward, collate, training))


def sound(collate=pad, training=False):
    return lambda forward: SOUND.setdefault(forward.__name__, (forward, collate, training))


class Parts(nn.Module):
    def __init__(self, step, fixed=False, width=8):
        super().__init__()
        self.step, self.fixed = step, fixed
        self.embed = nn.Embedding(20, width)
        self.zeroed = nn.Embedding(20, width, padding_idx=0)
        self.places = nn.Embedding(32, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.both = nn.LSTM(width, width // 2, 2, batch_first=True, bidirectional=True, dropout=0.3)
        self.by_time = nn.GRU(width, width)
        self.cell = nn.GRUCell(width, width)
        self.conv1 = nn.Conv1d(width, width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, padding=1)
        self.attention = nn.MultiheadAttention(width, 2, batch_first=True, dropout=0.3)
        layer = nn.TransformerEncoderLayer(width, 2, 16, batch_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2)
        self.batch_norm = nn.BatchNorm1d(width)
        self.group_norm = nn.GroupNorm(2, width)
        self.norm = nn.LayerNorm(width)
        self.drop = nn.Dropout(0.5)
        self.head = nn.Linear(width, 20)

    def forward(self, ids, mask):
        return self.step(self, ids, mask)


def build(case, fixed=False, width=8):
    forward, collate, training = case
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return Parts(forward, fixed, width).train(training), collate


def packed(x, mask):
    return pack_padded_sequence(x, mask.sum(1), batch_first=True, enforce_sorted=False)


def run_packed(rnn, x, mask):
    return pad_packed_sequence(rnn(packed(x, mask))[0], batch_first=True)[0]


def masked_mean(x, mask):
    return (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


@leaky()
def final_state(m, ids, mask):
    x = m.embed(ids)
    _, (h, _) = m.lstm(packed(x, mask) if m.fixed else x)  # recurrence
    return m.head(h[-1])


@leaky(training=True)
def two_way_tagger(m, ids, mask):
    x = m.drop(m.embed(ids))
    h = run_packed(m.both, x, mask) if m.fixed else m.both(x)[0]  # recurrence
    return m.head(h)


@leaky()
def sum_after_two_ways(m, ids, mask):
    x = m.embed(ids)
    h = run_packed(m.both, x, mask) if m.fixed else m.both(x)[0]  # recurrence
    return h.sum(1)


@leaky()
def own_loop(m, ids, mask):
    x = m.embed(ids)
    h = torch.zeros_like(x[:, 0])
    for t in range(ids.shape[1]):
        new = m.cell(x[:, t], h)  # loop
        h = torch.where(mask[:, t, None], new, h) if m.fixed else new
    return m.head(h)


@leaky()
def two_convolutions(m, ids, mask):
    h = m.conv1(m.zeroed(ids).mT).relu_()
    if m.fixed:
        h = h * mask[:, None, :]
    return m.conv2(h).mT  # convolution


@leaky()
def three_in_a_row(m, ids, mask):
    h = m.conv1(m.zeroed(ids).mT).tanh()
    h = m.conv2(h * mask[:, None, :] if m.fixed else h).mT  # convolution
    h = run_packed(m.both, h, mask) if m.fixed else m.both(h)[0]  # recurrence
    return m.head(masked_mean(h, mask) if m.fixed else h.mean(1))  # mean


@leaky()
def maximum(m, ids, mask):
    x = m.zeroed(ids) - 3 * mask[..., None]
    if m.fixed:
        x = x.masked_fill(~mask[..., None], -torch.inf)
    return x.max(1).values  # max


@leaky()
def pooling_window(m, ids, mask):
    x = (m.zeroed(ids) - 3 * mask[..., None]).mT
    if m.fixed:
        x = x.masked_fill(~mask[:, None], -torch.inf)
    return F.max_pool1d(x, 3, 1, 1)  # window


@leaky()
def total(m, ids, mask):
    x = m.embed(ids)
    return (x * mask[..., None] if m.fixed else x).sum(1)  # sum


@leaky()
def padded_divisor(m, ids, mask):
    x = m.zeroed(ids).sum(1)
    return x / (mask.sum(1, keepdim=True) if m.fixed else ids.shape[1])  # length


@leaky()
def attention_pooling(m, ids, mask):
    x = m.embed(ids)
    scores = m.head(x)[..., 0]
    if m.fixed:
        scores = scores.masked_fill(~mask, -torch.inf)
    weights = scores.softmax(1)  # softmax
    return (weights[..., None] * x).sum(1)


@leaky()
def own_attention(m, ids, mask):
    x = m.embed(ids)
    scores = x @ x.mT / 8
    scores = scores.masked_fill(~mask[:, None], -1e9) if m.fixed else scores * mask[:, None]
    return scores.softmax(-1) @ x  # softmax


@leaky(training=True)
def unmasked_attention(m, ids, mask):
    x = m.embed(ids)
    return m.attention(x, x, x, key_padding_mask=~mask if m.fixed else None)[0]  # attention


@leaky()
def unmasked_encoder(m, ids, mask):
    hidden = ~mask if m.fixed else None
    return m.encoder(m.embed(ids), src_key_padding_mask=hidden)  # attention attention


@leaky()
def group_norm(m, ids, mask):
    x = m.embed(ids)
    if m.fixed:
        rows = [m.group_norm(row[real].T[None])[0].T for row, real in zip(x, mask, strict=True)]
        return pad_sequence(rows, batch_first=True)
    return m.group_norm(x.mT).mT  # normalisation


@leaky(training=True)
def batch_norm(m, ids, mask):
    x = m.zeroed(ids)
    if not m.fixed:
        return m.batch_norm(x.mT).mT  # batch_norm
    y = torch.zeros_like(x)
    y[mask] = m.batch_norm(x[mask])
    return y


@leaky(pad_left)
def shifted_positions(m, ids, mask):
    at = (mask.cumsum(1) - 1).clamp(min=0) if m.fixed else torch.arange(ids.shape[1])
    return m.embed(ids) + m.places(at)  # positions


@leaky(pad_left)
def shifted_table(m, ids, mask):
    table = m.places.weight.sin()
    at = table[(mask.cumsum(1) - 1).clamp(min=0)] if m.fixed else table[: ids.shape[1]]
    return m.embed(ids) + at  # positions


@leaky()
def last_column(m, ids, mask):
    h = m.lstm(m.embed(ids))[0]
    return m.head(h[torch.arange(len(h)), mask.sum(1) - 1] if m.fixed else h[:, -1])  # indexing


@leaky()
def viewed_states(m, ids, mask):
    h = m.both(packed(m.embed(ids), mask))[1][0]
    return (h.transpose(0, 1) if m.fixed else h).reshape(len(ids), -1)  # reshaping


@leaky()
def wrong_dim(m, ids, mask):
    return m.head(masked_mean(m.embed(ids), mask)).softmax(int(m.fixed))  # across


@leaky()
def forgotten_batch_first(m, ids, mask):
    x = m.embed(ids)
    return m.by_time(x.transpose(0, 1) if m.fixed else x)[0]  # batch_first


@leaky()
def never_unsorted(m, ids, mask):
    lengths, order = mask.sum(1).sort(descending=True)
    x = m.embed(ids)[order]  # order
    h = m.lstm(pack_padded_sequence(x, lengths, batch_first=True))[1][0][0]
    return h[order.argsort()] if m.fixed else h


@leaky()
def loss_on_padding(m, ids, mask):
    labels = ids.masked_fill(~mask, -100) if m.fixed else ids
    return F.cross_entropy(m.head(m.embed(ids)).mT, labels)  # loss


@leaky()
def masked_loss_padded_divisor(m, ids, mask):
    each = F.cross_entropy(m.head(m.embed(ids)).mT, ids, reduction="none") * mask
    return (each[mask] if m.fixed else each).mean()  # loss


@leaky()
def accuracy_on_padding(m, ids, mask):
    is_right = (ids % 2 == 0).float()
    return (is_right[mask] if m.fixed else is_right).mean().item()  # loss


@leaky()
def leak_under_a_loss(m, ids, mask):
    x = m.embed(ids)
    h = run_packed(m.both, x, mask) if m.fixed else m.both(x)[0]  # recurrence
    return {"loss": F.cross_entropy(m.head(h).flatten(0, 1), ids.flatten(), ignore_index=0)}


@leaky()
def inverted_mask(m, ids, mask):
    x = m.embed(ids)
    return m.attention(x, x, x, key_padding_mask=~mask if m.fixed else mask)[0]  # attention


@leaky()
def nan_times_zero(m, ids, mask):
    x = m.embed(ids)
    pairs = mask[:, None] & mask[..., None]
    h = (x @ x.mT).masked_fill(~pairs, -torch.inf).softmax(-1) @ x
    h = h.masked_fill(~mask[..., None], 0) if m.fixed else h * mask[..., None]
    return h.sum(1)  # nan


@leaky()
def lists_of_numbers(m, ids, mask):
    x = m.embed(ids)
    return (masked_mean(x, mask) if m.fixed else x.mean(1)).tolist()  # mean


@leaky()
def written_in_place(m, ids, mask):
    x = m.embed(ids)
    out = torch.zeros(len(x), 2, x.shape[2])
    out[:, 0] = masked_mean(x, mask) if m.fixed else x.mean(1)  # mean
    out[:, 1] = x[:, 0]
    x.zero_()
    return out.mul_(2)


@sound()
def one_way_tagger(m, ids, mask):
    return m.head(m.lstm(m.embed(ids))[0])


@sound(training=True)
def packed_with_dropout(m, ids, mask):
    return m.both(packed(m.drop(m.embed(ids)), mask))


@sound()
def differs_then_heals(m, ids, mask):
    return m.zeroed(ids).mean(1) * ids.shape[1] / mask.sum(1, keepdim=True)


@sound()
def softmax_renormalised(m, ids, mask):
    x = m.embed(ids)
    weights = x[..., 0].softmax(1) * mask
    return (weights / weights.sum(1, keepdim=True))[:, None].bmm(x).squeeze()


@sound()
def sorted_and_unsorted(m, ids, mask):
    lengths, order = mask.sum(1).sort(descending=True)
    h = m.lstm(pack_padded_sequence(m.embed(ids[order]), lengths, batch_first=True))[1][0][0]
    return torch.zeros_like(h).index_copy_(0, order, h)


@sound()
def sorted_with_its_indices(m, ids, mask):
    _, order = mask.sum(1).sort(descending=True)
    return m.embed(ids[order]), order


@sound()
def row_by_row(m, ids, mask):
    return [m.both(m.embed(row[real]))[0] for row, real in zip(ids, mask, strict=True)]


@sound()
def real_tokens_only(m, ids, mask):
    return m.head(m.embed(ids)[mask])


@sound()
def flattened(m, ids, mask):
    return m.head(m.embed(ids)).flatten(0, 1)


@sound()
def time_major(m, ids, mask):
    return m.by_time(m.embed(ids.T))[0]


@sound()
def fused_encoder(m, ids, mask):
    return masked_mean(m.encoder(m.embed(ids), src_key_padding_mask=~mask), mask)


@sound()
def attention_weights(m, ids, mask):
    x = m.embed(ids)
    return m.attention(x, x, x, key_padding_mask=~mask, average_attn_weights=False)


@sound()
def causal_without_a_mask(m, ids, mask):
    x = m.embed(ids)
    return F.scaled_dot_product_attention(x, x, x, is_causal=True)


@sound()
def strided(m, ids, mask):
    return F.conv1d(m.zeroed(ids).mT, m.conv1.weight, stride=2, padding=1)


@sound(training=True)
def batch_norm_after_pooling(m, ids, mask):
    return m.batch_norm(masked_mean(m.embed(ids), mask))


@sound()
def batch_norm_in_eval(m, ids, mask):
    return m.batch_norm(m.embed(ids).mT)


@sound(pad_left)
def last_column_padded_left(m, ids, mask):
    return m.head(m.embed(ids))[:, -1].argmax(-1)


@sound()
def losses(m, ids, mask):
    each = F.cross_entropy(m.head(m.embed(ids)).mT, ids, reduction="none") * mask
    by_token = each.sum() / mask.sum()
    return by_token, by_token.exp(), each.sum(), (each.sum(1) / mask.sum(1)).mean()


@sound()
def loss_with_a_penalty(m, ids, mask):
    loss = F.cross_entropy(m.head(m.embed(ids)).mT, ids, ignore_index=0)
    return (loss + m.head.weight.square().sum() + masked_mean(m.embed(ids), mask).mean()).item()


@sound()
def half_precision(m, ids, mask):
    with torch.autocast("cpu", torch.bfloat16):
        x = m.embed(ids)
        return m.head(m.attention(x, x, x, key_padding_mask=~mask)[0]).float()


@sound(training=True)
def noise_in_training(m, ids, mask):
    x = m.embed(ids)
    return x + torch.randn_like(x) if m.training else x


@sound()
def backward_loop(m, ids, mask):
    x, states = m.embed(ids), []
    h = torch.zeros_like(x[:, 0])
    for t in reversed(range(ids.shape[1])):
        h = m.cell(x[:, t], h) * mask[:, t, None]
        states.insert(0, h)
    return states
