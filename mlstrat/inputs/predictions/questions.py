"""What the user must settle before a file can be read. One refusal asks all of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import Message, Remedy, UseOption

T = TypeVar("T")


class Question(MlstratError):
    """A refusal that an option settles. `assumed` is a likely answer, with which the next question can be found."""

    def __init__(self, table: Table, cause: str, *remedies: Remedy, assumed: Mapping[str, Any]) -> None:
        super().__init__(f"{table.name}: {cause}", *remedies)
        self.assumed = assumed

    def __reduce__(self) -> tuple[type[MlstratError], tuple[Message]]:
        """To another process it goes as the plain error that it is to its caller."""
        return MlstratError, (self.message,)


class SeveralModels(Question):
    """The file holds more than one model. `each` has the options that import them all.

    It `is_evident` where the columns cannot be forms of one model's answer.
    """

    def __init__(
        self,
        table: Table,
        cause: str,
        *remedies: Remedy,
        assumed: Mapping[str, Any],
        each: Mapping[str, Any],
        is_evident: bool = False,
    ) -> None:
        super().__init__(table, cause, *remedies, assumed=assumed)
        self.each, self.is_evident = each, is_evident


def _could_hold(role: str, candidates: Sequence[str]) -> str:
    return (
        f"{'two' if len(candidates) == 2 else 'several'} columns could hold the {role}: {quoted(candidates)}."
    )


def which_column(table: Table, role: str, candidates: Sequence[str]) -> Question:
    answer = {role: candidates[0]}
    return Question(
        table, _could_hold(role, candidates), UseOption("Choose one", answer, candidates), assumed=answer
    )


def which_model(
    table: Table, role: str, candidates: Sequence[str], *, is_evident: bool = False
) -> SeveralModels:
    one, each = {role: candidates[0]}, {role: list(candidates)}
    return SeveralModels(
        table,
        _could_hold(role, candidates),
        UseOption("Choose one", one, candidates),
        UseOption("Or import each as a run of its own", each, candidates),
        assumed=one,
        each=each,
        is_evident=is_evident,
    )


def asking_all(read: Callable[[ImportOptions], T], options: ImportOptions) -> T:
    """The result of `read`; or its question, with those that it would ask next, as one error."""
    try:
        return read(options)
    except Question as first:
        later = _later_questions(read, options, first)
        if not later:
            raise
        messages = [first.message, *(Message("\n", error.message) for error in later)]
        raise MlstratError(Message(*messages)) from None


def _later_questions(
    read: Callable[[ImportOptions], object], options: ImportOptions, first: Question
) -> list[MlstratError]:
    asked: list[MlstratError] = [first]
    answered: set[str] = set()
    while isinstance(last := asked[-1], Question) and not answered.issuperset(last.assumed):
        answered.update(last.assumed)
        options = replace(options, **last.assumed)
        try:
            read(options)
        except MlstratError as error:
            # Any other fault may come of the assumed answer, and is told once the user has given theirs.
            wanted = [remedy.option for remedy in error.remedies if isinstance(remedy, UseOption)]
            if wanted and wanted[0] not in answered:
                asked.append(error)
    return asked[1:]
