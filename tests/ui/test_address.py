"""The server makes the browser's edits once each, in their order. tests/web has the other end."""

import pytest

from tests.running import address, components, player, prose, ran, request, scene, typed, visit

TEXT = "the cat sat\nYes\nwe like tea"


def row_edit(app, row, *tokens):
    version = player(app)["touch"]["version"]
    return {"row": {"version": version, "row": row, "tokens": tokens, "path": "pad"}}


def text(app):
    return address(app)["settings"]["seqs"]


def test_edits_of_one_picture_are_all_made_and_only_once():
    app = visit("pad", seqs=TEXT)
    edits = [row_edit(app, 0, "the", "zebra"), row_edit(app, 3, "new"), row_edit(app, 1)]
    edits = [edit | {"number": n} for n, edit in enumerate(edits, 1)]
    assert text(request(app, edits)) == "the zebra\nwe like tea\nnew"
    # The browser has not seen that answer, so it sends them again with its next edit.
    request(app, [*edits, {"changes": {"padding_value": "-7"}}])
    assert text(app) == "the zebra\nwe like tea\nnew" and not player(app)["touch"]["refusal"]
    assert address(app)["settings"]["padding_value"] == "-7"


@pytest.mark.parametrize("first", ["removal", "typing"])
def test_an_edit_is_refused_once_its_row_may_be_another(first):
    app = visit("pad", seqs=TEXT)
    before = row_edit(app, 0) if first == "removal" else {"changes": {"seqs": "Yes\nwe like tea"}}
    request(app, [before, row_edit(app, 1, "No")])
    assert text(app) == "Yes\nwe like tea"
    assert "changed meanwhile" in player(app)["touch"]["refusal"]["html"]


def test_going_back_replays_the_edits_of_that_entry():
    app = visit("pad", seqs=TEXT)
    edit, before = row_edit(app, 1, "No"), address(app)["settings"]
    typed(app, seqs="other\nwords", batch_first="0")
    assert text(request(app, [edit], restoring=before)) == TEXT.replace("Yes", "No")
    assert address(app)["settings"]["batch_first"] == "1"


def test_a_refused_edit_is_reported_on_the_page_that_came_next():
    edit = row_edit(visit("pad", seqs="[[1, 2], [3]]"), 0, "zebra", "2")
    app = request(visit("pack", seqs="[[1, 2], [3]]"), [edit])
    assert "was not made" in prose(app) and "zebra" in prose(app)
    assert "was not made" not in prose(typed(app, batch_first="0"))


def test_what_the_browser_tells_leaves_a_links_complaint():
    assert "The link says" in prose(request(visit("pad", hidden="0"), narrow=True))


def test_with_answers_hidden_a_solved_question_opens_unanswered():
    app = visit("practice", topic="choose_mask")
    unanswered = scene(app)

    def attempt(number, answer):
        [form] = components(app, "answer")
        return {"number": number, "name": form["name"], "visit": form["visit"], "typed": answer}

    tries = [attempt(1, None)]
    assert scene(request(app, tries=tries)) != unanswered
    assert scene(request(app, tries=tries, hide=True)) == unanswered
    tries = [*tries, attempt(2, None)]
    assert scene(request(app, tries=tries, hide=True)) != unanswered
    ran(ran(app.switch_page("pages/pad.py")).switch_page("pages/practice.py"))
    assert scene(app) == unanswered


@pytest.mark.parametrize("topic", ["choose_mask", "spot_bug", "need_packing", "last_state"])
def test_an_exported_question_asks_for_no_click(topic):
    app = visit("practice", topic=topic)
    asked = {"id": 1, "path": "practice", "step": None, "hide": False}
    assert "The link says" not in prose(app)
    html = player(request(app, export=asked))["file"]["html"]
    assert "Click" not in html and '"isQuiz": false' in html
