"""Reading a log of format 1, whose events were loose JSON and named classes and categories by their names."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, groupby
from typing import Any, NamedTuple

import msgspec

from mlstrat.store import events
from mlstrat.store.catalog import MISLABELED, Catalog
from mlstrat.store.events import Event, Label, ProposalState, Step
from mlstrat.store.goals import metric_with_class
from mlstrat.store.ledger import REVIEWED

_LETTER_OF_FLAG = {":image-missing": "m", ":cant-tell": "?"}
"""Format 1 stored these like categories, beside a plain no for every real one."""
_FIELDS = {"image": "picture", "text": "text"}
_TITLES = {
    "tags": "tags",
    "notes": "note",
    "category": "change to a category",
    "merge": "merge of two categories",
    "class": "renaming of a class",
    "run": "change to a run",
    "pictures": "change of the pictures' folder",
    "features": "embeddings",
    "propose": "proposed corrections",
    "decide": "decision on corrections",
    "audit": "start of an audit",
    "check": "label check",
    "setting": "change to a saved setting or analysis",
}


class _Old(NamedTuple):
    seq: int
    action: str
    at: str
    who: str
    kind: str
    data: dict[str, Any]


@dataclass
class _Proposal:
    old_seq: int
    name: str | None
    seq: int
    label: Label
    state: ProposalState = "pending"


def translate(rows: Sequence[tuple[int, str, str, str, str, str]]) -> list[Step]:
    """The steps that these rows of the `events` table amount to. Each takes the position of its first row."""
    payloads = json.loads("[" + ",".join(row[5] for row in rows) + "]")
    old = [_Old(*row[:5], data) for row, data in zip(rows, payloads, strict=True)]
    translator = _Translator(old)
    steps = [translator.step(list(group)) for _, group in groupby(old, key=lambda event: event.action)]
    return [*steps, translator.last_step(old[-1])] if old else []


class _Translator:
    def __init__(self, old: list[_Old]) -> None:
        self._undone_in_the_end: set[int] = set()
        for event in reversed(old):  # backwards, because an undo can itself be undone
            if event.kind == "undo" and event.seq not in self._undone_in_the_end:
                self._undone_in_the_end.update(event.data["seqs"])
        self._step_of: dict[int, int] = {}
        """The step that each old event became part of."""
        self._undone: set[int] = set()
        self._catalog_steps: list[Step] = []
        self._catalog = Catalog()
        """As it was when the event in hand was written, so that names mean what they meant then."""
        self._categories = set(self._catalog.all_categories)
        self._proposals: defaultdict[str, list[_Proposal]] = defaultdict(list)
        self._flagged: dict[str, set[str]] = {flag: set() for flag in _LETTER_OF_FLAG}
        """The examples that have each flag."""

    def step(self, group: list[_Old]) -> Step:
        first = group[0]
        self._step_of |= {event.seq: first.seq for event in group}
        is_import = any(event.kind == "examples" or "part" in event.data for event in group)
        can_be_undone = not is_import and first.seq not in self._undone_in_the_end
        title = _TITLES.get(first.kind, "") if can_be_undone else ""
        step = Step(first.seq, first.action, first.at, first.who, "", title, [])
        flags = self._flags(group)
        if any(event.kind not in ("tags", "notes", "propose", "decide", "check") for event in group):
            self._catalog_steps.append(step)
        for event in group:
            if event.kind == "tags":
                step.events.extend(self._answers(event, flags))
            else:
                step.events.extend(self._others(event, group))
                if self._catalog_steps and self._catalog_steps[-1] is step:
                    self._catalog = Catalog(s for s in self._catalog_steps if s.seq not in self._undone)
        return step

    def last_step(self, last: _Old) -> Step:
        """Renames what an undo left with a name that had been used again, which hid it."""
        renames: list[Event] = []
        runs, categories = self._catalog.runs[::-1], self._catalog.categories
        for run, name in zip(runs, _distinct([run.name for run in runs], str), strict=True):
            if name != run.name:
                renames.append(events.RunRenamed(run.id, name))
        for category, name in zip(
            categories, _distinct([c.name for c in categories], str.casefold), strict=True
        ):
            if name != category.name:
                renames.append(events.CategoryEdited(category.id, name=name))
        return Step(last.seq + 1, f"after-{last.action}", last.at, "mlstrat", "", "", renames)

    def _others(self, event: _Old, group: list[_Old]) -> list[Event]:
        data = event.data
        match event.kind:
            case "examples":
                part = next(other.data["part"] for other in group if "part" in other.data)
                classes = self._catalog.classes.ids_for(part["classes"])
                return [
                    events.ExamplesAdded(
                        data["snapshot"], data["count"], data["keyed_by"], classes, "class", _FIELDS
                    )
                ]
            case "run":
                return self._run(data)
            case "pictures":
                place = data["root"], data["from_project"], data["witness"]
                return [events.PicturesLocated(data["snapshot"], *place, data["found"])]
            case "features":
                return [
                    events.EmbeddingsAdded(data["snapshot"], data["matrix"], data["model"], data["width"])
                ]
            case "category":
                return [self._category(data)]
            case "merge":
                return [events.CategoriesMerged(data["source"], data["target"])]
            case "notes":
                return [events.Noted(data["notes"], self._step_of[event.seq] - 1, replaces_others=True)]
            case "propose":
                return [self._propose(event)]
            case "decide":
                return [self._decide(event)]
            case "check":
                return [events.LabelsChecked(self._labels(data["labels"]), data["source"])]
            case "audit":
                strata = [events.Stratum(**stratum) for stratum in data["strata"]]
                fractions = data["wrong"], data["right"]
                return [
                    events.AuditStarted(data["run"], *fractions, strata, data["suspects"], seed=event.seq)
                ]
            case "class":
                return self._class(data["old"], data["new"])
            case "setting":
                return self._setting(data["key"], data["value"])
            case "undo":
                return self._undo(event)
            case "nothing":
                return []
        raise msgspec.ValidationError(f"kind {event.kind!r}")

    def _undo(self, event: _Old) -> list[Event]:
        """An undo that was itself undone is left out, along with the undo of it."""
        target = self._step_of[event.data["seqs"][0]]
        if event.seq in self._undone_in_the_end:
            return []
        self._undone.add(target)
        return [events.Undone(target)]

    def _label(self, name: str | None) -> Label:
        return None if name is None else self._catalog.classes.spellings.get(name)

    def _labels(self, named: dict[str, str | None]) -> dict[str, Label]:
        return {example: self._label(name) for example, name in named.items()}

    def _run(self, data: dict[str, Any]) -> list[Event]:
        run, made = data["id"], list[Event]()
        if run not in self._catalog.all_runs:
            made.append(events.RunAdded(run, data["name"], self._labels(data["basis"])))
        elif "name" in data:
            made.append(events.RunRenamed(run, data["name"]))
        elif "basis" in data:
            made.append(events.RunRebased(run, self._labels(data["basis"])))
        if part := data.get("part"):
            classes = self._catalog.classes.ids_for(part["classes"])
            scored = [classes[name] for name in part["probability_classes"]]
            made.append(
                events.PredictionsAdded(run, **part | {"classes": classes, "probability_classes": scored})
            )
        if "totals" in data:
            made.append(events.TotalsSet(run, data["totals"]))
        if "figures" in data:
            made.append(events.FiguresAttached(run, data["figures"]))
        if data.get("removed"):
            made.append(events.RunRemoved(run))
        return made

    def _category(self, data: dict[str, Any]) -> Event:
        if data.get("removed"):
            return events.CategoryRemoved(data["id"])
        if data["id"] in self._categories:
            return events.CategoryEdited(data["id"], name=data["name"], description=data["description"])
        self._categories.add(data["id"])
        return events.CategoryAdded(data["id"], data["name"], "input", data["description"])

    def _class(self, old: str, new: str) -> list[Event]:
        classes = self._catalog.classes
        by_name = {classes.name(id): id for id in classes.live()}
        source = by_name.get(old, classes.find(old))
        if source is None:
            return []
        if by_name.get(new, source) != source:
            return [events.ClassesMerged(source, by_name[new])]
        return [events.ClassRenamed(source, new)]

    def _flags(self, group: list[_Old]) -> dict[str, str]:
        """For the examples that this action could not judge, the letter to read its noes as."""
        found: dict[str, str] = {}
        for event in (event for event in group if event.kind == "tags"):
            for flag, letter in _LETTER_OF_FLAG.items():
                if event.data["answers"].get(flag) == 1:
                    found = dict.fromkeys(event.data["ids"], letter) | found
                    self._flagged[flag].update(event.data["ids"])
                elif flag in event.data["answers"]:
                    self._flagged[flag].difference_update(event.data["ids"])
        return found

    def _answers(self, event: _Old, flags: dict[str, str]) -> list[Event]:
        ids, sampled = event.data["ids"], bool(event.data["sampled"])
        # A catch-up set no flag, but could not see a missing picture either.
        missing = self._flagged[":image-missing"] if sampled else set()
        noes = "".join(flags.get(example, "m" if example in missing else "n") for example in ids)
        answers = {
            category: "y" * len(ids) if value or category == REVIEWED else noes
            for category, value in event.data["answers"].items()
            if category not in _LETTER_OF_FLAG
        }
        # The run was not recorded. What all the runs of the time have in common is certain.
        runs = self._catalog.runs
        corrected = {
            example: runs[0].corrections[example]
            for example in ids
            if runs and all(example in run.corrections for run in runs)
        }
        run, shown = runs[0].id if len(runs) == 1 else None, self._step_of[event.seq] - 1
        made: list[Event] = [events.Answered(ids, answers, run, shown, corrected, sampled)] if answers else []
        if (
            len(ids) == 1
            and MISLABELED in answers
            and not corrected
            and runs
            and ids[0] in runs[-1].corrections
        ):
            # A review of an example whose label differs between the runs may have been about either label.
            label = {ids[0]: runs[-1].corrections[ids[0]]}
            made.append(events.Answered(ids, {MISLABELED: answers[MISLABELED]}, run, shown, label, sampled))
        return made

    def _propose(self, event: _Old) -> Event:
        made = []
        for example, old, new, reason in event.data["proposals"]:
            made.append(events.Proposing(example, self._label(old), self._label(new), reason))
            if event.seq not in self._undone_in_the_end:
                self._proposals[example].append(
                    _Proposal(event.seq, new, self._step_of[event.seq], made[-1].new)
                )
        return events.Proposed(made, event.data["source"])

    def _decide(self, event: _Old) -> Event:
        """A decision named one proposal, and implied what became of the example's others."""
        verdict: ProposalState = event.data["state"]
        needed = "accepted" if verdict == "reverted" else "pending"
        implied: dict[tuple[str, str], ProposalState] = {
            ("accepted", "pending"): "rejected",
            ("accepted", "accepted"): "replaced",
            ("reverted", "replaced"): "reverted",  # a revert went all the way back to the given label
        }
        verdicts = []
        for example, old_seq, name in event.data["proposals"]:
            proposals = self._proposals[example]
            if not any((p.old_seq, p.name, p.state) == (old_seq, name, needed) for p in proposals):
                continue
            for p in proposals:
                state = verdict if (p.name, p.state) == (name, needed) else implied.get((verdict, p.state))
                if state:
                    verdicts.append(events.Verdict(example, p.seq, p.label, state))
                    if event.seq not in self._undone_in_the_end:
                        p.state = state
        return events.Decided(verdicts)

    def _setting(self, key: str, value: Any) -> list[Event]:
        kind, _, name = key.partition(":")
        match kind:
            case "category order":
                return [events.CategoriesOrdered(value)]
            case "goal":
                return [self._goal(value)]
            case "human":
                return [events.HumanErrorsSet(value or [])]
            case "curve":
                return [events.CurveSet(value)]
            case "demo":
                return [events.DemoMarked()]
            case "ceiling" | "spill" if value is None:
                return [events.AnalysisRemoved(kind, name)]
            case "ceiling" | "spill":
                return [events.AnalysisSaved(kind, name, value["result"], value.get("blame"))]
        raise msgspec.ValidationError(f"setting {key!r}")

    def _goal(self, goal: dict[str, Any]) -> Event:
        catalog, weights = self._catalog, goal["weights"]
        classes = {catalog.classes.find(name): weight for name, weight in weights["classes"].items()}
        tags = [(catalog.category_once_named(name), weight) for name, weight in weights["tags"].items()]
        return events.GoalSet(
            metric_with_class(goal["optimize"], catalog.classes),
            [metric_with_class(limit, catalog.classes) for limit in goal["limits"]],
            goal["maximize"],
            weights["column"],
            {id: weight for id, weight in classes.items() if id is not None},
            {category.id: weight for category, weight in tags if category},
        )


def _distinct(names: list[str], key: Any) -> list[str]:
    """The names, with a number after each that repeats an earlier one."""
    taken, seen, found = set(map(key, names)), set(), []
    for name in names:
        if key(name) in seen:
            name = next(f"{name} ({n})" for n in count(2) if key(f"{name} ({n})") not in taken)
            taken.add(key(name))
        seen.add(key(name))
        found.append(name)
    return found
