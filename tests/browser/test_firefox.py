"""Tagging in Firefox. Playwright drives only its own build of it, so this speaks WebDriver BiDi to the system's."""

import itertools
import json
import os
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

from tests.browser.driving import FACE
from tests.helpers import sheet
from tests.server import free_port

ENTER, SHIFT = "\ue006", "\ue008"
# With these, and those that remote control sets by itself, Firefox talks to nothing but the page's server.
NO_NETWORKING = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


def soon(attempt):
    """The first true result of calling this again and again."""
    deadline = time.monotonic() + 90
    while not (result := attempt()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Tab:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        id = next(self.ids)
        self.socket.send(json.dumps({"id": id, "method": method, "params": params}))
        reply = next(reply for reply in map(json.loads, self.socket) if reply.get("id") == id)
        assert reply["type"] == "success", reply
        return reply["result"]

    def visit(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def read(self, selector, member):
        """A property of an element inside the components, after the next paint. None if there is no such element."""
        script = f"""new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() =>
            [...document.querySelectorAll("*")].map(host => host.shadowRoot?.querySelector({json.dumps(selector)}))
            .find(Boolean)?.{member})"""
        target = {"context": self.context}
        return self.send("script.evaluate", expression=script, target=target, awaitPromise=True)[
            "result"
        ].get("value")

    def on_show(self, after=None):
        example = soon(lambda: (id := self.read(FACE, "dataset.exampleId")) != after and id)
        assert self.read(FACE, "clientHeight") > 200
        return example

    def press(self, *keys):
        """Each is one key, or several to hold down together."""
        actions = []
        for together in keys:
            actions += [{"type": "keyDown", "value": key} for key in together]
            actions += [{"type": "keyUp", "value": key} for key in reversed(together)]
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": "key", "id": "keys", "actions": actions}],
        )


@pytest.fixture
def firefox(unavailable, tmp_path):
    program = (
        shutil.which("firefox-esr") or shutil.which("firefox") or unavailable("Firefox is not installed")
    )
    profile, port = tmp_path / "firefox", free_port()
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in NO_NETWORKING.items())
    )
    process = subprocess.Popen(
        [
            program,
            "--headless",
            "--no-remote",
            "--profile",
            profile,
            "--remote-debugging-port",
            str(port),
            "about:blank",
        ],
        env=os.environ | {"HOME": str(tmp_path), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        soon((profile / "WebDriverBiDiServer.json").exists)
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=60) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait()


def test_tagging_in_firefox(pictured, serve, firefox):
    firefox.visit(serve(pictured).url)
    first = firefox.on_show()
    firefox.press("2", "n", *"dim 1", ENTER, "a", *"glare", ENTER, ENTER)
    second = firefox.on_show(after=first)
    firefox.press(SHIFT + "3")
    third = firefox.on_show(after=second)
    firefox.press("x")
    firefox.on_show(after=third)
    firefox.press("u")
    soon(lambda: firefox.read(".toast", "textContent"))
    soon(lambda: firefox.read(FACE, "dataset.exampleId") == third)
    tags = sheet(pictured)
    assert tags.loc[first, ["a", "b", "glare", "note"]].tolist() == [1, 0, 1, "dim 1"]
    assert tags.loc[second, "b"] == 1 and pictured.tally().reviewed == 2
