from mlstrat.ui import session, widgets
from mlstrat.ui.sections import diagnosis

sections = {
    "Bias and variance": diagnosis.ladder,
    "Dev and test": diagnosis.soundness,
    "Learning curve": diagnosis.curve,
}
sections[widgets.sections(*sections)](session.project())
