"""An audit as a scene: of a built-in model with its fixes, or of the user's own for a notebook."""

from collections.abc import Sequence
from dataclasses import replace

from seqviz.batch import Batch
from seqviz.draw.scene import Scene, Step
from seqviz.draw.window import choose_window
from seqviz.figures.tokens import Tokens, rows_named
from seqviz.lessons.audit.models import Model
from seqviz.lessons.audit.picture import Picture, Row
from seqviz.lessons.audit.run import Audited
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


def audit_scene(
    batch: Batch, model: Model, audits: Sequence[Audited], notes: Sequence[Message]
) -> Scene:
    last = len(model.stages) - 1
    scene = Scene(TITLE, details={"legend": _LEGEND}, notes=notes, opens_on=last)
    scene.switches = [
        {name: msg("{name} as written", name=name), f"{name}_fixed": msg("Fix {name}", name=name)}
        for name in model.leaky
    ]
    moments = []
    for version, audit in enumerate(audits):
        positions = tuple(name + "_fixed" * (name in audit.fixes) for name in model.leaky)
        for n, stage in enumerate(model.stages):
            caption = _caption(audit.layers[n], stage.name in audit.fixes)
            if n == last:
                caption = _conclusion(model, audit)
            name = f"{'_'.join(audit.fixes) or 'written'}.{stage.name}"
            scene.add_step(
                Step(
                    name,
                    verbatim(stage.name),
                    caption,
                    detail="legend",
                    positions=positions,
                    twin=stage.name,
                )
            )
            moments.append((version, n))
    rows = [
        Row([stage.text(audit.fixes) for audit in audits], [audit.layers[n] for audit in audits])
        for n, stage in enumerate(model.stages)
    ]
    tokens = Tokens(batch, choose_window(batch.lengths, 1))
    return _with_picture(scene, Picture(rows, moments, range(batch.size), tokens))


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
    rows = []
    for n, layer in enumerate(report.layers):
        caption = report.summary if n == last else _caption(layer)
        scene.add_step(Step(f"layer.{n}", msg("Layers"), caption, detail="legend"))
        name = (
            layer.name if len(layer.name) <= LONGEST_NAME else f"…{layer.name[1 - LONGEST_NAME :]}"
        )
        rows.append(Row([f"{name}\n{layer.leak.where}" if layer.leak else name], [layer]))
    pads_left = any(report.placing.starts) and not report.placing.is_concatenated
    moments = [(0, n) for n in range(len(rows))]
    return _with_picture(scene, Picture(rows, moments, drawn, pads_left=pads_left))


def _with_picture(scene: Scene, picture: Picture) -> Scene:
    scene.add(picture.panel())
    scene.for_phone.append(replace(picture, is_narrow=True).panel)
    return scene


def _caption(layer: Layer, is_fixed: bool = False) -> Message:
    if layer.leak:
        said = msg("A leak, for b = {rows}.", rows=rows_named(layer.leak.rows))
        return joined([said, ADVICE[layer.leak.kind][0]], " ")
    if layer.worst:
        return msg(
            "This layer only passes on what came from above: it is off by up to {amount}.",
            amount=amount(layer.worst),
        )
    if is_fixed:
        return msg("With the fix, the padding no longer gets in here.")
    return msg("So far, every sequence has the values that it has alone.")


def _conclusion(model: Model, audit: Audited) -> Message:
    pairs = zip(model.stages, audit.layers, strict=True)
    if not (leaking := [stage.name for stage, layer in pairs if layer.leak]):
        return audit.report.summary
    said = msg(
        "It gets in at `{names}`. Switch a fix on, or step back to see why.",
        names=", ".join(leaking),
    )
    return joined([audit.report.summary, said], " ")
