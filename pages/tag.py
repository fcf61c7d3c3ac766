import streamlit as st

from mlstrat.api.review.pools import Pool, Source
from mlstrat.ui import components, session
from mlstrat.ui.sections import categories
from mlstrat.ui.text import say

project, view = session.project(), session.view()
versus = st.query_params.get("versus")
# What each queue counts, and what it is for.
QUEUES: dict[Pool, tuple[str, str]] = {
    "errors": (f"{view.split} errors", view.notice),
    "correct": ("correct examples", "A random sample of the examples that the model got right."),
    "changed": (
        "changed examples",
        f'Where "{view.run.name}" and "{versus}" differ. Each is shown with the run that errs.',
    ),
    "again": ("to ask again", "The errors that were reviewed under other runs, with the answers given then."),
    "disagreed": ("to settle", "Reviewers disagree on these. What you save settles it."),
}
asked = "changed" if versus else st.query_params.get("pool")
pool: Pool = next((pool for pool in QUEUES if pool == asked), "errors")
noun, purpose = QUEUES[pool]
source = Source(pool, view.run.name, view.split, st.query_params.get("catch_up"), versus)

if pool == "errors":
    say(purpose, "notice")
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        say(purpose, "notice")
        session.link("tag", "Back to the errors", "arrow_back")

if not view.has_inputs:
    say(
        "These examples have no picture or text. If their ids name picture files, point to them under Data → Runs.",
        "hint",
    )

components.tagger(
    project,
    source,
    noun=noun,
    title="All reviewed" if len(view.errors) else "No errors to review",
    text="There is nothing left in this queue.",
    link="See the comparison" if versus else "See the tally",
    page=components.page_url("models" if versus else "tally"),
)

if st.sidebar.button("Categories", icon=":material/edit:", width="stretch"):
    categories.manage(project, view)
