"""Splitting a table of examples in the page."""

import streamlit as st

from mlstrat.api.models.splits import read_example_table, split
from mlstrat.messages import Message
from mlstrat.ui import downloads, widgets
from mlstrat.ui.text import answer, explained, say
from mlstrat.ui.wording import CONTROLS


def show() -> None:
    answer("Cut a table of examples into train, train-dev, dev and test.")
    file = widgets.upload("A table with one row for each example", "examples")
    if not file:
        return
    # Each upload gets new boxes. Streamlit would show the old ones empty after a swap, and still use their values.
    upload = st.session_state["examples"].file_id
    with explained():
        table = read_example_table(file)
        first, second = st.columns(4), st.columns(4)
        label = first[0].selectbox(
            CONTROLS["label"], table.columns, None, placeholder="found by name", key=f"label {upload}"
        )
        group = first[1].selectbox(
            "Keep together",
            table.columns,
            None,
            placeholder="such as a patient",
            help="Rows with the same value here go to the same split.",
            key=f"group {upload}",
        )
        source = first[2].selectbox(
            CONTROLS["source"],
            table.columns,
            None,
            placeholder="all alike",
            help="A column that says where each example comes from, if only some are like real use.",
            key=f"source {upload}",
        )
        target = first[3].selectbox(
            CONTROLS["target"],
            table.text(source).unique()[:200] if source else [],
            help="Dev and test are drawn from this source alone.",
            key=f"target in {source} {upload}",
        )
        sizes = {
            name: column.number_input(
                f"{name.replace('_', '-').capitalize()} examples",
                0,
                value=None,
                placeholder="automatic",
                key=f"{name} {upload}",
            )
            for name, column in zip(("dev", "test", "train_dev"), second, strict=False)
        }
        result = split(
            table,
            label=label,
            group=group,
            source=source,
            target=target,
            seed=second[3].number_input("Seed", 0, key=f"seed {upload}"),
            **sizes,
        )
        say(result.headline, "good")
        say(Message(*result.notes), "hint")
        if source:
            widgets.table(result.table())
        name = "splits.parquet" if file.name.lower().endswith(".parquet") else "splits.csv"
        downloads.button("The table with its splits", name, lambda: result.to_bytes(name))
