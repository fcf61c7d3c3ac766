"""The report's content: the same results, sentences, charts and tables as the pages show."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from mlstrat.analysis.cause import Causes
from mlstrat.analysis.spill.result import DEFINITION
from mlstrat.api.browse.filters import Filter
from mlstrat.api.review.cards import Card
from mlstrat.api.view import View
from mlstrat.charts import ACCENT, Chart
from mlstrat.charts.ceiling import waterfall
from mlstrat.charts.diagnosis import curve_chart, ladder_chart
from mlstrat.charts.shares import change_chart, tally_chart
from mlstrat.charts.spill import frontier_chart
from mlstrat.errors import MlstratError, StoreError
from mlstrat.media import clips, pictures
from mlstrat.media.chats import in_words
from mlstrat.progress import track
from mlstrat.project import Project

_SAMPLES = 6
_BARS = 80


@dataclass(frozen=True)
class Sample:
    caption: str
    picture: str | None
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    answer: str
    notes: list[str] = field(default_factory=list)
    chart: Chart | None = None
    tables: list[pd.DataFrame] = field(default_factory=list)
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    advice: str | None = None
    """If the section says what to do next: the reason, to stand under its answer at the top."""


def _ending(output: str) -> str:
    """An output's answer mostly comes last."""
    return output if len(output) <= 120 else f"…{output[-120:]}"


def _thumbnail(project: Project, card: Card) -> str | None:
    """The picture, or the clip's waveform, as an address that holds it."""
    if card.has_picture:
        content, media_type = pictures.encode(pictures.load(project.picture_file(card.id) or "", 260))
    elif any(each.kind == "audio" for each in card.inputs):
        peaks = clips.waveform(project.picture_file(card.id) or "", _BARS).peaks
        bars = "".join(f"M{4 * x + 2} -{max(1, peak)}V{max(1, peak)}" for x, peak in enumerate(peaks))
        drawing = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -120 {4 * _BARS} 240">'
            f'<path d="{bars}" stroke="{ACCENT}" stroke-width="3"/></svg>'
        )
        content, media_type = drawing.encode(), "image/svg+xml"
    else:
        return None
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _samples(project: Project, view: View, category: str) -> list[Sample]:
    found = []
    for card in project.browse.page(Filter(view.run.name, view.split, tag=category), 0, _SAMPLES).cards:
        picture = None
        with suppress(MlstratError):
            picture = _thumbnail(project, card)
        corrected = f" ({view.task.words.label} now: {card.corrected_to})" if card.corrected_to else ""
        if card.outputs:
            given = in_words(card.inputs[0].value or "") if card.inputs else card.id
            found.append(
                Sample(f"→ {_ending(in_words(card.prediction or ''))}{corrected}", picture, given[:160])
            )
        else:
            found.append(
                Sample(
                    " → ".join(str(each.value)[:120] for each in card.targets) + corrected,
                    picture,
                    card.text[:160] or card.id,
                )
            )
    return found


def _tally(project: Project, view: View, assisted: bool) -> Iterator[Section]:
    tally = project.tally(view.run.name, view.split, assisted=assisted)
    samples = {row.name: _samples(project, view, row.name) for row in tally.categories[:8] if row.all_count}
    notes = [
        tally.verdict,
        tally.scope,
        tally.discovery.headline,
        tally.answer_notes(),
        *(late.headline for late in tally.unchecked),
        view.notice,
        view.task.rule,
    ]
    causes = Causes([]) if view.errors_only else project.causes(view.run.name, view.split)
    advice = f"{tally.verdict} {causes.caveat(tally.leader)}"
    yield Section(
        "Error analysis", tally.headline, notes, tally_chart(tally), [tally.table()], samples, advice
    )
    if tally.loss and tally.loss.headline:
        yield Section("By the size of the errors", tally.loss.headline, tables=[tally.loss.table()])
    if tally.kinds:
        yield Section(
            "Kinds of error", "These are counted exactly, with no review.", tables=[tally.kinds_table()]
        )
    if any(row.among_correct for row in causes.categories):
        yield Section("Is it a cause?", causes.headline, tables=[causes.table()])


