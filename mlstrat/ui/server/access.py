"""Who is the owner and who a guest, and the links that let each of them in."""

import ipaddress
import os
import secrets
import socket
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode, urlsplit

from mlstrat.ui.server import peers

Role = Literal["owner", "guest"]

TOKENS: dict[Role, str] = {"owner": secrets.token_urlsafe(24), "guest": secrets.token_urlsafe(24)}
"""New at each start."""
OPENING_TOKEN = secrets.token_urlsafe(24)
"""For the link that is opened in a browser, where other users can see it. It works only on the owner's connections."""
ROLE_HEADER = "x-mlstrat-role"
"""The guard sets it on every request that it lets through, for the pages to read."""
ALLOWED_HOSTS = "MLSTRAT_ALLOW_HOST"
"""The environment variable with the names of proxies, separated by spaces."""
_ANY_ADDRESS = (None, "0.0.0.0", "::")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def allowed_hosts() -> list[str]:
    """Each as NAME or NAME:PORT, though it may have been given as a whole address."""
    given = os.environ.get(ALLOWED_HOSTS, "").lower().replace(",", " ").split()
    return [host.rpartition("://")[2].partition("/")[0] for host in given]


def is_allowed_host(host: str) -> bool:
    """A name that was allowed without a port is allowed with any."""
    return not {host.lower(), urlsplit(f"//{host}").hostname}.isdisjoint(allowed_hosts())


def needs_tokens(address: str | None) -> bool:
    """Whether the owner needs a token too: where a connection may be carrying someone else's requests, or tells nothing."""
    return not is_loopback(address) or bool(allowed_hosts()) or not peers.can_tell()


def is_token(offered: str | None, token: str) -> bool:
    return secrets.compare_digest((offered or "").encode(errors="replace"), token.encode())


def role_of(offered: str | None) -> Role | None:
    return next((role for role, token in TOKENS.items() if is_token(offered, token)), None)


def is_owners_connection(client: peers.Address, server: peers.Address) -> bool:
    """Root counts too, since it can read the owner's files anyway."""
    user = peers.user_of(client, server)
    return user is not None and user in (0, os.geteuid())


@dataclass(frozen=True)
class Links:
    to_open: str
    announcement: str
    """What to print when the server starts."""


def links(address: str | None, port: int, run: str | None = None) -> Links:
    def link(host: str, token: str | None) -> str:
        query = ({"run": run} if run else {}) | ({"token": token} if token else {})
        bracketed = f"[{host}]" if ":" in host else host
        return f"http://{bracketed}:{port}/" + (f"?{urlencode(query)}" if query else "")

    here = outside = str(address)
    if address in _ANY_ADDRESS:
        here, outside = "::1" if address == "::" else "127.0.0.1", socket.gethostname()
    guests = link(outside, TOKENS["guest"])
    if not needs_tokens(address):
        plain = link(here, None)
        return Links(plain, f"mlstrat is at {plain}\nThe link for other users of this machine: {guests}")
    owners = link(outside, TOKENS["owner"])
    if is_loopback(address):
        lines = [f"mlstrat is at {owners}", f"Keep that link to yourself. The link for guests: {guests}"]
    else:
        lines = [f"mlstrat is at {guests}", f"That link is for guests. Your own, not to pass on: {owners}"]
    if allowed_hosts():
        lines.append("Through the proxy, end its address as one of these links ends, from /?token on.")
    return Links(link(here, OPENING_TOKEN if peers.can_tell() else TOKENS["owner"]), "\n".join(lines))
