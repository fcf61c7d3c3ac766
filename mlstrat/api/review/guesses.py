"""Rules and imported verdicts that guess a category, and how often people agree with them."""

from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting, limits
from mlstrat.analysis.intervals import Estimate, estimate_columns, rate
from mlstrat.api.base import Capability, known_examples
from mlstrat.api.browse import guessing
from mlstrat.api.review import categories
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import read_example_columns
from mlstrat.store.catalog import Category
from mlstrat.store.events import About, GuessesImported, GuessesRemoved, Rule, RuleTest


@dataclass(frozen=True)
class Agreement:
    """One category's guesses for a run's errors, against the random sample that people answered."""

    category: str
    source: str
    guessed: int
    """The errors that have a guess."""
    guessed_yes: int
    yeses: int
    yeses_agreed: int
    noes: int
    noes_agreed: int
    seen_before: int
    """The reviews that were made before a pattern was written. They are left out here."""

    @property
    def on_yeses(self) -> Estimate | None:
        return rate(self.yeses_agreed, self.yeses) if self.yeses else None

    @property
    def on_noes(self) -> Estimate | None:
        return rate(self.noes_agreed, self.noes) if self.noes else None


@dataclass(frozen=True)
class Agreements:
    run: str
    errors: int
    categories: list[Agreement]

    @property
    def headline(self) -> str:
        if not self.categories:
            return "No category has guesses yet."
        said = ["Guesses order the grid and narrow the assisted tally. They are never counted as answers."]
        said += [
            f'The pattern for "{row.category}" was written after {formatting.count(row.seen_before, "review")} and '
            "may fit just those, so only later reviews test it."
            for row in self.categories
            if row.seen_before
        ]
        return " ".join(said)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            vars(row) | estimate_columns("on_yeses", row.on_yeses) | estimate_columns("on_noes", row.on_noes)
            for row in self.categories
        )

    def table(self) -> pd.DataFrame:
        def agreed(count: int, answers: int, estimate: Estimate | None) -> str:
            if estimate is None:
                return "none reviewed yet"
            return f"{count:,} of {answers:,} ({formatting.span(estimate.low, estimate.high)})"

        rows = [
            (
                row.category,
                row.source,
                f"{row.guessed_yes:,} of {row.guessed:,}" if row.guessed else "no guesses for this run",
                agreed(row.yeses_agreed, row.yeses, row.on_yeses),
                agreed(row.noes_agreed, row.noes, row.on_noes),
            )
            for row in self.categories
        ]
        columns = [
            "category",
            "guessed by",
            "errors guessed yes",
            "agrees with people's yes",
            "agrees with their no",
        ]
        return pd.DataFrame(rows, columns=columns)


def _source(view: View, category: Category) -> str:
    if category.rule is None:
        return category.imported_guesses[-1].event.source
    rule = category.rule.event
    if rule.test in ("at least", "at most"):
        is_text = rule.field in (*view.state.dataset.fields, *view.run.fields)
        return (
            f"{rule.field} {'has' if is_text else 'is'} {rule.test} {rule.value}{' words' if is_text else ''}"
        )
    return (
        f"the column {rule.field}" if rule.test == "says yes" else f'{rule.field} {rule.test} "{rule.value}"'
    )


def _agreement(view: View, category: Category) -> Agreement | None:
    if (found := guessing.guesses(view, category)) is None:
        return None
    found, marks = found[view.errors], view.marks(category.id, view.errors)
    has_guess, says_yes = ~np.isnan(found), found >= 0.5
    seen_before = guessing.reviews_before_pattern(view, category)
    place = np.arange(len(found))
    tests = has_guess & (place >= seen_before) & (place < marks.length)
    counts = (
        has_guess,
        says_yes,
        tests & marks.yes,
        tests & marks.yes & says_yes,
        tests & marks.no,
        tests & marks.no & ~says_yes,
    )
    guessed, guessed_yes, yeses, yeses_agreed, noes, noes_agreed = (int(mask.sum()) for mask in counts)
    source = _source(view, category)
    return Agreement(
        category.name, source, guessed, guessed_yes, yeses, yeses_agreed, noes, noes_agreed, seen_before
    )


