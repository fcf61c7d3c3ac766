"""The sections of the Labels page."""

from functools import partial
from math import ceil

import streamlit as st

from mlstrat import formatting
from mlstrat.api.labels.corrections import Labels, Listing
from mlstrat.api.labels.proposals import DECIDED_FROM
from mlstrat.api.review.pools import Source
from mlstrat.api.view import View
from mlstrat.inputs.tables.table import tidy
from mlstrat.messages import Message
from mlstrat.project import Project
from mlstrat.store.corrections import ACCEPTED, PENDING, REJECTED, REVERTED, Proposal
from mlstrat.store.events import ProposalState
from mlstrat.ui import address, components, downloads, session, widgets
from mlstrat.ui.text import announce_outcome, answer, explained, flash, say, show_outcome

_LOG_ROWS = 2000
_VERDICTS: dict[str, ProposalState] = {"Accept": ACCEPTED, "Reject": REJECTED, "Revert": REVERTED}


def overview(project: Project, view: View) -> None:
    labels, noun = project.labels.of(view.run.name), view.task.words.label
    if len(view.to_grade):
        answer("This run came without grades, so people give them.")
        say(view.notice)
        say(
            "To change one of yours, go back to it on the Tag page. Others are proposed under Review.", "hint"
        )
        session.link("tag", "Grade outputs", "sell")
        downloads.table("Grades CSV", "grades.csv", labels.export)
        return
    impact, status = project.audit.worth(view.run.name, view.split), labels.check()
    answer(impact.headline)
    with st.container(horizontal=True):
        pending = labels.counts()["pending"]
        if pending and st.button(f"Review {formatting.count(pending, 'proposal')}", type="primary"):
            session.go("labels", section="Review")
        if (
            not pending
            and status.waiting
            and st.button(f"Give {formatting.count(status.waiting, 'example')} a new {noun}", type="primary")
        ):
            session.go("labels", section="Review")
        if st.button("Continue the audit" if status.audit_left else "Start an audit"):
            session.go("labels", section="Audit")
    if impact.cost and impact.cost.error_rate is not None and not impact.cost.fixed:
        overall, from_labels, other = st.columns(3)
        overall.metric("Overall error", formatting.percent(impact.cost.error_rate))
        from_labels.metric(f"From wrong {noun}s", formatting.percent(impact.cost.from_labels))
        other.metric("From other causes", formatting.percent(impact.cost.from_other_causes))
    say(Message(impact.answer_notes(), *impact.notes), "hint")
    widgets.table(impact.table())
    say(impact.ranking)
    if view.is_behind_labels:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                f"This run's tally still uses the {noun}s from before your corrections, so that reviewed errors stay in it.",
                "hint",
            )
            if st.button(f"Use the current {noun}s", key=f"rebase {view.run.id}"):
                project.runs.rebase(view.run.name)
                flash(f"The tally now uses the current {noun}s.", at="rebase")
    show_outcome("rebase")
    st.subheader("Were dev and test treated alike?", anchor=False)
    say(status.headline, "good" if status.consistent else "notice")
    widgets.table(status.table())
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.table(f"Corrected {noun}s", f"{noun}s.csv", labels.export)
        downloads.table("Correction log", "corrections.csv", labels.log)


def review(project: Project, view: View) -> None:
    labels, words = project.labels.of(view.run.name), view.task.words
    with st.container(horizontal=True, vertical_alignment="center"):
        accepted = address.toggle("Show accepted", "accepted")
        st.space("stretch")
        with st.popover("Propose from a file", icon=":material/upload:"), explained():
            file = widgets.upload(f"A table of id, {words.label} and, if you like, reason", "proposals")
            if file and st.button("Propose", type="primary"):
                flash(f"Added {formatting.count(labels.propose(file), 'proposal')}.")
        if st.button("All at once…", shortcut="Shift+A"):
            files = "clips" if view.has_clips else "pictures" if view.has_pictures else None
            _in_bulk(labels, labels.listing(), files=None if view.task.labels_by_run else files)
    components.tagger(
        project,
        Source("accepted" if accepted else "pending", view.run.name),
        noun="accepted" if accepted else "waiting for a decision",
        title="Nothing to review",
        text=f'Proposals come from tagging "{words.mislabeled}", from audits, and from files.',
        link="See the overview",
        page=components.page_url("labels"),
    )


def _decide(labels: Labels, verdict: ProposalState, chosen: list[Proposal], shown: int) -> str:
    return labels.decide_shown(verdict, [proposal.key for proposal in chosen], shown).headline


@st.dialog("All at once")
def _in_bulk(labels: Labels, listing: Listing, *, files: str | None) -> None:
    """Acts on the proposals that there were when the dialog was opened."""
    listed, shown = listing.proposals, listing.position
    pending = [proposal for proposal in listed if proposal.state == PENDING]
    counts = {state: len({p.example for p in listed if p.state == state}) for state in (PENDING, ACCEPTED)}
    for verb, verdict in list(_VERDICTS.items())[:2]:
        if st.button(f"{verb} all {counts[PENDING]:,} pending", disabled=not pending, width="stretch"):
            with explained(), widgets.working("Storing"):
                flash(_decide(labels, verdict, pending, shown))
    if st.button(f"Revert all {counts[ACCEPTED]:,} accepted", disabled=not counts[ACCEPTED], width="stretch"):
        with explained(), widgets.working("Storing"):
            flash(labels.revert_shown(shown).headline)
    if files and st.button(
        f"Propose the same corrections for duplicate {files}",
        disabled=not counts["accepted"],
        width="stretch",
    ):
        with explained(), widgets.working(f"Looking for identical {files} in other splits"):
            flash(f"Added {formatting.count(labels.twins(), 'proposal')}.")


