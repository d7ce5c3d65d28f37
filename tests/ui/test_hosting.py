import gc
import gzip
import sys
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from scripts.serving import ROOT
from seqviz import cli
from seqviz.ui import hosting
from tests.running import alerts, ran, visit


def test_the_process_is_left_alone_under_test():
    before = gc.get_freeze_count(), sys.getswitchinterval()
    visit("pack", seqs="a " * 400)
    assert (gc.get_freeze_count(), sys.getswitchinterval()) == before == (0, pytest.approx(0.005))


def test_streamlit_run_is_hosted_and_the_command_is_not(monkeypatch):
    monkeypatch.setattr("streamlit.context", SimpleNamespace(url="http://127.0.0.1:8501"))
    monkeypatch.setattr(sys, "argv", ["app.py"])
    assert hosting.is_shared_server()

    def run(arguments, prog_name):
        sys.argv.extend(arguments[arguments.index("--") + 1 :])

    monkeypatch.setattr("streamlit.web.cli.main", run)
    cli.main()
    assert not hosting.is_shared_server()


def test_a_file_unpacks_to_no_more_than_may_be_uploaded():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.session_state["uploader_fold"] = True
    file = ("large.txt.gz", gzip.compress(b"a b\n" * 2_700_000, 1), "application/gzip")
    [alert] = alerts(ran(ran(app).file_uploader[0].set_value(file)))
    assert "unpacks to more than 10 MB" in alert
