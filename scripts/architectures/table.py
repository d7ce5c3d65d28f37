"""The page that the rows make."""

import re
from collections import Counter
from collections.abc import Sequence
from textwrap import fill

import torch
import transformers

from scripts.architectures.row import ROUNDING, Row, Side
from seqviz.tools.audit.command import tiny

WIDTH, LINES_SHOWN = 100, 3
PAGE = """# Where padding gets into `transformers`

{summary}

`make architectures` writes this page, and `seqviz audit MODEL_TYPE --tiny` gives the whole report
behind a row. The command is described in [audit](audit.md#from-the-command-line).

| padding gets in | text | audio |
|---|---|---|
{counts}

## Method

{method}

- A leak on the left is usually no fault of the model's. Most encoders count positions from the
  start of the row, or pool its first column, and are meant to be padded on the right.
- A row is about one small, default configuration at these lengths. A checkpoint may set options
  that add a leak or remove one, as `feat_extract_norm` does in wav2vec 2.0.
- A language model that also takes sound is given text only. Caches are not compared.
- A cell names the first lines that the audit reports, each with its operation. The verdicts are
  checked, and the lines are the audit's own: see its [limits](audit.md#limits).

## Architectures

| model type | input | padded on the right | padded on the left |
|---|---|---|---|
{rows}

## Not built

These could not be made small by `--tiny`'s rules, did not run on token ids or sound with a mask
alone, or passed two minutes or 4 GB. That says nothing about their padding.

{unbuilt}
"""
_PATTERNS = {
    "on neither side": ("sound", "sound"),
    "on the left only": ("sound", "leak"),
    "on the right only": ("leak", "sound"),
    "on both sides": ("leak", "leak"),
}


def _cell(side: Side) -> str:
    if side.verdict != "leak":
        return "sound" if side.verdict == "sound" else "could not tell"
    lines: dict[str, str] = {}
    for place, operation in map(str.split, side.places):
        lines.setdefault(place, operation)
    shown, last_file = [], ""
    for place in list(lines)[:LINES_SHOWN]:
        shown.append(f"`{lines[place]}` {place.removeprefix(last_file)}")
        last_file = place.partition(":")[0]
    return ", ".join(shown) + f" and {len(lines) - len(shown)} more" * (len(lines) > len(shown))


def line_of(row: Row) -> str:
    cells = (row.name, "audio" if row.is_audio else "text", *map(_cell, row.sides.values()))
    return f"| {' | '.join(cells)} |"


def _wrapped(text: str) -> str:
    return fill(re.sub(r"\s+", " ", text), WIDTH, break_on_hyphens=False, break_long_words=False)


def table_of(rows: Sequence[Row]) -> str:
    built = [row for row in rows if row.sides]
    sides = [side for row in built for side in row.sides.values()]
    untold = sum(side.verdict == "unknown" for side in sides)
    found = Counter((row.is_audio, *(s.verdict for s in row.sides.values())) for row in built)
    counts = [
        f"| {name} | {found[False, *pattern]} | {found[True, *pattern]} |"
        for name, pattern in _PATTERNS.items()
    ]
    summary = f"""{len(built)} architectures of `transformers` {transformers.__version__}, on torch
        {torch.__version__.partition("+")[0]}, given their attention mask and padded on each
        side. All {len(sides) - untold} verdicts agree with a plain comparison of the batch and each
        sample alone.{f" In {untold} more runs, the audit could not tell." * bool(untold)}"""
    method = f"""Each model type of `AutoModel` that takes text or sound, and no pictures, is built
        from its default config at a width of {tiny.WIDTH}, with random weights, in float32 and
        `eval()`. It gets four samples of {", ".join(map(str, tiny.LENGTHS))} tokens; for sound, a
        token is {tiny.FRAMES_A_TOKEN} frames or {tiny.POINTS_A_TOKEN} points. A decoder gets 2
        to 8 tokens, always padded on the right. The plain comparison shares no code with the
        audit's, and sees a
        leak where an output differs by more than {ROUNDING:g} of its mean size."""
    return PAGE.format(
        summary=_wrapped(summary),
        counts="\n".join(counts),
        method=_wrapped(method),
        rows="\n".join(map(line_of, built)),
        unbuilt=_wrapped(", ".join(row.name for row in rows if not row.sides)),
    )
