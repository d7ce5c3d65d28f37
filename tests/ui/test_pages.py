"""Every page and tab, run without a browser on awkward input."""

import json
import re
from urllib.parse import parse_qsl

import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from scripts.serving import ROOT
from seqviz import subwords
from seqviz.lessons.mistakes.catalogue import MISTAKES
from seqviz.networks.stored import FOLDER
from seqviz.settings.examples import EXAMPLES
from seqviz.ui.contents import PAGES
from tests.running import (
    address,
    alerts,
    captions,
    components,
    listings,
    player,
    prose,
    request,
    scene,
    typed,
    visit,
)

VIEWS = {
    "walkthrough": [{}],
    "why_pack": [
        {"tab": "drift", "bidirectional": "1", "padding_side": "left", "follow": "9"},
        {"tab": "cells", "gather": "1", "zero_pad": "1"},
        {"cell": "digits", "gather": "1"},
    ],
    "pad": [
        {"tab": "tensor", "padding_value": "2.5"},
        {"tab": "vocabulary"},
        {"tab": "features", "batch_first": "0"},
        {"tab": "unpad", "padding_side": "left"},
    ],
    "pack": [{"tab": tab} for tab in ("sizes", "strict", "by_hand", "one_call")],
    "lstm": [
        {"tab": "equations", "cell": "rnn", "at_b": "99", "at_t": "99", "at_unit": "9"},
        {"tab": "heatmaps", "cell": "gru", "layers": "2", "bidirectional": "1", "at_pass": "5"},
        {"tab": "table", "h0": "1"},
        {"tab": "features", "cell": "digits", "bidirectional": "1"},
        {"tab": "heatmaps", "cell": "digits"},
    ],
    "unpack": [
        {"tab": "h_n", "layers": "2", "bidirectional": "1", "total_length": "70"},
        {"tab": "round_trip", "batch_first": "0"},
        {"tab": "list"},
        {"tab": "h_n", "cell": "digits"},
    ],
    "masks": [
        {"case": case, "stride": "2"} for case in ("mean", "max", "conv", "attention", "loss")
    ],
    "generate": [{}],
    "audit": [{}, {"model": "cnn"}, {"model": "encoder"}],
    "concatenate": [{}, {"row_length": "70"}],
    "dataloader": [
        {"tab": "source", "collate": "along", "time_last": "1"},
        {"tab": "first", "collate": "default", "shuffle": "1"},
        {"tab": "compare", "collate": "fixed", "drop_last": "1"},
    ],
    "batching": [
        {"tab": "lengths", "source": "mine"},
        {"tab": "table", "source": "mine", "max_cells": "2"},
    ],
}
# The only errors that a view may show are those of torch that it is there to teach.
TAUGHT_ERRORS = {
    ("pack", "strict"): "must be sorted in decreasing order",
    ("dataloader", "first"): "stack expects each tensor to be equal size",
}
INPUTS = {
    "one": "Yes please",
    "reviews": "The food was great!\nawful\nI never liked xyzzy",
    "markup": "<s> **x** $a$ </script>\n=1+1",
    "frames": EXAMPLES["frames"].text,
    "32x64": "\n".join(" ".join(map(str, range(1, 65 - 2 * b))) for b in range(32)),
}


@pytest.mark.parametrize("text", INPUTS.values(), ids=INPUTS)
@pytest.mark.parametrize("page", VIEWS)
def test_every_view_draws(page, text):
    for query in VIEWS[page]:
        app = visit(page, v="3", seqs=text, lang="zh" if "<s>" in text else "en", **query)
        if text == INPUTS["frames"] and page in ("generate", "concatenate"):
            assert "A language model reads tokens" in alerts(app)[0]
            continue
        if text == INPUTS["one"] and page == "audit":
            assert "unequal length" in alerts(app)[0]
            continue
        assert captions(app), query
        assert "The link says" not in prose(app)
        taught = TAUGHT_ERRORS.get((page, query.get("tab")))
        assert not [alert for alert in alerts(app) if not (taught and taught in alert)], query
        assert not re.search(r"[:：] ?False", prose(app)), f"{query} makes a claim that fails"
        assert app.get("download_button"), f"{query} stops before its end"


