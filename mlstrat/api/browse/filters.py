"""Which examples a filter matches, and in which order."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from mlstrat import formatting
from mlstrat.analysis.sample import union
from mlstrat.analysis.tally import NO_CATEGORY
from mlstrat.api.browse import columns, suggestions, texts
from mlstrat.api.browse.plot import in_cell
from mlstrat.api.browse.suggestions import Suggested
from mlstrat.api.pipelines.ceilings import blamed_on
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.review.kinds import kinds_of, loss_of
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.messages import UseOption
from mlstrat.public import public, require_choice
from mlstrat.store.dataset import Dataset
from mlstrat.store.ledger import NO, UNCHECKED, YES

_Plain = Literal["errors", "correct", "all"]
_Change = Literal["fixed", "broken", "still wrong"]
Sort = Literal["queue order", "most confident", "least confident", "largest error"]
Answer = Literal["yes", "no", "not checked"]
SHOWS, CHANGES, SORTS = get_args(_Plain), get_args(_Change), get_args(Sort)
ANSWERS = {"yes": YES, "no": NO, "not checked": UNCHECKED}


@public
@dataclass(frozen=True)
class Filter:
    """Which examples to list. By default: the newest run's dev errors, in the order of the queue.

    >>> Filter(show="all", label="cat", sort="least confident").is_queue
    False
    """

    run: str | None = None
    split: str | None = None
    show: Literal[_Plain, _Change] = "errors"
    versus: str | None = None
    """The earlier run, for "fixed", "broken" and "still wrong"."""
    label: str | None = None
    prediction: str | None = None
    tag: str | None = None
    answer: Answer = "yes"
    """The answer to `tag`."""
    reviewed: bool | None = None
    low: float = 0
    high: float = 1
    """The range of confidence."""
    note: str = ""
    """Text in the note, or "*" for any note."""
    column: str | None = None
    value: str | None = None
    ceiling: str | None = None
    stage: str | None = None
    """The errors that a saved ceiling analysis blames on this stage."""
    sort: Sort = "queue order"
    like: str | None = None
    """Suggest: order by likeness to this example."""
    probably: str | None = None
    """Suggest: those not yet checked for this category, likeliest first."""
    group: int | None = None
    """Suggest: this group of look-alike errors without a tag, counting from 1."""
    near_duplicates: bool = False
    search: str = ""
    """Characters in the id, a text, the output or a note, in any case."""
    by_notes: bool = False
    """Only those with a note, in groups of like notes."""
    kind: str | None = None
    """A kind of error, as the tally names it."""
    cell: int | None = None
    """A cell of `browse.plot`."""

    def __post_init__(self) -> None:
        require_choice("show", self.show, (*SHOWS, *CHANGES))
        require_choice("sort", self.sort, SORTS)
        require_choice("answer", self.answer, ANSWERS)
        if self.show in CHANGES and self.versus is None:
            raise MlstratError(
                f'"{self.show}" compares two runs.', UseOption("Name the other", {"versus": None})
            )
        if not (0 <= self.low <= 1 and 0 <= self.high <= 1):
            raise MlstratError("low and high are confidences, between 0 and 1.")

    @property
    def is_queue(self) -> bool:
        """Whether it lists the random queue itself, so that a page of it can be confirmed as reviewed."""
        if self.show not in ("errors", "correct") or self.reviewed:
            return False
        return replace(self, reviewed=None) == Filter(self.run, self.split, self.show)


def _shown(view: View, wanted: Filter) -> Bools:
    if wanted.show == "all":
        shown = view.covered.copy()
        shown[view.to_grade] = True
        return shown
    if wanted.show in SHOWS:
        return view.wrong if wanted.show == "errors" else view.right
    other = View.of(view.state, wanted.versus, view.split, current=True)
    before, after = {"fixed": (True, False), "broken": (False, True), "still wrong": (True, True)}[
        wanted.show
    ]
    return view.covered & other.covered & (other.wrong == before) & (view.wrong == after)


def _tagged(view: View, tag: str, answer: str) -> Bools:
    catalog = view.state.catalog
    if tag == NO_CATEGORY and view.categories:
        rows = np.arange(view.state.dataset.size)
        return union([view.marks(category.id, rows) for category in view.categories]).no
    for value, name in UNJUDGED.items():
        if tag == name:
            return view.unjudged == value if answer == "yes" else view.reviewed & (view.unjudged != value)
    return view.answers(catalog.category(tag).id).value == ANSWERS[answer]


def _of_kind(view: View, name: str) -> Bools:
    kinds, found = {kind.name: kind.rows for kind in kinds_of(view)}, np.zeros(view.state.dataset.size, bool)
    if name not in kinds:
        raise MlstratError(
            f'"{view.run.name}" has no errors of the kind "{name}". It has {formatting.quoted(kinds) or "no kinds"}.'
        )
    found[kinds[name]] = True
    return found


def _kept(view: View, wanted: Filter) -> Bools:
    state, dataset = view.state, view.state.dataset
    keep, confidence = _shown(view, wanted).copy(), view.predictions.confidence
    if wanted.label is not None:
        keep &= view.having(view.labels, wanted.label)
    if wanted.prediction is not None:
        if dataset.labels_by_run:
            raise MlstratError(
                "These outputs are no classes.", UseOption("Look for words in them", {"search": None})
            )
        keep &= view.having(view.predictions.outputs, wanted.prediction)
    if wanted.tag:
        keep &= _tagged(view, wanted.tag, wanted.answer)
    if wanted.reviewed is not None:
        keep &= view.reviewed == wanted.reviewed
    if (wanted.low, wanted.high) != (0, 1):
        keep &= (confidence >= np.float32(wanted.low)) & (confidence <= np.float32(wanted.high))
    if wanted.note or wanted.by_notes:
        keep &= texts.noted(view, "" if wanted.note == "*" else wanted.note)
    if wanted.kind is not None:
        keep &= _of_kind(view, wanted.kind)
    if wanted.cell is not None:
        keep &= in_cell(view, wanted.cell)
    if wanted.search:
        keep &= texts.search(view, wanted.search)
    if wanted.column and wanted.value is not None:
        keep &= columns.having(view, wanted.column, wanted.value, keep)
    if wanted.ceiling and wanted.stage:
        keep &= blamed_on(state, wanted.ceiling, wanted.stage)
    return keep


def suggested(view: View, wanted: Filter) -> Suggested | None:
    """The rows in the order of the filter's suggestion, if it has one."""
    dataset = view.state.dataset
    if wanted.near_duplicates:
        return suggestions.in_pairs(view)
    if wanted.by_notes:
        return suggestions.by_notes(view, dataset.shuffled(_kept(view, wanted)))
    if wanted.group:
        groups = suggestions.in_groups(view)
        rows = np.concatenate([np.zeros(0, int), *groups.members[wanted.group - 1 : wanted.group]])
        return Suggested(rows[_kept(view, wanted)[rows]], groups.remark)
    if wanted.like:
        return suggestions.by_likeness(view, dataset.shuffled(_kept(view, wanted)), wanted.like)
    if wanted.probably:
        return suggestions.by_likelihood(view, dataset.shuffled(_kept(view, wanted)), wanted.probably)
    return None


def matching(view: View, wanted: Filter) -> Ints:
    if suggestion := suggested(view, wanted):
        return suggestion.rows
    dataset, keep = view.state.dataset, _kept(view, wanted)
    if wanted.sort == "queue order":
        return dataset.shuffled(keep)
    if wanted.sort == "largest error":
        if (loss := loss_of(view)) is None:
            raise MlstratError("These errors do not differ in size, so none is the largest.")
        rows = dataset.shuffled(keep)
        return rows[np.argsort(-loss.sizes[rows], kind="stable")]
    order = _by_confidence(dataset, view.run.id, wanted.sort == "most confident")
    return order[keep[order]]


@cached(most=4)
def _by_confidence(dataset: Dataset, run: str, falling: bool) -> Ints:
    confidence = dataset.predictions(run).confidence
    return np.argsort(-confidence if falling else confidence).astype(np.int32)
