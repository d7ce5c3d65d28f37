"""The lines that the player lights, and the script to take away."""

from seqviz.core.concatenation import block_mask, concatenate
from seqviz.figures.language_model import MODEL_SOURCE, WIDTH, architecture
from seqviz.lessons.concatenate.run import Concatenation
from seqviz.listings.script import Code, embedding_lines, pad_call, with_script
from seqviz.listings.source import source_of


def concatenation_script(result: Concatenation, seed: int) -> Code:
    before = [
        *embedding_lines(result.batch, architecture(seed)),
        f"\n\n{MODEL_SOURCE}\n\n{source_of(concatenate, block_mask)}\n",
        f"model = random_model({WIDTH}, seed={seed})",
        f"chosen = [sequences[b] for b in {result.rows[0]}]",
    ]
    lines = {
        "padded": f"padded = {pad_call(result.batch)}",
        "rows": "row = concatenate(chosen)",
        "starts": 'cu_seqlens = row["cu_seqlens"]',
        "positions": 'position_ids = row["position_ids"]',
        "mask": "allowed = block_mask(cu_seqlens)",
        "labels": 'targets = row["labels"][:, 1:]',
        "run": 'output, _ = transformer(model, embedding(row["input_ids"]), position_ids, allowed)',
        "jagged": "jagged = torch.nested.nested_tensor(sequences, layout=torch.jagged)",
    }
    after = """solos = []
for ids in chosen:
    causal = causal_mask(torch.ones(1, len(ids)))
    solos.append(transformer(model, embedding(ids)[None], torch.arange(len(ids)), causal)[0])
alone = torch.cat(solos, dim=1)

x, total = embedding(row["input_ids"]), len(allowed)
no_mask, _ = transformer(model, x, position_ids, causal_mask(torch.ones(1, total)))
run_on, _ = transformer(model, x, torch.arange(total), allowed)
for name, found in [("right", output), ("no mask", no_mask), ("run on", run_on)]:
    print(name, (found - alone).abs().amax(dim=2))
print(row, jagged.offsets())"""
    return with_script(result.batch, before, lines, after)
