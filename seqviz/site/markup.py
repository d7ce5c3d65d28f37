"""A page of the static site as HTML. It shares the app's player, contents and listings."""

from functools import cache
from html import escape
from pathlib import Path
from urllib.parse import quote
from zlib import crc32

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from seqviz.batch import Batch, InputError
from seqviz.draw.export import player_style, script_value
from seqviz.draw.linking import linked
from seqviz.draw.svg import clean
from seqviz.exercises import ending
from seqviz.exercises.homework import NOTEBOOK
from seqviz.lessons.lesson import Lesson
from seqviz.lessons.practice.grading import grade
from seqviz.lessons.practice.questions import Question
from seqviz.lessons.practice.scene import NOT_YET, RIGHT
from seqviz.listings.source import source_of
from seqviz.messages import LANGUAGE_TAGS, LANGUAGES, Message, code_in, joined, msg
from seqviz.site.course import Leaf, file_of
from seqviz.ui.components import web_file
from seqviz.ui.contents import HOME, PAGES, SECTIONS, following

GENERATOR = '<meta name="generator" content="seqviz">'
# Not NOTEBOOK: an export replaces its files, and that one may hold a learner's answers.
SITE_NOTEBOOK = "exercises-blank.ipynb"
MOST_PILLS = 5  # more choices than this go into a menu
LONGEST_LISTING = 16_000
QUOTED_ROWS, QUOTED_STEPS = 8, 24
_CONTENTS, _COPY, _DOWNLOAD = msg("Contents"), msg("Copy"), msg("The code as .py")
_NO_SCRIPT = msg("These pictures need JavaScript.")


def folder_of(language: str) -> str:
    return "" if language == "en" else f"{language}/"


@cache
def assets() -> dict[str, str]:
    """A classic script, because browsers load no module from a folder on disk."""
    folder = Path(__file__).parent
    borrowed = (f".{name} {{\n{web_file(f'{name}.css')}}}\n" for name in ("contents", "listing"))
    style = script_value(player_style() + web_file("picks.css"))
    return {
        "seqviz.css": "".join(borrowed) + (folder / "site.css").read_text("utf-8"),
        "seqviz.js": f"{linked(folder / 'site.js')}.start({style});\n",
    }


def page_html(leaf: Leaf, language: str) -> str:
    root = "../" * folder_of(language).count("/")
    # The query changes with the file, so that no browser plays new scenes with an old player.
    css, js = (f"{root}{name}?{crc32(text.encode()):x}" for name, text in assets().items())
    is_drawn = isinstance(leaf.lesson, Lesson)
    title = leaf.lesson.scene.title if isinstance(leaf.lesson, Lesson) else PAGES[leaf.page]
    remarks = joined(leaf.remarks, " ").html(language)
    return f"""<!doctype html>
<html lang="{LANGUAGE_TAGS[language]}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{GENERATOR}
<title>{clean(title.text(language))} · seqviz</title>
<link rel="icon" href="data:image/svg+xml,{quote(web_file("icon.svg"))}">
<link rel="stylesheet" href="{css}">
<script src="{js}" defer></script>
</head>
<body>
<header>
<a class="logo" href="{file_of(HOME)}">{web_file("logo.svg")}</a>
<button popovertarget="side">{_CONTENTS.html(language)}</button>
</header>
<aside id="side" popover>
<div class="contents"><nav>{_contents(leaf.page, language)}</nav></div>
{_input(leaf.batch, language) if leaf.batch else ""}
<p class="choices">{_languages(leaf.file, language, root)}</p>
</aside>
<main>
<h1>{title.html(language)}</h1>
{_choices(leaf, language)}
{f'<p class="remark">{remarks}</p>' if remarks and is_drawn else ""}
{_lesson(leaf, language)}
{_exercises(leaf.page, language)}
<footer>{_way_on(leaf, language)}</footer>
</main>
</body>
</html>
"""


def _link(href: str, inner: str, is_current: bool = False, attributes: str = "") -> str:
    current = ' aria-current="page"' if is_current else ""
    return f'<a href="{href}"{current}{attributes}>{inner}</a>'


def _contents(current: str, language: str) -> str:
    numbers = {page: f' data-number="{n}"' for n, page in enumerate(PAGES, 1)}
    sections = []
    for section, pages in SECTIONS:
        items = (
            f"<li>{_link(file_of(page), name.html(language), page == current, numbers[page])}</li>"
            for page, name in pages.items()
        )
        sections.append(
            f"<section><p>{section.html(language)}</p><ol>{''.join(items)}</ol></section>"
        )
    return "".join(sections)


