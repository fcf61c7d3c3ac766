"""Examples as the browser shows them."""

from dataclasses import dataclass, field, replace
from typing import Literal, cast

import numpy as np

from mlstrat.api.browse.rotation import turns
from mlstrat.api.labels.proposals import label_before
from mlstrat.api.review.details import details
from mlstrat.api.review.giveaways import gives_away
from mlstrat.api.review.kinds import background_of
from mlstrat.api.view import View, open_splits, task_of
from mlstrat.arrays import Ints
from mlstrat.media.comparisons import Comparison
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD, Field, FieldKind
from mlstrat.store.corrections import ACCEPTED, REJECTED, REVERTED, Proposal
from mlstrat.store.events import ClassId, Label
from mlstrat.store.ledger import CANT_TELL, MISSING, NO, YES
from mlstrat.store.state import State
from mlstrat.store.votes import Votes

_LIKELY = 8


@dataclass(frozen=True)
class Opinion:
    """One side of a disagreement."""

    who: str
    category: str
    yes: bool


@dataclass(frozen=True)
class EarlierMistake:
    """What was said about the example when it had another input, label or output."""

    reason: Literal["mistake", "input", "picture found"]
    run: str | None
    label: str | None
    prediction: str | None
    tags: list[str]
    """The names of the categories that were answered yes."""


@dataclass(frozen=True)
class ProposalCard:
    seq: int
    new: Label
    new_name: str | None
    who: str
    at: str
    source: str
    reason: str
    change: Comparison | None
    """For a text or a set: the label that it replaces against the new one."""


@dataclass(frozen=True)
class RunCard:
    """One of two runs that are compared."""

    run: str
    name: str
    verdict: list[Field]
    outputs: list[Field]
    comparison: Comparison | None


@dataclass
class Card:
    id: str
    label: str | None
    label_id: Label
    inputs: list[Field]
    """What the example is. The first is shown large."""
    targets: list[Field]
    """Its label and, unless that is hidden, the run's output."""
    shown: int
    """The log position that the card shows. Answers to it are stored with that."""
    run: str | None = None
    """The id of the run whose output it shows."""
    run_name: str | None = None
    outputs: list[Field] = field(default_factory=list)
    """The run's output, where that is a text to read."""
    comparison: Comparison | None = None
    both: list[RunCard] = field(default_factory=list)
    """Where two runs are compared: what each did, the earlier first."""
    prediction: str | None = None
    output_id: Label = None
    confidence: float | None = None
    likely: list[ClassId] = field(default_factory=list)
    """The model's likeliest classes."""
    tags: list[str] = field(default_factory=list)
    """The ids of the categories answered yes."""
    unknown: list[str] = field(default_factory=list)
    """The ids of those answered "can't tell"."""
    split: str | None = None
    """Given only where it is not the split in view."""
    note: str = ""
    """The reader's own."""
    other_notes: list[tuple[str, str]] = field(default_factory=list)
    """Who wrote what."""
    opinions: list[Opinion] = field(default_factory=list)
    earlier: EarlierMistake | None = None
    reviewed: bool = False
    details: dict[str, str] = field(default_factory=dict)
    unusual: dict[str, str] = field(default_factory=dict)
    """For a row of tabular data: the details that few examples share, and how few."""
    proposals: list[ProposalCard] = field(default_factory=list)
    corrected_to: str | None = None
    """The current label, or "excluded", where the card shows the earlier one that the run is judged against."""
    corrected_from: str | None = None
    """The given label, where the card shows a corrected one."""
    exif_turn: str | None = None
    """What was done to show the picture upright, such as "turned 90° right". The model may have seen it as stored."""
    turned_down: list[str] = field(default_factory=list)
    """The labels that were proposed for it and then rejected or reverted."""
    reverts_to: str | None = None
    """For an accepted correction: the label before it."""

    @property
    def has_picture(self) -> bool:
        return any(each.kind == "picture" for each in self.inputs)

    @property
    def text(self) -> str:
        """Its inputs in words, as far as they are words."""
        return " ".join(each.value for each in self.inputs if each.value)


def blind_cards(state: State, rows: Ints, labels: Ints, *, hide_grades: bool = False) -> list[Card]:
    """Cards with nothing that comes from the model or would hint at it.

    A grade is about an output, so cards of grades have that. For a blind check, it is the grade that they lack.
    """
    made = _bare_cards(state, rows, labels, hide_grades=hide_grades)
    if made and state.catalog.runs and _are_tabular(made):
        _add_features(made, View.of(state), rows)
    return made


