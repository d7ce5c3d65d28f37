"""One process of a training run: `train.py trainer rank world_size folder`.

It runs that trainer's recipe from docs/training.md in each variant, and writes down the batches
that reached the model, epoch by epoch.
"""

import json
import os
import re
import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

import seqviz
from seqviz.lessons.batching.distribution import text_like

GUIDE = Path(__file__).parents[2] / "docs" / "training.md"
HEADINGS = {
    "loop": "Your own loop",
    "lightning": "Lightning",
    "accelerate": "accelerate",
    "transformers": "`transformers.Trainer`",
}
LENGTHS = text_like(200, 0).tolist()
WRITTEN = '"budget", max_cells=4096'
# With these seeds, later epochs have more batches than the first, and fewer.
GROWING = {"max_cells": 160, "pool_batches": 4, "seed": 1}
SHRINKING = GROWING | {"seed": 4}
BUDGET = {WRITTEN: f'"budget", **{GROWING}'}
# variant → what it replaces in the recipe
VARIANTS = {
    "as written": {WRITTEN: WRITTEN},
    "growing": BUDGET,
    "shrinking": {WRITTEN: f'"budget", **{SHRINKING}'},
    "bucketed": {WRITTEN: '"bucketed", batch_size=8, pool_batches=4'},
    "concatenated": {WRITTEN: '"concatenated", max_cells=160'},
    "workers": BUDGET | {"batch_sampler=plan": "batch_sampler=plan, num_workers=1"},
    "no rank": BUDGET | {", **ranks": ""},
    "trainer sets the epoch": BUDGET | {"plan.set_epoch(self.": "(self."},
    "resumed": BUDGET,
}
LEFT_OUT = {
    "loop": ("no rank", "trainer sets the epoch", "resumed"),
    "lightning": ("no rank",),
    "accelerate": ("trainer sets the epoch", "resumed"),
    "transformers": ("trainer sets the epoch",),
}


def recipe(trainer, variant):
    section = GUIDE.read_text("utf-8").split(f"## {HEADINGS[trainer]}\n")[1]
    code, *more = re.findall(r"```python\n(.*?)```", section.split("\n## ")[0], re.DOTALL)
    if (trainer, variant) == ("transformers", "resumed"):
        code = code.replace("trainer.train()", more[0])
    for old, new in VARIANTS[variant].items():
        assert old in code
        code = code.replace(old, new)
    return code


def collate(items):
    rows = [torch.ones(LENGTHS[item]) for item in items]
    return {"x": pad_sequence(rows, batch_first=True), "items": torch.tensor(items)}


class Model(nn.Module):
    def __init__(self, note):
        super().__init__()
        self.scale, self.note = nn.Parameter(torch.ones(1)), note

    def forward(self, x, items):
        self.note(items)
        return {"loss": (self.scale * x).mean()}


def for_loop(names, epochs, folder):
    return {"train_on": lambda batch: epochs[names["epoch"]].append(batch["items"].tolist())}


def for_accelerate(names, epochs, folder):
    from accelerate import Accelerator

    return for_loop(names, epochs, folder) | {"accelerator": Accelerator(cpu=True)}


def for_lightning(names, epochs, folder):
    import lightning

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.model = Model(lambda items: epochs[self.current_epoch].append(items.tolist()))

        def training_step(self, batch):
            return self.model(**batch)["loss"]

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), lr=0.01)

    saving = lightning.pytorch.callbacks.ModelCheckpoint(folder, "{epoch}", save_top_k=-1)
    options = {"accelerator": "cpu", "devices": names["world_size"], "callbacks": [saving]}
    options |= {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    checkpoint = next((folder.parent / "growing").glob("epoch=0.ckpt"), None)
    return {
        "lightning": lightning,
        "model": Module(),
        "options": options,
        "checkpoint": checkpoint if folder.name == "resumed" else None,
    }


def for_transformers(names, epochs, folder):
    import transformers

    def note(items):
        epochs[int(names["trainer"].state.epoch)].append(items.tolist())

    arguments = transformers.TrainingArguments(
        folder, num_train_epochs=3, use_cpu=True, disable_tqdm=True, save_steps=25, report_to=[]
    )
    checkpoint = folder.parent / "growing" / "checkpoint-50"  # in the middle of a later epoch
    return {
        "transformers": transformers,
        "model": Model(note),
        "arguments": arguments,
        "checkpoint": str(checkpoint),
    }


SETTINGS = {
    "loop": for_loop,
    "lightning": for_lightning,
    "accelerate": for_accelerate,
    "transformers": for_transformers,
}


def main(trainer, rank, world_size, folder):
    if world_size > 1:
        # The processes meet in a file and talk on loopback. The trainers find the group made.
        os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
        os.environ |= {"RANK": str(rank), "LOCAL_RANK": str(rank), "MASTER_ADDR": "127.0.0.1"}
        os.environ |= {"WORLD_SIZE": str(world_size), "LOCAL_WORLD_SIZE": str(world_size)}
        os.environ["MASTER_PORT"] = "29500"  # or Lightning would open a socket to find a free one
        meeting = (folder / "meeting").as_uri()
        torch.distributed.init_process_group("gloo", meeting, rank=rank, world_size=world_size)
    seen = {}
    for variant in VARIANTS:
        if variant in LEFT_OUT[trainer]:
            continue
        seen[variant] = [[], [], []]
        names = {"seqviz": seqviz, "DataLoader": DataLoader, "rank": rank, "world_size": world_size}
        names |= {"lengths": LENGTHS, "dataset": range(len(LENGTHS)), "collate": collate}
        names |= SETTINGS[trainer](names, seen[variant], folder / variant)
        exec(recipe(trainer, variant), names)
    (folder / f"{rank}.json").write_text(json.dumps(seen))
    if world_size > 1:
        torch.distributed.barrier()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