@pytest.mark.parametrize("page", [page for page in PAGES if page != "practice"])
def test_the_page_ends_with_code_that_runs(page, capsys, monkeypatch):
    app = visit(page, **({"tab": "browse"} if page == "mistakes" else {}))
    monkeypatch.chdir(FOLDER)  # as if its weights were downloaded beside it
    exec(listings(app)[-1], {"__name__": "__main__"})
    assert capsys.readouterr().out and not alerts(app)


def test_the_third_axis_embeds_the_padding_value_and_no_other_pages_switch():
    def details(**query):
        figure = components(visit("pad", tab="features", **query), "player")[1]
        return json.loads(figure["scene"])["details"]

    with_cat = details(padding_value="2")
    assert "“cat” → id 2" in with_cat["0,1"] and "padding → id 2" in with_cat["1,1"]
    assert with_cat["1,1"].partition(" = ")[2] == with_cat["0,1"].partition(" = ")[2]
    assert details(zero_pad="1") == details()
    app = visit("pad", tab="features", padding_value="-1")
    [alert] = alerts(app)
    assert "IndexError: index out of range" in alert and "none for -1" in alert
    assert "except IndexError" in listings(app)[-1]


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_example_loads(key):
    example = EXAMPLES[key]
    app = visit(example.page or "pack", seqs="my own words", unit="word_punct", layers="2")
    [menu] = components(app, "examples")
    [(changes, step)] = [
        (own, step) for name, own, _, step in menu["examples"] if name == str(example.name)
    ]
    typed(app, **menu["fresh"] | changes)
    wanted = {"seqs": example.text, "unit": example.settings.get("unit")}
    assert address(app)["settings"].items() >= wanted.items() and not alerts(app)
    assert step is None or step in [each["name"] for each in scene(app)["steps"]]
    assert (
        bool(example.note)
        == ("Tutorials" in prose(app))
        == str(example.name).startswith("Tutorial")
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "input is empty"),
        ("[[3, 1], [], [5]]", "Length of all samples has to be greater than 0.*Sequence 1"),
        ("[[[1, 2]],\n [[1, 2, 3]]]", "[Ll]ine 2"),
        ("[[1, 2],\n [3", "[Ll]ine"),
        ("1 2\n3 " + "9" * 40, "[Ll]ine 2"),
    ],
)
def test_bad_input_names_the_cause_and_keeps_the_text(text, cause):
    app = typed(visit("pack"), seqs=text)
    assert re.search(cause, prose(app))
    assert address(app)["settings"]["seqs"] == text


def test_total_length_shows_torchs_error_and_keeps_its_control():
    app = visit("unpack", total_length="2")
    assert "Expected total_length to be at least" in prose(app)
    assert "(B=3, T=7, H=5)" in captions(typed(app, total_length="7"))


def test_a_length_is_a_number_and_nothing_is_cut_silently():
    text = prose(visit("pack", seqs="tensor([1000000000, 3])"))
    assert "cut to their first 2,048 steps" in text and "stand-ins" in text


def test_a_batch_is_picked_from_a_large_data_set():
    text = "\n".join(" ".join(["w"] * (1 + n % 7)) for n in range(500))
    app = visit("walkthrough", seqs=text, first="10", count="3")
    assert "sequences 10 to 12 of your 500" in prose(app) and "[4, 5, 6]" in captions(app)
    assert "too long for a link" in player(app)["noLink"]


def test_a_link_pins_the_reading_but_new_text_is_guessed_afresh():
    link = player(visit("walkthrough", seqs="a b\nc"))["link"]
    assert link == "v=2&lang=en&seqs=a+b%0Ac&format=lines&unit=word"
    app = visit("walkthrough", v="1", seqs="a b\nc", format="lines", unit="word")
    assert "[3, 1]" in captions(typed(app, seqs="[[1, 2, 3], [4]]"))


