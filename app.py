"""seqviz: `streamlit run app.py`."""

from seqviz.ui.shell import run_app

run_app()
