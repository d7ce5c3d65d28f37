"""The lines that the player lights, and the script to take away."""

from seqviz.lessons.common.code import (
    Code,
    features,
    network_lines,
    pack_call,
    pad_call,
    padding_lines,
    run_line,
    with_script,
)
from seqviz.lessons.why_pack.run import Drift


def drift_script(result: Drift) -> Code:
    batch, architecture = result.packing.batch, result.network.architecture
    cell, left = architecture.cell, result.padding.side == "left"
    before = [*padding_lines(batch), "", *network_lines(batch, architecture)]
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
    return with_script(batch, before, lines, errors)