def _one_test(tests: dict[RuleTest, str | float | None]) -> tuple[RuleTest, str]:
    given = {test: value for test, value in tests.items() if value is not None}
    if len(given) > 1:
        raise MlstratError(
            f"A rule has one test, but this has {formatting.quoted(given)}. A pattern can join several with |."
        )
    if not given:
        return "says yes", ""
    ((test, value),) = given.items()
    if not isinstance(value, str) and not isfinite(value):
        raise MlstratError("A rule's bound must be a finite number.")
    text = value if isinstance(value, str) else formatting.number(value)
    if not 0 < len(text) <= limits.NOTE_LENGTH:
        raise MlstratError(f"What a rule looks for needs 1 to {limits.NOTE_LENGTH:,} characters.")
    return test, text


class Guesses(Capability):
    """A rule's or a model's yes or no for every example. A category has one source of guesses at a time."""

    def add(
        self,
        category: str,
        field: str,
        *,
        contains: str | None = None,
        matches: str | None = None,
        equals: str | float | None = None,
        at_least: float | None = None,
        at_most: float | None = None,
        about: About | None = None,
        run: str | None = None,
    ) -> None:
        """Guess a category by a rule on one of the texts or columns, under every run that has it.

        `contains`, `matches` (a regular expression) and `equals` ignore case. For a text, the bounds count its words.
        With no test, the field is a column of yes and no, or of probabilities, such as a judge model's verdicts.
        A new category is made, and is `about` the output unless you say otherwise. The rule is tried on `run`.
        """
        test, value = _one_test(
            {
                "contains": contains,
                "matches": matches,
                "equals": equals,
                "at least": at_least,
                "at most": at_most,
            }
        )
        with self._action(f'rule for "{category}"') as action:
            id = categories.create(action, category, about=about)
            rule, state = Rule(id, field, test, value), action.outcome()
            guessing.by_rule(View.of(state, run), state.catalog.all_categories[id], rule)
            action.add(rule)

    def import_table(self, source: Any, run: str | None = None, *, about: About | None = None) -> list[str]:
        """Take guesses for a run from a table with an id, and a column of yes and no or of probabilities for each category.

        Gives the categories' names. As with answers, a guess about the output holds for the runs with the same output.
        """
        table, rows, columns = read_example_columns(source, known_examples(View.of(self._state(), run).state))
        found = {}
        for name in columns:
            try:
                found[name] = guessing.as_guesses(table.frame[name], name)
            except MlstratError as error:
                if self._state().catalog.find_category(name):
                    raise table.error(str(error)) from error
        # Numbers between 0 and 1 could be anything, such as a temperature, so only ticks make a new category.
        found = {
            name: values
            for name, values in found.items()
            if not np.isnan(values).all()
            and (self._state().catalog.find_category(name) or not (values % 1 > 0).any())
        }
        if not found:
            raise table.error(
                "no column of yes and no, nor one of probabilities that is named after a category."
            )
        with self._action(f"import of guesses for {formatting.quoted(found, 2)}") as action:
            run_id = action.state.catalog.run(run).id
            for name, values in found.items():
                known = action.outcome().catalog.find_category(name)
                id = known.id if known else categories.create(action, name, about=about)
                snapshot = self._store.snapshots.write_table(pd.DataFrame({"row": rows, "guess": values}))
                action.add(
                    GuessesImported(id, run_id, snapshot, table.name.replace("\\", "/").rpartition("/")[2])
                )
        return list(found)

    def remove(self, category: str) -> None:
        """Stop guessing a category. Its answers stay."""
        with self._action(f'removal of the guesses for "{category}"') as action:
            chosen = action.state.catalog.category(category)
            if not chosen.has_guesses:
                raise MlstratError(f'"{chosen.name}" has no guesses.')
            action.add(GuessesRemoved(chosen.id))

    def fields(self, run: str | None = None) -> list[str]:
        """The texts and columns that a rule can look at."""
        return guessing.fields_for(View.of(self._state(), run))

    def agreement(self, run: str | None = None, split: str | None = None) -> Agreements:
        """How often each category's guesses agree with people, on their yeses and on their noes."""
        view = View.of(self._state(), run, split)
        found = (_agreement(view, category) for category in view.state.catalog.categories)
        return Agreements(view.run.name, len(view.errors), list(filter(None, found)))
