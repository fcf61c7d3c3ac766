"""Bars with intervals."""

import altair as alt
import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.compare import Comparison
from mlstrat.analysis.tally import Tally
from mlstrat.charts import ACCENT, BAR, MUTED, ROW, Chart, labels, row_axis, whiskers

_LABEL_ROOM = 0.14
"""The part of the axis that a label may take."""
_PERCENT = alt.Axis(format="%", tickCount=6, labelExpr="datum.value > 1 ? '' : datum.label")
_POINTS = alt.Axis(tickCount=6, labelExpr="datum.value ? format(datum.value * 100, '+~r') : '0'")


def interval_bars(
    frame: pd.DataFrame, title: str, *, axis: alt.Axis = _PERCENT, clickable: bool = False
) -> Chart:
    """`frame` has name, value, low, high, text and strong (whether the bar is in the accent colour)."""
    frame = frame.assign(leftward=frame["value"] < 0)
    least, most = min(0, frame["low"].min()), max(0, frame["high"].max())
    room = _LABEL_ROOM * max(most - least, 1e-3)
    label_ends = frame["value"] + room * np.where(frame["leftward"], -1, 1)
    scale = alt.Scale(domain=[min(least, label_ends.min()), max(most, label_ends.max())], nice=False)
    base = alt.Chart(frame).encode(y=row_axis())
    bars = base.mark_bar(size=BAR, cursor="pointer" if clickable else "default").encode(
        x=alt.X("value:Q", title=title, axis=axis, scale=scale),
        color=alt.when(alt.datum.strong).then(alt.value(ACCENT)).otherwise(alt.value(MUTED)),
        opacity=alt.when(alt.datum.strong).then(alt.value(0.75)).otherwise(alt.value(0.45)),
        tooltip=[alt.Tooltip("name:N", title=" "), alt.Tooltip("text:N", title=title)],
    )
    if clickable:
        bars = bars.add_params(alt.selection_point("bar", fields=["name"]))
    return alt.layer(bars, whiskers(base), labels(base)).properties(height=ROW)


def tally_chart(tally: Tally, *, clickable: bool = False) -> Chart | None:
    rows = [
        (
            row.name,
            row.share,
            row.share_low,
            row.share_high,
            formatting.percent(row.share),
            row in tally.categories,
        )
        for row in tally.rows()
        if row.share is not None
    ]
    frame = pd.DataFrame(rows, columns=["name", "value", "low", "high", "text", "strong"])
    return (
        interval_bars(frame, "Share of the errors (line: 95% interval)", clickable=clickable)
        if rows
        else None
    )


def change_chart(comparison: Comparison) -> Chart | None:
    rows = [
        (
            row.name,
            row.change.value,
            row.change.low,
            row.change.high,
            formatting.signed(row.change.value),
            row.change.value < 0,
        )
        for row in comparison.categories
        if row.change
    ]
    frame = pd.DataFrame(rows, columns=["name", "value", "low", "high", "text", "strong"])
    return (
        interval_bars(frame, "Change in error, in points: left is better (line: 95% interval)", axis=_POINTS)
        if rows
        else None
    )
