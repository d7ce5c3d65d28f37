"""The preview of the input, and what bad input leaves behind."""

import gzip
import re
from pathlib import Path

import pytest

import seqviz
from tests.reading.test_tables import workbook
from tests.running import (
    address,
    alerts,
    captions,
    components,
    listings,
    pressed,
    prose,
    ran,
    typed,
    visit,
)

TABLE = "id,note,kind\n1,<b>a</b> b c,x\n2,d e f g,y"
BAD_FILES = {
    "pic.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0\0\0\1",
    "empty.csv": b"",
    "cut.gz": gzip.compress(b"a b" * 99)[:-9],
}


def upload(app, name, data):
    app.session_state["uploader_fold"] = True
    return ran(ran(app).file_uploader[0].set_value((name, data, "text/plain")))


def table(app):
    return "".join(
        each.proto.body for each in app.get("html") if "seqviz-rows" in each.proto.body[:30]
    )


def test_the_preview_says_what_was_taken_and_its_call_gives_the_same(tmp_path, monkeypatch):
    app = upload(visit("pad"), "it's.csv", TABLE.encode())
    monkeypatch.chdir(tmp_path)  # only now, or Streamlit would miss its settings
    Path("it's.csv").write_text(TABLE)
    assert "2 sequences from note, by word; the first row is a header." in prose(app)
    assert "<mark>&lt;b&gt;a&lt;/b&gt; b c</mark>" in table(app) and "<td>x</td>" in table(app)
    assert eval(listings(app)[0], {"seqviz": seqviz, "Path": Path}).lengths == [3, 4]
    app = typed(app, column="kind\tnote")
    assert eval(listings(app)[0], {"seqviz": seqviz, "Path": Path}).lengths == [4, 5]
    assert "from note," in prose(pressed(app, "Undo my choices"))


@pytest.mark.parametrize("text", ["a b\nc", "[[1, 2], [3]]"])
def test_plain_typing_has_no_preview(text):
    assert not table(visit("pad", seqs=text))


def test_a_sheet_and_a_grouping_are_chosen_in_the_preview():
    data = workbook([["text"], ["a b"]], [["who", "word"], ["al", "x"], ["al", "y"], ["bo", "z"]])
    app = upload(visit("pad"), "a.xlsx", data)
    app = typed(app, sheet="Sheet1")
    app = typed(app, group_by="who")
    assert "2 sequences from word, one for each who" in prose(app)
    assert "1 sequence from text" in prose(typed(app, sheet="Sheet"))


def test_the_unit_lasts_for_the_next_text():
    app = upload(visit("pad"), "a.csv", TABLE.encode())
    app = typed(app, unit="char")
    app = upload(app, "b.txt", b"red fox\nowl")
    assert "by character" in prose(app)
    assert "[5, 3]" in captions(upload(app, "c.txt", b"5\n3"))


def test_a_nested_key_is_chosen_in_the_preview():
    data = b'[{"name": "x", "parts": [{"line": "a b"}, {"line": "c"}]}]'
    app = upload(visit("pad"), "a.json", data)
    assert "parts.line" in components(app, "several")[0]["names"]
    assert "[2, 1]" in captions(typed(app, column="parts.line"))


def test_subtitles_are_drawn_only_when_whole_lines_are_asked_for():
    app = upload(visit("pad"), "a.srt", b"1\n00:00:01,000 --> 00:00:02,500\nwho is there")
    assert "This looks like subtitles" in prose(app)
    assert "[1, 3, 3]" in captions(pressed(app, "Read it this way"))


def test_a_toss_up_shows_both_readings_and_draws_the_one_chosen():
    app = upload(visit("pad"), "a.csv", b"id,age\n1,3\n2,4")
    assert "Lengths: 3, 4" in prose(app) and "Lengths: 2" in prose(app)
    assert "Choose above" in prose(app) and not alerts(app)
    assert "[3, 4]" in captions(pressed(app, "Read it this way"))


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_and_the_input_stays(name):
    app = upload(visit("pad", seqs="[[5, 1], [6, 7]]", pad_id="1"), name, BAD_FILES[name])
    assert f"{name} was not read" in alerts(app)[0] and "[1, 2]" in captions(app)
    app = upload(upload(visit("batching"), "good.csv", TABLE.encode()), name, BAD_FILES[name])
    assert f"{name} was not read" in alerts(app)[0]
    assert "File: good.csv" in prose(app) and "Sequences in your data: 2." in prose(app)
    assert not alerts(typed(app, plan_size="2"))


def test_a_table_with_a_fault_can_be_opened_to_choose_another_column():
    app = upload(visit("pad"), "a.csv", b"name,length\nal,5\nbo,many\ncy,7")
    assert "Line 3 has many" in alerts(app)[0] and captions(app)
    app = pressed(app, "Open it anyway, to choose what is read")
    assert "[2, 2, 2]" in captions(typed(app, column="name"))


def test_overrides_outlast_an_edit_but_not_another_paste():
    app = visit("pad", seqs="tensor([[5, 6], [7, 9], [8, 9]])", pad_id="9", layout="time_major")
    assert "[3, 1]" in captions(app)
    assert "[3, 1]" in captions(typed(app, seqs="tensor([[5, 6], [7, 9], [4, 9]])"))
    assert "[2, 3]" in captions(typed(app, seqs="tensor([[1, 9, 0], [2, 3, 9]])"))
    assert address(app)["settings"]["pad_id"] is address(app)["settings"]["layout"] is None


def test_batching_shows_the_visitors_data_or_its_error_and_marks_what_is_generated():
    few, broken = "a b\nc d e\n" * 6, "[[1, 2], [3"
    assert "Sequences in your data: 12." in prose(visit("batching", seqs=few))
    app = visit("batching", seqs=broken)
    assert "never closed" in alerts(app)[0] and "generated" not in prose(app)
    app = visit("batching", seqs=broken, source="speech")
    assert "never closed" in alerts(app)[0] and "Not your data" in prose(app)


@pytest.mark.parametrize("case", ["attention", "conv", "loss", "mean", "max"])
def test_masks_take_an_empty_row_and_report_no_error_of_nothing(case):
    app = visit("masks", seqs="[[3, 1], [], [5]]", case=case)
    assert not alerts(app) and not re.search(r"up to 0(?!\.\d)", captions(app))


def test_a_figure_that_a_failed_collate_lacks_is_a_dash():
    [frame] = visit("dataloader", tab="compare").dataframe
    assert frame.value.isna().any(axis=None) and frame.proto.placeholder == "–"
