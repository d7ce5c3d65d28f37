"""Each cause of an error, really made in several ways, and then mended as its fix says."""

import linecache
import traceback
from itertools import count

import pytest

SETUP = """
import numpy as np, torch, torch.nn.functional as F
from torch import nn, ones, zeros
from torch.nn.utils.rnn import *
from torch.nn.utils.rnn import pack_padded_sequence as pack
from torch.utils.data import DataLoader, default_collate

B, T, H, classes, heads = 3, 5, 4, 6, 2
x = padded = ones(B, T, 2)
lengths, unsorted = torch.tensor([5, 2, 1]), [2, 1, 5]
packed, shuffled = pack(x, lengths, True), pack(x, unsorted, True, False)
short, overlong = pack(x, [3, 2, 1], True), pack(x, [9, 9, 1], True)
ids = targets = attention_mask = ones(B, T).long()
mask = torch.arange(T) < lengths[:, None]
sequences = [ones(3), ones(2)]
batch = [(s, 0) for s in sequences]
logits, q, h0, c0 = ones(B, T, classes), ones(B, heads, T, H), zeros(1, B, H), zeros(1, B, H)
rnn, gru, lstm = (cell(2, H, batch_first=True) for cell in (nn.RNN, nn.GRU, nn.LSTM))
attend = nn.MultiheadAttention(2, heads, batch_first=True)
encoder = nn.TransformerEncoderLayer(2, heads, H, batch_first=True)
fused = torch.no_grad()(nn.TransformerEncoderLayer(2, heads, H, batch_first=True).eval())
embedding = wpe = nn.Embedding(4, 2)
nested = torch.nested.nested_tensor(sequences)
log_probs, two = ones(B, T, classes), torch.tensor([2, 2, 2])
"""
_files = count()


def run(code, names):
    """From a named file, so that a traceback shows its lines."""
    file = f"/home/me/pytorch/train_{next(_files)}.py"
    linecache.cache[file] = (len(code), None, code.splitlines(True), file)
    exec(compile(code, file, "exec"), dict(names))


def failure(code, names):
    """The traceback, and the message alone."""
    with pytest.raises(Exception) as caught:
        run(code, names)
    error = caught.value
    return "".join(traceback.format_exception(error)), f"{type(error).__name__}: {error}"


def each_cell(code):
    """For every recurrent module, where `state(…)` is an initial state of that shape."""
    return [
        f"cell = {name}; state = lambda *shape: {state}\n{code}"
        for name, state in [
            ("rnn", "zeros(shape)"),
            ("gru", "zeros(shape)"),
            ("lstm", "(zeros(shape),) * 2"),
        ]
    ]


