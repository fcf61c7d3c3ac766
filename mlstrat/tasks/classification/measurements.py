"""Keeping measurements from being read as classes, where nearly every row would be an error."""

from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.cells import AS_CLASSES
from mlstrat.tasks.regression.recognition import Numbers, numbers_found


def unless_measurements(roles: Roles, options: ImportOptions) -> Roles:
    """Refuses a regression. Classes that are written with fractions, such as half stars, are taken."""
    found = numbers_found(roles)
    if found is None:
        return roles
    is_settled = roles.table.holds_classes or (found.kind is Numbers.OFTEN_EQUAL and options.task)
    if found.kind is Numbers.CLASSES or is_settled:
        return roles.taking("label", found.columns[:1]).taking("prediction", found.columns[1:])
    if found.kind is Numbers.MEASUREMENTS:
        remedy = UseOption("Import them into a project for numbers", {"task": "regression"})
        raise roles.table.error(f"{found.shown} are measurements, and not classes.", remedy, AS_CLASSES)
    if options.task is None and not options.errors_only:
        are = (
            "are mostly equal"
            if found.kind is Numbers.OFTEN_EQUAL
            else "are whole numbers that are seldom equal, yet close"
        )
        raise roles.table.error(
            f"{found.shown} {are}. Are they measurements or classes?",
            UseOption("If a near miss is better than a far one, say so", {"task": "regression"}),
            UseOption("If they are classes, say so", {"task": "class"}),
        )
    return roles
