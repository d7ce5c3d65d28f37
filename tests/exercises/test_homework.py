"""`seqviz homework`: its notebook in a real kernel, and its marker under pytest."""

import re
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

import seqviz
from scripts.serving import ROOT
from seqviz import cli
from seqviz.exercises import marker
from tests.running import prose, visit

WRONG_MEAN = "def masked_mean(x, mask):\n    return x.mean(1)"
EXPERIMENTS = [
    "%time pass\n!echo hello\ntorch.cat?\nFILL = -torch.inf",
    "mask = torch.tensor([True])\nnothing_by_this_name += 1",
    "def masked_max(x, mask):\n    return x.masked_fill(~mask[..., None], FILL).amax(1)",
    "def masked_softmax(scores, mask):\n    return scores.masked_softmax(mask)",
]


def answered(folder, answers):
    cli.homework([str(folder)])
    notebook = nbformat.read(folder / "exercises.ipynb", as_version=4)
    nbformat.validate(notebook)
    for cell in notebook.cells:
        if (stub := re.match(r"def (\w+).*\n.*", cell.source)) and stub[1] in answers:
            cell.source = answers[stub[1]] + cell.source[stub.end() :]
    return notebook


@pytest.mark.slow
@pytest.mark.thorough
def test_the_notebook_runs_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    answers = {
        "pad": seqviz.exercise("pad").solution(),
        "mask": "def mask(lengths, steps):\n    return lengths.mask(steps)",
        "masked_mean": WRONG_MEAN,
    }
    notebook = answered(tmp_path, answers)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.data["text/html"] for cell in notebook.cells for out in cell.get("outputs", [])]
    tasks, results = shown[::2], dict(zip(seqviz.exercise(), shown[1::2], strict=True))
    assert all("<script>" in task for task in tasks)
    assert "✓" in results.pop("pad")
    assert "Line 2: <code>return lengths.mask(steps)</code>" in results.pop("mask")
    assert "You divided by T" in results.pop("masked_mean")
    assert all("Not written yet." in result for result in results.values())


class Marks(dict):
    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self[re.search(r"\[(\w+)\]", report.nodeid)[1]] = report.longreprtext or report.outcome


def marked(notebook, folder, monkeypatch):
    nbformat.write(notebook, folder / "exercises.ipynb")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(sys, "path", list(sys.path))
    marks = Marks()
    pytest.main([str(folder), "--import-mode=importlib"], plugins=[marks])
    sys.modules.pop("test_exercises", None)
    return marks


def test_pytest_marks_the_notebooks_answers_among_a_students_experiments(tmp_path, monkeypatch):
    solved = {name: seqviz.exercise(name).solution() for name in ("pad", "mask", "collate")}
    notebook = answered(tmp_path, solved | {"masked_mean": WRONG_MEAN, "pack": "def pack(:"})
    notebook.cells += map(new_code_cell, EXPERIMENTS)
    marks = marked(notebook, tmp_path, monkeypatch)
    assert list(marks) == marker.EXERCISES == seqviz.exercise()
    assert {name for name, mark in marks.items() if mark == "passed"} == {*solved, "masked_max"}
    assert "You divided by T" in marks["masked_mean"]
    assert "Line 2: return scores.masked_softmax(mask)" in marks["masked_softmax"]
    assert "defines no pack()" in marks["pack"] and "SyntaxError" in marks["pack"]
    assert "Not written yet." in marks["unpack"]


def test_a_name_that_a_later_cell_reuses_costs_no_mark(tmp_path, monkeypatch):
    answers = {
        "pad": "import torch.nn.functional as F\n"
        "def pad(rows, value):\n"
        "    T = max(map(len, rows))\n"
        "    return torch.stack([F.pad(row, (0, T - len(row)), value=value) for row in rows])",
        "masked_mean": f"B, T, F = 2, 3, 4\n{WRONG_MEAN}",
        "collate": "from torch.nn.functional import pad\n"
        "def collate(items):\n"
        "    rows, labels = zip(*items)\n"
        "    n = torch.tensor([len(row) for row in rows])\n"
        "    padded = torch.stack([pad(row, (0, max(n) - len(row))) for row in rows])\n"
        "    return padded, n, torch.tensor(labels)",
    }
    marks = marked(answered(tmp_path, answers), tmp_path, monkeypatch)
    assert {name for name, mark in marks.items() if mark == "passed"} == {"pad", "collate"}


def test_it_never_overwrites_and_adds_only_what_is_missing(tmp_path, capsys):
    (tmp_path / "exercises.ipynb").write_text("mine")
    cli.homework([str(tmp_path), "--lang", "zh"])
    assert "Kept" in capsys.readouterr().out
    assert 'LANGUAGE = "zh"' in (tmp_path / "test_exercises.py").read_text("utf-8")
    (tmp_path / "test_exercises.py").write_text("mine")
    with pytest.raises(SystemExit, match="already"):
        cli.homework([str(tmp_path)])
    with pytest.raises(SystemExit, match="as a folder"):
        cli.homework([str(tmp_path / "exercises.ipynb")])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("page", "words"), [("unpack", "last_state(output, lengths)"), ("practice", "12 small")]
)
def test_a_page_ends_with_its_exercises_and_offers_the_notebook(page, words):
    app = visit(page)
    assert words in prose(app).partition("Write it yourself")[2]
    assert app.get("download_button")[-1].proto.label == "The exercises as a notebook"
