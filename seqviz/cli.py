"""The `seqviz` command: the app, on this computer only."""

import sys
from pathlib import Path

LOCAL_OPTIONS = ("--server.address=127.0.0.1", "--server.maxUploadSize=50")
USAGE = """usage: seqviz [--server.port PORT] [other options of `streamlit run`]

Opens the seqviz app in your browser. It listens on 127.0.0.1 only."""


def app_path() -> Path:
    """The checkout's app where there is one: an editable install's copy goes stale."""
    package = Path(__file__).resolve().parent
    checkout = package.parent
    if (checkout / "pyproject.toml").is_file() and (checkout / "app.py").is_file():
        return checkout / "app.py"
    return package / "_app" / "app.py"


def main() -> None:
    if {"-h", "--help"} & set(sys.argv[1:]):
        print(USAGE)
        return
    from streamlit.web.cli import main as streamlit

    # The user's options come last, so they win. The app reads `--local`: see ui/hosting.py.
    options = [*LOCAL_OPTIONS, *sys.argv[1:]]
    streamlit(["run", str(app_path()), *options, "--", "--local"], prog_name="seqviz")


if __name__ == "__main__":
    main()
