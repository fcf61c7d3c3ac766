"""Bars with intervals."""

from typing import Any

import altair as alt
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.compare import Comparison
from mlstrat.analysis.tally import Tally
from mlstrat.charts import ACCENT, INK, MUTED, Chart, row_axis


def interval_bars(frame: pd.DataFrame, title: str, *, form: str = "%", clickable: bool = False) -> Chart:
    """`frame` has name, value, low, high, text and strong (whether the bar is in the accent colour)."""
    frame = frame.assign(end=frame[["value", "high"]].max(axis=1).clip(lower=0))
    reach = [min(0, frame[["value", "low"]].min(axis=None)), max(frame["end"].max() * 1.15, 1e-3)]
    x: dict[str, Any] = {
        "title": title,
        "axis": alt.Axis(format=form, tickCount=6),
        "scale": alt.Scale(domain=reach, nice=False),
    }
    base = alt.Chart(frame).encode(y=row_axis())
    bars = base.mark_bar(size=20, cornerRadiusEnd=3, cursor="pointer" if clickable else "default").encode(
        x=alt.X("value:Q", **x),
        color=alt.when(alt.datum.strong).then(alt.value(ACCENT)).otherwise(alt.value(MUTED)),
        opacity=alt.when(alt.datum.strong).then(alt.value(0.75)).otherwise(alt.value(0.45)),
        tooltip=[alt.Tooltip("name:N", title=" "), alt.Tooltip("text:N", title=title)],
    )
    if clickable:
        bars = bars.add_params(alt.selection_point("bar", fields=["name"]))
    whiskers = base.mark_rule(color=INK, strokeWidth=1.5).encode(x="low:Q", x2="high:Q")
    labels = base.mark_text(align="left", dx=8, fontSize=13, fontWeight=600, color=INK).encode(
        x="end:Q", text="text:N"
    )
    return alt.layer(bars, whiskers, labels).properties(height=alt.Step(32))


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
    return interval_bars(frame, "Share of errors, with 95% interval", clickable=clickable) if rows else None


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
        interval_bars(frame, "Change in error (left is better), with 95% interval", form="+%")
        if rows
        else None
    )
