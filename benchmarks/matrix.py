"""Every page, command and main API call on a project with 100,000 events in its log."""

import shutil

from benchmarks import data
from benchmarks.timing import command, new_page, redraw, seconds
from mlstrat import Filter, Project, Source, html_report
from tests.browser.driving import MENU
from tests.server import Server

PAGES = {
    "Browse": ["Confusion", "Slices"],
    "Tally": [],
    "Labels": ["Review", "Audit", "Suspects", "Log"],
    "Models": [],
    "Diagnose": ["Dev and test", "Learning curve"],
    "Ceiling": [],
    "Spill": [],
    "Data": ["Runs"],
    "Tag": [],
}


def _copy(scratch, rows, classes):
    shutil.rmtree(scratch / "copy", ignore_errors=True)
    return shutil.copytree(data.busy_project(scratch, rows, classes), scratch / "copy")


def pages(scratch, rows, classes):
    """The second visit to each: the first also loads libraries and fills caches, and is given after it."""
    server, visits = Server("open", "--project", _copy(scratch, rows, classes)), {}
    with new_page() as page:
        page.goto(server.url)
        page.locator(".stage img").wait_for()
        for _ in range(3):
            for name, sections in PAGES.items():
                link = page.locator(MENU).get_by_role("link", name=name)
                visits.setdefault(name, []).append(redraw(page, link))
                if name == "Tally":
                    button = page.get_by_role("button", name="Tally CSV")
                    visits.setdefault("Tally: a download", []).append(redraw(page, button))
                for section in sections:
                    visits.setdefault(f"{name}: {section}", []).append(
                        redraw(page, page.get_by_role("radio", name=section))
                    )
    server.kill()
    for name, (first, *later) in visits.items():
        yield f"Page {name}", f"{sum(later) / len(later):.2f} ({first:.2f})"


def commands(scratch, rows, classes):
    project, out = _copy(scratch, rows, classes), scratch / "out.csv"
    data.predictions(1000, classes)[["id"]].assign(label="exclude").head(100).to_csv(
        scratch / "fixes.csv", index=False
    )
    shutil.rmtree(scratch / "backup", ignore_errors=True)
    listed = [
        ("import", data.predictions_file(scratch, rows, classes), "--run", "third"),
        ("runs remove", "third"),
        ("summary",),
        ("tally",),
        ("tally --assisted",),
        ("causes",),
        ("tags export", "-o", out),
        ("tags import", out),
        ("labels propose", scratch / "fixes.csv"),
        ("labels accept", "--all"),
        ("labels audit start",),
        ("labels check",),
        ("labels log",),
        ("labels export", "-o", out),
        *[("labels suspects",)] * (rows * classes <= 10**8),
        ("compare", "small", "large"),
        ("choose",),
        ("slices",),
        ("diagnose",),
        ("soundness",),
        ("curve",),
        ("spill --runs", "small,large", "--costs", "1,10"),
        ("report", "-o", scratch / "report.html"),
        ("undo",),
        ("backup", scratch / "backup"),
    ]
    for name, *args in listed:
        yield f"`{name}`", f"{command(*name.split(), *args, '--project', project)[0]:.2f}"


def api(scratch, rows, classes):
    project = Project(_copy(scratch, rows, classes), reviewer="bench")
    yield "API: open", f"{seconds(project.view, 1):.3f}"
    label = project.labels.classes()[0]
    calls = {
        "next and review": lambda: project.queue.review(project.queue.next(Source()).cards[0].id, ["dog"]),
        "undo": project.undo,
        "tally": project.tally,
        "browse": lambda: project.browse.page(Filter(label=label, sort="most confident")),
        "more like this": lambda: project.browse.page(Filter(show="all", like="e1")),
        "probably also": lambda: project.browse.page(Filter(probably="dog")),
        "compare": lambda: project.compare("small", "large"),
        "choose": project.choose,
        "diagnose": project.diagnose,
        "report": lambda: html_report(project),
    }
    for name, call in calls.items():
        yield f"API: {name}", f"{seconds(call):.3f}"


PARTS = [pages, commands, api]
