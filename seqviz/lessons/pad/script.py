"""The lines that the player lights, and the script to take away."""

from seqviz.lessons.common.code import (
    LENGTHS,
    Code,
    embedding_lines,
    features,
    pad_call,
    with_script,
)
from seqviz.lessons.common.network import Architecture
from seqviz.lessons.common.padding import Padding


def pad_script(padding: Padding, architecture: Architecture) -> Code:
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
    return with_script(
        batch,
        [],
        lines,
        'print(padded)\nprint(f"{(~mask).float().mean():.0%} padding")',
        "\n".join([*embedding, f"x = {features(batch, source)}", "print(x.shape)"]),
        "# A clone, because unpad_sequence transposes a time-major tensor in place.\n"
        f"unpadded = unpad_sequence(padded.clone(), lengths, batch_first={first})\n"
        "print(unpadded)",
    )
