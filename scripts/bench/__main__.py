import argparse
import asyncio
from collections.abc import Callable

from scripts.bench import in_browser, load
from scripts.bench.auditing import auditing
from scripts.bench.computing import computing, concatenating
from scripts.bench.hostile import hostile
from scripts.bench.reading import reading
from scripts.bench.static_site import static_site
from scripts.bench.worst import worst

parser = argparse.ArgumentParser(prog="make bench", description="Prints a Markdown table.")
parser.add_argument("--seconds", type=float, default=60, help="how long each lecture lasts")
parser.add_argument("parts", nargs="*", help="by default, all of them")
arguments = parser.parse_args()

PARTS: dict[str, Callable[[], None]] = {
    "stepping": in_browser.stepping,
    "editing": in_browser.editing,
    "first": in_browser.first_picture,
    "site": static_site,
    "edits": lambda: asyncio.run(load.edits()),
    "lecture": lambda: asyncio.run(load.lecture(arguments.seconds)),
    "class": lambda: asyncio.run(load.audit_class(arguments.seconds)),
    "stampede": lambda: asyncio.run(load.stampede()),
    "worst": worst,
    "hostile": hostile,
    "reading": reading,
    "computing": computing,
    "concatenating": concatenating,
    "audit": auditing,
}
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"no part {', '.join(unknown)}; there are {', '.join(PARTS)}")

print("| work | measured | baseline |\n|---|---|---|")
for part in arguments.parts or PARTS:
    PARTS[part]()
