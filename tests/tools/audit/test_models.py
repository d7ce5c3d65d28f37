import inspect

import pytest

import seqviz
from tests.tools.audit import zoo

# In the second, B = T = E, so that no shape tells the axes apart.
BATCHES = [(zoo.samples_of(3, 1, 6, 4), 8), (zoo.samples_of(2, 3, 4, 1), 4)]


def marked(forward):
    lines, first = inspect.getsourcelines(forward)
    return [
        (first + n, kind)
        for n, line in enumerate(lines)
        for kind in line.partition("  # ")[2].split()
    ]


def audited(case, samples, width, fixed=False):
    model, collate = zoo.build(case, fixed, width)
    return seqviz.audit(model, samples, collate_fn=collate)


@pytest.mark.parametrize("name", zoo.LEAKY)
def test_each_leak_is_named_with_its_line_and_its_fix_mends_it(name):
    case = zoo.LEAKY[name]
    for samples, width in BATCHES:
        report = audited(case, samples, width)
        assert [(leak.line, leak.kind) for leak in report.leaks] == marked(case[0]), report
        assert all(leak.file == zoo.__file__ and leak.difference > 0 for leak in report.leaks)
        assert audited(case, samples, width, fixed=True).ok


@pytest.mark.parametrize("name", zoo.SOUND)
def test_a_sound_model_is_reported_sound(name):
    for samples, width in BATCHES:
        report = audited(zoo.SOUND[name], samples, width)
        assert report.ok and "Not compared" not in str(report), report


@pytest.mark.parametrize("name", [*zoo.LEAKY, *zoo.SOUND])
def test_a_function_that_pads_for_itself_gets_the_same_report(name):
    case = (zoo.LEAKY | zoo.SOUND)[name]
    model, collate = zoo.build(case)
    report = seqviz.audit(lambda samples: model(*collate(samples)), BATCHES[0][0])
    assert [(leak.line, leak.kind) for leak in report.leaks] == marked(case[0]), report
