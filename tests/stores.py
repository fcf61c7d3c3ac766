"""Stores on loopback, for tests and benchmarks: a web server of our own, and SeaweedFS for S3."""

import json
import os
import shutil
import subprocess
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.helpers import ROOT
from tests.server import free_port


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        store = self.server
        store.asked.append(self.path)
        store.answering.wait()
        time.sleep(store.delay)
        if store.redirect:
            self.send_response(302)
            self.send_header("Location", store.redirect + self.path)
            self.end_headers()
        elif store.status:
            self.send_error(store.status)
        else:
            super().do_GET()

    def log_message(self, *args):
        pass


class WebStore(ThreadingHTTPServer):
    """Serves a folder. It can be made slow, silent or failing, and lists what it was `asked`."""

    request_queue_size = 64

    def __init__(self, folder, delay=0, tls=None):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.asked, self.delay, self.status, self.redirect = [], delay, None, None
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.answering.set()
        self.shutdown()
        self.server_close()


def weed_program():
    """Where .ci/run puts it, or on the PATH."""
    return shutil.which("weed", path=f"{ROOT / '.venv/seaweedfs/bin'}{os.pathsep}{os.environ['PATH']}")


class S3Store:
    """SeaweedFS, with dummy keys. `env` points a client at it, and at no other source of keys or settings."""

    def __init__(self, folder):
        keys = {"accessKey": "dummy", "secretKey": "dummy-secret"}
        identity = {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        names = [
            f"{part}.port{more}" for part in ("s3", "master", "volume", "filer") for more in ("", ".grpc")
        ]
        ports = set()
        while len(ports) < len(names):
            ports.add(free_port())
        ports = dict(zip(names, ports, strict=True))
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": keys["accessKey"],
            "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        flags = [
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3", "-s3.port.iceberg=0"),
            *(f"-dir={folder}", f"-s3.config={folder / 'keys.json'}", "-master.volumeSizeLimitMB=16"),
            *("-master.peers=none", "-volume.minFreeSpace=0", "-volume.max=40"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        self.ports = list(ports.values())
        self.log = folder / "log.txt"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [weed_program(), "server", *flags],
                cwd=folder,
                env={
                    "HOME": str(folder),
                    "AWS_EC2_METADATA_DISABLED": "true",
                },
                stdout=log,
                stderr=log,
            )

    def put(self, bucket, files):
        """Waits for the server to be ready. `env` must be in force."""
        from pyarrow import fs

        system = fs.S3FileSystem(endpoint_override=self.env["AWS_ENDPOINT_URL"], allow_bucket_creation=True)
        deadline = time.monotonic() + 120
        while True:
            try:
                system.create_dir(bucket)
                for name, content in files.items():
                    with system.open_output_stream(f"{bucket}/{name}") as file:
                        file.write(content)
                return
            except OSError as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(self.log.read_text()[-2000:]) from error
                time.sleep(0.2)

    def close(self):
        self.process.kill()
        self.process.wait()
        for port in self.ports:
            for socket in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                socket.unlink(missing_ok=True)
