"""Widgets that several pages share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta, timezone, tzinfo
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd
import streamlit as st

from mlstrat import progress
from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.formats import Upload
from mlstrat.ui import session
from mlstrat.ui.address import bound

if TYPE_CHECKING:
    from mlstrat.charts import Chart

T = TypeVar("T")

TABLE_FILES = ["csv", "tsv", "txt", "xlsx", "xls", "ods", "parquet", "json", "jsonl", "ndjson", "eval"]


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


def clicked(drawn: "Chart", selection: str) -> list[dict[str, Any]]:
    """A chart whose marks are links. Gives the one that was just clicked, if any."""
    return _forgotten_once_used(
        chart(drawn, on_select="rerun", key=_link_key(selection)).selection.get(selection, [])
    )


def picked_rows(frame: pd.DataFrame, name: str) -> list[int]:
    """A table whose rows are links. Gives the position of the one that was just selected, if any.

    `name` tells it from the page's other tables.
    """
    picked = table(
        frame, on_select="rerun", selection_mode=["single-row", "single-cell"], key=_link_key(name)
    ).selection
    return _forgotten_once_used([*picked.rows, *(row for row, _ in picked.cells)])


def _link_key(name: str) -> str:
    return f"link {name} {st.session_state.get('links followed', 0)}"


def _forgotten_once_used(selected: list[T]) -> list[T]:
    """Else Back would find the selection again, and follow it at once."""
    if selected:
        st.session_state["links followed"] = st.session_state.get("links followed", 0) + 1
    return selected


def required(typed: str, label: str) -> str:
    if not typed:
        raise MlstratError(f'Fill in "{label}".')
    return typed


def kept(widget: Callable[..., T], key: str, stored: T, save: Callable[[T], object]) -> T:
    """Draw a widget whose value the project keeps: it shows `stored`, and an edit is saved at once.

    If `save` refuses, the error goes to the caller and the edit stays in the box.
    """
    # When the stored value changes from outside, as by an undo, the widget is replaced by a new one. A value that
    # the browser still sends for the old one then cannot be taken for an edit.
    name = f"{key} in {session.project().path}"
    edition, shown = st.session_state.get(name, (0, stored))
    typed = st.session_state.get(f"{name} {edition}", shown)
    if typed == shown != stored:
        edition, shown, typed = edition + 1, stored, stored
    st.session_state[name] = edition, shown
    if f"{name} {edition}" not in st.session_state:
        st.session_state[f"{name} {edition}"] = shown
    value = widget(key=f"{name} {edition}")
    if typed != shown:
        save(value)
        st.session_state[name] = edition, value
    return value


def as_percent(fraction: float | None) -> float | None:
    """For a box: 0.07 is 7.0, and not 7.000000000000001."""
    return None if fraction is None else round(fraction * 100, 10)


def with_local_times(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its column `when` in the browser's time zone, as the cards show times."""
    try:
        zone: tzinfo = ZoneInfo(st.context.timezone or "")
    except (ZoneInfoNotFoundError, ValueError, OSError):  # a name that this machine does not know
        zone = timezone(timedelta(minutes=-(st.context.timezone_offset or 0)))
    local = pd.to_datetime(frame["when"], utc=True, format="ISO8601").dt.tz_convert(zone)
    return frame.assign(when=local.dt.strftime("%Y-%m-%d %H:%M %Z"))


def typed_path(label: str, **more: Any) -> str:
    """A box for a path, which may be pasted with its quotes."""
    return (st.text_input(label, **more) or "").strip().strip("\"'")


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
