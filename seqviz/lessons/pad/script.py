"""The lines that the player lights, and the script to take away."""

from seqviz.lessons.pad.run import spare_id
from seqviz.listings.script import (
    LENGTHS,
    Code,
    embedding_lines,
    features,
    pad_call,
    with_script,
)
from seqviz.networks.recurrent import Architecture
from seqviz.tensors.padding import Padding


def _embedding(padding: Padding, architecture: Architecture) -> list[str]:
    batch, spare = padding.batch, spare_id(padding)
    embed = f"x = {features(batch, 'padded')}"
    if not batch.is_integer:
        return [embed]
    *vectors, module = embedding_lines(batch, architecture)
    if spare is None:
        return [*vectors, module, embed]
    if spare.has_row:
        row = f"vectors[{spare.value}] = torch.randn({architecture.embedding})"
        return [*vectors, f"{row}  # a row that no token here uses", module, embed]
    return [
        *vectors,
        module,
        "try:",
        f"    {embed}",
        "except IndexError as error:  # the embedding has no row for this padding_value",
        '    print("IndexError:", error)',
        f"    x = embedding(padded.masked_fill(~mask, {batch.pad_id}))",
    ]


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
    return with_script(
        batch,
        [],
        lines,
        'print(padded)\nprint(f"{(~mask).float().mean():.0%} padding")',
        "\n".join([*_embedding(padding, architecture), "print(x.shape)"]),
        "# A clone, because unpad_sequence transposes a time-major tensor in place.\n"
        f"unpadded = unpad_sequence(padded.clone(), lengths, batch_first={first})\n"
        "print(unpadded)",
    )
