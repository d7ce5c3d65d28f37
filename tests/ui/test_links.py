from dataclasses import asdict, replace
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqviz.settings.table import DEFAULTS, KINDS, PAGE_OF, defaults_of
from seqviz.ui import links

# Link format 1: every parameter, with its default. Add to it; never change it.
FORMAT_1 = """lang=None tab=None format=None column=None header=None unit=None layout=None
pad_id=None frame_rate=None first=0 count=None rows=None steps=None batch_first=True
padding_value=None padding_side=right fill=0 total_length=None cell=lstm embedding=7 hidden=3
layers=1 bidirectional=False h0=False zero_pad=False seed=0 follow=None gather=False at_b=0 at_t=1
at_unit=0 at_pass=0 case=mean stride=1 collate=longest batch_size=2 shuffle=False drop_last=False
fixed_length=4 time_last=False source=None size=5000 plan_size=32 max_cells=None pool_batches=100
cutoff=None strategy=None timed_cell=LSTM timed_hidden=64 mistake=None error=
call_batch_first=True enforce_sorted=False call_pad=0 quiz=1 question=1 topic=None"""


def reopened(settings, page):
    return links.from_query(dict(parse_qsl(links.encode(links.to_query(settings, page)), True)))


def test_format_1_keeps_its_names_and_defaults():
    found = {f"{name}={value}" for name, value in asdict(defaults_of(1)).items()}
    assert set(FORMAT_1.split()) <= found


def test_a_link_of_format_1_opens_whole():
    query = "v=1&lang=zh&seqs=a+b%0A%E5%A5%BD&unit=word&cell=gru&layers=2&h0=1&rows=1-3&step=pack.1"
    expected = {"lang": "zh", "seqs": "a b\n好", "unit": "word", "cell": "gru", "layers": 2}
    settings = replace(defaults_of(1), **expected, h0=True, rows=(1, 3))
    assert links.from_query(dict(parse_qsl(query))) == (settings, [])


@given(st.text(), st.booleans(), st.sampled_from([None, 0, -1, 2.5]))
def test_settings_survive_a_link(text, flag, number):
    settings = replace(
        DEFAULTS, seqs=text, tensor=text, header=flag, padding_value=number, call_pad=number
    )
    assert reopened(settings, "mistakes") == (settings, [])


@given(st.text(), st.booleans(), st.sampled_from([None, 0, -1, 2.5]))
def test_settings_survive_the_browsers_history(text, flag, number):
    settings = replace(DEFAULTS, error=text, header=flag, call_pad=number, rows=(1, 2))
    assert links.read_values(links.written(asdict(settings))) == (asdict(settings), [])


def test_a_page_s_own_settings_stay_out_of_other_links():
    assert PAGE_OF["error"] == "mistakes"
    assert reopened(replace(DEFAULTS, error="private"), "pad")[0] == DEFAULTS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hidden", "1000000"),
        ("hidden", "9" * 5000),
        ("layers", "0"),
        ("seed", "x"),
        ("fill", "nan"),
        ("cell", "<b>"),
        ("h0", "maybe"),
        ("rows", "5-2"),
    ],
)
def test_a_bad_value_gets_a_complaint_and_the_default(name, text):
    settings, [complaint] = links.from_query({"v": "3", name: text, "seqs": "kept"})
    assert settings == replace(DEFAULTS, seqs="kept")
    assert f"{name}={text[:40]}" in str(complaint)


@given(st.dictionaries(st.sampled_from(list(KINDS)), st.text(max_size=8)))
def test_no_query_can_raise(query):
    _, complaints = links.from_query(query)
    assert len(complaints) <= len(query)