def _input(batch: Batch, language: str) -> str:
    rows = [
        f"<li>{clean(' '.join(batch.label(b, t)[:40] for t in range(min(n, QUOTED_STEPS))))}</li>"
        for b, n in enumerate(batch.lengths[:QUOTED_ROWS])
    ]
    rows += ["<li>…</li>"] if batch.size > QUOTED_ROWS else []
    label = msg("The sequences in these pictures").html(language)
    return f'<div class="input"><p>{label}</p><ul>{"".join(rows)}</ul></div>'


def _languages(file: str, current: str, root: str) -> str:
    return "".join(
        _link(root + folder_of(key) + file, name, key == current, f' lang="{LANGUAGE_TAGS[key]}"')
        for key, name in LANGUAGES.items()
    )


def _choices(leaf: Leaf, language: str) -> str:
    names = {file: name.html(language) for file, name in leaf.choices.items()}
    links = "".join(_link(file, name, file == leaf.file) for file, name in names.items())
    if len(names) <= MOST_PILLS:
        return f'<p class="choices">{links}</p>' if links else ""
    place = f"{list(names).index(leaf.file) + 1}/{len(names)}"
    summary = f"<summary>{names[leaf.file]} <small>{place}</small></summary>"
    return f'<details class="menu">{summary}<p>{links}</p></details>'


def _lesson(leaf: Leaf, language: str) -> str:
    lesson = leaf.lesson
    if isinstance(lesson, InputError):
        return f'<p class="refusal" role="alert">{lesson.message.html(language)}</p>'
    question = lesson.result if isinstance(lesson.result, Question) else None
    # A clicker runs through the pages, and through the questions of the last one.
    files = [file_of(page) for page in PAGES if not (question and page == leaf.page)]
    files += leaf.choices if question else []
    place = files.index(leaf.file if question else file_of(leaf.page))
    data = {
        "scene": lesson.scene.payload(language),
        "script": code_in(lesson.script, language),
        "scriptName": f"seqviz_{leaf.page}.py",
        "previous": files[place - 1] if place else None,
        "next": files[place + 1] if place + 1 < len(files) else None,
        "verdicts": _verdicts(question, language) if question else None,
        "words": {"copy": _COPY.text(language), "copied": msg("Copied").text(language)},
    }
    parts = []
    if lesson.by_hand:
        parts.append(_listing(msg("How it works"), source_of(*lesson.by_hand), language))
    if 0 < len(lesson.script) <= LONGEST_LISTING:
        parts.append(_listing(msg("The PyTorch code"), lesson.script, language))
    downloads = [_link(name, escape(name), attributes=" download") for name in leaf.files]
    if lesson.script:
        downloads.insert(0, f'<button id="script">{_DOWNLOAD.html(language)}</button>')
    verdict = '<p id="verdict" role="status"></p>' if question else ""
    return f"""<div id="picture"><noscript>{_NO_SCRIPT.html(language)}</noscript></div>
{verdict}
<script type="application/json" id="lesson">{script_value(data)}</script>
<div id="code">{"".join(parts)}<p class="downloads">{"".join(downloads)}</p></div>"""


def _verdicts(question: Question, language: str) -> dict[str, tuple[bool, str]]:
    """For each part that answers with one click: whether it is right, and what to say."""
    if question.clicks != "one":
        return {}
    answers = [str(n) for n in range(1, len(question.options) + 1)]
    answers = answers or [", ".join(map(str, numbers)) for numbers, _ in question.choices]
    verdicts = {}
    for answer in answers:
        verdict = grade(question, answer)
        said = RIGHT if verdict.correct else NOT_YET
        verdicts[answer] = verdict.correct, said.html(language)
    return verdicts


def _listing(title: Message, code: str, language: str) -> str:
    lines = highlight(code_in(code, language), PythonLexer(), HtmlFormatter(nowrap=True))
    return (
        f'<h2>{title.html(language)}</h2><div class="listing"><section>'
        f"<button>{_COPY.html(language)}</button>"
        f'<pre tabindex="0"><code>{lines}</code></pre></section></div>'
    )


def _exercises(page: str, language: str) -> str:
    paragraphs = "".join(f"<p>{p.html(language)}</p>" for p in ending.ending_of(page, language))
    link = _link(SITE_NOTEBOOK, ending.DOWNLOAD.html(language), False, f' download="{NOTEBOOK}"')
    return (
        f'<section class="exercises"><h2>{ending.HEADING.html(language)}</h2>{paragraphs}'
        f'<p class="downloads">{link}</p></section>'
    )


def _way_on(leaf: Leaf, language: str) -> str:
    if leaf.page == "practice":
        files = list(leaf.choices)
        file = files[(files.index(leaf.file) + 1) % len(files)]
        return _link(file, msg("Next question").html(language))
    if (after := following(leaf.page)) is None:
        return ""
    return _link(file_of(after), msg("Next lesson: {name}", name=PAGES[after]).html(language))
