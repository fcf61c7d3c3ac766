"""One self-contained HTML file with a project's findings, to send to the team."""

import base64
from datetime import date
from pathlib import Path

import jinja2

from mlstrat.charts import Chart
from mlstrat.errors import MlstratError
from mlstrat.messages import DoFirst, worded
from mlstrat.project import Project
from mlstrat.public import public
from mlstrat.report.sections import sections


def _svg(chart: Chart) -> str:
    """A chart as a picture, so that no script and no text of it enters the page."""
    import vl_convert

    spec = (
        chart.properties(width=560).configure_view(stroke=None).configure_axis(gridColor="#e8eaf0").to_dict()
    )
    return (
        "data:image/svg+xml;base64,"
        + base64.b64encode(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()).decode()
    )


def _without_remedies(value: object) -> object:
    """A report says what to do, but its reader has no control to do it with."""
    return worded(value, lambda _: "") if isinstance(value, str) else value


@public
def html_report(
    project: Project,
    run: str | None = None,
    split: str | None = None,
    *,
    assisted: bool = False,
    compare: tuple[str, str] | None = None,
) -> str:
    """The project's findings as one HTML page that opens offline, by default for the newest run on dev.

    `compare` names the two runs to compare, the earlier first. A project with no run gives
    a report of its typed error rates and saved analyses.
    """
    view = project.view(run, split) if run or project.runs.names() else None
    found = sections(project, view, assisted=assisted, compare=compare)
    if not found:
        raise MlstratError("There is nothing to report yet.", DoFirst("Import predictions", "import"))
    environment = jinja2.Environment(
        autoescape=True, finalize=_without_remedies, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["svg"] = _svg
    template = environment.from_string((Path(__file__).parent / "report.html").read_text("utf-8"))
    return template.render(view=view, project=project.path.name, today=date.today(), sections=found)
