"""The shapes that data sets come in, each read as its author meant it."""

import json
import pickle

import pytest

from seqviz.batch import InputError
from seqviz.reading import read, read_bytes
from seqviz.reading.decision import Unsettled
from seqviz.reading.options import Options
from tests.reading.test_tables import workbook


def as_file(text, name="data.csv", **options):
    return read_bytes(text.encode(), name, Options(**options))


def turns(*said, who="role", what="content"):
    return [{who: ("user", "bot")[n % 2], what: text} for n, text in enumerate(said)]


def parts(text):
    return [{"type": "image_url", "image_url": {"url": "a b.png"}}, {"type": "text", "text": text}]


CHATS = {
    "messages": lambda a, b: {"id": 7, "messages": turns(a, b)},
    "any key": lambda a, b: {"ok": True, "log": turns(a, b, who="from", what="value")},
    "unfamiliar content": lambda a, b: {"talk": turns(a, b, who="speaker", what="line")},
    "parts": lambda a, b: {"messages": turns(parts(a), parts(b))},
    "nested parts": lambda a, b: {"contents": turns([{"text": a}], [b], what="parts")},
    "a tool call": lambda a, b: {"messages": turns(a, None, b)},
    "pairs": lambda a, b: {"history": [{"human": a, "assistant": b}]},
    "sentences": lambda a, b: {"dialog": [a, b], "act": [1, 2]},
    "bare": turns,
    "beside its prompt": lambda a, b: {"prompt": a, "messages": turns(a, b)},
    "system apart": lambda a, b: {"conversations": turns(b), "system": a},
    "preferred": lambda a, b: {"rejected": turns(a, b * 3), "chosen": turns(a, b)},
    "instruction": lambda a, b: {"output": b, "input": "", "instruction": a},
    "completion": lambda a, b: {"prompt": a, "completion": b, "score": 3},
    "question": lambda a, b: {"question": a, "answer": b, "source": "web"},
    "already joined": lambda a, b: {"instruction": a, "output": b, "text": f"{a} {b}"},
}


@pytest.mark.parametrize("record", CHATS.values(), ids=CHATS)
@pytest.mark.parametrize(
    "write", [json.dumps, str, lambda rows: "\n".join(map(json.dumps, rows))], ids="JPL"
)
def test_a_conversation_or_a_prompt_with_its_answer_is_one_sequence(record, write):
    reading = read(write([record("are owls wise", "not very"), record("tell me more", "no")]))
    assert list(map(" ".join, reading.sequences)) == ["are owls wise not very", "tell me more no"]
    assert reading.notes


def test_one_conversation_alone_is_one_sequence():
    assert read(json.dumps({"messages": turns("a b", "c")})).lengths == [3]


def test_annotations_are_not_a_conversation():
    records = [{"text": t, "spans": [{"label": "X", "quote": "a b c d e"}]} for t in ("a b", "c")]
    assert read(json.dumps(records)).lengths == [2, 1]
    assert read('{"w": ["New York", "is"]}\n{"w": ["Los Angeles"]}').lengths == [2, 1]


STEPWISE = {
    "dates": ("when,kg\n2021-05-01,7\n2021-05-02,9\n2021-05-03,8", [[7, 9, 8]]),
    "months": ("Month;Sales\nJan-21;1,5\nFeb-21;-2,5", [[1.5, -2.5]]),
    "no header": ("1/2/2020\t0.5\n1/3/2020\t2", [[0.5, 2]]),
    "years": ("year,lynx\n1821,269\n1822,321", [[269, 321]]),
    "year and month": ("year,month,n\n2000,1,5\n2000,2,6\n2001,1,7", [[5, 6, 7]]),
    "as y": ("ds,y\n2020-01-01,3\n2020-01-02,4", [[3, 4]]),
    "frames": ("date,low,high\n2020-01-01,1,2\n2020-01-02,3,4", [[[1, 2], [3, 4]]]),
    "a gap": ("date,v\n2020-01-01,1\n2020-01-02,NA\n2020-01-03,2", [[1, 2]]),
    "a measurement": ("id,weight\n1,2.5\n2,3.25", [[2.5, 3.25]]),
    "long": ("id,t,v\n1,0,5\n1,1,6\n2,0,7", [[5, 6], [7]]),
    "interleaved": (
        "date,shop,sold\n2020-01-01,b,5\n2020-01-01,a,6\n2020-01-02,b,7",
        [[5, 7], [6]],
    ),
    "counted": ("clip,k,p,q\n4,1,1,2\n4,2,3,4\n9,1,5,6", [[[1, 2], [3, 4]], [[5, 6]]]),
    "no clock": ("series_id,value\n1,5\n1,6\n2,7", [[5, 6], [7]]),
    "items": ("user_id,item_id,timestamp\n1,50,100\n2,60,101\n1,70,102", [[50, 70], [60]]),
    "words": ("sentence_id,word,tag\n1,a,O\n1,b,O\n2,c,O", [["a", "b"], ["c"]]),
    "merged cells": ("Sentence #,Word,Tag\nS 1,a,O\n,b,O\nS 2,c,O", [["a", "b"], ["c"]]),
}


