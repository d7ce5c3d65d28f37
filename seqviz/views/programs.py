"""The PyTorch behind each Learn page: the lines that its player lights, and the whole script."""

from dataclasses import dataclass

from seqviz.batch import Batch
from seqviz.lessons.drift import Drift
from seqviz.lessons.network import Architecture
from seqviz.lessons.padding import Padding
from seqviz.lessons.unpacking import Unpacking
from seqviz.views.code import (
    LENGTHS,
    embedding_lines,
    features,
    network_lines,
    options,
    pack_call,
    pad_call,
    printed_error,
    run_line,
    script,
)

SORT_LINE = "order = lengths.sort(descending=True).indices  # packing does this for you"
PACK_LINE = f"packed = {pack_call('padded')}"


@dataclass(frozen=True)
class Program:
    lines: dict[str, str]
    script: str


def program(batch: Batch, before: list[str], lines: dict[str, str], *after: str) -> Program:
    return Program(lines, script(batch, before, lines.values(), *after))


def walkthrough_program(batch: Batch, architecture: Architecture) -> Program:
    embedded = features(batch, "packed.data")
    source = "packed" if embedded == "packed.data" else f"packed._replace(data={embedded})"
    lines = {
        "list": LENGTHS,
        "pad": f"padded = {pad_call(batch)}",
        "sort": SORT_LINE,
        "pack": PACK_LINE,
        "run": run_line("lstm", source),
        "unpack": "unpacked, _ = pad_packed_sequence(output, batch_first=True)",
    }
    after = "print(packed)\nprint(unpacked[..., 0])"
    return program(batch, network_lines(batch, architecture), lines, after)


def pad_program(padding: Padding, architecture: Architecture) -> Program:
    batch, first = padding.batch, padding.batch_first
    steps = f"torch.arange(padded.shape[{int(first)}])"
    steps += ".flip(0)" if padding.side == "left" else ""
    lines = {
        "list": LENGTHS,
        "pad": f"padded = {pad_call(batch, first, padding.value, padding.side)}",
        "mask": f"mask = {steps} < lengths[:, None]"
        if first
        else f"mask = {steps}[:, None] < lengths",
    }
    source, embedding = "padded", embedding_lines(batch, architecture) if batch.is_integer else []
    if batch.is_integer and padding.value != batch.pad_id:
        source = f"padded.masked_fill(~mask, {batch.pad_id})"
        embedding.append("# The embedding has a row for the pad id, not for every padding_value.")
    return program(
        batch,
        [],
        lines,
        'print(padded)\nprint(f"{(~mask).float().mean():.0%} padding")',
        "\n".join([*embedding, f"x = {features(batch, source)}", "print(x.shape)"]),
        "# A clone, because unpad_sequence transposes a time-major tensor in place.\n"
        f"unpadded = unpad_sequence(padded.clone(), lengths, batch_first={first})\n"
        "print(unpadded)",
    )


STRICT_CALL = "pack_padded_sequence(padded, lengths, batch_first=True)"
BY_HAND = (
    "sorted_lengths, order = lengths.sort(descending=True)\n"
    "by_hand = pack_padded_sequence(padded[order], sorted_lengths, batch_first=True)"
)
IN_ONE_CALL = "in_one_call = pack_sequence(sequences, enforce_sorted=False)"


def pack_program(batch: Batch) -> Program:
    lines = {
        "pad": f"padded = {pad_call(batch)}",
        "pack": PACK_LINE,
        "sort": "print(packed.sorted_indices)",
        "unsort": "print(packed.unsorted_indices)",
        "sizes": "print(packed.batch_sizes)",
    }
    return program(
        batch,
        [LENGTHS],
        lines,
        "print(packed)\nprint(packed.data.split(packed.batch_sizes.tolist()))",
        f"# enforce_sorted=True is the default.\n{printed_error(STRICT_CALL)}",
        BY_HAND,
        IN_ONE_CALL,
    )


def _setup(batch: Batch, architecture: Architecture) -> list[str]:
    return [LENGTHS, f"padded = {pad_call(batch)}", "", *network_lines(batch, architecture)]


def _packed_run(batch: Batch, architecture: Architecture) -> dict[str, str]:
    return {
        "pack": f"packed = {pack_call(features(batch, 'padded'))}",
        "run": run_line(architecture.cell, "packed", h0=architecture.random_h0),
    }


_CELL_BODIES = {
    "lstm": """i, f, g, o = (from_x + from_h).chunk(4, dim=1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    c[:n] = f * c[:n] + i * g
    h[:n] = o * c[:n].tanh()""",
    "gru": """(x_r, x_z, x_n), (h_r, h_z, h_new) = from_x.chunk(3, dim=1), from_h.chunk(3, dim=1)
    r, z = (x_r + h_r).sigmoid(), (x_z + h_z).sigmoid()
    h[:n] = (1 - z) * (x_n + r * h_new).tanh() + z * h[:n]""",
    "rnn": "h[:n] = (from_x + from_h).tanh()",
}


