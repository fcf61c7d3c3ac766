"""Widgets that several pages share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from mlstrat import export, progress
from mlstrat.inputs.tables.formats import Upload
from mlstrat.ui.address import bound

if TYPE_CHECKING:
    from mlstrat.charts import Chart

_MEDIA = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
TABLE_FILES = ["csv", "tsv", "txt", "xlsx", "xls", "ods", "parquet", "json", "jsonl", "ndjson"]


def table(frame: pd.DataFrame, **options: Any) -> Any:
    """A table at its full height, up to about a dozen rows."""
    return st.dataframe(frame, hide_index=True, placeholder="", **options)


def sections(*names: str) -> str:
    """Tabs of which only the chosen one is drawn. The choice lives in the address."""
    return st.segmented_control(
        "Section", names, required=True, label_visibility="collapsed", **bound("section", names[0], names)
    )


def chart(drawn: "Chart", **options: Any) -> Any:
    return st.altair_chart(drawn, width="stretch", **options)


def download(label: str, name: str, make: Callable[[], pd.DataFrame]) -> None:
    """A button for a table as CSV or xlsx, by the name's ending. The file is made on the click."""
    kind = name.rpartition(".")[2]
    convert = export.to_xlsx if kind == "xlsx" else export.to_csv
    st.download_button(
        label, lambda: convert(make()), name, _MEDIA[kind], on_click="ignore", icon=":material/download:"
    )


def upload(label: str, key: str, help: str | None = None) -> Upload | None:
    file = st.file_uploader(label, TABLE_FILES, key=key, help=help)
    return Upload(file.name, file.getvalue()) if file else None


@contextmanager
def working(doing: str) -> Iterator[None]:
    """Show the progress of whatever long work happens inside."""
    place = st.empty()

    def report(step: str, done: float) -> None:
        place.progress(done, step)

    token = progress.listener.set(report)
    try:
        with st.spinner(doing, show_time=True):
            yield
    finally:
        progress.listener.reset(token)
        place.empty()
