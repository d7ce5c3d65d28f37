"""A trivial rerun, in a process that has torch loaded."""

import streamlit as st
import torch

st.text(f"ready {torch.__name__} {st.sidebar.text_area('text')}")