def _labels(project: Project, view: View) -> Iterator[Section]:
    if len(view.to_grade):  # there is no grader to doubt
        return
    impact, status = project.audit.worth(view.run.name, view.split), project.labels.of(view.run.name).check()
    urgent = not status.consistent or (impact.cost and impact.cost.verdict.startswith("fix"))
    notes = [*impact.notes, status.headline, impact.ranking]
    yield Section(
        f"{view.task.words.label.capitalize()}s",
        impact.headline,
        notes,
        None,
        [impact.table(), status.table()],
        advice=status.headline if urgent else None,
    )


def _diagnosis(project: Project, run: str | None) -> Iterator[Section]:
    found = project.diagnose(run)
    chart = ladder_chart(found) if found.ladder else None
    yield Section(
        "Bias, variance and mismatch",
        found.headline,
        [found.remedy, *found.notes],
        chart,
        [found.table()],
        advice=found.remedy or None,
    )


def _soundness(project: Project, view: View) -> Iterator[Section]:
    found = project.diagnostics.soundness(view.run.name)
    unsound = found.identical or any(shift.matters for shift in found.shifts)
    yield Section(
        "Dev and test", found.headline, found.notes, tables=[found.table()], advice="" if unsound else None
    )


def _curve(project: Project) -> Iterator[Section]:
    curve = project.diagnostics.curve()
    if len(curve.sizes) > 1:
        yield Section(
            "Learning curve",
            curve.headline,
            [*curve.notes, project.diagnostics.curve_source()],
            curve_chart(curve),
            advice=project.diagnostics.curve_source() if curve.helps else None,
        )


def _models(project: Project, view: View, pair: tuple[str, str] | None) -> Iterator[Section]:
    scores = project.models.scores(view.split, project.models.goal().weights)
    choice = project.models.choose(scores=scores)
    yield Section("Models", choice.headline, [choice.caveat], tables=[choice.table(), scores.table()])
    if len(scores.metrics) > 1:
        comparison = project.compare(
            *(pair or project.models.usual_pair(view.run.name, choice.winner)), view.split
        )
        yield Section(
            "What changed",
            comparison.headline,
            [comparison.detail, comparison.answer_notes()],
            change_chart(comparison),
            [comparison.table()],
        )


def _pipelines(project: Project) -> Iterator[Section]:
    for name in project.ceilings.names():
        ceiling = project.ceilings.get(name)
        advice = f'From the ceiling analysis "{name}".' if ceiling.focus else None
        yield Section(
            f"Ceiling: {name}",
            ceiling.headline,
            ceiling.notes,
            waterfall(ceiling),
            [ceiling.table()],
            advice=advice,
        )
    for name in project.spills.names():
        spill = project.spills.get(name)
        yield Section(
            f"Spill: {name}",
            spill.headline,
            [DEFINITION, *spill.remarks()],
            frontier_chart(spill, spill.chosen or spill.pick()),
            [spill.table()],
        )


def sections(
    project: Project, view: View | None, *, assisted: bool, compare: tuple[str, str] | None
) -> list[Section]:
    """What the project has no data for is left out."""
    if view is None:
        parts = [_diagnosis(project, None), _curve(project), _pipelines(project)]
    else:
        parts = [
            _tally(project, view, assisted),
            _labels(project, view),
            _diagnosis(project, view.run.name),
            _soundness(project, view),
            _curve(project),
            _models(project, view, compare),
            _pipelines(project),
        ]
    found: list[Section] = []
    for part in track(parts, "Writing the report"):
        try:
            for section in part:
                found.append(section)
        except StoreError:
            raise
        except MlstratError:
            continue
    return found
