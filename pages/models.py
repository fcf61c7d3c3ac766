import streamlit as st

from mlstrat import formatting
from mlstrat.api.models.goals import Goal
from mlstrat.charts.shares import change_chart
from mlstrat.ui import address, downloads, session, widgets
from mlstrat.ui.sections import goal
from mlstrat.ui.text import answer, explained, say, show_outcome

project, view = session.project(), session.view()
names, each = project.runs.names(), "class" if view.task.classes else "label"

scores = winner = None
with explained("notice"):
    scores = project.models.scores(view.split, project.models.goal().weights)
    choice = project.models.choose(scores=scores)
    winner = choice.winner
    answer(choice.headline)
    say(choice.caveat, "hint")
    if len(names) > 1 and project.models.goal() != Goal():  # else it would only repeat the errors below
        widgets.table(choice.table())
    widgets.table(scores.table())
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Set the goal", icon=":material/flag:"):
        goal.edit(project, view)
    if st.button(
        "Add a measurement", icon=":material/add:", help="Such as latency or size, to set a limit on."
    ):
        goal.measure(project)
    by_class = any(name.endswith("f1") for name in view.task.scores) and address.toggle(
        f"Scores for each {each}", "by_class"
    )
show_outcome("goal")
if by_class and scores and view.run.name in scores.metrics:
    say(f'Each {each}, for "{view.run.name}":', "hint")
    widgets.table(scores.metrics[view.run.name].table())

st.subheader("Did my fix work?", anchor=False)
if len(names) < 2:
    say("Import a second run to see what it fixed and broke, in each category that you tagged.")
    session.link("data", "Import a run", "upload")
    session.end()

start, end = project.models.usual_pair(view.run.name, winner)
for parameter in ("from", "to"):
    address.follow(parameter, project.runs.once_named)
with st.container(horizontal=True):
    first = address.select("From", names, "from", start, width=220)
    if st.query_params.get("to") == first:
        address.change(to=None)
    others = [name for name in names if name != first]
    second = address.select("To", others, "to", end if end in others else others[-1], width=220)
session.report_options()["compare"] = first, second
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
                f"Review what changed: {formatting.count(comparison.unreviewed, 'output')} not seen yet",
                "sell",
                run=second,
                versus=first,
            )
    if chart := change_chart(comparison):
        widgets.chart(chart)
    widgets.table(comparison.table())
    say(
        "A category's change is the examples with that tag that the new run broke, less those that it fixed. "
        "An example that both runs get wrong counts only if it has the tag under one run and not under the other.",
        "hint",
    )
    downloads.table("Comparison CSV", "comparison.csv", comparison.frame)
