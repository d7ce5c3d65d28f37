"""The `seqviz` command: the app, on this computer only; static pages; homework; or an audit."""

import argparse
import sys
from pathlib import Path

from seqviz.messages import LANGUAGES

LOCAL_OPTIONS = ("--server.address=127.0.0.1", "--server.maxUploadSize=50")
USAGE = """usage: seqviz [--server.port PORT] [other options of `streamlit run`]
       seqviz export DIR [--text TEXT | --file FILE] [--link LINK]
       seqviz homework DIR [--lang {en,zh}]
       seqviz audit NAME [--tiny] [--side {right,left}] [--json]

Opens the seqviz app in your browser. It listens on 127.0.0.1 only.
`seqviz export` writes the whole course as static pages; see `seqviz export --help`.
`seqviz homework` writes a notebook of exercises, and a pytest file that marks it.
`seqviz audit` finds where padding gets into a Hugging Face model; see `seqviz audit --help`."""


def app_path() -> Path:
    """The checkout's app where there is one: an editable install's copy goes stale."""
    package = Path(__file__).resolve().parent
    checkout = package.parent
    if (checkout / "pyproject.toml").is_file() and (checkout / "app.py").is_file():
        return checkout / "app.py"
    return package / "_app" / "app.py"


def export(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "seqviz export", description="Writes the whole course as static pages, in both languages."
    )
    parser.add_argument("folder", metavar="DIR", type=Path)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--text", help="the sequences, as you would type them into the app")
    source.add_argument("--file", type=Path, help="a file, as you would upload it")
    parser.add_argument(
        "--link", default="", help="a link from the app, or settings such as 'unit=char&hidden=8'"
    )
    given = parser.parse_args(arguments)

    from seqviz.batch import InputError
    from seqviz.site import write
    from seqviz.site.course import Course
    from seqviz.ui.summary import summary

    try:
        course = Course.of(given.link, given.text, given.file)
        print(summary(course.reading), *course.reading.notes, sep="\n")
        for warning in write(given.folder, course):
            print(f"Not drawn: {warning}", file=sys.stderr)
    except (InputError, OSError) as error:
        sys.exit(f"seqviz export: {error}")
    print(f"Open {given.folder / 'index.html'}, or put the folder on any web host.")


def homework(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "seqviz homework",
        description="Writes a notebook of exercises, and a pytest file that marks it. "
        "A file that is already there is kept.",
    )
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--lang", choices=LANGUAGES, default="en")
    given = parser.parse_args(arguments)

    from seqviz.exercises.homework import write

    try:
        files = write(given.folder, given.lang)
    except OSError as error:
        sys.exit(f"seqviz homework: cannot use {given.folder} as a folder: {error}")
    if not any(files.values()):
        sys.exit(f"seqviz homework: {given.folder} has both files already. Choose a new folder.")
    for path, is_new in files.items():
        print(f"Wrote {path}" if is_new else f"Kept {path}, which was already there")
    print("Open the notebook in Jupyter or VS Code. To mark it, run `pytest` in that folder.")


def main() -> None:
    if sys.argv[1:2] == ["homework"]:
        homework(sys.argv[2:])
        return
    if sys.argv[1:2] == ["export"]:
        export(sys.argv[2:])
        return
    if sys.argv[1:2] == ["audit"]:
        from seqviz.tools.audit import command

        sys.exit(command.main(sys.argv[2:]))
    if {"-h", "--help"} & set(sys.argv[1:]):
        print(USAGE)
        return
    from streamlit.web.cli import main as streamlit

    # The user's options come last, so they win. The app reads `--local`: see ui/hosting.py.
    options = [*LOCAL_OPTIONS, *sys.argv[1:]]
    streamlit(["run", str(app_path()), *options, "--", "--local"], prog_name="seqviz")


if __name__ == "__main__":
    main()
