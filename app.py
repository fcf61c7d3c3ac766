"""The Streamlit entry point: `streamlit run app.py`."""

import streamlit as st

from mlstrat.ui.server import main, options

app = st.App(main, **options())
