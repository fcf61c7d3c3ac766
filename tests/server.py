"""A real mlstrat server on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time

from tests.helpers import ROOT


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def launch_chromium(playwright):
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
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

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.env, stdout=subprocess.DEVNULL)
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