def _are_tabular(made: list[Card]) -> bool:
    return not any(card.inputs or card.outputs for card in made)


def _add_features(made: list[Card], view: View, rows: Ints) -> None:
    found = details(view, rows, are_features=True)
    titles = {title for each in found for title in each.cells}
    safe = {title for title in titles if not gives_away(view, view.columns[title])}
    for card, (cells, unusual) in zip(made, found, strict=True):
        card.details = {title: cell for title, cell in cells.items() if title in safe}
        card.unusual = {title: said for title, said in unusual.items() if title in safe}


def _bare_cards(state: State, rows: Ints, labels: Ints, *, hide_grades: bool = False) -> list[Card]:
    dataset = state.dataset
    task, inputs = task_of(state), _inputs(state, rows)
    shown = zip(
        dataset.ids(rows),
        dataset.names(labels[rows]),
        dataset.labels_of(labels[rows]),
        inputs,
        turns(dataset, rows),
        strict=True,
    )
    made = [
        Card(id, label, label_id, fields, task.present(label, None, False, None), state.seq, exif_turn=turn)
        for id, label, label_id, fields, turn in shown
    ]
    if state.run:
        for card, text in zip(made, dataset.output_texts(state.run, rows), strict=True):
            card.run, card.outputs = state.run, [Field(OUTPUT, "text", text, "run")]
            if hide_grades:
                card.label, card.label_id, card.targets = None, None, []
    return made


def _inputs(state: State, rows: Ints) -> list[list[Field]]:
    dataset = state.dataset
    medium = Field(dataset.file_column, dataset.file_kind, None)
    found = [[medium] if file else [] for file in dataset.picture_files(rows)]
    for name, kind in dataset.fields.items():
        if name != PICTURE_FIELD:
            for fields, cell in zip(found, dataset.input(name).array.take(rows).tolist(), strict=True):
                if cell:
                    fields.append(Field(name, cast(FieldKind, kind), cell))
    return found


def cards(view: View, rows: Ints, reader: str, pair: tuple[View, View] | None = None) -> list[Card]:
    """Cards as the reviewer `reader` sees them. `pair` has two runs that are compared, of which `view` is one."""
    made = _bare_cards(view.state, rows, view.labels)
    if made:
        _add_outputs(made, view, rows)
        _add_answers(made, view, rows)
        _add_corrections(made, view, rows)
        for each in pair or ():
            _add_run(made, each, rows)
    for card in made:
        notes = view.state.notes_on(card.id)
        card.note = "\n".join(dict.fromkeys(note.text for note in notes if note.who == reader))
        card.other_notes = [(note.who, note.text) for note in notes if note.who != reader]
    return made


def _add_run(made: list[Card], view: View, rows: Ints) -> None:
    theirs = _bare_cards(view.state, rows, view.labels)
    _add_outputs(theirs, view, rows)
    for card, other in zip(made, theirs, strict=True):
        verdict = [each for each in other.targets if each.owner == "run"]
        card.both.append(RunCard(view.run.id, view.run.name, verdict, other.outputs, other.comparison))


def _add_corrections(made: list[Card], view: View, rows: Ints) -> None:
    dataset = view.state.dataset
    given, now = dataset.names(view.state.given[rows]), dataset.names(view.state.labels[rows])
    for card, first, current in zip(made, given, now, strict=True):
        if current != card.label:
            card.corrected_to = "excluded" if current is None else current
        elif first != card.label:
            card.corrected_from = first


def _add_outputs(made: list[Card], view: View, rows: Ints) -> None:
    dataset, predictions = view.state.dataset, view.predictions
    names, wrong, likely = (
        dataset.output_texts(view.run.id, rows),
        view.task.judge(*view.values(rows)).wrong,
        _likely(view, rows),
    )
    other_columns = details(view, rows, are_features=_are_tabular(made))
    splits, open_to_view = dataset.splits[rows].tolist(), open_splits(view.run)
    for i, card in enumerate(made):
        card.run, card.run_name = view.run.id, view.run.name
        if splits[i] in open_to_view:
            confidence = float(predictions.confidence[rows[i]])
            card.prediction, card.confidence = names[i], None if np.isnan(confidence) else confidence
            card.targets = view.task.present(card.label, card.prediction, bool(wrong[i]), card.confidence)
            if view.task.editor and card.label is not None and card.prediction is not None:
                scores = dataset.label_scores(view.run.id, int(rows[i]))
                card.comparison = view.task.compare(card.label, card.prediction, scores, background_of(view))
            elif view.task.classes:
                card.output_id, card.likely = dataset.label_named(card.prediction), likely[i]
        elif dataset.labels_by_run:
            card.outputs, card.targets = [], []
        card.split = None if splits[i] == view.split else splits[i]
        card.details, card.unusual = other_columns[i]


