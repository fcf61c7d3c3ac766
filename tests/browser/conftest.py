import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.helpers import animals, with_pictures
from tests.server import PROXY_NAME, Server, launch_chromium

expect.set_options(timeout=30_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "firefox"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("browser")


@pytest.fixture(scope="session")
def browser(unavailable):
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error as error:
            unavailable(f"Chromium is not installed: {error}")
        yield chromium
        chromium.close()


@pytest.fixture
def serve():
    servers = []

    def start(project=None, *args, **options):
        servers.append(Server("open", "--project", project and project.path, *args, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def visit(browser):
    """Opens a page in a new browser profile. A script error, or any attempt to reach outside, fails the test."""
    contexts, faults = [], []

    def open_page(url, width=1280, height=720, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console",
            lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        )
        page.on(
            "request",
            lambda r: (
                r.url.startswith(("http://127.0.0.1:", f"http://{PROXY_NAME}:", "blob:", "data:"))
                or faults.append(r.url)
            ),
        )
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def pictured(empty, tmp_path):
    """260 dev errors with pictures, and the categories mislabeled, a, b and c on the keys 1 to 4."""
    empty.import_run(
        with_pictures(animals(400, wrong=lambda i: i % 15 > 1, classes=("cat", "dog", "fox")), tmp_path)
    )
    for name in "abc":
        empty.categories.add(name)
    return empty
