from mlstrat.ui import session, widgets
from mlstrat.ui.sections import importer, pictures, runs, splitter

project = session.project()
match widgets.sections("Import", "Runs", "Pictures", "Split a table"):
    case "Import":
        importer.show(project)
    case "Runs":
        runs.show(project)
    case "Pictures":
        pictures.show(project)
    case _:
        splitter.show()
