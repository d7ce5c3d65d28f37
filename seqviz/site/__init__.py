"""`seqviz export`: the whole course as static pages, which any web host can serve."""

from collections.abc import Iterator
from pathlib import Path

from seqviz.batch import InputError
from seqviz.exercises.homework import notebook_text
from seqviz.lessons.batching.script import LENGTHS_FILE
from seqviz.messages import LANGUAGES, msg
from seqviz.site.course import Course, leaves
from seqviz.site.markup import GENERATOR, SITE_NOTEBOOK, assets, folder_of, page_html


def write(folder: Path, course: Course) -> Iterator[str]:
    """Writes the site, and yields a warning for each page that cannot draw this input."""
    _clear(folder)
    files = {name: text.encode() for name, text in assets().items()}
    files |= {folder_of(each) + SITE_NOTEBOOK: notebook_text(each).encode() for each in LANGUAGES}
    for leaf in leaves(course):
        if isinstance(leaf.lesson, InputError):
            yield f"{leaf.file}: {leaf.lesson}"
        for language in LANGUAGES:
            place = folder_of(language)
            files[place + leaf.file] = page_html(leaf, language).encode()
            files |= {place + name: data for name, data in leaf.files.items()}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _clear(folder: Path) -> None:
    """An earlier export's pages go, as they hold its input. Nobody else's file is replaced."""
    if not all(map(_is_ours, _pages(folder))):
        raise InputError(
            msg("`{folder}` holds other web pages. Choose a new folder.", folder=str(folder))
        )
    for page in _pages(folder):
        page.unlink()
        page.with_name(LENGTHS_FILE).unlink(missing_ok=True)


def _pages(folder: Path) -> list[Path]:
    return [
        page for language in LANGUAGES for page in (folder / folder_of(language)).glob("*.html")
    ]


def _is_ours(page: Path) -> bool:
    return GENERATOR.encode() in page.read_bytes()
