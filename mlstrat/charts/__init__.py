"""Altair charts of results, shared by the pages and the report. Colours read on light and dark alike."""

from typing import Any

import altair as alt

Chart = alt.LayerChart | alt.FacetChart

ACCENT = "#6168e8"
SECOND = "#d9820b"
THIRD = "#1f9e89"
MUTED = "#8a90a5"
BAD = "#e5484d"
INK = "currentColor"


def row_axis() -> alt.Y:
    """The `name` column down the side, in the frame's order."""
    axis = alt.Axis(labelLimit=240, labelFontSize=13, ticks=False, domain=False, labelPadding=8)
    return alt.Y("name:N", sort=None, title=None, axis=axis)


BAR = 18
ROW = alt.Step(38)


def whiskers(rows: alt.Chart) -> alt.Chart:
    """Each row's interval, from `low` to `high`. It runs under the bar, to leave the bar's end to the label."""
    return rows.mark_rule(color=INK, strokeWidth=1.5, opacity=0.8, yOffset=BAR / 2 + 3).encode(
        x="low:Q", x2="high:Q"
    )


def labels(rows: alt.Chart) -> alt.Chart:
    """Each row's `text`, beside the `value` where its bar ends. A bar that runs left has `leftward` set."""
    align, dx = alt.expr("datum.leftward ? 'right' : 'left'"), alt.expr("datum.leftward ? -6 : 6")
    return rows.mark_text(align=align, dx=dx, fontSize=13, fontWeight=600, color=INK).encode(
        x="value:Q", text="text:N"
    )


def series(styles: dict[str, tuple[str, list[int]]]) -> dict[str, Any]:
    """Tell the lines of the `series` column apart by colour and by dash."""
    colours, dashes = zip(*styles.values(), strict=True)
    legend = alt.Legend(
        title=None,
        orient="top",
        symbolType="stroke",
        symbolSize=400,
        labelFontSize=13,
        labelLimit=260,
        columns=2,
    )
    return {
        "color": alt.Color("series:N", scale=alt.Scale(domain=list(styles), range=colours), legend=legend),
        "strokeDash": alt.StrokeDash(
            "series:N", scale=alt.Scale(domain=list(styles), range=dashes), legend=legend
        ),
    }
