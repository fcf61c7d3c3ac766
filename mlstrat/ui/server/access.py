"""The server's address, and the token that it asks for when others can reach it."""

import ipaddress
import secrets
import socket
from urllib.parse import urlencode

TOKEN = secrets.token_urlsafe(24)
"""A new one each start."""


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_token(offered: str | None) -> bool:
    return secrets.compare_digest((offered or "").encode(errors="replace"), TOKEN.encode())


def link(address: str | None, port: int, run: str | None = None) -> str:
    query = ({"run": run} if run else {}) | ({} if is_loopback(address) else {"token": TOKEN})
    host = (
        socket.gethostname()
        if address in (None, "0.0.0.0", "::")
        else f"[{address}]"
        if ":" in str(address)
        else address
    )
    return f"http://{host}:{port}/" + (f"?{urlencode(query)}" if query else "")
