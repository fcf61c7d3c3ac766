import streamlit as st

from mlstrat.api.queue import Pool, Source
from mlstrat.ui import categories, components, session
from mlstrat.ui.text import say

project, view = session.project(), session.view()
versus = st.query_params.get("versus")
pool: Pool = "changed" if versus else "correct" if st.query_params.get("pool") == "correct" else "errors"
source = Source(pool, view.run.name, view.split, st.query_params.get("catch_up"), versus)

if pool != "errors":
    with st.container(horizontal=True, vertical_alignment="center"):
        say(
            "A random sample of the examples that the model got right."
            if pool == "correct"
            else f'The examples that "{view.run.name}" fixed or broke, against "{versus}".',
            "notice",
        )
        session.link("tag", "Back to the errors", "arrow_back")
else:
    say(view.notice, "notice")

if not view.state.dataset.has_pictures and not (view.state.dataset.column("text") != "").any():
    say(
        "These examples have no picture or text. If their ids name picture files, point to them under Data → Runs.",
        "hint",
    )

components.tagger(
    project,
    source,
    noun={"errors": f"{view.split} errors", "correct": "correct examples", "changed": "changed examples"}[
        pool
    ],
    title="All reviewed" if len(view.errors) else "No errors to review",
    text="There is nothing left in this queue.",
    link="See the comparison" if versus else "See the tally",
    page=components.page_url("models" if versus else "tally"),
)

if st.sidebar.button("Categories", icon=":material/edit:", width="stretch"):
    categories.manage(project)
