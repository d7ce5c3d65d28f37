"""An audit as a scene: of a built-in model with its fixes, or of the user's own for a notebook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from seqviz.batch import Batch
from seqviz.draw.scene import Scene, Step
from seqviz.draw.timeline import Timeline
from seqviz.draw.window import Window, overview
from seqviz.figures.tokens import Tokens, rows_named
from seqviz.lessons.audit.models import Model
from seqviz.lessons.audit.picture import Row, State, layers_panel, words_panel
from seqviz.lessons.audit.run import Audited, Compared
from seqviz.messages import Message, joined, msg, verbatim
from seqviz.tools.audit.advice import ADVICE
from seqviz.tools.audit.report import Layer, Report, amount

TITLE = msg("Audit: on which line does the padding get in?")
MOST_SAMPLES = 6
LONGEST_NAME = 36
_LEGEND = msg(
    "Red is where a sequence's values in the batch differ from its values alone; a stronger red is "
    "further off, within a layer. An arrow is padding getting in."
)
_ZEROS = msg(
    "This convolution is sound: the padding is zeros here, which the kernel also reads alone. On "
    "the page of masks it is a pad token's vector."
)


def audit_scene(batch: Batch, window: Window, model: Model, audits: Sequence[Audited]) -> Scene:
    last = len(model.stages) - 1
    scene = Scene(TITLE, details={"legend": _LEGEND}, opens_on=last)
    scene.switches = [
        {name: msg("{name} as written", name=name), f"{name}_fixed": msg("Fix {name}", name=name)}
        for name in model.leaky
    ]
    timeline = Timeline[State](scene)
    for version, audit in enumerate(audits):
        positions = tuple(name + "_fixed" * (name in audit.fixes) for name in model.leaky)
        for n, (stage, layer) in enumerate(zip(model.stages, audit.layers, strict=True)):
            cause = ADVICE[stage.kind].cause if stage.kind else None
            caption = _caption(layer, cause, is_fixed=stage.name in audit.fixes)
            if stage.name == "conv1" and not layer.worst:
                caption = _ZEROS
            elif n == last:
                caption = _conclusion(model, audit, audits[0])
            name = f"{'_'.join(audit.fixes) or 'written'}.{stage.name}"
            step = Step(name, verbatim(stage.name), caption, detail="legend", positions=positions)
            timeline.add(State(version, n), replace(step, counterpart=stage.name))
    versions = [
        [
            Row(stage.text(audit.fixes), layer, stage.name in audit.fixes)
            for stage, layer in zip(model.stages, audit.layers, strict=True)
        ]
        for audit in audits
    ]
    scene.add(overview(window))
    timeline.draw(partial(words_panel, versions, Tokens(batch, window)))
    scene.break_line()
    samples = window.rows[:MOST_SAMPLES]
    timeline.draw(partial(layers_panel, versions, samples, False), lambda state: state.version)
    return scene


def report_scene(report: Report) -> Scene:
    """Only for a report that has layers."""
    samples, last = report.layers[0].errors, len(report.layers) - 1
    is_harmed = {b: any(any(layer.errors[b]) for layer in report.layers) for b in samples}
    drawn = sorted(sorted(samples, key=lambda b: not is_harmed[b])[:MOST_SAMPLES])
    scene = Scene(TITLE, details={"legend": _LEGEND}, opens_on=last)
    if len(drawn) < len(samples):
        scene.notes = [
            msg("{n} of the {total} samples are drawn.", n=len(drawn), total=len(samples))
        ]
    timeline, rows = Timeline[State](scene), [_row(layer) for layer in report.layers]
    for n, (layer, row) in enumerate(zip(report.layers, rows, strict=True)):
        caption = _caption(row.compared, layer.leak.advice.cause if layer.leak else None)
        caption = report.summary if n == last else caption
        timeline.add(State(0, n), Step(f"layer.{n}", msg("Layers"), caption, detail="legend"))
    timeline.draw(partial(layers_panel, [rows], drawn, report.placing.pads_left))
    return scene


def _row(layer: Layer) -> Row:
    name = layer.name if len(layer.name) <= LONGEST_NAME else f"…{layer.name[1 - LONGEST_NAME :]}"
    if not (leak := layer.leak):
        return Row(name, Compared(layer.errors, layer.is_pooled, ()))
    compared = Compared(layer.errors, layer.is_pooled, leak.rows)
    return Row(f"{name}\n{leak.where}", compared, is_from_padding=leak.is_from_padding)


def _caption(layer: Compared, cause: Message | None, *, is_fixed: bool = False) -> Message:
    if layer.leaks and cause:
        said = msg("A leak, for b = {rows}.", rows=rows_named(layer.leaks))
        return joined([said, cause], " ")
    if layer.worst:
        return msg(
            "This layer only passes on what came from above: it is off by up to {amount}.",
            amount=amount(layer.worst),
        )
    if is_fixed:
        return msg("With the fix, the padding no longer gets in here.")
    return msg("So far, every sequence has the values that it has alone.")


def _conclusion(model: Model, audit: Audited, as_written: Audited) -> Message:
    output, pairs = audit.layers[-1], zip(model.stages, audit.layers, strict=True)
    count, leaking = len(output.errors), [stage.name for stage, layer in pairs if layer.leaks]
    if not output.worst:
        return msg("Each of the {n} samples gets the same output in the batch as alone.", n=count)
    summary = msg(
        "Batching changes the output of {harmed} of {n} samples, by up to {amount}.",
        harmed=sum(map(any, output.errors.values())),
        n=count,
        amount=amount(output.worst),
    )
    said = msg(
        "It gets in at `{names}`. Switch a fix on, or step back to see why.",
        names=", ".join(leaking),
    )
    if output.worst > as_written.layers[-1].worst:
        said = msg(
            "That is more than before: the two leaks partly cancelled. Fix `{names}` too.",
            names=", ".join(leaking),
        )
    return joined([summary, said], " ")
