import re
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import seqviz
from seqviz.batch import Batch, InputError
from seqviz.lessons import audit
from seqviz.lessons.audit.models import MODELS
from seqviz.settings.table import Settings
from tests.batches import batches
from tests.lessons.helpers import run
from tests.tools.audit import zoo

WORDS = Batch.of([["the", "cat", "sat"], ["Yes"], ["we", "like", "green", "tea"]])


def red_cells(scene, name):
    step = [step.name for step in scene.steps].index(name)
    svg = ElementTree.fromstring(scene.columns[0][0].blocks[0].node.markup("en", step))
    return {
        (lane.get("data-layer"), cell.get("data-at"))
        for lane in svg.findall(".//*[@data-layer]")
        for cell in lane
        if re.search(r"shade[1-4]", cell.get("class", ""))
    }


@settings(max_examples=12)
@given(batches().filter(lambda b: len(set(b.lengths[:2])) > 1), st.sampled_from(list(MODELS)))
def test_the_audit_finds_what_the_script_measures(batch, model):
    ran, audits = run(audit.build(batch, Settings(model=model)))
    for name, audited in ((MODELS[model].name, audits[0]), ("Fixed", audits[-1])):
        found = torch.tensor([max(each) for each in audited.layers[-1].errors.values()])
        torch.testing.assert_close(found, ran["differences"][name], atol=1e-4, rtol=1e-3)
    assert audits[-1].report.ok and not audits[0].report.ok


@pytest.mark.parametrize("model", MODELS)
def test_each_switch_mends_its_own_leak(model):
    stages = MODELS[model].stages
    for audited in audit.build(WORDS, Settings(model=model)).result:
        leaking = [s.name for s, layer in zip(stages, audited.layers, strict=True) if layer.leak]
        assert leaking == [name for name in MODELS[model].leaky if name not in audited.fixes]


def test_the_red_enters_at_the_end_spreads_and_drains():
    scene = audit.build(WORDS, Settings()).scene
    entering = {("conv2", "0,2"), ("conv2", "1,0")}
    spread = {(layer, at) for layer in ("lstm", "tag") for at in ("0,0", "0,1", "0,2", "1,0")}
    assert red_cells(scene, "written.tag") == entering | spread
    assert red_cells(scene, "conv2.tag") == spread
    assert red_cells(scene, "conv2_lstm.tag") == set()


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
