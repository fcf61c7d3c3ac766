from mlstrat.ui import labels, session, widgets

project, view = session.project(), session.view()
sections = {
    "Overview": labels.overview,
    "Review": labels.review,
    "Audit": labels.audit,
    "Suspects": labels.suspects,
    "Log": labels.log,
    "Classes": labels.classes,
}
sections[widgets.sections(*sections)](project, view)
