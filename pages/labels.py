from mlstrat.ui import session, widgets
from mlstrat.ui.sections import labels

project, view = session.project(), session.view()
sections = {
    "Overview": labels.overview,
    "Review": labels.review,
    "Audit": labels.audit,
    "Suspects": labels.suspects,
    "Log": labels.log,
    "Classes": labels.classes,
}
if view.task.classes is None:
    del sections["Suspects"], sections["Classes"]
if len(view.to_grade):  # people gave the grades, so there is no grader to check
    del sections["Audit"]
sections[widgets.sections(*sections)](project, view)
