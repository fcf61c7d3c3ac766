"""Host, Origin and token checks, on every route of a real server on loopback."""

import http.client
import json
import sys

import pytest

from mlstrat import Project
from mlstrat.ui.server.routes import routes
from tests.helpers import animals, with_pictures
from tests.server import Server, free_port

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
JSON = {"Content-Type": "application/json"}

# The app as `--host` would guard it, but listening on loopback.
SHARED_APP = """
import sys
from mlstrat.ui.server import access, guard
access.TOKEN = guard.TOKEN = "secret"
guard.is_loopback = lambda host: False
from mlstrat.cli import main
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    project = Project(folder / "project")
    project.import_run(with_pictures(animals(6), folder))
    port = free_port()
    arguments = ["open", "--project", str(project.path), "--no-browser", "--port", str(port)]
    servers = [
        Server("open", "--project", project.path),
        Server(command=[sys.executable, "-c", SHARED_APP, *arguments], port=port),
    ]
    yield project, *servers
    for server in servers:
        server.kill()


def ask(server, method, path, headers=None, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    response.text = b"" if response.status == 101 else response.read()
    connection.close()
    return response


def every_route(project):
    ours = [
        (
            "POST" if "POST" in route.methods else "GET",
            route.path.replace("{base:path}", "").format(project=project.id, name="dom.js"),
            JSON,
        )
        for route in routes()
    ]
    streamlits = ["/", "/tally", "/_stcore/health", "/_stcore/host-config", "/media/x.png", "/favicon.png"]
    return [
        *ours,
        *(("GET", path, {}) for path in streamlits),
        ("PUT", "/_stcore/upload_file/a/b", {}),
        ("GET", "/_stcore/stream", UPGRADE),
    ]


@pytest.mark.parametrize(
    "foreign",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(served, foreign):
    project, local, _ = served
    assert {
        ask(local, method, path, headers | foreign).status for method, path, headers in every_route(project)
    } == {403}


def test_a_forwarded_port_works(served):
    project, local, _ = served
    forwarded = {"Host": "localhost:9999", "Origin": "http://localhost:9999"}
    assert ask(local, "GET", "/_stcore/stream", UPGRADE | forwarded).status == 101
    assert ask(local, "POST", f"/api/{project.id}/decisions", JSON | forwarded, "[]").status == 200
    assert "default-src 'self'" in ask(local, "GET", "/", forwarded).headers["Content-Security-Policy"]


def test_a_shared_server_needs_the_token_everywhere(served):
    project, _, shared = served
    for cookie in ({}, {"Cookie": f"mlstrat-token-{shared.port}=guess"}):
        assert {
            ask(shared, method, path, headers | cookie).status
            for method, path, headers in every_route(project)
        } == {401, 403}
    assert ask(shared, "GET", "/?token=guess").status == 401
    welcome = ask(shared, "GET", "/tally?token=secret&run=a")
    assert (welcome.status, welcome.headers["Location"]) == (
        303,
        "/tally?run=a",
    ) and "HttpOnly" in welcome.headers["Set-Cookie"]
    cookie = {"Cookie": welcome.headers["Set-Cookie"].split(";")[0]}
    assert ask(shared, "GET", "/_stcore/stream", UPGRADE | cookie).status == 101
    assert ask(shared, "GET", f"/api/{project.id}/picture?id=e0001", cookie).status == 200
    assert ask(shared, "GET", "/", cookie | {"Origin": "http://other.example"}).status == 403


def test_routes_take_ids_and_json_only(served):
    project, local, _ = served
    api = f"/api/{project.id}"
    assert ask(local, "GET", f"{api}/picture?id=images/1.png").status == 404
    assert ask(local, "GET", "/api/static/..%2Froutes.py").text.find(b"import") == -1
    assert ask(local, "POST", f"{api}/decisions", {"Content-Type": "text/plain"}, "[]").status == 415
    assert ask(local, "POST", "/api/another/decisions", JSON, "[]").status == 409
    assert ask(local, "POST", f"{api}/queue", JSON, "{").status == 400
    assert (
        len(json.loads(ask(local, "POST", f"{api}/decisions", JSON, '[1, {"kind": "x"}]').text)["refused"])
        == 2
    )
