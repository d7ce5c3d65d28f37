"""`seqviz export`."""

import json
import re

import pytest

from seqviz import cli
from seqviz.lessons import pack
from seqviz.site import course as courses
from seqviz.site.course import Course
from seqviz.ui.contents import PAGES

TEXT = "</script><b>one two\n=1+1\nthree four five"


def lesson_in(page):
    return json.loads(re.search(r'id="lesson">(.*?)</script>', page.read_text("utf-8"))[1])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    cli.export([str(folder), "--text", TEXT, "--link", "https://host/pad?v=2&case=conv&seqs=x"])
    return folder


@pytest.fixture
def few_pages(monkeypatch):
    monkeypatch.setattr(courses, "PAGES", ["pad", "pack", "batching"])


def test_every_page_is_drawn_in_both_languages_and_every_link_leads_somewhere(site):
    pages = {page.resolve() for page in site.rglob("*.html")}
    for name in PAGES:
        assert {site / each / courses.file_of(name) for each in ("", "zh")} <= pages
    linked = set()
    for page in pages:
        text = page.read_text("utf-8")
        assert lesson_in(page)["scene"]["language"] == ("en" if page.parent == site else "zh-Hans")
        assert "<b>one" not in text
        for target in re.findall(r' (?:href|src)="(?!data:)([^"?]*)', text):
            linked.add((page.parent / target).resolve())
    weights = set(site.rglob("*.npz"))
    notebooks = {site / each / "exercises-blank.ipynb" for each in ("", "zh")}
    assert weights and all(notebook.is_file() for notebook in notebooks)
    assert linked == pages | weights | notebooks | {site / "seqviz.css", site / "seqviz.js"}


def test_a_page_holds_the_apps_lesson_for_the_given_input_and_settings(site):
    course = Course.of(text=TEXT)
    lesson, found = pack.build(course.batch, course.settings), lesson_in(site / "pack.html")
    assert found["scene"] == json.loads(lesson.scene.as_json("en"))
    assert found["script"] == lesson.script
    assert "Conv1d" in lesson_in(site / "masks.html")["script"]


def test_a_file_is_a_data_set_and_a_later_export_leaves_nothing_of_it(few_pages, tmp_path):
    data, folder = tmp_path / "data.csv", tmp_path / "site"
    data.write_text("id,text\n" + "".join(f"{n},{'secret ' * (n % 7 + 1)}\n" for n in range(400)))
    cli.export([str(folder), "--file", str(data), "--link", "first=10&count=3"])
    assert "sequences 10 to 12 of 400" in (folder / "pad.html").read_text("utf-8")
    assert (folder / "zh" / "lengths.txt").read_text().split()[:3] == ["1", "2", "3"]

    cli.export([str(folder)])
    files = [each for each in folder.rglob("*") if each.is_file()]
    assert not any(b"secret" in each.read_bytes() or each.suffix == ".txt" for each in files)


def test_a_page_that_cannot_draw_the_input_says_why(few_pages, tmp_path, capsys):
    cli.export([str(tmp_path), "--text", "[[1, 2], []]"])
    assert "pack.html: Sequence 1" in capsys.readouterr().err
    assert "padded but not packed" in (tmp_path / "pack.html").read_text("utf-8")
    assert lesson_in(tmp_path / "pad.html")


@pytest.mark.parametrize(
    ("options", "cause"),
    [([], "other web pages"), (["--text", ""], "empty"), (["--link", "hidden=0"], "hidden=0")],
)
def test_a_refusal_names_its_cause_and_changes_nothing(tmp_path, options, cause):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SystemExit, match=cause):
        cli.export([str(tmp_path), *options])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
