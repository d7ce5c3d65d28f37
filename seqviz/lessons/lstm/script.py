"""The lines that the player lights, and the script to take away."""

from seqviz.batch import Batch
from seqviz.listings.script import (
    Code,
    network_lines,
    packed_run_lines,
    padding_lines,
    run_line,
    whole_script,
)
from seqviz.networks.recurrent import SENTIMENT, Architecture

LOSS, PADDED_LOSS = "h_n.sum().backward()", "h_padded.sum().backward()"
VERDICTS = """\
print("positive, packed:", head(h_n[-1]).sigmoid().flatten())
print("positive, only padded:", head(h_padded[-1]).sigmoid().flatten())"""
OWN_MODULE = {
    "run": "output, state = rnn(packed)",
    "padded": "output, state = rnn(x)  # only padded",
}


def network_script(batch: Batch, architecture: Architecture) -> Code:
    lines = packed_run_lines(batch, architecture)
    lines["loss"] = LOSS
    only_padded = run_line(architecture.cell, "x", "_", "h_padded", architecture.random_h0)
    script = whole_script(
        batch,
        [*padding_lines(batch), "", *network_lines(batch, architecture)],
        [lines["embed"], "x.requires_grad_()  # to see each token's gradient"],
        [lines["pack"], lines["run"], LOSS, "print(h_n, x.grad.norm(dim=2))  # 0 on the padding"],
        "# The same, only padded.\nx.grad = None\n"
        f"{only_padded}\n{PADDED_LOSS}\nprint(h_padded, x.grad.norm(dim=2))",
        *[VERDICTS] * (architecture.cell == SENTIMENT),
    )
    return lines | {"padded": only_padded, "padded loss": PADDED_LOSS}, script
