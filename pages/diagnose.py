from mlstrat.ui import diagnosis, session, widgets

sections = {
    "Bias and variance": diagnosis.ladder,
    "Dev and test": diagnosis.soundness,
    "Learning curve": diagnosis.curve,
}
sections[widgets.sections(*sections)](session.project())
