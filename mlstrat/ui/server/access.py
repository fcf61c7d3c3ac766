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
"""New at each start. The owner's is given out only where the system cannot tell who connected."""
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


def role_of(token: str | None) -> Role | None:
    offered = (token or "").encode(errors="replace")
    return next(
        (role for role, known in TOKENS.items() if secrets.compare_digest(offered, known.encode())), None
    )


def is_owners_connection(client: peers.Address, server: peers.Address) -> bool:
    """Root counts too, since it can read the owner's files anyway."""
    user = peers.user_of(client, server)
    return user is not None and user in (0, os.geteuid())


@dataclass(frozen=True)
class Links:
    owner: str
    announcement: str
    """What to print when the server starts."""


def links(address: str | None, port: int, run: str | None = None) -> Links:
    def link(host: str, role: Role | None) -> str:
        query = ({"run": run} if run else {}) | ({"token": TOKENS[role]} if role else {})
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/" + (
            f"?{urlencode(query)}" if query else ""
        )

    shared = not is_loopback(address)
    here = ("::1" if address == "::" else "127.0.0.1") if address in _ANY_ADDRESS else str(address)
    guest = link(socket.gethostname() if address in _ANY_ADDRESS else here, "guest")
    # Where the system can tell, the owner's link holds no more than a guest's: other users can see a browser's arguments.
    owner = link(here, "owner" if not peers.can_tell() else "guest" if shared else None)
    if shared:
        lines = [f"mlstrat is at {guest}", f"Your own link, not to pass on: {owner}"]
    else:
        lines = [f"mlstrat is at {owner}", f"To let another user of this machine in, give them {guest}"]
    if allowed_hosts():
        lines.append(f"Through the proxy, end its address with /?token={TOKENS['guest']}")
    return Links(owner, "\n".join(lines))
