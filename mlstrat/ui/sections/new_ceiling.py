"""The form for a new ceiling analysis."""

import pandas as pd
import streamlit as st

from mlstrat.inputs.analyses.stages import StageMetrics, read_stages
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.sections import saved_analyses
from mlstrat.ui.text import answer, explained, say

_EXAMPLE = {"stage": ["as it is", "first stage", "second stage"], "metric": ["72%", "89%", "90%"]}


def show(project: Project) -> None:
    answer("Which stage of your pipeline deserves the work?")
    say(
        "Measure the whole system as it is. Then replace the first stage's output by the right answers and measure again, "
        "then the second's too, and so on. Type your scores over the example, or upload them."
    )
    typed, uploaded = st.columns(2, gap="large")
    with uploaded:
        file = widgets.upload("Or upload a table", "stages")
        say(
            "Either the columns stage and metric, or one row for each example: its id, then 1 (right) or 0 (wrong) "
            "for the system as it is and after each stage is made perfect. The second kind also gives intervals.",
            "hint",
        )
    lower_is_better = None
    with typed, explained():
        if file is None:
            config = {"metric": st.column_config.TextColumn("metric")}
            table = st.data_editor(
                pd.DataFrame(_EXAMPLE), num_rows="dynamic", hide_index=True, column_config=config
            )
            lower_is_better = _direction(lower=False, key="typed")
        elif isinstance(read := read_stages(file), StageMetrics):
            widgets.table(
                pd.DataFrame({"stage": read.names, "metric": [f"{metric:.1%}" for metric in read.metrics]})
            )
            lower_is_better = _direction(lower=read.lower_is_better, key=hash(file))
        else:
            say(f"{len(read.ids):,} examples, each right or wrong after: {', '.join(read.names)}.")
            lower_is_better = False
    if name := saved_analyses.name_new(project.ceilings, "my pipeline", ready=lower_is_better is not None):
        with explained():
            project.ceilings.add(name, file or table, lower_is_better=lower_is_better)
            session.go("ceiling", ceiling=name)


def _direction(*, lower: bool, key: object) -> bool:
    """Whether lower is better. The choice starts from `lower`, anew for each `key`."""
    return (
        st.radio("Better is", ["higher", "lower"], int(lower), horizontal=True, key=f"better {key}")
        == "lower"
    )
