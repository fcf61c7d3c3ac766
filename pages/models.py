import streamlit as st

from mlstrat import formatting
from mlstrat.charts.shares import change_chart
from mlstrat.ui import address, session, widgets
from mlstrat.ui.sections import goal
from mlstrat.ui.text import answer, explained, say

project, view = session.project(), session.view()
names = project.runs.names()

scores = winner = None
with explained("notice"):
    scores = project.models.scores(view.split, project.models.goal().weights)
    choice = project.models.choose(scores=scores)
    winner = choice.winner
    answer(choice.headline)
    say(choice.caveat, "hint")
    if len(names) > 1:
        widgets.table(choice.table())
    widgets.table(scores.table())
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Set the goal", icon=":material/flag:"):
        goal.edit(project, view)
    if st.button(
        "Attach a figure", icon=":material/add:", help="Such as latency or size, to set a limit on."
    ):
        goal.attach(project)
    by_class = view.task.classes is not None and st.toggle("Each class of this run")
if by_class and scores and view.run.name in scores.metrics:
    widgets.table(scores.metrics[view.run.name].table())

st.subheader("Did my fix work?", anchor=False)
if len(names) < 2:
    say("Import a second run to see what it fixed and broke, in each category that you tagged.")
    session.link("data", "Import a run", "upload")
    st.stop()

start, end = project.models.usual_pair(view.run.name, winner)
with st.container(horizontal=True):
    first = address.select("From", names, "from", start, width=220)
    others = [name for name in names if name != first]
    second = address.select("To", others, "to", end if end in others else others[-1], width=220)
with explained("notice"):
    comparison = project.models.compare(first, second, view.split)
    say(comparison.headline)
    say(f"{comparison.detail} {comparison.answer_notes()}", "hint")
    with st.container(horizontal=True):
        for show, count in {
            "fixed": comparison.fixed,
            "broken": comparison.broken,
            "still wrong": comparison.still_wrong,
        }.items():
            session.link("browse", f"{count:,} {show}", "grid_view", run=second, versus=first, show=show)
        if comparison.unreviewed:
            session.link(
                "tag",
                f"Review what changed: {formatting.count(comparison.unreviewed, 'example')} not seen yet",
                "sell",
                run=second,
                versus=first,
            )
    if chart := change_chart(comparison):
        widgets.chart(chart)
    widgets.table(comparison.table())
    say(
        "A category's change is its broken examples less its fixed ones. Those that both runs get wrong cancel, "
        "unless the category is about the output and the mistakes differ.",
        "hint",
    )
    widgets.download("Comparison CSV", "comparison.csv", comparison.frame)
