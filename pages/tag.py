import streamlit as st

from mlstrat.api.review.pools import Pool, Source
from mlstrat.ui import address, components, session
from mlstrat.ui.sections import categories, stores
from mlstrat.ui.text import say

project, view = session.project(), session.view()
address.follow("versus", project.runs.once_named)
versus = address.value("versus", set(project.runs.names()) - {view.run.name})
to_grade = "Only those that people have graded in both are here." if view.ungraded else ""
# What each queue counts, and what it is for.
QUEUES: dict[Pool, tuple[str, str]] = {
    "errors": (f"{view.split} errors", "" if view.ungraded else view.notice),
    "ungraded": (f"{view.split} outputs", ""),
    "correct": ("correct examples", "A random sample of the examples that the model got right."),
    "changed": (
        "changed outputs",
        f'Where "{view.run.name}" and "{versus}" differ. Tag the {view.task.words.output} that is wrong. {to_grade}'.strip(),
    ),
    "again": ("to ask again", "The errors that were reviewed under other runs, with the answers given then."),
    "disagreed": ("to settle", "Reviewers disagree on these. What you save settles it."),
}
usual: Pool = "ungraded" if len(view.to_grade) else "errors"
pool: Pool = "changed" if versus else address.value("pool", set(QUEUES) - {"changed", "ungraded"}, usual)
noun, purpose = QUEUES[pool]
source = Source(pool, view.run.name, view.split, st.query_params.get("catch_up"), versus)

with st.container(key="tag-remarks"):  # always there, so that the tagger below keeps its place
    if pool == usual:
        say(purpose, "notice")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(purpose, "notice")
            session.link(
                "tag", "Back to grading" if usual == "ungraded" else "Back to the errors", "arrow_back"
            )
    if view.task.settings.only_label:
        say(view.task.rule, "notice")
    if not view.has_inputs and not view.task.labels_by_run and len(view.columns) < 3:
        with st.container(horizontal=True, vertical_alignment="center"):
            say("These examples have no picture or text. Do their ids name picture files?", "hint")
            session.link("data", "Say where they are", "image_search", section="Pictures")
    stores.ask(view.stores)

components.tagger(
    project,
    source,
    noun=noun,
    title="All reviewed" if len(view.errors) or len(view.to_grade) else "No errors to review",
    text="There is nothing left in this queue.",
    link="See the comparison" if versus else "See the tally",
    page=components.page_url("models" if versus else "tally"),
)

if st.sidebar.button("Categories", icon=":material/edit:", width="stretch"):
    categories.manage(project, view)
