"""The waterfall of a ceiling analysis."""

import altair as alt
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.ceiling import Ceiling
from mlstrat.charts import ACCENT, BAD, INK, MUTED, SECOND, Chart, row_axis


def waterfall(ceiling: Ceiling) -> Chart:
    rows, start, sign = [], 0.0, -1 if ceiling.lower_is_better else 1
    for step in ceiling.stages:
        gain = step.gain
        low, high = (
            None if limit is None else start + sign * limit for limit in (step.gain_low, step.gain_high)
        )
        text = (
            formatting.percent(step.metric)
            if gain is None
            else f"{formatting.signed(sign * gain)} → {formatting.percent(step.metric)}"
        )
        colour = MUTED if gain is None else BAD if gain < 0 else ACCENT
        end = max(start, step.metric, low or 0, high or 0)
        rows.append(
            (
                step.name,
                start,
                step.metric,
                low,
                high,
                end,
                text,
                colour,
                0.85 if step.name == ceiling.focus else 0.45,
            )
        )
        start = step.metric
    frame = pd.DataFrame(
        rows, columns=["name", "start", "stop", "low", "high", "end", "text", "colour", "opacity"]
    )
    reach = max(frame["end"].max(), ceiling.end_to_end or 0) * 1.16
    x = alt.X(
        "start:Q",
        title="The whole system, with each stage made perfect in turn",
        axis=alt.Axis(format=".0%", tickCount=6, labelExpr="datum.value > 1 ? '' : datum.label"),
        scale=alt.Scale(domain=[0, reach], nice=False),
    )
    base = alt.Chart(frame).encode(y=row_axis())
    layers = [
        base.mark_bar(size=26).encode(
            x=x,
            x2="stop:Q",
            color=alt.Color("colour:N", scale=None),
            opacity=alt.Opacity("opacity:Q", scale=None),
            tooltip=["name:N", "text:N"],
        ),
        base.mark_text(align="left", dx=8, fontSize=13, fontWeight=600, color=INK).encode(
            x="end:Q", text="text:N"
        ),
    ]
    if ceiling.examples:
        layers.append(base.mark_rule(color=INK, strokeWidth=1.5).encode(x="low:Q", x2="high:Q"))
    if ceiling.end_to_end is not None:
        mark = alt.Chart(pd.DataFrame({"at": [ceiling.end_to_end]})).encode(x="at:Q")
        layers.append(mark.mark_rule(color=SECOND, strokeDash=[5, 4], strokeWidth=2))
        layers.append(mark.mark_text(text="end to end", color=SECOND, y=-6, fontWeight=600))
    return alt.layer(*layers).properties(height=alt.Step(40))
