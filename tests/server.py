"""A real mlstrat server on loopback, for tests and benchmarks."""

import ctypes
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time

from tests.helpers import ROOT

PROXY_NAME = "hub.test"
"""Chromium takes this name for 127.0.0.1."""
ANOTHER_USER = 65534


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def connect(port, user=None):
    """A connection to a port on loopback. Root can make it as another user."""
    if user is None:
        connection = socket.socket()
    else:
        set_user = ctypes.CDLL(
            None
        ).setfsuid  # a new socket belongs to this id, which is the calling thread's alone
        set_user(user)
        connection = socket.socket()
        set_user(0)
    connection.connect(("127.0.0.1", port))
    return connection


def launch_chromium(playwright):
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        f"--host-resolver-rules=MAP {PROXY_NAME} 127.0.0.1",
    ]
    return playwright.chromium.launch(
        executable_path=next(filter(None, map(shutil.which, names)), None), args=flags
    )


class Server:
    def __init__(self, *args, command=None, port=None, env=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = command or [
            sys.executable,
            "-m",
            "mlstrat",
            *map(str, args),
            "--no-browser",
            "--port",
            str(self.port),
        ]
        self.env = os.environ | ({"PYTHONPATH": str(ROOT)} if env is None else env)
        self.start()

    def token(self, role="guest"):
        """As printed, where the first link is the owner's."""
        self.printed.seek(0)
        return re.findall(r"token=([\w-]+)", self.printed.read().decode())[-1 if role == "guest" else 0]

    def start(self):
        self.printed = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(self.command, env=self.env, stdout=self.printed)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                with socket.create_connection(("127.0.0.1", self.port)) as connection:
                    connection.sendall(b"GET /_stcore/health HTTP/1.0\r\nHost: localhost\r\n\r\n")
                    if connection.recv(20).startswith(b"HTTP"):
                        return
            except OSError:
                pass
            time.sleep(0.01)
        self.kill()
        raise RuntimeError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()
