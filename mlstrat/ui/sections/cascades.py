"""The Spill page's forms: a new analysis from runs, a file or typed figures, the converter, and the choice of a point."""

from decimal import ROUND_CEILING, Context
from functools import partial

import pandas as pd
import streamlit as st

from mlstrat.analysis.spill.ratios import convert
from mlstrat.api.pipelines.spills import spill
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.sections import saved_analyses
from mlstrat.ui.text import answer, explained, say


def new(project: Project) -> None:
    answer("How much accuracy can you keep at a fraction of the cost?")
    runs = project.runs.figures()
    kinds = ["A file", "Typed figures"]
    if len(runs) > 1:
        kinds.insert(0, "My runs")
    kind = st.segmented_control("From", kinds, default=kinds[0], required=True, label_visibility="collapsed")
    source = None
    if kind == "My runs":
        say(
            "Give two or more runs the cost of one prediction, in any one unit, such as milliseconds. Leave the others empty."
        )
        costs = {}
        for run, id in project.runs.ids().items():
            with st.container(horizontal=True, vertical_alignment="center"):
                costs[run] = st.number_input(
                    "Cost",
                    0.0,
                    value=runs[run].get("latency_ms"),
                    key=f"cost {id}",
                    format="%g",
                    placeholder="not used",
                    label_visibility="collapsed",
                    width=180,
                )
                say(f'Cost of "{run}"')
    elif kind == "A file":
        source = widgets.upload("A per-example trace, or figures by level or node", "cascade")
        say(
            "A trace has a row for each example at each model that it can reach: id, split, level, node, score, correct, "
            "branch_cost and stop_cost. A table of figures has the columns that you see under Typed figures.",
            "hint",
        )
    else:
        say(
            "Each level of a tree of classifiers can either answer, or choose a branch and pass the example down it. "
            "P and T are the accuracy and the time of answering there; p and t are those of choosing the branch. "
            "Type over the example."
        )
        example = pd.DataFrame(
            [["0", "90%", "88%", "1", "100"], ["1", "95%", "93%", "1", "25"], ["2", "", "95%", "", "6"]],
            columns=["level", "p", "P", "t", "T"],
        )
        source = st.data_editor(example, num_rows="dynamic", hide_index=True, width=560)
    if name := saved_analyses.name_new(
        project.spills, "my cascade", ready=kind != "A file" or source is not None
    ):
        with explained(), widgets.working("Searching for the frontier"):
            priced = {run: cost for run, cost in costs.items() if cost} if kind == "My runs" else {}
            project.spills.save(
                name,
                spill(source)
                if source is not None
                else project.spills.of_runs(list(priced), list(priced.values())),
            )
            session.go("spill", spill=name)


def choose_point(project: Project, name: str) -> None:
    """The budget or the accuracy that picks a point. It is saved with the analysis, for a reload and the report."""
    spill, aim = project.spills.get(name), project.spills.aim(name)
    point = spill.chosen or spill.pick()
    choose = partial(project.spills.choose, name)
    by = widgets.kept(
        partial(st.segmented_control, "Choose by", ["Budget", "Accuracy floor"], required=True),
        f"choose by {name}",
        "Budget" if aim.floor is None else "Accuracy floor",
        # The other kind starts from the point that is chosen now.
        lambda by: (
            choose(budget=_rounded_up(point.cost))
            if by == "Budget"
            else choose(floor=int(point.accuracy * 1000) / 1000)
        ),
    )
    aim = project.spills.aim(name)
    if by == "Budget":
        step = float(f"{spill.reference.cost / 20:.1g}")
        widgets.kept(
            partial(st.number_input, "Most that an example may cost", step=step, format="%g", width=220),
            f"budget {name}",
            aim.budget or _rounded_up(point.cost),
            lambda budget: choose(budget=budget),
        )
    else:
        widgets.kept(
            partial(
                st.number_input, "Least accuracy on dev, %", 0.0, 100.0, step=0.5, format="%g", width=220
            ),
            f"floor {name}",
            widgets.as_percent(aim.floor) or 0.0,
            lambda floor: choose(floor=floor / 100),
        )


def _rounded_up(cost: float) -> float:
    """To four digits, as a budget that the cost fits in."""
    return float(Context(prec=4, rounding=ROUND_CEILING).create_decimal(f"{cost:.12g}"))


def converter(depth: int) -> None:
    say(
        "Ratios are the shares of all examples that stop at each level. Spills are the shares that each level passes on, "
        "of those that reach it. k is one number that gives a whole set of ratios: the lower it is, the sooner examples stop.",
        "hint",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = st.segmented_control("Given", ["k", "ratios", "spills"], default="k", required=True)
        text = st.text_input("Numbers, with spaces between", "-2" if given == "k" else "", width=280)
    if text:
        with explained("notice"):
            widgets.table(convert(given, text, depth).round(4))
