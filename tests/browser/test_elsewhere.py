"""seqviz away from its checkout: in a notebook, and installed from a wheel."""

import subprocess
import sys

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import expect

from scripts.serving import ROOT, serve


def test_the_example_notebook_runs_and_its_figures_step_apart(arrive, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [
        out["data"] for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out
    ]
    assert "rows_out_of_step" in outputs[-1]["text/plain"]

    reader = arrive(offline=True)
    reader.page.set_content("".join(output.get("text/html", "") for output in outputs))
    first, second = reader.page.locator(".player").all()
    reader.press("Next step", first)
    reader.press("Next step", second)
    reader.keys("ArrowRight")
    expect(first).to_have_attribute("data-step", "pad")
    expect(second).to_have_attribute("data-step", "cell")
    expect(second.locator(".inset")).to_contain_text("r = σ(")
    expect(second.get_by_role("button", name="Next unit")).to_have_count(0)


def test_the_wheel_runs_the_whole_app_from_any_folder(arrive, tmp_path, monkeypatch):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, ROOT], check=True)
    monkeypatch.setenv("PYTHONPATH", str(site))
    where = [sys.executable, "-c", "from seqviz.cli import app_path; print(app_path())"]
    assert str(site) in subprocess.check_output(where, cwd=tmp_path, text=True)

    with serve([str(next(site.glob("bin/seqviz*")))], folder=tmp_path) as server:
        visitor = arrive(server.url, language="zh").open()
        visitor.press("Next step")
        visitor.is_at("pad")
        visitor.go_to("Pack")
        expect(visitor.page.get_by_test_id("stSidebarNav")).to_have_count(0)
        visitor.page.goto("about:blank")
