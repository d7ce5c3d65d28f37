import ast
import re
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from scripts.messages import ROOT, source_messages
from seqviz.messages import catalogue_path, joined, msg, msg_n, verbatim


def placeholders(text):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}


def last(forms):
    return forms if isinstance(forms, str) else forms[-1]


@pytest.fixture(scope="module")
def chinese():
    with catalogue_path("zh").open("rb") as file:
        return [entry for entry in read_po(file) if entry.id]


def test_no_translation_is_missing_or_stale(chinese):
    translated = {entry.id for entry in chinese if last(entry.string) and not entry.fuzzy}
    in_source = {entry.id for entry in source_messages() if entry.id}
    assert in_source - translated == set(), "run `make messages` and translate these"
    assert {entry.id for entry in chinese} - in_source == set(), "run `make messages`"


def test_placeholders_and_code_match(chinese):
    for entry in chinese:
        english, translation = last(entry.id), last(entry.string)
        assert placeholders(translation) == placeholders(english), english
        assert set(re.findall("`.*?`", translation)) == set(re.findall("`.*?`", english)), english
        assert translation.count("`") % 2 == 0, english


def test_every_template_is_a_literal_that_gets_its_arguments():
    for path in [*ROOT.glob("pages/*.py"), *ROOT.glob("seqviz/**/*.py")]:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("msg", "msg_n"):
                place = f"{path.name}:{call.lineno}"
                assert isinstance(call.args[0], ast.Constant), place
                given = {keyword.arg for keyword in call.keywords}
                given |= {"n"} if call.func.id == "msg_n" else set()
                needed = {name for name, _ in placeholders(call.args[0].value)}
                assert needed <= given or None in given, place


def test_arguments_are_never_markup():
    message = joined([msg("{token} in `{code}`", token="`<b>{x}`", code="<i>"), verbatim("&")])
    assert message.html() == "`&lt;b&gt;{x}` in <code>&lt;i&gt;</code> · &amp;"


def test_counts_and_languages():
    def count(n):
        return msg_n("{n:,} sequence", "{n:,} sequences", n)

    assert [str(count(1)), str(count(2046))] == ["1 sequence", "2,046 sequences"]
    assert re.fullmatch("2,046 .序列", count(2046).text("zh"))