def _likely(view: View, rows: Ints) -> list[list[ClassId]]:
    if view.task.classes is None:
        return []
    dataset, codes = view.state.dataset, view.predictions.outputs[rows, None].tolist()
    if view.has_probabilities:
        probabilities = dataset.probabilities(view.run.id, rows)
        ranked = np.argsort(-probabilities, axis=1)[:, :_LIKELY].tolist()
        codes = [ranked[i] if np.isfinite(probabilities[i, 0]) else codes[i] for i in range(len(rows))]
    return [[dataset.class_ids[code] for code in each if code >= 0] for each in codes]


def _add_answers(made: list[Card], view: View, rows: Ints) -> None:
    state = view.state
    for card, reviewed in zip(made, view.reviewed[rows].tolist(), strict=True):
        card.reviewed = reviewed
    outdated: dict[int, dict[str, Votes]] = {}
    for category in state.catalog.categories:
        answers = view.answers(category.id)
        for i in np.flatnonzero(answers.value[rows] == YES).tolist():
            made[i].tags.append(category.id)
        for i in np.flatnonzero(answers.value[rows] == CANT_TELL).tolist():
            made[i].unknown.append(category.id)
        for i in np.flatnonzero(answers.disagreed[rows]).tolist():
            made[i].opinions += _opinions(
                state, category.id, answers.votes.where(answers.votes.row == rows[i])
            )
        for i in np.flatnonzero(answers.lapsed[rows]).tolist():
            outdated.setdefault(i, {})[category.name] = answers.outdated.where(
                answers.outdated.row == rows[i]
            )
    for i, by_category in outdated.items():
        made[i].earlier = _earlier_mistake(view, int(rows[i]), by_category)


def _opinions(state: State, category: str, votes: Votes) -> list[Opinion]:
    judged = votes.where((votes.value == YES) | (votes.value == NO))
    said = (
        Opinion(state.ledger.name(judged.who[i]), category, bool(judged.value[i] == YES))
        for i in np.argsort(judged.seq).tolist()
    )
    return list(dict.fromkeys(said))


def _earlier_mistake(view: View, row: int, by_category: dict[str, Votes]) -> EarlierMistake:
    """The latest answers that no longer hold."""
    state, dataset = view.state, view.state.dataset
    latest = {name: votes.where(votes.seq == votes.seq.max()) for name, votes in by_category.items()}
    last = max(latest.values(), key=lambda votes: int(votes.seq[0]))
    same_input = dataset.same_input_since(last.row, last.seq)[0]
    run = state.catalog.all_runs.get(state.ledger.name(last.run[0]))
    return EarlierMistake(
        "input" if not same_input else "picture found" if last.value[0] == MISSING else "mistake",
        run.name if run else None,
        dataset.names(last.label)[0],
        dataset.output_texts(run.id, np.array([row]))[0] if run else None,
        [
            name
            for name, votes in latest.items()
            if (votes.value == YES).any() and votes.run[0] == last.run[0]
        ],
    )


def add_proposals(made: list[Card], state: State, proposals: dict[str, list[Proposal]]) -> None:
    for card in made:
        card.proposals = [_proposal_card(card, state, each) for each in proposals.get(card.id, [])]
        earlier = state.corrections.proposals.get(card.id, ())
        names = (state.dataset.name_of(p.new) for p in earlier if p.state in (REJECTED, REVERTED))
        card.turned_down = ["excluded" if n is None else n or "(nothing)" for n in dict.fromkeys(names)]


def _proposal_card(card: Card, state: State, proposal: Proposal) -> ProposalCard:
    task, new = task_of(state), state.dataset.name_of(proposal.new)
    old = state.dataset.name_of(label_before(state, card.id)) if proposal.state == ACCEPTED else card.label
    change = None
    if old is not None and new is not None:
        # All that changes is shown, also what the project would not count as an error.
        exact = replace(task, settings=replace(task.settings, strict=True, only_label=None))
        change = exact.compare(old, new, {}, None)
    return ProposalCard(
        proposal.seq, proposal.new, new, proposal.who, proposal.at, proposal.source, proposal.reason, change
    )
