"""The pieces of text and HTML that a task and a result are shown with."""

from collections.abc import Mapping
from html import escape

from torch import Tensor
from torch.nn.utils.rnn import PackedSequence

from seqviz.draw.export import to_fragment
from seqviz.draw.scene import Scene
from seqviz.exercises.cases import Case
from seqviz.exercises.comparing import written
from seqviz.exercises.problem import PACKED, Parts, Problem
from seqviz.messages import LANGUAGE_TAGS, msg

APP = "http://127.0.0.1:8501"  # where the `seqviz` command opens it
LINK_FORMAT = 3
MOST_PRINTED = 400  # values of one tensor
_NEEDS_APP = msg("The `seqviz` command starts the app.")


def arguments_text(problem: Problem, case: Case) -> dict[str, str]:
    return dict(zip(problem.takes, map(_as_code, problem.arguments(case)), strict=True))


def result_text(problem: Problem, parts: Parts) -> str:
    text = ", ".join(map(_as_code, parts.values()))
    return f"PackedSequence({text})" if problem.gives == PACKED else text


def listed(values: Mapping[str, str]) -> list[str]:
    return [f"    {name} = {value}" for name, value in values.items()]


def _as_code(value: object) -> str:
    """On one line: torch's own `repr` gives each token of a (B, T, 1) tensor a line."""
    if isinstance(value, Tensor):
        if value.numel() > MOST_PRINTED:
            return f"<tensor {tuple(value.shape)}>"
        return f"tensor({_as_code(value.tolist())})"
    if isinstance(value, list | tuple):
        inner = ", ".join(map(_as_code, value))
        if isinstance(value, PackedSequence):
            return f"PackedSequence({inner})"
        return f"[{inner}]" if isinstance(value, list) else f"({inner})"
    return repr(float(written(value, 5)) if isinstance(value, float) else value)


def lesson_address(problem: Problem, language: str) -> str:
    path, _, settings = problem.lesson.partition("?")
    query = [f"v={LINK_FORMAT}", settings, f"lang={language}"]
    return f"{APP}/{path}?{'&'.join(filter(None, query))}"


def lesson_text(problem: Problem, language: str) -> str:
    return msg("The lesson: {address}", address=lesson_address(problem, language)).text(language)


def lesson_html(problem: Problem, language: str) -> str:
    address, label = (
        escape(lesson_address(problem, language)),
        msg("Open the lesson").html(language),
    )
    link = f'<a href="{address}" target="_blank" rel="noopener">{label}</a>'
    return f"<p>{link} · {_NEEDS_APP.html(language)}</p>"


def drawn(scene: Scene, language: str) -> str:
    """Its caption can be read also in a notebook that is not trusted."""
    caption = f"<p>{scene.steps[0].caption.html(language)}</p>"
    return to_fragment(scene.as_json(language), language, fallback=caption)


def in_language(html: str, language: str) -> str:
    return f'<div lang="{LANGUAGE_TAGS[language]}" style="overflow-wrap: anywhere">{html}</div>'
