"""Bring the catalogues in line with the source: `make messages`."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from seqviz.messages import LANGUAGES, catalogue_path, remarks_in

ROOT = Path(__file__).parent.parent
SHOWN_WHOLE = {"core", "solutions.py"}
# The other functions whose source goes into scripts.
SHOWN = {
    "digit_network",
    "first_attention",
    "load_weights",
    "reviewer_modules",
    "score",
    "speech_like",
    "spelling",
    "text_like",
    "token_vector",
    "untrained_model",
    "untrained_reader",
}


def shown_remarks(path: Path) -> Iterator[str]:
    """The comments and docstrings in the code that this file gives to learners."""
    parts = set(path.relative_to(ROOT).parts)
    if not parts & {*SHOWN_WHOLE, "lessons", "listings", "networks"}:
        return
    source = path.read_text("utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if parts & SHOWN_WHOLE or node.name in SHOWN:
                yield from remarks_in(
                    "\n".join(source.split("\n")[node.lineno - 1 : node.end_lineno])
                )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from remarks_in("\n".join(re.findall(r'(?m)(?:^|  )(# .*|""".*""")', node.value)))


def source_messages() -> Catalog:
    catalogue = Catalog()
    for path in sorted([*ROOT.glob("pages/*.py"), *ROOT.glob("seqviz/**/*.py")]):
        marked = extract_from_file("python", path, {"msg": None, "msg_n": (1, 2)})
        for text in [*(text for _, text, _, _ in marked), *shown_remarks(path)]:
            # No line numbers: they would change the catalogue on every edit.
            catalogue.add(text, locations=[(path.relative_to(ROOT).as_posix(), 0)])
    return catalogue


def main() -> None:
    for language in LANGUAGES.keys() - {"en"}:
        path = catalogue_path(language)
        with path.open("rb") as file:
            catalogue = read_po(file)
        catalogue.update(source_messages(), no_fuzzy_matching=True, update_creation_date=False)
        with path.open("wb") as file:
            write_po(file, catalogue, width=0, ignore_obsolete=True, include_lineno=False)
        missing = sum(not any(m.string if m.pluralizable else [m.string]) for m in catalogue)  # type: ignore[arg-type]
        print(f"{path.relative_to(ROOT)}: {missing} of {len(catalogue)} left to translate")


if __name__ == "__main__":
    main()
