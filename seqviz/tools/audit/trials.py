"""Tries a fix on a Hugging Face model before it is offered, where it only changes the input.

Whether a model takes `position_ids`, from which number, and whether it keeps sequences apart by
them, is written nowhere but in its code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from seqviz.messages import Message, msg
from seqviz.tools.audit import advice
from seqviz.tools.audit.comparison import Baseline, Comparison
from seqviz.tools.audit.findings import Finding
from seqviz.tools.audit.fixes import positions_from
from seqviz.tools.audit.placing import Placing
from seqviz.tools.audit.session import Session

_FIRST_POSITIONS = (0, 2, 1)  # most models'; RoBERTa's and its kin's, with pad id 1 or 0


def with_tried_fixes(
    session: Session, baseline: Baseline, findings: Sequence[Finding], given: Mapping[str, Any]
) -> list[Finding]:
    placing, fixes, first = baseline.placing, dict[str, Message | None](), 0
    earliest = {finding.kind: finding for finding in reversed(findings)}

    def mends(kind: str, **changes: Any) -> bool:
        return bool(placing.lengths) and _mends(session, baseline, earliest[kind], changes)

    if "positions" in earliest:
        fixes["positions"] = advice.PAD_INSTEAD if placing.is_concatenated else advice.PAD_RIGHT
        for option in _FIRST_POSITIONS:
            if mends("positions", position_ids=_positions(placing) + option):
                fixes["positions"], first = positions_from(option, placing.is_concatenated), option
                break
    if "blocks" in earliest:
        restart = {"position_ids": _positions(placing) + first, "attention_mask": None}
        if "position_ids" in given and mends("blocks", use_cache=False):
            fixes["blocks"] = advice.CACHE_OFF
        elif mends("blocks", use_cache=False, **restart):
            fixes["blocks"] = advice.RESTART_FOR_BLOCKS
    return [
        replace(each, advice=each.advice._replace(fix=fixes.get(each.kind, each.advice.fix)))
        for each in findings
    ]


def _positions(placing: Placing) -> Tensor:
    positions = torch.zeros(placing.shape, dtype=torch.long)
    for row, start, length in zip(placing.rows, placing.starts, placing.lengths, strict=False):
        positions[row, start : start + length] = torch.arange(length)
    return positions


def _mends(session: Session, baseline: Baseline, finding: Finding, changes: dict[str, Any]) -> bool:
    """Whether that operation's output agrees once the batch is changed."""

    def changed(batch: Mapping[str, Any]) -> dict[str, Any]:
        device = next(item.device for item in batch.values() if isinstance(item, Tensor))
        moved = {k: v.to(device) if isinstance(v, Tensor) else v for k, v in changes.items()}
        return {key: item for key, item in {**batch, **moved}.items() if item is not None}

    session.runner.progress.begin(msg("trying a fix"))
    with session.runner.temporarily():
        try:
            run = session.run(session.feed.then(changed))
        except Exception:  # a model may refuse an argument in any way
            return False
        same = (each for each in run.recording.operations if each.key == finding.operation.key)
        comparison, operation = Comparison(baseline), next(same, None)
        match = comparison.output(operation, 0) if operation and operation.outputs else None
        return bool(match and match.batch_axis is not None and not comparison.wrong(match))