# cause → (the mended code, the mistakes). A leading "?" marks a mistake whose traceback also fits
# other causes.
MADE = {
    "stacked_lengths": (
        "next(iter(DataLoader(sequences, 2, collate_fn=pad_sequence)))",
        "default_collate(sequences)",
        "default_collate([[1], [1, 2]])",
        "torch.stack([ones(2, 4), ones(3, 4)])",
        "next(iter(DataLoader(sequences, 2, num_workers=1)))",
        "next(iter(DataLoader(sequences[::-1], 2, num_workers=1)))",
    ),
    "time_not_first": (
        "sequences = [ones(4, 2), ones(4, 3)]\n"
        "pad_sequence([s.movedim(-1, 0) for s in sequences], batch_first=True)",
        "default_collate([ones(4, 2), ones(4, 3)])",
        "pad_sequence([ones(1, 2), ones(1, 3)])",
        "pack_sequence([ones(4, 3), ones(4, 2)])",
    ),
    "ragged_tensor": (
        "sequences = [[1], np.ones(2), ones(3)]\n"
        "pad_sequence([torch.as_tensor(s) for s in sequences], batch_first=True)",
        "torch.tensor([[1], [1, 2]])",
        "torch.tensor(sequences)",
        "torch.tensor([s.long() for s in sequences])",
        "torch.LongTensor([s.long() for s in sequences])",
        "np.array([[1], [1, 2]])",
        "np.stack(sequences)",
        "torch.tensor(np.array([[1], [1, 2]], dtype=object))",
    ),
    "tensor_as_number": ("x[:, :lengths.max()]", "x[:, :lengths]", "range(lengths)"),
    "ragged_join": (
        "pad_sequence(sequences, batch_first=True)",
        "torch.vstack(sequences)",
        "torch.cat([s[None] for s in sequences])",
        "torch.column_stack(sequences)",
        "np.vstack(sequences)",
    ),
    "copied_into_row": (
        "padded, b, s = zeros(2, 4), 0, ones(3); padded[b, :len(s)] = s",
        "zeros(2, 4)[0] = ones(3)",
        "zeros(2, 512)[0, :600] = ones(600)",
    ),
    "samples_are_tuples": (
        "sequences, labels = zip(*batch); pad_sequence(sequences)",
        "pad_sequence(batch)",
        "pack_sequence(batch)",
    ),
    "samples_are_dicts": (
        'batch = [{"input_ids": s} for s in sequences]\n'
        'pad_sequence([sample["input_ids"] for sample in batch])',
        "pad_sequence([{'input_ids': s} for s in sequences])",
    ),
    "rows_are_lists": (
        "sequences = [[1, 2], [3]]; pack_sequence([torch.as_tensor(s) for s in sequences])",
        "pad_sequence([[1, 2], [3]])",
        "pad_sequence([np.ones(2)])",
        "pack_sequence([[1, 2], [3]])",
        "pack_sequence([np.ones(2)])",
    ),
    "rows_are_numbers": (
        "labels = list(lengths); torch.tensor(labels)",
        "pad_sequence([1, 2])",
        "pad_sequence(lengths)",
    ),
    "rows_are_text": (
        "vocab, tokens = {'a': 1}, ['a']; torch.tensor([vocab[token] for token in tokens])",
        "pad_sequence(['a b', 'c'])",
        "torch.tensor([['a'], ['b']])",
    ),
    "pad_value_not_number": (
        "pad_sequence(sequences, padding_value=0)",
        "pad_sequence(sequences, padding_value=None)",
        "pad_sequence(sequences, True, '<pad>')",
    ),
    "loader_next": ("loader = DataLoader([1]); next(iter(loader))", "iter(DataLoader([1])).next()"),
    "nested_shape": (
        "nested.unbind(), nested.to_padded_tensor(0)",
        "nested.shape",
        "nested.size(1)",
    ),
    "lengths_on_gpu": (
        "pack(x, lengths.cpu(), True)",
        "pack(x.to('meta'), lengths.to('meta'), True)",
    ),
    "lengths_not_vector": (
        "pack(x, lengths.flatten(), True), pack(x, mask.sum(1), True)",
        "pack(x, lengths[:, None], True)",
        "pack(x, mask, True, False)",
        "pack(x[:1], lengths[:1].squeeze(), True)",
    ),
    "lengths_reversed": (
        "lengths = np.sort(unsorted)[::-1]; pack(x, lengths.copy(), True)",
        "pack(x, np.sort(unsorted)[::-1], True)",
    ),
    "unsorted": (
        "pack(x, unsorted, True, enforce_sorted=False)",
        "pack(x, unsorted, True)",
        "pack_sequence(sequences[::-1])",
    ),
    "empty_sequence": (
        "lengths = lengths // 2; pack(x, lengths.clamp(min=1), True)",
        "pack(x, lengths // 2, True)",
        "lstm(x[:, :0])",
    ),
    "empty_batch": ("pad_sequence(sequences)", "pad_sequence([])", "pack(x[:0], [], True)"),
    "length_count": (
        "pack(ones(5, 3), [2, 1, 3, 1, 1], batch_first=True, enforce_sorted=False)",
        "pack(x, lengths)",
        "pack(x, [1, 1, 1, 1], True, False)",
        "pack(ones(5, 3, 2), [2, 1, 3, 1, 1], enforce_sorted=False)",
        "pack(ones(5, 3).long(), [2, 1, 3, 1, 1], enforce_sorted=False)",
    ),
    "one_axis": ("x = ones(3); pack(x[None], [3], True)", "pack(ones(3), [3])"),
    "list_packed": (
        "pack_sequence(sequences, enforce_sorted=False)",
        "pack(sequences, [3, 2], True)",
        "pack(sequences, [3, 2], True, False)",
        "pack(tuple(sequences), [3, 2], True)",
        "pack(tuple(sequences), [3, 2], True, False)",
    ),
    "packed_twice": ("gru(packed)", "pack(packed, lengths)", "pack(packed, lengths, True, False)"),
    "length_above_t": (
        "gru(pack(x, [5, 5, 1], batch_first=True))",
        "?pad_packed_sequence(overlong)",
        *(f"?{code}" for code in each_cell("cell(overlong)")),
    ),
    "packed_wrong_way_round": (
        "gru(pack(x, lengths, batch_first=True))",
        "?pad_packed_sequence(pack(x, lengths, enforce_sorted=False))",
        *(f"?{code}" for code in each_cell("cell(pack(x, lengths, enforce_sorted=False))")),
    ),
    "total_length_short": (
        "pad_packed_sequence(packed, total_length=padded.size(1))",
        "pad_packed_sequence(packed, total_length=2)",
    ),
    "unpacked_shorter": (
        "pad_packed_sequence(short, True, total_length=T)[0] * x",
        "?pad_packed_sequence(short, True)[0] * x",
        "pad_packed_sequence(short, True)[0][mask]",
        "?torch.cat([pad_packed_sequence(short, True)[0], x], 2)",
        "?output = pad_packed_sequence(short, True)[0]\noutput[..., 0].masked_fill(~mask, 0)",
        "?output = pad_packed_sequence(short)[0]\noutput.view(T, B, 2)",
        "?output = pad_packed_sequence(short, True)[0]\nF.cross_entropy(output.mT, targets)",
    ),
    "index_is_length": (
        "output = x; output[torch.arange(len(lengths)), lengths - 1]",
        "?x[torch.arange(B), lengths]",
        "?x.gather(1, lengths.view(B, 1, 1))",
    ),
    "pair_unpacked": (
        "output, state = rnn(packed); pad_packed_sequence(output)",
        *each_cell("pad_packed_sequence(cell(packed))"),
    ),
    "tensor_unpacked": (
        "data = packed.data * 2; pad_packed_sequence(packed._replace(data=data))",
        "pad_packed_sequence(gru(x)[0])",
        "pad_packed_sequence(packed.data)",
    ),
    "batch_sizes_on_gpu": (
        "device = 'meta'; packed.to(device)",
        "PackedSequence(packed.data, packed.batch_sizes.to('meta'))",
    ),
    "two_fields": (
        "packed.data, packed.batch_sizes",
        "data, sizes = packed",
        "data, sizes = pack_padded_sequence(x, lengths, True)",
    ),
    "packed_into_conv": ("nn.Conv1d(2, 1, 1)(x.mT)", "nn.Conv1d(2, 1, 1)(packed)"),
    "packed_into_loss": (
        "F.mse_loss(packed.data, packed.data)",
        "F.cross_entropy(packed, ids)",
        "F.mse_loss(packed, x)",
    ),
    "packed_into_layer": (
        "layer = nn.LayerNorm(2); packed._replace(data=layer(packed.data))",
        "embedding(packed)",
        "nn.Linear(2, 1)(packed)",
        "nn.Dropout()(packed)",
    ),
    "packed_as_tensor": (
        "packed.data.size()",
        "packed.size()",
        "x + packed",
        "torch.cat([packed, packed])",
        "encoder(packed)",
    ),
    "input_width": (
        "nn.LSTM(2, H)(packed)",
        *each_cell("cell(ones(B, T, 7))"),
        *each_cell("cell(pack(ones(B, T, 7), lengths, True))"),
    ),
    "input_axes": (
        "nn.LSTM(1, H)(pack(x[..., 0].unsqueeze(-1), lengths, True))",
        "gru(pack(x[..., 0], lengths, True))",
        "?lstm(pack(x[..., 0], lengths, True))",
        *each_cell("cell(x[None])"),
        *each_cell("cell(pack(x[:, :, None], lengths, True))"),
    ),
    "state_shape": (
        "lstm(shuffled, (zeros(1, B, H),) * 2)",
        *each_cell("cell(x, state(B, 1, H))"),
        *each_cell("cell(packed, state(B, 1, H))"),
        *each_cell("cell(packed, state(B, H))"),
        *each_cell("cell(shuffled, state(1, B - 1, H))"),
        "lstm(packed, (zeros(1, B + 1, H),) * 2)",
        "?lstm(packed, (zeros(1, B, H + 1),) * 2)",
        "?gru(x, zeros(1, B + 1, H))",
    ),
    "module_layout": (
        "nn.GRU(2, H, batch_first=True)(x, h0)",
        "?nn.GRU(2, H)(x, h0)",
        "?nn.LSTM(2, H)(x, (h0, c0))",
    ),
    "state_axes": (
        "lstm(x, (h0, c0))",
        *each_cell("cell(x, state(B, H))"),
        "lstm(x, zeros(2, B, H))",
    ),
    "state_not_pair": (
        "lstm(x, (h0, c0))",
        "lstm(x, h0)",
        "lstm(packed, h0)",
        "lstm(shuffled, h0)",
    ),
    "state_is_pair": (
        "output, h_n = gru(x, h0)",
        "out, (h, c) = gru(x)",
        "out, (h, c) = nn.GRU(2, H, 3)(packed)",
        "deep = nn.GRU(2, H, 3)\nout, (h, c) = deep(packed)",
        "_, state = rnn(packed)\nh_n, c_n = state",
        "gru(x, (h0, c0))",
        "gru(packed, (h0, c0))",
        "gru(shuffled, (h0, c0))",
    ),
    "padding_mask_shape": (
        "nn.MultiheadAttention(2, 1, batch_first=True)(x, x, x, ~mask)",
        "nn.MultiheadAttention(2, 1)(x, x, x, ~mask)",
        "attend(x, x, x, ~mask.T)",
        "attend(x, x, x, ~mask[:, None])",
        "encoder(x, src_key_padding_mask=~mask[:, 1:])",
        "fused(x, src_key_padding_mask=~mask.T)",
    ),
    "integer_padding_mask": (
        "attend(x, x, x, attention_mask == 0)",
        "attend(x, x, x, attention_mask)",
        "encoder(x, src_key_padding_mask=attention_mask)",
    ),
    "integer_attention_mask": (
        "mask = ones(T, T).tril().long(); encoder(x, mask == 0), encoder(x, mask.bool())",
        "encoder(x, ones(T, T).long())",
        "attend(x, x, x, attn_mask=ones(T, T).long())",
    ),
    "integer_sdpa_mask": (
        "mask = ids[:, None, None]; F.scaled_dot_product_attention(q, q, q, mask.bool())",
        "F.scaled_dot_product_attention(q, q, q, ids[:, None, None])",
    ),
    "integer_fill_mask": (
        "mask = ids; ids.masked_fill(mask == 0, 0)",
        "ids.masked_fill(ids, 0)",
        "~mask.float()",
    ),
    "mask_lacks_axes": (
        "F.scaled_dot_product_attention(q, q, q, mask[:, None, None, :]), x * mask[:, :, None]",
        "?F.scaled_dot_product_attention(q, q, q, attn_mask=mask)",
        "?F.scaled_dot_product_attention(q, q, q, attn_mask=mask[:, None])",
        "x * mask",
    ),
    "causal_mask_size": (
        "T = x.size(1); encoder(x, zeros(T, T))",
        "encoder(x, zeros(4, 4))",
        "nn.MultiheadAttention(2, 1)(x, x, x, attn_mask=zeros(T, T))",
        "?fused(x, zeros(4, 4))",
        "F.scaled_dot_product_attention(q, q, q, attn_mask=zeros(4, 4))",
        "causal = zeros(4, 4)\nq @ q.mT + causal",
    ),
    "padding_mask_misplaced": (
        "encoder(x, src_key_padding_mask=~mask)",
        "encoder(x, ~mask)",
        "?fused(x, ~mask)",
    ),
    "mask_per_head": (
        "mask = zeros(B, T, T); encoder(x, mask.repeat_interleave(heads, dim=0))",
        "encoder(x, zeros(B, T, T))",
        "encoder(x, zeros(B, 1, T, T))",
    ),
    "causal_hint": (
        "encoder(x, nn.Transformer.generate_square_subsequent_mask(T), is_causal=True)",
        "encoder(x, is_causal=True)",
    ),
    "causal_and_mask": (
        "mask = mask[:, None]\n"
        "F.scaled_dot_product_attention(x, x, x, mask & torch.ones(T, T, dtype=torch.bool).tril())",
        "F.scaled_dot_product_attention(x, x, x, mask[:, None], is_causal=True)",
    ),
    "fill_overflows": (
        "scores = ids.half(); scores.masked_fill(mask, torch.finfo(scores.dtype).min)",
        "ids.half().masked_fill(mask, -1e9)",
        "pad_sequence([ids[0], ids[0, :2]], padding_value=-torch.inf)",
    ),
    "classes_last": (
        "F.cross_entropy(logits.flatten(0, 1), targets.flatten())",
        "?F.cross_entropy(logits, targets)",
        "?F.cross_entropy(logits.flatten(0, 1), targets)",
    ),
    "targets_apart": (
        "F.cross_entropy(logits[:, :-1].mT, targets[:, 1:])",
        "?F.cross_entropy(logits.mT, targets[:, 1:])",
        "?F.cross_entropy(logits.mT, targets.T)",
    ),
    "target_not_class": (
        "F.cross_entropy(logits.mT, -targets, ignore_index=-1)",
        "F.cross_entropy(logits.mT, -targets)",
    ),
    "target_dtype": (
        "targets = targets.float(); F.cross_entropy(logits.mT, targets.long())",
        "F.cross_entropy(logits.mT, targets.float())",
        "F.cross_entropy(logits[0], targets[0].int())",
    ),
    "ctc_lengths": (
        "padding, kernel, stride = 1, 3, 2\n"
        "out = nn.Conv1d(2, classes, kernel, stride, padding)(x.mT).permute(2, 0, 1)\n"
        "F.ctc_loss(out, ids, (lengths + 2 * padding - kernel) // stride + 1, two)",
        "F.ctc_loss(log_probs.transpose(0, 1), ids, 2 * lengths, two)",
    ),
    "ctc_fractions": (
        "F.ctc_loss(log_probs.transpose(0, 1), ids, lengths // 2, two)",
        "F.ctc_loss(log_probs.transpose(0, 1), ids, lengths / 2, two)",
    ),
    "ctc_layout": (
        "F.ctc_loss(log_probs.transpose(0, 1), ids, lengths, two)",
        "F.ctc_loss(log_probs, ids, lengths, two)",
    ),
    "ctc_targets": (
        "F.ctc_loss(log_probs.transpose(0, 1), ids, lengths, two)",
        "F.ctc_loss(log_probs.transpose(0, 1), ids.flatten(), lengths, two)",
        "F.ctc_loss(log_probs.transpose(0, 1), ids[:, :1], lengths, two)",
    ),
    "too_long": (
        "zeros(1, 600)[:, :512] + zeros(1, 512)",
        "zeros(1, 512).expand(2, 600)",
        "zeros(2, 600, 4) + zeros(1, 512, 4)",
        "pe = zeros(1, 4, 2)\nx + pe[:, :T]",
        "wpe(torch.arange(T))",
    ),
    "id_outside_table": (
        "embedding(ids * (embedding.num_embeddings - 1))",
        "input_ids = -100 * ids\nembedding(input_ids)",
        "?embedding(ids * 4)",
        "nn.Embedding(4, 2, padding_idx=4)",
    ),
    "float_ids": ("embedding(ids.float().long())", "?embedding(ids.float())"),
    "empty_first_sequence": (
        "embedding(pad_sequence([torch.tensor(row, dtype=torch.long) for row in ([], [1])]))",
        "?embedding(pad_sequence([torch.tensor(row) for row in ([], [1])]))",
    ),
    "both_directions": (
        "nn.Linear(2 * H, classes)(nn.GRU(2, H, bidirectional=True)(x)[0])",
        "?nn.Linear(H, classes)(nn.GRU(2, H, bidirectional=True)(x)[0])",
    ),
    "linear_width": ("nn.Linear(2, 1)(x)", "nn.Linear(8, 1)(x.flatten(1))"),
    "channels_last": ("nn.Conv1d(2, 1, 1)(x.transpose(1, 2))", "nn.Conv1d(2, 1, 1)(x)"),
    "shorter_than_kernel": (
        "nn.Conv1d(2, 1, 7, padding=3)(x.mT)",
        "nn.Conv1d(2, 1, 7)(x.mT)",
        "F.max_pool1d(x, 3)",
    ),
    "fixed_view": ("B, T = x.shape[:2]; x.view(B, T, 2)", "?x.view(32, T, 2)"),
    "not_contiguous": ("x.mT.reshape(-1)", "pad_packed_sequence(packed, True)[0].view(-1)"),
    "layouts_differ": (
        "pad_packed_sequence(packed, batch_first=True)[0] * x",
        "?pad_packed_sequence(packed)[0] * x",
        "?torch.cat([pad_packed_sequence(packed)[0], x], 2)",
    ),
    "wrong_axis": (
        "h0.index_select(1, torch.arange(B))",
        "h0.index_select(0, torch.arange(B))",
        "x.index_select(1, lengths)",
    ),
    "dtypes": (
        "x = x.double(); lstm(x.float())",
        *each_cell("cell(x.long())"),
        *each_cell("cell(packed.double())"),
    ),
    "tuple_as_tensor": (
        "output, state = rnn(x); output.size()",
        "pad_packed_sequence(packed).size()",
        "packed[:, -1]",
        "lstm(x)[1].detach()",
        "nn.Linear(H, 1)(gru(x))",
        "nn.Conv1d(H, 1, 1)(gru(x))",
        "nn.Sequential(lstm, nn.LSTM(H, H))(x)",
        "torch.cat([gru(x), gru(x)])",
    ),
    "list_as_tensor": (
        "x = x.numpy(); pack(torch.as_tensor(x), lengths, True)",
        "pack(x.numpy(), lengths, True)",
        "pack(x.numpy(), lengths, True, False)",
        "unpad_sequence(x, unsorted, True)",
        "gru(sequences)",
        "embedding([1, 2])",
    ),
    "other_count": ("batch = x, lengths, ids; x, lengths, y = batch", "B, T = x.shape"),
}