def test_without_a_network_the_text_is_split_without_the_tokenizer(monkeypatch):
    tried = []

    def offline(repository, file):
        tried.append(repository)
        raise LocalEntryNotFoundError("no route")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    monkeypatch.setattr(subwords, "_attempts", {})
    app = visit("walkthrough", unit="gpt2")
    assert tried == ["openai-community/gpt2"]
    assert "gpt2 is not on this machine" in prose(app) and "[3, 1, 4]" in captions(app)


def test_a_changing_score_is_the_first_way_in_and_old_links_open_the_catalogue():
    app = visit("mistakes")
    assert "seqviz.audit(model, samples, collate_fn=collate)" in listings(app)[0]
    assert [link["path"] for link in components(app, "link")] == ["audit", "audit"]
    assert scene(visit("mistakes", v="1"))["title"] == "Padding without packing"


def test_every_mistake_has_a_link():
    for key, mistake in MISTAKES.items():
        scene = json.loads(player(visit("mistakes", mistake=key))["scene"])
        assert scene["title"] == str(mistake.title) and mistake.wrong in scene["code"][0]
    assert "must be one of" in prose(visit("mistakes", mistake="nonsense"))
    assert len(listings(visit("mistakes", tab="claims"))) == 7


def test_errors_are_explained_or_admitted_to_be_unknown():
    known = "RuntimeError: stack expects each tensor to be equal size, but got [9] at entry 0"
    assert "Fix:" in prose(visit("mistakes", tab="error", error=known))
    several = prose(visit("mistakes", tab="error", error="IndexError: index out of range in self"))
    assert several.count("Possible cause:") > 1 and "whole traceback" in several
    assert "not an error that seqviz knows" in prose(visit("mistakes", tab="error", error="Oops"))


def test_checking_a_call():
    app = visit("mistakes", tab="call")
    assert "Real tokens lost: 1. Padding cells packed: 1." in captions(app)
    assert "lengths = torch.tensor([2, 1, 3])" in listings(app)[-1]
    assert "Nothing is wrong" in prose(visit("mistakes", tab="call", lengths="2 1 3"))
    on_gpu = prose(visit("mistakes", tab="call", lengths="tensor([2, 1, 3], device='cuda:0')"))
    assert "lengths.cpu()" in on_gpu and "Nothing is wrong" not in on_gpu
    for pad in ("none", "0"):
        unpadded = visit(
            "mistakes", tab="call", tensor="[[4, 9], [5, 6]]", lengths="2 2", call_pad=pad
        )
        assert "shapes" in prose(unpadded) and "Nothing is wrong" not in prose(unpadded)
    assert "The lengths:" in prose(visit("mistakes", tab="call", lengths="[2, 1"))


def test_practice_marks_each_try_and_counts_only_the_first():
    app, tries = visit("practice", topic="batch_sizes"), []

    def after(text):
        tries.append({"number": len(tries) + 1, "name": [1, 1, "batch_sizes"], "typed": text})
        return prose(request(app, tries=list(tries)))

    assert "no answer to check" in after(" ") and "first try" not in prose(app)
    assert "Not yet." in after("99 98") and not listings(app)
    answer = re.search(r"torch says (.*?)\.", after(None))[1]
    assert "Right." in after(answer) and "first try: 0 of 1" in prose(app) and listings(app)


@pytest.mark.parametrize("page", ["masks", "generate", "concatenate"])
def test_a_transformer_lesson_leads_to_its_practice(page):
    [link] = [each for each in components(visit(page), "link") if each["path"] == "practice"]
    assert "The link says" not in prose(visit("practice", **dict(parse_qsl(link["query"]))))
    assert f"topic={link['changes']['topic']}" in link["query"]


def test_the_lesson_plans_links_open_where_they_say():
    plan = (ROOT / "docs" / "lesson-plan.md").read_text("utf-8")
    found = re.findall(r"\(http://127.0.0.1:8501/(\w*)\?(.*?)\)", plan)
    assert len(found) == plan.count("(http") > 5
    for page, text in found:
        query = dict(parse_qsl(text))
        app = visit(page or "walkthrough", **query)
        steps = [step["name"] for step in json.loads(player(app)["scene"])["steps"]]
        assert query.get("step", steps[0]) in steps and "The link says" not in prose(app)
