from contextlib import nullcontext

import streamlit as st

from mlstrat.analysis.cause import Causes
from mlstrat.analysis.tally import share_table
from mlstrat.charts.shares import tally_chart
from mlstrat.ui import address, downloads, session, widgets
from mlstrat.ui.sections import categories, follow_ups, guesses, kinds, spreadsheet
from mlstrat.ui.text import answer, explained, say

project, view = session.project(), session.view()
run, split = view.run.name, view.split
assisted = session.report_options()["assisted"] = address.is_on("assisted")
with widgets.working("Learning from the tags so far") if assisted else nullcontext():
    tally = project.tally(run, split, assisted=assisted)

answer(tally.headline)
causes = Causes([]) if view.errors_only else project.causes(run, split)
say(f"{tally.verdict} {causes.caveat(tally.leader)}".strip())
chart = tally_chart(tally, clickable=True)
how_to_read = " Categories overlap, so shares may add to more than 100%. Click a bar for its examples."
say(tally.scope + (how_to_read if chart else ""), "hint")
say(view.notice, "notice")
kinds.rule(project, view)
if not any(row.share is not None for row in tally.categories):
    session.link("tag", "Grade outputs" if view.ungraded else "Review errors", "sell")

if chart:
    for bar in widgets.clicked(chart, "bar"):
        session.go("browse", tag=bar["name"])

follow_ups.show(project, view, tally)

with st.container(horizontal=True, vertical_alignment="center"):
    everything = address.toggle(
        "Counts of all tags",
        "all_tags",
        help="Also count tags outside the random sample, such as those given in Browse.",
    )
    address.toggle(
        "Assisted",
        "assisted",
        help="Narrows the intervals: a small model guesses the tags of the errors that nobody has reviewed, "
        "and your reviews correct for its mistakes.",
        disabled=bool(len(view.to_grade)),
    )
    st.space("stretch")
    if st.button("Categories", icon=":material/edit:"):
        categories.manage(project, view)
    downloads.table("Tally CSV", "tally.csv", tally.frame)
    downloads.table("Tally xlsx", "tally.xlsx", tally.frame)
widgets.table(tally.all_tags() if everything else tally.table())

if len(tally.categories) > 1:
    together = address.several(
        "What would fixing several categories together gain?",
        list(tally.marks),
        "together",
        placeholder="Choose categories",
    )
    if together:
        widgets.table(share_table([tally.union(together)]))

kinds.show(tally)
guesses.show(project, view)

st.subheader("Is it a cause?", anchor=False)
with explained("hint"):
    view.need_correct_rows("Telling a cause from a coincidence")
    say(causes.headline)
    if any(row.among_correct for row in causes.categories):
        widgets.table(causes.table())
        say(causes.answer_notes(), "hint")
    session.link("tag", "Review a random sample of correct examples", "sell", pool="correct")

spreadsheet.show(project, view, tally, assisted=assisted)

with st.container(horizontal=True):
    session.link("ceiling", "A pipeline of stages? Find the one to work on", "stairs")
    session.link("spill", "Too slow? Trade accuracy for speed", "waterfall_chart")
