"""An example's texts in full, laid out for reading. The browser fetches them ahead, as it does pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mlstrat.api.base import rows_of
from mlstrat.api.view import open_splits
from mlstrat.errors import MlstratError
from mlstrat.media.chats import turns_in
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD, REASON, REFERENCE, SYSTEM_PROMPT
from mlstrat.media.rich_text import Node, plain, rich
from mlstrat.media.word_diff import have_same_words, with_differences
from mlstrat.store.catalog import Run
from mlstrat.store.state import State

Place = Literal["input", "output", "reference", "remark"]


@dataclass(frozen=True)
class Passage:
    name: str
    place: Place
    raw: str
    tree: list[Node]
    run: str | None = None
    """The id of the run whose text it is."""
    is_chat: bool = False
    remark: str = ""


def passages(state: State, example: str, runs: Sequence[str], *, blind: bool) -> list[Passage]:
    """The inputs, then the outputs of these runs beside the reference, then what the grader said unless it is `blind`."""
    dataset, row = state.dataset, int(rows_of(state, [example])[0])
    if not set(runs) <= state.catalog.all_runs.keys():
        raise MlstratError("Its run is not in the project, which may have been restored from a backup.")

    def passage(name: str, place: Place, text: str, run: Run | None = None) -> Passage:
        # A classifier's input is shown as it is: its asterisks and hashes are no Markdown.
        tree = rich(text) if dataset.labels_by_run else plain(text)
        title = f"{name} of {run.name}" if run and len(runs) > 1 else name
        return Passage(title, place, text, tree, run.id if run else None, turns_in(text) is not None)

    cells = {name: dataset.input(name).iloc[row] for name in dataset.fields if name != PICTURE_FIELD}
    reference = cells.pop(REFERENCE, "") if dataset.labels_by_run else ""
    found = [passage(name, "input", text) for name, text in cells.items() if text]
    outputs, remarks = [], []
    for run in (state.catalog.all_runs[id] for id in runs):
        if not blind and dataset.splits[row] not in open_splits(run):
            continue
        for name in run.fields:
            text = dataset.run_field(run.id, name).iloc[row]
            if name == OUTPUT:
                outputs.append(passage(name, "output", text, run))
            elif text and name == REASON:
                remarks += [] if blind else [passage(name, "remark", text, run)]
            elif text and not any(text == other.raw for other in found):
                found.append(passage(name, "input", text, run))
    found.sort(key=lambda each: not each.name.startswith(SYSTEM_PROMPT))
    compared = [*outputs, *([passage(REFERENCE, "reference", reference)] if reference else [])]
    if len(compared) > 1:
        compared[:2] = _side_by_side(*compared[:2])
    return [*found, *compared, *remarks]


def _side_by_side(first: Passage, second: Passage) -> tuple[Passage, Passage]:
    if marked := with_differences(first.tree, second.tree):
        return replace(first, tree=marked[0]), replace(second, tree=marked[1])
    if first.raw != second.raw and have_same_words(first.tree, second.tree):
        return first, replace(second, remark="differs only in its raw text")
    return first, second
