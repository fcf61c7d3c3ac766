import streamlit as st

from mlstrat.ui import labels, session

project, view = session.project(), session.view()
sections = {
    "Overview": labels.overview,
    "Review": labels.review,
    "Audit": labels.audit,
    "Suspects": labels.suspects,
    "Log": labels.log,
    "Classes": labels.classes,
}
chosen = st.segmented_control(
    "Section",
    list(sections),
    default="Overview",
    required=True,
    key="section",
    bind="query-params",
    label_visibility="collapsed",
)
sections[chosen](project, view)
