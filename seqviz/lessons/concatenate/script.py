"""The lines that the player lights, and the script to take away."""

from seqviz.core.concatenation import block_mask, concatenate
from seqviz.lessons.concatenate.code import read_row
from seqviz.lessons.concatenate.run import Concatenation
from seqviz.listings.language_model import model_lines
from seqviz.listings.script import Code, pad_call, whole_script
from seqviz.listings.source import body_of, source_of

JAGGED = "jagged = torch.nested.nested_tensor(sequences, layout=torch.jagged)"
_COMPARISON = """for name, found in [("right", output), ("no mask", no_mask), ("run on", run_on)]:
    gaps = (found - alone).abs().amax(dim=2)[0]
    print(name, [names[i] for i in model.logits(found[0]).argmax(dim=1)], gaps.round(decimals=2))
print(row, jagged.offsets())"""


def concatenation_script(result: Concatenation, seed: int) -> Code:
    body, padded = body_of(read_row), f"padded = {pad_call(result.batch)}"
    before = [
        padded,
        *model_lines(result.model, seed),
        f"\n\n{source_of(concatenate, block_mask)}\n",
        f"chosen = [prompts[b] for b in {result.rows[0]}]",
    ]
    lines = body.lines | {"padded": padded, "jagged": JAGGED}
    for name in ("no_mask", "run_on", "no_mask.run_on"):
        lines[f"{name}.plain"] = f"{lines['plain']}\n{lines[name]}"
    return lines, whole_script(result.batch, before, body.text, JAGGED, _COMPARISON)
