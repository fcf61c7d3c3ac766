"""The app through a proxy, and as a guest."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from mlstrat import Project
from tests.browser.driving import answer, click, download, go, reload, saved, settled, type_in
from tests.helpers import animals, with_pictures
from tests.proxy import PREFIX, Proxy
from tests.server import PROXY_NAME


@pytest.mark.parametrize("passes_host", [True, False])
def test_behind_a_path_prefix(pictured, serve, visit, passes_host):
    server = serve(pictured, "--allow-host", PROXY_NAME)
    with Proxy(server.port, passes_host=passes_host) as proxy:
        root = f"http://{PROXY_NAME}:{proxy.port}{PREFIX}/"
        page = visit(root)
        expect(page.get_by_text("needs a token")).to_be_visible()
        page.goto(f"{root}?token={server.token()}")
        answer(page, "Shift+Digit2")
        saved(page)
        assert page.url == root
        assert [cookie["path"] for cookie in page.context.cookies() if "token" in cookie["name"]] == [PREFIX]
        go(page, "Tally")
        reload(page)
        assert pd.read_csv(download(page, "Spreadsheet CSV"))["a"].sum() == 1
        go(page, "Browse")
        expect(page.locator(".tile img").first).to_be_visible()
        go(page, "Data")
        page.locator("input[type=file]").set_input_files("run.csv")
        expect(page.get_by_text("400 examples,")).to_be_visible()
        assert set(proxy.strays) <= {"/favicon.ico"}


def test_a_guest_reads_only_under_the_folder_where_the_server_started(
    serve, visit, tmp_path, monkeypatch, another_user
):
    private = with_pictures(animals(20, classes=("secret", "hidden")), tmp_path / "private")
    Project(tmp_path / "private/project").import_run(private)
    (tmp_path / "start").mkdir()
    monkeypatch.chdir(tmp_path / "start")
    animals(30).assign(image=[f"../private/images/{i}.png" for i in range(30)]).to_csv("own.csv", index=False)
    Path("link.csv").symlink_to(private)
    project = Project(tmp_path / "served")
    project.import_run(animals(30))
    monkeypatch.setenv("HOME", str(tmp_path))
    server = serve(project)
    with Proxy(server.port, user=another_user) as proxy:
        root = f"http://127.0.0.1:{proxy.port}{PREFIX}"
        page = visit(f"{root}/data?token={server.token()}")
        for path in (str(private), "../private/run.csv", "link.csv", "../private/none.csv"):
            type_in(page, "Or give its path", path)
            expect(page.get_by_text(f"{path}: a guest can use only")).to_be_visible()
        type_in(page, "Or give its path", "own.csv")
        expect(page.get_by_text("30 examples,")).to_be_visible()
        expect(page.get_by_test_id("stImage")).to_have_count(0)
        click(page, "Import")
        assert len(project.runs.names()) == 2 and not project.picture_file("e0001")
        page.goto(f"{root}/?project=../private/project")
        expect(page.get_by_text("a guest can use only")).to_be_visible()
        page.goto(f"{root}/?project=./~/private/project")
        expect(page.get_by_text("There is no project in the folder")).to_be_visible()
    page = visit(server.url + "/data")
    settled(page)
    type_in(page, "Or give its path", str(private))
    expect(page.get_by_text("20 examples,")).to_be_visible()