_NO_TENSOR = (
    "Unable to create tensor, you should probably activate truncation and/or padding with "
    "'padding=True' 'truncation=True' to have batched tensors with the same length. Perhaps your "
    "features (`{}` in this case) have excessive nesting"
)
_GATHER = (
    "IndexKernelUtils.cu:16: vectorized_gather_kernel: block: [0,0,0], thread: [0,0,0] Assertion "
    '`ind >=0 && ind < ind_dim_size && "vectorized gather kernel index out of bounds"` failed.'
)
# The kernel's line is printed first, and Python fails later, at some other call.
_AFTER_THE_KERNEL = """
Traceback (most recent call last):
  File "train.py", line 9, in <module>
    loss.backward()
torch.AcceleratorError: CUDA error: device-side assert triggered"""
# What only a GPU, an older torch or another library says. Those of `transformers` are also
# really made, in tests/test_against_transformers.py.
REPORTED = [
    ("lengths_on_gpu", "should be a 1D CPU int64 tensor, but got 1D cuda:1 Long tensor"),
    ("lengths_not_vector", "should be a 1D CPU int64 tensor, but got 2D cuda:0 Long tensor"),
    ("unsorted", "ValueError: lengths array has to be sorted in decreasing order"),
    ("length_count", "ValueError: lengths array has incorrect size"),
    ("stacked_lengths", "invalid argument 0: Sizes of tensors must match except in dimension 0."),
    ("data_parallel", "Gather got an input of invalid size: got [32, 7], but expected [32, 6]"),
    ("data_parallel", "Input tensor at index 1 has invalid shape [5, 6], but expected [5, 7]"),
    ("devices", "Input and hidden tensors are not at the same device, found input tensor at"),
    ("devices", "Expected all tensors to be on the same device, but found at least two devices"),
    ("device_assert", "RuntimeError: CUDA error: device-side assert triggered"),
    ("crf_mask", "ValueError: mask of the first timestep must all be on"),
    ("not_padded", _NO_TENSOR.format("input_ids")),
    ("labels_not_padded", _NO_TENSOR.format("labels")),
    ("column_not_padded", _NO_TENSOR.format("text")),
    ("no_pad_token", "Asking to pad but the tokenizer does not have a padding token."),
    ("no_pad_id", "Cannot handle batch sizes > 1 if no padding token is defined."),
    ("right_padded_prompts", "is being used, but right-padding was detected! For correct"),
    (
        "right_padded_for_flash_attention",
        "ValueError: You are attempting to perform batched generation with padding_side='right' "
        "this may lead to unexpected behaviour for Flash Attention version of Mistral.",
    ),
    (
        "mask_left_out",
        "We strongly recommend passing in an `attention_mask` since your input_ids may be padded.",
    ),
    (
        "no_attention_mask",
        "The attention mask is not set with a batched input. Please pass your input's "
        "`attention_mask` to obtain reliable results.",
    ),
]
# The same, where a message has several causes.
REPORTED_WITH_SEVERAL = [
    (
        ["response_not_found", "response_cut_off"],
        "ZeroDivisionError: Unsloth: All labels in your dataset are -100. Training losses will be "
        "all 0.",
    ),
    (["id_outside_table", "too_long"], _GATHER),
    (["id_outside_table", "too_long"], _GATHER + _AFTER_THE_KERNEL),
]
