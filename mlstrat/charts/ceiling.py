"""The waterfall of a ceiling analysis."""

from math import nan

import altair as alt
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.ceiling import Ceiling, StageGain
from mlstrat.charts import ACCENT, BAD, BAR, MUTED, ROW, SECOND, Chart, labels, row_axis, whiskers

_LABEL_ROOM = 0.26
"""The part of the axis that a label may take."""


def _row(ceiling: Ceiling, step: StageGain, start: float) -> dict[str, object]:
    sign, text, colour = -1 if ceiling.lower_is_better else 1, formatting.percent(step.metric), MUTED
    if step.gain is not None:
        text += f" ({formatting.signed(sign * step.gain)})"
        colour = BAD if step.gain < 0 else ACCENT
    return {
        "name": step.name,
        "start": start,
        "value": step.metric,
        "low": nan if step.gain_low is None else start + sign * step.gain_low,
        "high": nan if step.gain_high is None else start + sign * step.gain_high,
        "leftward": step.metric < start,
        "text": text,
        "colour": colour,
        "opacity": 0.85 if step.name == ceiling.focus else 0.45,
    }


def waterfall(ceiling: Ceiling) -> Chart:
    starts = [0.0, *(step.metric for step in ceiling.stages)]
    frame = pd.DataFrame(
        _row(ceiling, step, start) for step, start in zip(ceiling.stages, starts, strict=False)
    )
    most = max(frame[["value", "high"]].max(axis=None), ceiling.end_to_end or 0, 1e-3)
    least = min([0, *(frame["value"][frame["leftward"]] - _LABEL_ROOM * most)])
    x = alt.X(
        "start:Q",
        title="The whole system, with each stage made perfect in turn"
        + (" (line: 95% interval of the gain)" if ceiling.examples else ""),
        axis=alt.Axis(
            format="%", tickCount=6, labelExpr="datum.value < 0 || datum.value > 1 ? '' : datum.label"
        ),
        scale=alt.Scale(domain=[least, most * (1 + _LABEL_ROOM)], nice=False),
    )
    base = alt.Chart(frame).encode(y=row_axis())
    layers = [
        base.mark_bar(size=BAR).encode(
            x=x,
            x2="value:Q",
            color=alt.Color("colour:N", scale=None),
            opacity=alt.Opacity("opacity:Q", scale=None),
            tooltip=[alt.Tooltip("name:N", title="stage"), alt.Tooltip("text:N", title="whole system")],
        )
    ]
    if ceiling.examples:
        layers.append(whiskers(base))
    if ceiling.end_to_end is not None:
        mark = alt.Chart(pd.DataFrame({"at": [ceiling.end_to_end]})).encode(x="at:Q")
        name = f"end-to-end model: {formatting.percent(ceiling.end_to_end)}"
        layers.append(mark.mark_rule(color=SECOND, strokeDash=[5, 4], strokeWidth=1.5, opacity=0.7))
        layers.append(mark.mark_text(text=name, color=SECOND, y=-8, fontWeight=600))
    return alt.layer(*layers, labels(base)).properties(height=ROW)
