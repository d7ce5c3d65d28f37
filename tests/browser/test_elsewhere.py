"""seqviz away from its checkout: in a notebook, and installed from a wheel."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

from scripts.serving import ROOT, serve
from seqviz import cli
from seqviz.lessons.practice.asking import question
from seqviz.settings.table import DEFAULTS


@pytest.mark.thorough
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


@pytest.mark.thorough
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


def test_the_exported_site_steps_and_links_from_a_folder_on_disk(arrive, tmp_path, monkeypatch):
    monkeypatch.setattr("seqviz.site.course.PAGES", ["pad", "pack", "practice"])
    cli.export([str(tmp_path), "--text", "cats nap\nYes"])
    student = arrive(offline=True)
    student.page.goto((tmp_path / "pad.html").as_uri() + "#step=list")
    student.keys("ArrowRight")
    student.is_at("ids")
    student.page.get_by_role("link", name="简体中文").click()
    expect(student.page.locator("html")).to_have_attribute("lang", "zh-Hans")
    student.is_at("ids")
    student.page.locator("footer a").click()
    expect(student.page).to_have_url(re.compile("zh/pack.html$"))
    expect(student.player).to_contain_text("cats")

    student.page.goto((tmp_path / "practice-spot_bug.html").as_uri())
    expect(student.page.locator("#code")).to_be_hidden()
    (right,) = question(DEFAULTS.quiz, DEFAULTS.question, "spot_bug").answer
    student.player.locator(f'[data-answer="{right}"]').first.click()
    student.is_at("solution")
    expect(student.page.locator("#verdict")).to_have_text("Right.")
    expect(student.page.locator("#code")).to_be_visible()

    student.page.goto((tmp_path / "practice-last_state.html").as_uri())
    b, t = question(DEFAULTS.quiz, DEFAULTS.question, "last_state").answer
    wrong = student.player.locator(f'[data-answer]:not([data-answer="{b}, {t}"])').first
    bold = student.player.locator(".stage .lit rect").first
    stroke_of_bold = bold.evaluate("rect => getComputedStyle(rect).stroke")
    wrong.click()
    expect(student.page.locator("#verdict")).to_have_text("Not yet.")
    expect(wrong).to_have_class(re.compile("wrong"))
    expect(wrong.locator("rect").first).not_to_have_css("stroke", stroke_of_bold)
    student.is_at("figure")
    asked = student.caption.inner_text()
    student.page.get_by_role("link", name="Next question").click()
    expect(student.caption).not_to_have_text(asked)
