"""Host, Origin and token checks, on every route of a real server on loopback."""

import http.client
import json
import socket
import sys

import pytest
from PIL import Image

from mlstrat import Project
from mlstrat.ui.server import access, peers
from mlstrat.ui.server.routes import routes
from tests.helpers import animals, with_pictures
from tests.server import Server, connect, free_port

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
JSON = {"Content-Type": "application/json"}

# The app as `--host` would guard it, but listening on loopback.
SHARED = """
from mlstrat.ui.server import access, guard
guard.is_loopback = lambda host: False
access.needs_tokens = lambda address: True
"""
# As on a system that cannot tell who connected.
UNTELLING = """
from mlstrat.ui.server import peers
peers.user_of = lambda client, server: None
"""


def altered(project, change):
    port = free_port()
    script = f"{change}\nimport sys\nfrom mlstrat.cli import main\nmain(sys.argv[1:])"
    arguments = ["open", "--project", str(project.path), "--no-browser", "--port", str(port)]
    return Server(command=[sys.executable, "-c", script, *arguments], port=port)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    project = Project(folder / "project")
    project.import_run(with_pictures(animals(6), folder))
    servers = [
        Server("open", "--project", project.path),
        altered(project, SHARED),
    ]
    yield project, *servers
    for server in servers:
        server.kill()


def ask(server, method, path, headers=None, body=None, user=None):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.sock = connect(server.port, user)
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    response.text = b"" if response.status == 101 else response.read()
    connection.close()
    return response


def every_route(project):
    ours = [
        (
            "POST" if "POST" in route.methods else "GET",
            route.path.replace("{base:path}", "").format(project=project.id, name="dom.js", id="x"),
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
        {"X-Forwarded-Host": "rebound.example"},
        {"Host": "rebound.example", "X-Forwarded-Host": "localhost"},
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
    welcome = ask(shared, "GET", f"/tally?token={shared.token()}&run=a")
    assert (welcome.status, welcome.headers["Location"]) == (
        303,
        "./tally?run=a",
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


def cookie_of(server, headers=None, user=None):
    welcome = ask(server, "GET", f"/?token={server.token()}", headers, user=user)
    return {"Cookie": welcome.headers["Set-Cookie"].split(";")[0]}


def test_another_user_of_the_machine_needs_the_token(served, another_user):
    project, local, _ = served
    for claim in ({}, {access.ROLE_HEADER: "owner"}):
        answers = [
            ask(local, method, path, headers | claim, user=another_user)
            for method, path, headers in every_route(project)
        ]
        assert {answer.status for answer in answers} == {401, 403}
    cookie = cookie_of(local, user=another_user)
    assert ask(local, "GET", "/_stcore/stream", UPGRADE | cookie, user=another_user).status == 101


def test_a_closed_socket_is_not_taken_for_roots(another_user):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with connect(listener.getsockname()[1], another_user) as client:
            ends = client.getsockname(), listener.getsockname()
            assert peers.user_of(*ends) == another_user
        assert peers.user_of(*ends) is None


def test_a_proxy_that_the_owner_runs_does_not_make_its_users_owners(served):
    project, local, _ = served
    for named in ({"X-Forwarded-For": "127.0.0.1"}, {"Forwarded": "for=192.0.2.7"}):
        assert ask(local, "GET", "/", named).status == 401
    server = Server("open", "--project", project.path, "--allow-host", "https://Hub.example/user/")
    try:
        for afar in (
            {},
            {"Host": "hub.example"},
            {"X-Forwarded-Host": "hub.example"},
            {"Origin": "https://hub.example"},
        ):
            assert ask(server, "GET", "/", afar).status == 401
            assert (
                ask(server, "GET", "/_stcore/stream", UPGRADE | afar | cookie_of(server, afar)).status == 101
            )
        assert server.token("owner") != server.token("guest")
    finally:
        server.kill()


def test_where_the_system_cannot_tell_the_opened_link_has_the_token(served):
    server = altered(served[0], UNTELLING)
    try:
        assert ask(server, "GET", "/").status == 401
        assert ask(server, "GET", "/", cookie_of(server)).status == 200
    finally:
        server.kill()


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
@pytest.mark.parametrize("can_tell", [True, False])
def test_the_owner_always_has_a_way_in_that_other_users_cannot_copy(monkeypatch, address, can_tell):
    monkeypatch.setattr(peers, "can_tell", lambda: can_tell)
    links, owners = access.links(address, 8600), access.TOKENS["owner"]
    assert access.TOKENS["guest"] in links.announcement
    assert (owners in links.announcement) == (address != "127.0.0.1" or not can_tell)
    assert (owners in links.to_open) == (not can_tell)


def test_the_link_that_is_opened_works_only_for_the_owner(served, another_user):
    server = altered(served[0], SHARED + 'access.OPENING_TOKEN = "seen"')
    try:
        assert ask(server, "GET", "/?token=seen", user=another_user).status == 401
        assert server.token("owner") in ask(server, "GET", "/?token=seen").headers["Set-Cookie"]
    finally:
        server.kill()


def test_a_picture_that_is_replaced_on_disk_is_sent_again(served):
    project, local, _ = served
    path = f"/api/{project.id}/picture?id=e0002"
    first = ask(local, "GET", path)
    have = {"If-None-Match": first.headers["ETag"]}
    assert "no-cache" in first.headers["Cache-Control"] and ask(local, "GET", path, have).status == 304
    Image.new("RGB", (160, 120), "white").save(project.picture_file("e0002"))
    second = ask(local, "GET", path, have)
    assert second.status == 200 and second.text != first.text
