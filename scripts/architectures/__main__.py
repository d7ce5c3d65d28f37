"""`make architectures`. Each one runs in a child process, with limits on its time and memory."""

import argparse
import json
import multiprocessing
import resource
import sys
import tempfile
import warnings
from dataclasses import asdict
from pathlib import Path

import torch
import transformers

from scripts.architectures.row import Row, Side, row_of
from scripts.architectures.table import table_of
from scripts.serving import ROOT
from seqviz.batch import InputError
from seqviz.tools.audit.command import reason_of
from seqviz.tools.audit.command.subject import input_name_of

CPU_SECONDS, SECONDS, MEMORY = 120, 600, 4 * 10**9
TABLE = ROOT / "docs" / "transformers.md"
_SIGHT = ("vision", "visual", "image", "video", "backbone")


def candidates() -> list[str]:
    """The model types of `AutoModel` that take text or sound, and no pictures."""
    names = []
    for name, classes in transformers.models.auto.modeling_auto.MODEL_MAPPING_NAMES.items():
        try:
            kind = getattr(transformers, classes if isinstance(classes, str) else classes[0])
            input_name_of(kind)
        except (InputError, AttributeError, ImportError):
            continue
        arguments = (
            kind.forward.__wrapped__ if hasattr(kind.forward, "__wrapped__") else kind.forward
        )
        said = " ".join([*kind.config_class.sub_configs, *arguments.__annotations__])
        if not any(word in said for word in (*_SIGHT, "pixel")):
            names.append(name)
    return sorted(names)


def _work(name: str, path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    try:
        row = row_of(name)
    except Exception as error:  # of the audit itself, since the model has run
        row = Row(name, reason=f"The audit failed: {reason_of(error)}")
    path.write_text(json.dumps(asdict(row)), "utf-8")


def _row(name: str, folder: Path, is_fresh: bool) -> Row:
    path = folder / f"{name}.json"
    if is_fresh or not path.exists():
        path.write_text(json.dumps(asdict(Row(name, reason="Out of time or memory."))), "utf-8")
        child = multiprocessing.get_context("fork").Process(target=_work, args=(name, path))
        child.start()
        child.join(SECONDS)
        child.kill()
    saved = json.loads(path.read_text("utf-8"))
    return Row(**saved | {"sides": {side: Side(**each) for side, each in saved["sides"].items()}})


def main() -> None:
    parser = argparse.ArgumentParser(prog="make architectures", description=f"Writes {TABLE.name}.")
    parser.add_argument("names", nargs="*", help="with --keep, the model types to run again")
    parser.add_argument("--keep", type=Path, help="a folder for the rows, which are then reused")
    given = parser.parse_args()
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    row_of("llama")  # so that no child has to import what torch loads on first use
    with tempfile.TemporaryDirectory() as temporary:
        folder, rows = given.keep or Path(temporary), []
        folder.mkdir(exist_ok=True)
        for name in candidates():
            rows.append(row := _row(name, folder, name in given.names))
            print(name, *(side.verdict for side in row.sides.values()), row.reason[:80], flush=True)
    false = [row.name for row in rows if any(side.is_false for side in row.sides.values())]
    failed = [row.name for row in rows if row.reason.startswith("The audit failed")]
    if false or failed:
        sys.exit(f"The audit is wrong about {false}, and failed on {failed}. No table is written.")
    TABLE.write_text(table_of(rows), "utf-8")


if __name__ == "__main__":
    main()
