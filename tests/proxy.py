"""A reverse proxy on loopback that strips a path prefix, as JupyterHub's and VS Code's do."""

import re
import socket
import socketserver
import threading
from contextlib import suppress

from tests.server import connect

PREFIX = "/user/someone/proxy/8600"


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target_port, *, passes_host=True, user=None):
        """`user` is the OS user that it connects as."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target_port, self.passes_host, self.user = target_port, passes_host, user
        self.port, self.strays = self.server_address[1], []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, received = self.server, b""
        while b"\r\n\r\n" not in received:
            if not (chunk := self.request.recv(65536)):
                return
            received += chunk
        head, _, body = received.partition(b"\r\n\r\n")
        method, path, rest = head.decode().split(" ", 2)
        if not path.startswith(PREFIX + "/"):
            proxy.strays.append(path)
            return self.request.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")
        rest = re.sub(r"(?i)connection: keep-alive", "Connection: close", rest)
        if not proxy.passes_host:
            rest = re.sub(r"(?im)^host: ", f"Host: 127.0.0.1:{proxy.target_port}\r\nX-Forwarded-Host: ", rest)
        with connect(proxy.target_port, proxy.user) as target:
            target.sendall(f"{method} {path.removeprefix(PREFIX)} {rest}\r\n\r\n".encode() + body)
            threading.Thread(target=_pipe, args=[self.request, target], daemon=True).start()
            _pipe(target, self.request)


def _pipe(source, sink):
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)
