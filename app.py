"""The app's entry point, for `streamlit run app.py` and for `mlstrat open`."""

import streamlit as st

from mlstrat.ui.server.options import OPTIONS


def main() -> None:
    from mlstrat.ui.navigation import show  # waits for the first visit, so that the server answers sooner

    show()


app = st.App(main, **OPTIONS)
