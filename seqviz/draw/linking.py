"""JavaScript modules as one script, for where a browser cannot fetch them one by one.

That is everywhere seqviz draws: Streamlit takes a component as one text, an export is one file,
and a page on disk may load no module. Each module keeps a scope of its own. To need no Node,
only `import { a, b } from "./file.js"` and `export const` or `export function` are understood.
"""

import re
from functools import cache
from pathlib import Path

_COMMENT = re.compile(r"/\*\*.*?\*/|^ *//[^\n]*", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r'^import (\{\s*\w+(?:,\s*\w+)*,?\s*\}) from "(\.[\w./]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|function|async function) (\w+))", re.MULTILINE)
_OTHER_FORM = re.compile(r"^(?:import|export)\b.*", re.MULTILINE)


@cache
def linked(entry: Path) -> str:
    """An expression whose value is what the module `entry` exports."""
    modules: dict[Path, str] = {}  # each comes after those that it imports

    def name_of(path: Path, importers: tuple[Path, ...]) -> str:
        if path in importers:
            raise ValueError(f"{path} imports itself, by way of {importers[-1]}")
        if path not in modules:
            modules[path] = scoped(path, (*importers, path))
        return f"module{list(modules).index(path)}"

    def scoped(path: Path, importers: tuple[Path, ...]) -> str:
        def imported(found: re.Match[str]) -> str:
            return f"const {found[1]} = {name_of((path.parent / found[2]).resolve(), importers)};"

        source = _IMPORT.sub(imported, _COMMENT.sub("", path.read_text("utf-8")))
        names, source = _EXPORT.findall(source), _EXPORT.sub("", source)
        if other := _OTHER_FORM.search(source):
            raise ValueError(f"{path}: cannot link `{other[0]}`")
        # The player is sent with every picture, so it goes without comments and indentation.
        lines = filter(None, map(str.strip, source.splitlines()))
        return "\n".join(["(() => {", *lines, f"return {{ {', '.join(names)} }};", "})()"])

    last = name_of(entry.resolve(), ())
    defined = (f"const module{n} = {module};" for n, module in enumerate(modules.values()))
    return "\n".join(['(() => {\n"use strict";', *defined, f"return {last};", "})()"])