def recurrent_program(batch: Batch, architecture: Architecture) -> Program:
    cell = architecture.cell
    start = f"torch.zeros({batch.size}, {architecture.hidden})"
    start = "h0[0, packed.sorted_indices]" if architecture.random_h0 else start
    memory = "\nc = torch.zeros_like(h)" if cell == "lstm" else ""
    by_hand = f"""# Layer 0, forward, by hand. The rows of h are in sorted order.
h = {start}{memory}
for x in packed.data.split(packed.batch_sizes.tolist()):
    n = len(x)  # the first n rows are still running; the others stay frozen
    from_x = F.linear(x, {cell}.weight_ih_l0, {cell}.bias_ih_l0)
    from_h = F.linear(h[:n], {cell}.weight_hh_l0, {cell}.bias_hh_l0)
    {_CELL_BODIES[cell]}
print((h[packed.unsorted_indices] - h_n[0]).abs().max())"""
    lines = _packed_run(batch, architecture)
    return program(batch, _setup(batch, architecture), lines, "print(h_n)", by_hand)


def unpack_program(result: Unpacking) -> Program:
    batch, architecture, first = result.packing.batch, result.architecture, result.batch_first
    rest = options(padding_value=(result.value, 0), total_length=(result.total_length, None))
    rows = "torch.arange(len(lengths))"
    run = _packed_run(batch, architecture)
    lines = {
        "run": run["run"],
        "unpack": f"unpacked, _ = pad_packed_sequence(output, batch_first={first}{rest})",
        "last": f"at_length = unpacked[{rows}, lengths - 1]"
        if first
        else f"at_length = unpacked[lengths - 1, {rows}]",
        "wrong": f"last_column = unpacked[{':, -1' if first else '-1'}]  # padding, for short rows",
    }
    final = "torch.cat([h_n[-2], h_n[-1]], dim=1)" if architecture.bidirectional else "h_n[-1]"
    fill = options(padding_value=(batch.pad_id, 0))
    return program(
        batch,
        [*_setup(batch, architecture), run["pack"]],
        lines,
        f"final = {final}\nprint(final, at_length, last_column, sep='\\n')",
        "pieces = unpack_sequence(output)\nprint([piece.shape for piece in pieces])",
        "# The round trip, from one column wider than needed.\n"
        f"wide = torch.cat([padded, torch.full_like(padded[:, :1], {batch.pad_id})], dim=1)\n"
        f"repacked = {pack_call('wide')}\n"
        f"back, _ = pad_packed_sequence(repacked, batch_first=True{fill})\n"
        "print(wide.shape, back.shape, torch.equal(back, padded))",
    )


def drift_program(result: Drift) -> Program:
    batch, architecture = result.packing.batch, result.network.architecture
    cell, left = architecture.cell, result.padding.side == "left"
    before = _setup(batch, architecture)
    if left:
        before.append(f"left = {pad_call(batch, side='left')}  # packing needs right padding")
    top = "torch.cat([h[-2], h[-1]], dim=-1)" if architecture.bidirectional else "h[-1]"
    state = "[1][0]" if cell == "lstm" else "[1]"
    before.append(f"top = lambda h: {top}  # the last layer's final state")
    ends = "-1" if left else "lengths - 1"
    lines = {
        "alone": f"alone = torch.stack([top({cell}({features(batch, 's')}){state})"
        " for s in sequences])",
        "padded": run_line(cell, features(batch, "left" if left else "padded"), h="h_padded"),
        "packed": run_line(cell, pack_call(features(batch, "padded")), "_", "h_packed"),
    }
    last = f"output[range(len(lengths)), {ends}]" if result.gather else "top(h_padded)"
    if result.gather and architecture.bidirectional:
        hidden, starts = architecture.hidden, "-lengths" if left else "0"
        reverse = f"output[range(len(lengths)), {starts}, {hidden}:]"
        last = f"torch.cat([{last}[:, :{hidden}], {reverse}], dim=1)"
    lines["last"] = f"last = {last}"
    errors = (
        "padded_error = (last - alone).abs().amax(dim=1)\n"
        "packed_error = (top(h_packed) - alone).abs().amax(dim=1)\n"
        "print(padded_error, packed_error, sep='\\n')\n"
        "print('tokens read:', len(lengths) * lengths.max(), 'padded,', lengths.sum(), 'packed')"
    )
    return program(batch, before, lines, errors)
