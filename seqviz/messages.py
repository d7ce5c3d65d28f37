"""Translatable text: a template and its arguments, put into a language only when it is drawn.

Results are cached across visitors, and each visitor has a language, so results hold `Message`s.
In a template, `backticks` mark code. Arguments are never read as markup.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from string import Formatter

LANGUAGES = {"en": "English", "zh": "简体中文"}
LANGUAGE_TAGS = {"en": "en", "zh": "zh-Hans"}
LOCALES = Path(__file__).parent / "locales"
# Comments and docstrings. Other strings are matched only to step over them: users' text is there.
_REMARK_OR_STRING = re.compile(
    r'''(#.*)|"""((?s:.*?))"""|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+\''''
)


@dataclass(frozen=True)
class Message:
    """Made by `msg`, `msg_n` or `verbatim`. An argument may itself be a `Message`."""

    template: str
    arguments: tuple[tuple[str, object], ...] = ()
    # English only; catalogues are keyed by the singular, and Chinese has one form.
    plural: str | None = None

    def parts(self, language: str = "en") -> Iterator[tuple[str, bool]]:
        """Runs of text, each with whether it is code."""
        arguments = dict(self.arguments)
        english = self.plural if self.plural and arguments["n"] != 1 else self.template
        template = _catalogue(language).get(self.template, english)
        for is_code, fields in _parsed(template):
            run = ""
            for literal, name, spec, _ in fields:
                run += literal
                value = arguments[name] if name else ""
                if isinstance(value, Message) and not is_code:
                    yield run, False
                    yield from value.parts(language)
                    run = ""
                elif isinstance(value, Message):
                    run += value.text(language)
                else:
                    run += format(value, spec or "")
            yield run, is_code

    def text(self, language: str = "en") -> str:
        return "".join(run for run, _ in self.parts(language))

    def html(self, language: str = "en") -> str:
        return "".join(
            f"<code>{escape(run)}</code>" if is_code else escape(run)
            for run, is_code in self.parts(language)
            if run or is_code
        )

    def __str__(self) -> str:
        return self.text()


@lru_cache(maxsize=2048)
def _parsed(
    template: str,
) -> list[tuple[bool, list[tuple[str, str | None, str | None, str | None]]]]:
    spans = enumerate(template.split("`"))
    return [(index % 2 == 1, list(Formatter().parse(span))) for index, span in spans]


def msg(template: str, /, **arguments: object) -> Message:
    """Mark `template`, which must be a string literal, for translation."""
    return Message(template, tuple(arguments.items()))


def msg_n(singular: str, plural: str, n: int, /, **arguments: object) -> Message:
    """A message whose English depends on the count, which it may show as `{n}`."""
    return Message(singular, (("n", n), *arguments.items()), plural)


def verbatim(text: object, *, code: bool = False) -> Message:
    """Text that is the same in every language: an API name, a number, a user's token."""
    return Message("`{text}`" if code else "{text}", (("text", text),))


def joined(messages: Iterable[Message], separator: str = " · ") -> Message:
    arguments = tuple((f"part{index}", part) for index, part in enumerate(messages))
    return Message(separator.join(f"{{{name}}}" for name, _ in arguments), arguments)


def remarks_in(code: str) -> list[str]:
    """The comments and docstrings of Python `code` that hold a word, as the catalogue keys them."""
    found = (match[1] or match[2] or "" for match in _REMARK_OR_STRING.finditer(code))
    return [remark for remark in found if re.search("[A-Za-z]{2}", remark)]


def code_in(code: str, language: str) -> str:
    """Python `code` with its comments and docstrings translated, and nothing else changed."""
    catalogue = _catalogue(language)

    def translated(match: re.Match[str]) -> str:
        remark = match[1] or match[2]
        return match[0].replace(remark, catalogue[remark]) if remark in catalogue else match[0]

    return _REMARK_OR_STRING.sub(translated, code) if catalogue else code


def catalogue_path(language: str) -> Path:
    return LOCALES / language / "LC_MESSAGES" / "seqviz.po"


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    def first(forms: str | Iterable[str]) -> str:
        return forms if isinstance(forms, str) else next(iter(forms))

    with catalogue_path(language).open("rb") as file:
        entries = [entry for entry in read_po(file) if entry.id and not entry.fuzzy]
    return {first(e.id): first(e.string) for e in entries if e.string and first(e.string)}
