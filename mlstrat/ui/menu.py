"""The pages, as the menu groups them, and what each is for. Each has a script of its name in pages/."""

from typing import NamedTuple


class Page(NamedTuple):
    icon: str
    purpose: str
    title: str = ""
    """If it is not its name."""


MENU = {
    "Error analysis": {
        "tag": Page("sell", "Look at the model's errors in random order, and tag each with its causes."),
        "browse": Page("grid_view", "Find examples, see where the errors gather, and tag many at once."),
        "tally": Page("bar_chart", "See each cause's share of the errors, and so what to fix first."),
        "labels": Page("fact_check", "Find wrong labels, and correct them alike in dev and test."),
        "models": Page("compare_arrows", "Choose among your runs, and see what a new one fixed and broke."),
        "data": Page("database", "Import predictions, manage runs and inputs, and split a data set."),
    },
    "Other analyses": {
        "diagnose": Page(
            "stethoscope", "Find out whether you need a bigger model, more data or different data."
        ),
        "ceiling": Page(
            "stairs", "For a pipeline of stages: see how much making each stage perfect would gain."
        ),
        "spill": Page(
            "waterfall_chart",
            "For a cascade of models, each of which answers an example or passes (spills) it on: trade accuracy for speed.",
        ),
    },
}
PAGES = {name: page for group in MENU.values() for name, page in group.items()}
_FOR_GRADES = {
    "labels": Page("fact_check", "See how often the grader errs, and correct its grades.", "Grades")
}


def page_named(name: str, *, has_grades: bool) -> Page:
    page = (PAGES | _FOR_GRADES if has_grades else PAGES)[name]
    return page._replace(title=page.title or name.title())
