import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import seqviz
from seqviz.batch import Batch, InputError
from seqviz.lessons import audit
from seqviz.lessons.audit.models import MODELS, compiled
from seqviz.lessons.audit.run import collate, samples_and_module
from seqviz.settings.table import Settings
from tests.batches import batches
from tests.lessons.helpers import run
from tests.pictures import SENTENCES, seen
from tests.tools.audit import zoo

WORDS = Batch.of([["the", "cat", "sat"], ["Yes"], ["we", "like", "green", "tea"]])


def red_cells(scene, name):
    """(layer, "b,t") of each red square."""
    picture = seen(scene, name)
    strips = [part for part in picture.find(panel="layers") if part.element.get("data-sample")]
    return {
        (MODELS["tagger"].stages[n // WORDS.size].name, f"{n % WORDS.size},{t}")
        for n, strip in enumerate(strips)
        for squares in strip.children[0].children
        for _, t in squares.squares
        if "harm" in squares.classes
    }


@settings(max_examples=12)
@given(batches().filter(lambda b: len(set(b.lengths[:2])) > 1), st.sampled_from(list(MODELS)))
def test_the_audit_finds_what_the_script_measures(batch, model):
    ran, audits = run(audit.build(batch, Settings(model=model)))
    for name, audited in ((MODELS[model].name, audits[0]), ("Fixed", audits[-1])):
        found = torch.tensor([max(each) for each in audited.layers[-1].errors.values()])
        torch.testing.assert_close(found, ran["differences"][name], atol=1e-4, rtol=1e-3)
    assert audits[0].layers[-1].worst and not audits[-1].layers[-1].worst


@pytest.mark.parametrize("name", MODELS)
def test_the_page_finds_what_the_real_audit_finds(name):
    model = MODELS[name]
    samples, module = samples_and_module(SENTENCES, model, seed=0)
    for audited in audit.build(SENTENCES, Settings(model=name)).result:
        module.__class__ = compiled(model, audited.fixes)
        report = seqviz.audit(module, samples, collate_fn=collate)
        leaks = [
            (s.kind, list(c.leaks))
            for s, c in zip(model.stages, audited.layers, strict=True)
            if c.leaks
        ]
        assert [(leak.kind, leak.rows) for leak in report.leaks] == leaks
        of_modules = {layer.name.rpartition(".")[2]: layer.worst for layer in report.layers}
        for stage, layer in zip(model.stages, audited.layers, strict=True):
            if hasattr(module, stage.name):
                assert of_modules[stage.name] == pytest.approx(layer.worst, abs=1e-4)
        for b, errors in audited.layers[-1].errors.items():
            assert report.layers[-1].errors[b] == pytest.approx(errors, abs=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_each_switch_mends_its_own_leak(model):
    stages = MODELS[model].stages
    for audited in audit.build(WORDS, Settings(model=model)).result:
        leaking = [s.name for s, layer in zip(stages, audited.layers, strict=True) if layer.leaks]
        assert leaking == [name for name in MODELS[model].leaky if name not in audited.fixes]


def test_the_red_enters_at_the_end_spreads_and_drains():
    scene = audit.build(WORDS, Settings()).scene
    entering = {("conv2", "0,2"), ("conv2", "1,0")}
    spread = {(layer, at) for layer in ("lstm", "tag") for at in ("0,0", "0,1", "0,2", "1,0")}
    assert red_cells(scene, "written.tag") == entering | spread
    assert red_cells(scene, "conv2.tag") == spread
    assert red_cells(scene, "conv2_lstm.tag") == set()
    picture = seen(scene, "written.conv2")
    harmed = {part.box for part in picture.find("harm", panel="words")}
    assert [cell.text for cell in picture.cells("words") if cell.box in harmed] == ["sat", "Yes"]
    assert seen(scene, "conv2.tag").verdicts() == [False, False, True, True]


def test_rows_of_one_length_are_refused():
    with pytest.raises(InputError, match="unequal length"):
        audit.build(Batch.of([[1, 2], [3, 4]]), Settings())


@pytest.mark.parametrize("name", zoo.LEAKY)
def test_a_notebook_gets_a_picture_and_the_text(name):
    model, collate = zoo.build(zoo.LEAKY[name])
    report = seqviz.audit(model, zoo.samples_of(3, 1, 6), collate_fn=collate)
    html = report._repr_html_()
    assert report.leaks[0].where in html
    assert ("seqviz-scene" in html) == bool(report.layers)
