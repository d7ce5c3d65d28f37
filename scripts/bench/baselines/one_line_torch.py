import streamlit as st
import torch

st.text(f"ready {torch.__name__}")