@pytest.mark.parametrize(("text", "sequences"), STEPWISE.values(), ids=STEPWISE)
def test_rows_can_be_steps(text, sequences):
    for reading in (read(text), as_file(text)):
        assert reading.sequences == sequences
        assert "Each row is a step" in " ".join(reading.notes)


def test_a_first_group_longer_than_the_sample_is_still_a_group():
    rows = [f"{unit},{t},{t / 2}" for unit, n in ((1, 300), (2, 5)) for t in range(n)]
    assert read("\n".join(["engine,cycle,heat", *rows])).lengths == [300, 5]


LENGTHS = {
    "Kaldi frames": ("a_01 12\na_02 7", [12, 7]),
    "Kaldi seconds": ("103-12-0 1.5\n103-12-1 0.25", [150, 25]),
    "Kaldi text": ("utt1 HELLO THERE\nutt2 YES", [2, 1]),
    "a token a line": ("It\nrains\n.\n\nGood\n!\n", [3, 2]),
    "unfamiliar tags": ("il PRO\npleut VER\n\nbien ADV\nfait PPA\nça PRO", [2, 3]),
    "fastText": ("__label__1 a b\n__label__2 __label__3 c", [2, 1]),
    "TREC": ("LOC:city Where is it ?\nHUM:ind Who ?", [4, 2]),
    "digits": ("1 so good\n0 dull\n1 a real joy\n0 too long", [2, 1, 3, 2]),
    "blank first label": ("\tone two\nx\tthree\ny\tfour five six", [2, 1, 3]),
    "blank first label, last": ("one two\t\nthree\t1\nfour five six\t0", [2, 1, 3]),
    "total under text": ("text,likes\na b,3\nc,4\nTotal,7", [2, 1]),
    "code fence": ("```csv\ntext,label\na b,1\nc,0\n```\n", [2, 1]),
    "closing fence": ("a b\nc\n```", [2, 1]),
    "text beats a count": ("id,caption,num_likes\n1,a b,30\n2,c d e,40", [2, 3]),
    "and a measurement": ("species,flipper_length\nlittle blue,181\nking,200", [2, 1]),
    "and another's duration": ("place,trip_duration\nold town,181\ndock,200", [2, 1]),
    "and a flag": ('{"has_length": true, "s": "a b"}\n{"has_length": false, "s": "c"}', [2, 1]),
    "but not its own length": ("headline,headline_len\na b c,9\nd e f,8", [9, 8]),
    "frames": ("utt,frames\na1,12\na2,7", [12, 7]),
    "a length alone": ("id,protein_length\n1,120\n2,70", [120, 70]),
    "surnames": ("surname,origin,n\nLi,zh,9\nSmith,en,8\nWu,zh,7\nLee,en,6", [2, 5, 2, 3]),
    "words beside numbers": ("town,lat,lon\nOslo,59.9,10.7\nRio,-22.9,-43.2", [4, 3]),
    "dated text": ("date,note\n2020-01-01,a b c\n2020-01-02,d e f g", [3, 4]),
    "one user's reviews": ("user_id,review\n1,a b\n1,c\n2,d e f", [2, 1, 3]),
}


@pytest.mark.parametrize(("text", "lengths"), LENGTHS.values(), ids=LENGTHS)
def test_lengths(text, lengths):
    assert read(text).lengths == as_file(text, "data").lengths == lengths


@pytest.mark.parametrize(
    "header", ["headline,desk", "v2,v1", "Utterance Text,Intent", "satz,klasse", "正文,栏目"]
)
def test_a_header_is_told_by_being_unlike_its_columns(header):
    body = "storm hits coast,local\nshares up,money\nnew bridge opens today,local\nrates held,money"
    assert read(f"{header}\n{body}").lengths == as_file(body).lengths == [3, 2, 4, 2]


