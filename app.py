"""seqviz: `streamlit run app.py`."""

from seqviz.ui.hosting import tune_if_hosted

tune_if_hosted()  # first, or collections would slow the import of torch

from seqviz.ui.shell import run_app  # noqa: E402

run_app()
