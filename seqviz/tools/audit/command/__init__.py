"""`seqviz audit NAME`: a Hugging Face model by its name or folder, with no code to write."""

import argparse
import json
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

SOUND, LEAKS, UNKNOWN = 0, 1, 2  # exit codes
_VERDICTS = {SOUND: "sound", LEAKS: "leak", UNKNOWN: "unknown"}
_SIDES = ("right", "left")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "seqviz audit",
        description="Finds the lines of a Hugging Face model where padding gets in.",
        epilog='Exits with 0 for sound, 1 for a leak, and 2 for "could not tell".',
    )
    parser.add_argument("name", metavar="NAME", help="a model's name on the Hub, or its folder")
    parser.add_argument(
        "--tiny",
        action="store_true",
        help="build it small from its config, with random weights; NAME may be a model type",
    )
    parser.add_argument("--side", choices=_SIDES, help="pad on this side only, and not on each")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def main(arguments: Sequence[str]) -> int:
    given = _parser().parse_args(arguments)
    result: dict[str, Any] = {"model": given.name, "sides": {}}
    codes, texts = [], []
    try:
        subject = _subject(given.name, given.tiny)
    except Exception as error:  # left to Python, it would exit with 1, which means a leak
        result["error"] = reason_of(error)
        codes, texts = [UNKNOWN], [f"Could not tell: {result['error']}"]
    for side in () if codes else [given.side] if given.side else _SIDES:
        try:
            report = subject.audit(side, shows_progress=True)
            code, text, found = SOUND if report.ok else LEAKS, str(report), report.to_dict()
        except Exception as error:
            found = {"ok": False, "error": reason_of(error)}
            code, text = UNKNOWN, f"Could not tell: {found['error']}"
        codes.append(code)
        result["sides"][side] = {"verdict": _VERDICTS[code]} | found
        texts.append(f"== {type(subject.model).__name__}, padded on the {side} ==\n{text}")
    code = LEAKS if LEAKS in codes else max(codes)
    print(
        json.dumps({"verdict": _VERDICTS[code]} | result, indent=2)
        if given.json
        else "\n\n".join(texts)
    )
    return code


def _subject(name: str, is_tiny: bool) -> Any:
    from seqviz.batch import InputError
    from seqviz.messages import msg

    if find_spec("transformers") is None:
        raise InputError(msg("`seqviz audit` needs `transformers`: `pip install transformers`."))
    from seqviz.tools.audit.command import pretrained, tiny

    return tiny.subject_of(pretrained.config_of(name, True)) if is_tiny else pretrained.load(name)


def reason_of(error: Exception) -> str:
    said = " ".join([str(error), *getattr(error, "__notes__", ())])
    is_ours = type(error).__module__.startswith("seqviz")
    return " ".join((said if is_ours else f"{type(error).__name__}: {said}").split())