@pytest.mark.parametrize(
    "text",
    ["fig\nyam\n\nplum\npear", "fig\n\nyam\n\nplum\n\npear"],
    ids=["a stray blank", "double spaced"],
)
def test_a_list_of_words_with_blank_lines_is_still_a_list(text):
    assert read(text).lengths == [3, 3, 4, 4]


def test_columns_are_joined_in_the_order_given():
    text = "a,b,c\nx y,1,z\nw,2,"
    assert read(text, column=["c", 0]).sequences == [["z", "x", "y"], ["w"]]
    assert read('{"p": [1], "r": [2, 3]}\n{"p": [4], "r": []}', column=["p", "r"]).lengths == [3, 1]
    assert read("src_len,tgt_len\n1,2\n3,4", column=[0, 1]).lengths == [3, 7]


def test_groups_come_in_order_of_first_appearance():
    text = "who,day,bought\nzoe,1,green tea\nal,1,jam\nzoe,2,salt"
    assert read(text, group_by="who", column=2).sequences == [["green tea", "salt"], ["jam"]]
    assert read(text, group_by="who", column=2, unit="word").lengths == [3, 1]
    assert read(text, group_by=["who", "day"], column=2).lengths == [1, 1, 1]
    assert read(text, group_by="", column=2).lengths == [2, 1, 1]
    records = [{"k": k, "v": v} for k, v in ((0, 5), (1, 6), (0, 7))]
    assert read(json.dumps(records), group_by="k").sequences == [[5, 7], [6]]
    with pytest.raises(InputError, match="group_by must be among who, day, bought"):
        read(text, group_by="whom")


def test_a_sheet_is_picked_by_name_or_index():
    data = workbook([["text"], ["a b"], ["c"]], [["text"], ["d e f"]])
    for sheet, lengths in ((None, [2, 1]), (1, [3]), ("Sheet1", [3])):
        reading = read_bytes(data, "a.xlsx", Options(sheet=sheet))
        assert (reading.lengths, reading.sheets) == (lengths, ("Sheet", "Sheet1"))
    with pytest.raises(InputError, match="sheet must be among Sheet, Sheet1"):
        read_bytes(data, "a.xlsx", Options(sheet="Other"))


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("id,age\n1,30\n2,41", [[30, 41], [2]]),
        ("id,num_comments\n1,3\n2,0", [[3, 0], [2]]),
        ("buyer,fruit\nb1,fig\nb2,yam\nb1,plum", [[2, 1], [3, 3, 4]]),
    ],
)
def test_a_toss_up_names_the_arguments_that_settle_it(text, readings):
    with pytest.raises(Unsettled, match=r"two ways.*pass \w+=") as raised:
        read(text)
    error = pickle.loads(pickle.dumps(raised.value))
    assert [read(text, **choice.options).lengths for choice in error.choices] == readings
    assert error.preview.names == text.split()[0].split(",")


@pytest.mark.parametrize("text", [text for text, _ in [*STEPWISE.values(), *LENGTHS.values()]])
def test_what_was_decided_reads_the_same_when_asked_for_and_each_rival_reads(text):
    reading = pickle.loads(pickle.dumps(read(text)))
    again = read(text, **vars(reading.resolved))
    assert (again.lengths, again.sequences) == (reading.lengths, reading.sequences)
    for rival in reading.rivals:
        assert str(rival.advice) in reading.notes
        assert read(text, **rival.options).resolved != reading.resolved


def test_the_preview_marks_what_was_taken():
    preview = read("id,text\n1,a b\n2,c").preview
    assert preview.rows == [[("1", False), ("a b", True)], [("2", False), ("c", True)]]
    assert read("tensor([[4, 0, 0], [5, 6, 7]])").preview.rows[0][:2] == [("4", True), ("0", False)]


def test_a_large_object_of_arrays_is_cut_by_its_mask():
    lengths = [n % 50 + 1 for n in range(4_000)]
    masks = [[0] * (50 - n) + [1] * n for n in lengths]
    text = json.dumps({"input_ids": [[77] * 50] * len(masks), "attention_mask": masks})
    assert len(text) > 2**20 and as_file(text, "a.json").lengths == lengths
