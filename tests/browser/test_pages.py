"""Every page, from a checkout and from installed copies."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import mlstrat
from mlstrat.tasks import TASKS
from mlstrat.ui.menu import PAGES
from tests.browser.driving import FACE, answer, download, go, on_show, press, saved, settled
from tests.helpers import ROOT, animals, review, with_pictures
from tests.near_enough import NearEnough, import_ages
from tests.server import Server, free_port

HOSTILE = "=<img src=x onerror=alert(1)>![](x)__a__ :red[$1$]"


def tour(page):
    """Opens each page and each of its sections, and gives their text."""
    seen = {}
    for name in map(str.title, PAGES):
        go(page, name)
        sections = page.get_by_role("radiogroup", name="Section").get_by_role("radio")
        for position in range(max(1, sections.count())):
            if position:
                sections.nth(position).click()
                settled(page)
            seen[name, position] = page.get_by_test_id("stMain").inner_text()
            assert not page.locator("img[src=x], .katex").count()
    return seen


def test_the_demo_has_no_empty_page(demo, serve, visit):
    page = visit(serve(demo).url)
    on_show(page)
    for part in (FACE, ".tagger progress", ".category >> nth=-1", "text=Undo"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    seen = tour(page)
    for name, result in {
        "Tally": demo.tally(),
        "Models": demo.choose(),
        "Diagnose": demo.diagnose(),
        "Spill": demo.spills.get("OCR characters"),
    }.items():
        assert result.headline in seen[name, 0]
    go(page, "Tally")
    assert (
        pd.read_csv(download(page, "Tally CSV"))["count"].tolist() == demo.tally().frame()["count"].tolist()
    )
    assert "What to do next" in Path(download(page, "Report")).read_text("utf-8")
    go(page, "Spill")
    assert (
        json.loads(Path(download(page, "Thresholds JSON")).read_text())["thresholds"]
        == demo.spills.get("OCR characters").pick().thresholds
    )


def test_an_empty_project_says_what_to_do(empty, serve, visit):
    seen = tour(visit(serve(empty).url))
    assert "Import predictions" in seen["Tag", 0] and "Type the error rates" in seen["Diagnose", 0]
    assert not empty.exists


@pytest.mark.parametrize(
    "frame",
    [
        animals(30).query("label != prediction"),
        animals(30, wrong=lambda i: False),
        animals(3000, classes=tuple(map(str, range(1000)))),
    ],
)
def test_unusual_runs(empty, serve, visit, frame):
    empty.import_run(frame.drop(columns="confidence"))
    assert empty.tally().headline in tour(visit(serve(empty).url))["Tally", 0]


def test_hostile_text_stays_text(empty, serve, visit, tmp_path, cli):
    frame = animals(60, classes=(HOSTILE, "__background__")).assign(
        id=lambda f: HOSTILE + "/../?#&" + f.id, **{HOSTILE: HOSTILE}
    )
    file = with_pictures(frame, tmp_path).rename(tmp_path / f"{HOSTILE}.csv")
    empty.import_run(frame.assign(prediction=frame.label), "other")
    empty.import_run(file)
    empty.categories.add(HOSTILE, HOSTILE)
    for example in review(empty.signed(HOSTILE), 12, lambda _: [HOSTILE]):
        empty.tags.note(example, HOSTILE)
    empty.labels.propose({example: None}, reason=HOSTILE)
    empty.ceilings.add(HOSTILE, {"stage": ["base", HOSTILE], "metric": [50, 60]})
    empty.spills.save(HOSTILE, empty.spills.of_runs([HOSTILE, "other"], [1, 5]))
    page = visit(serve(empty).url)
    page.on("dialog", lambda dialog: pytest.fail("a script ran"))
    assert on_show(page).startswith(HOSTILE)
    expect(page.locator(".stage img")).to_be_visible()
    expect(page.locator(".category .name").last).to_have_text(HOSTILE)
    seen = tour(page)
    assert all(HOSTILE in seen[name, 0] for name in ("Tally", "Ceiling", "Models"))
    assert "<img src=x" not in mlstrat.html_report(empty)
    for command in ("tally", "tags export", "labels export", "labels log", "summary", "scores", "runs list"):
        cli(*command.split(), "-o", "out.csv")
        cells = pd.read_csv("out.csv", header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith("=").any(), command


def test_typed_figures_and_dialogs(demo, serve, visit):
    page = visit(serve(demo).url + "/diagnose")
    page.get_by_role("textbox", name="Human error").fill("3 0,5%")
    press(page, "Enter")
    expect(page.get_by_text("Work on avoidable bias")).to_be_visible()
    assert demo.diagnostics.human() == [0.03, 0.005]
    go(page, "Models")
    page.get_by_role("button", name="Set the goal").click()
    page.get_by_label("Limits that a run must meet").fill(
        f"latency_ms <= {demo.view('small').run.figures['latency_ms']}"
    )
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text('"small" wins')).to_be_visible()
    go(page, "Spill")
    page.get_by_role("button", name="New").click()
    page.get_by_role("button", name="Analyse").click()
    expect(page.get_by_text('for "large" alone')).to_be_visible()
    go(page, "Tag")
    page.get_by_role("button", name="Categories").click()
    page.get_by_role("textbox", name="Name").fill("hound 1")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".category .name").first).to_have_text("hound 1")
    example = answer(page, "1", "Enter")
    saved(page)
    assert demo.tags.export().set_index("id").loc[example, "hound 1"] == 1


def test_streamlit_run_opens_the_demo_under_a_base_path(visit):
    port = free_port()
    options = [
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
        "--server.headless=true",
        f"--server.port={port}",
        "--server.baseUrlPath=tools",
    ]
    server = Server(
        command=[sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), *options], port=port
    )
    try:
        page = visit(f"{server.url}/tools/")
        answer(page, "Enter")
        saved(page)
    finally:
        server.kill()
    assert mlstrat.Project("mlstrat-demo").history.next_undo() is not None


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_copy_opens_the_demo_with_every_page(visit, tmp_path, how):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if how == "git" and not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("not a git checkout")
    if how == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", "dist", str(ROOT)], check=True)
    source = next(Path("dist").glob("*.whl")) if how == "wheel" else f"git+{ROOT.as_uri()}"
    subprocess.run([*pip, "install", "--no-deps", "--target", "site", str(source)], check=True)
    server = Server("demo", env={"PYTHONPATH": str(tmp_path / "site")})
    try:
        page = visit(server.url + "/tally")
        assert "Heat map" in tour(page)["Ceiling", 0]
        go(page, "Tag")
        expect(page.locator(".stage img")).to_be_visible()
    finally:
        server.kill()
    assert mlstrat.Project("mlstrat-demo").picture_file("d0001").startswith(str(tmp_path / "site"))


def test_the_importer_reads_the_file_that_is_named_now(serve, visit, tmp_path):
    page = visit(serve().url + "/data")
    for count in (40, 80):
        animals(count).to_csv(tmp_path / f"{count}.csv", index=False)
        os.utime(tmp_path / f"{count}.csv", (0, 1e9))  # as files from one archive have
        page.get_by_role("textbox", name="Or give its path").fill(str(tmp_path / f"{count}.csv"))
        press(page, "Enter")
        expect(page.get_by_text(f"{count} examples,")).to_be_visible()


WITH_ANOTHER_TASK = """
import sys
from mlstrat.cli import main
from mlstrat.tasks import TASKS
from tests.near_enough import NearEnough
TASKS["near"] = NearEnough()
main(sys.argv[1:])
"""


def test_every_page_works_for_another_task(empty, visit, monkeypatch):
    monkeypatch.setitem(TASKS, "near", NearEnough())
    import_ages(empty)
    empty.categories.add("far off")
    port = free_port()
    options = ["open", "--project", str(empty.path), "--no-browser", "--port", str(port)]
    server = Server(command=[sys.executable, "-c", WITH_ANOTHER_TASK, *options], port=port)
    try:
        page = visit(server.url)
        expect(page.get_by_text("20 dev errors")).to_be_visible()
        answer(page, "Shift+Digit2")
        saved(page)
        text = " ".join(tour(page).values())
    finally:
        server.kill()
    assert empty.tags.export()["far off"].sum() == 1
    assert not re.search("Confusion|Suspects|Rename a class|needs classes", text)
