"""The lines that the player lights, and the script to take away."""

from seqviz.lessons.why_pack.run import Drift
from seqviz.listings.script import (
    Code,
    features,
    network_lines,
    pack_call,
    pad_call,
    padding_lines,
    run_line,
    whole_script,
)


def drift_script(result: Drift) -> Code:
    batch, architecture = result.packing.batch, result.network.architecture
    cell, is_left = architecture.cell, result.padding.side == "left"
    before = [*padding_lines(batch), "", *network_lines(batch, architecture)]
    before.append(f"x = {features(batch, 'padded')}")
    if is_left:
        before.append(f"left = {pad_call(batch, side='left')}  # packing needs right padding")
    lines = {"pad": run_line(cell, features(batch, "left") if is_left else "x", h="h_padded")}

    top = f"[-{architecture.directions}:]"  # the last layer's rows of h_n
    found = f"h_padded{top}"
    if result.gather:
        rows, hidden = "torch.arange(len(lengths))", architecture.hidden
        last, first = ("-1", "-lengths") if is_left else ("lengths - 1", "0")
        lines["gather"] = f"taken = output[{rows}, {last}]"
        if architecture.bidirectional:
            halves = f"output[{rows}, {last}, :{hidden}], output[{rows}, {first}, {hidden}:]"
            lines["gather"] = f"taken = torch.stack([{halves}])"
        found = "taken"
    lines["pack"] = f"packed = {pack_call('x')}\n{run_line(cell, 'packed', '_', 'h_packed')}"

    alone = f"""each_alone = []
for b, length in enumerate(lengths):
    {run_line(cell, "x[b, :length]", "_", "h")}  # one sequence, with no padding
    each_alone.append(h{top})
alone = torch.stack(each_alone, dim=1)"""
    errors = f"""padded_error = ({found} - alone).abs().amax(dim=(0, 2))
packed_error = (h_packed{top} - alone).abs().amax(dim=(0, 2))
print(padded_error, packed_error, sep="\\n")"""
    if result.network.head:
        errors += f"""
print("positive, alone:", head(alone).sigmoid().flatten())
print("positive, only padded:", head({found}).sigmoid().flatten())"""
    return lines, whole_script(batch, before, lines.values(), alone, errors)