def audit(project: Project, view: View) -> None:
    status, noun = project.labels.of(view.run.name).check(), view.task.words.label
    if status.audit_left and not address.is_on("new"):
        components.tagger(
            project,
            Source("audit", view.run.name),
            noun="audit examples",
            title="The audit is finished",
            text=f"The {noun}s that you changed are now proposals.",
            link="Review the proposals",
            page=components.page_url("labels", section="Review"),
        )
        if st.sidebar.button("Start another audit", width="stretch"):
            session.go("labels", section="Audit", new="1")
        return
    if status.audit_left:
        session.link("labels", "Back to the audit that is under way", "arrow_back", section="Audit")
    if view.task.labels_by_run:
        answer("Pass or fail some random outputs yourself, to see how often the grader errs each way.")
    else:
        answer("Check a random part of dev and test in the same way, without seeing the predictions.")
    say(
        f"Checking only what the model got wrong flatters it: some of what it got right has a wrong {noun} too."
    )
    if status.audit_left == 0:
        say("The last audit is finished. Its answers carry over to a larger one.", "good")
    left, middle, right = st.columns(3)
    usual = [ceil(round(100 * fraction, 9)) for fraction in project.audit.usual(view.run.name)]
    judged = (
        ("the grader failed", "it passed")
        if view.task.labels_by_run
        else ("the model gets wrong", "it gets right")
    )
    wrong = left.number_input(f"Of those that {judged[0]}, %", 0, 100, usual[0])
    correct = middle.number_input(f"Of those that {judged[1]}, %", 0, 100, usual[1])
    top = 0
    if view.task.classes:
        top = right.number_input(
            "Most doubtful labels to add, per split",
            0,
            10_000,
            0,
            help="Those where the model is surest of another class.",
            disabled=not view.has_probabilities,
        )
    with explained():
        say(
            f"That is up to {project.audit.size(view.run.name, wrong / 100, correct / 100, top):,} examples.",
            "hint",
        )
        if st.button("Start the audit", type="primary"):
            project.audit.start(view.run.name, wrong=wrong / 100, right=correct / 100, suspects=top)
            session.go("labels", section="Audit")


def suspects(project: Project, view: View) -> None:
    with explained("notice"):
        project.labels.suspects(view.run.name, view.split, limit=1)
        say(
            "The labels that the model doubts most. Checking them finds wrong labels fast. "
            "To estimate how many there are, use an audit.",
            "hint",
        )
        components.tagger(
            project,
            Source("suspects", view.run.name, view.split),
            noun="top suspects",
            title="The top suspects are checked",
            text="The labels that you changed are now proposals.",
            link="Review the proposals",
            page=components.page_url("labels", section="Review"),
        )


def log(project: Project, view: View) -> None:
    labels = project.labels.of(view.run.name)
    key = f"log {view.run.id} {st.session_state.get('flashes', 0)}"
    # While rows are selected the list holds still, or other people's work would shift the selection.
    if key not in st.session_state or not st.session_state[key].selection.rows:
        st.session_state["log"] = labels.listing()
    listed, position = st.session_state["log"].proposals[::-1][:_LOG_ROWS], st.session_state["log"].position
    frame = labels.log(listed)
    if frame.empty:
        answer("No correction has been proposed yet.")
        say(f'Tag an error as "{view.task.words.mislabeled}", or start an audit.')
        return
    say(
        f"The latest {len(frame):,} proposals. Select rows to act on them, or one to see its history.", "hint"
    )
    shown = widgets.with_local_times(frame.drop(columns=["decided_at"]))
    shown.columns = shown.columns.str.replace("_", " ")
    if view.has_pictures:
        shown.insert(0, " ", [components.picture_url(project, example, 96) for example in frame["id"]])
    picked = widgets.table(
        shown,
        on_select="rerun",
        row_height=48,
        column_config={" ": st.column_config.ImageColumn(width=64)},
        key=key,
    )
    chosen = [listed[row] for row in picked.selection.rows]
    with st.container(horizontal=True):
        for verb, verdict in _VERDICTS.items():
            fitting = [proposal for proposal in chosen if proposal.state == DECIDED_FROM[verdict]]
            act = partial(_decide, labels, verdict, fitting, position)
            st.button(
                f"{verb} {len(fitting):,}",
                disabled=not fitting,
                key=verb,
                on_click=announce_outcome,
                args=[act, "log"],
            )
        downloads.table("Correction log", "corrections.csv", labels.log)
    show_outcome("log")
    if len(chosen) == 1:
        widgets.table(widgets.with_local_times(project.history.of(chosen[0].example)))


def classes(project: Project, view: View) -> None:
    answer("Rename a class, or merge two, in every split and run at once.")
    names = project.labels.classes()
    # Any change to the classes empties the form, so that what was typed for one class cannot reach another.
    fresh = hash(tuple(names))
    left, right = st.columns(2)
    old = left.selectbox("Class", names, None, placeholder="Choose a class", key=f"class {fresh}")
    new = tidy(
        right.text_input("New name, or the class to merge it into", key=f"new name {fresh}", live=True)
    )
    merging = new in names and new != old
    if old and merging:
        say(
            f'"{new}" is a class already. Every label and prediction "{old}" will count as "{new}".', "notice"
        )
    with explained():
        # The key keeps a click on Rename from being taken for one on Merge.
        if (
            st.button(
                "Merge" if merging else "Rename", type="primary", disabled=not old, key=f"merging {merging}"
            )
            and old
        ):
            project.labels.rename_class(old, new)
            flash(f'Merged "{old}" into "{new}".' if merging else f'"{old}" is now "{new}".', at="classes")
    show_outcome("classes")
