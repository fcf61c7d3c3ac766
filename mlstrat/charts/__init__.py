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


def series(styles: dict[str, tuple[str, list[int]]]) -> dict[str, Any]:
    """Tell the lines of the `series` column apart by colour and by dash."""
    colours, dashes = zip(*styles.values(), strict=True)
    legend = alt.Legend(
        title=None, orient="top", symbolType="stroke", symbolSize=400, labelFontSize=13, labelLimit=260
    )
    return {
        "color": alt.Color("series:N", scale=alt.Scale(domain=list(styles), range=colours), legend=legend),
        "strokeDash": alt.StrokeDash(
            "series:N", scale=alt.Scale(domain=list(styles), range=dashes), legend=legend
        ),
    }
