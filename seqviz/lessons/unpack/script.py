"""The lines that the player lights, and the script to take away."""

from seqviz.lessons.unpack.run import Unpacking
from seqviz.listings.script import (
    Code,
    network_lines,
    options,
    pack_call,
    packed_run_lines,
    padding_lines,
    with_script,
)


def unpack_script(result: Unpacking) -> Code:
    batch, architecture, first = result.packing.batch, result.architecture, result.batch_first
    rest = options(padding_value=(result.value, 0), total_length=(result.total_length, None))
    rows = "torch.arange(len(lengths))"
    run = packed_run_lines(batch, architecture)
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
    back = f"back, _ = pad_packed_sequence(repacked, batch_first=True{fill})"
    full = f"full, _ = pad_packed_sequence(repacked, True{fill}, total_length=wide.shape[1])"
    _, script = with_script(
        batch,
        [*padding_lines(batch), "", *network_lines(batch, architecture), run["embed"], run["pack"]],
        lines,
        f"final = {final}\nprint(final, at_length, last_column, sep='\\n')",
        "pieces = unpack_sequence(output)\nprint([piece.shape for piece in pieces])",
        "# The round trip, from one column wider than needed.\n"
        f"wide = torch.cat([padded, torch.full_like(padded[:, :1], {batch.pad_id})], dim=1)\n"
        f"repacked = {pack_call('wide')}\n"
        f"{back}\n"
        f"{full}\n"
        "print(wide.shape, back.shape, full.shape, torch.equal(back, padded))",
    )
    return lines | {"back": back, "full": full}, script
