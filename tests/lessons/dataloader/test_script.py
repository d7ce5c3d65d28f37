import subprocess
import sys

import pytest

from seqviz.batch import Batch, InputError
from seqviz.lessons.dataloader.run import load
from seqviz.lessons.dataloader.script import loader_code, parts_of
from seqviz.listings.source import source_of
from seqviz.settings.table import COLLATES
from seqviz.tensors.padding import tensors
from seqviz.tensors.torch_error import TorchError

IDS = Batch.of([[1, 2, 3, 4], [5, 6, 7], [7, 8], [9], [2, 2]])
GAPPY = Batch.of([[0.5], [], [1.5, 2.5], [3.0]], pad_id=-1.5)
FRAMES = Batch.of([[(1, 2), (3, 4), (5, 6)], [(7, 8)], [(9, 0)]], pad_id=-1)

# Runs the scripts in one interpreter, because each start of torch takes seconds.
RUNNER = """
import multiprocessing, runpy, sys
multiprocessing.set_start_method(sys.argv[1])
for path in sys.argv[2:]:
    runpy.run_path(path, run_name="__main__")
"""


def script_for(loading, **options):
    calls = [
        f"torch.tensor({x.tolist()}, dtype={x.dtype}).reshape({list(x.shape)})"
        for x in tensors(loading.batch)
    ]
    return loader_code(f"import torch\n\nsequences = [{', '.join(calls)}]", loading, **options)


def printed(loading):
    lines = []
    for number, loaded in enumerate(loading.batches):
        result = loaded.result
        lines += [
            f"batch {number}:",
            *([result] if isinstance(result, TorchError) else result.output),
        ]
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("collate", COLLATES)
@pytest.mark.parametrize("batch", [IDS, GAPPY, FRAMES], ids=["ids", "gappy", "frames"])
@pytest.mark.parametrize("varied", [False, True])
def test_the_script_prints_the_pages_batches(collate, batch, varied, capsys):
    if (collate, batch) == ("concatenated", FRAMES):
        with pytest.raises(InputError, match="feature frames"):
            load(batch, collate)
        return
    loading = load(
        batch, collate, shuffle=varied, seed=3, drop_last=varied, fixed_length=2, time_last=varied
    )
    script = script_for(loading)
    exec(script, {"__name__": "__main__"})
    assert capsys.readouterr().out == printed(loading)
    assert source_of(parts_of(collate)[-1]) in script


def test_a_script_with_no_batch_says_why(capsys):
    exec(script_for(load(IDS, "longest", batch_size=9, drop_last=True)), {"__name__": "__main__"})
    assert capsys.readouterr().out.startswith("0 batches: drop_last")


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "collates"), [("fork", [*COLLATES[1:-1], "default"]), ("spawn", ["along"])]
)
def test_two_workers_give_the_same_batches(method, collates, tmp_path):
    loadings = [load(FRAMES, key, shuffle=True, seed=1, time_last=True) for key in collates]
    paths = [tmp_path / f"{key}.py" for key in collates]
    for path, loading in zip(paths, loadings, strict=True):
        path.write_text(script_for(loading, num_workers=2), encoding="utf-8")
    command = [sys.executable, "-c", RUNNER, method, *paths]
    output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert output.startswith("".join(printed(x) for x in loadings if x.collate != "default"))
    # In a worker the default collate stacks into shared memory, so its error can read differently.
    assert ("RuntimeError in DataLoader worker" in output) == ("default" in collates)
