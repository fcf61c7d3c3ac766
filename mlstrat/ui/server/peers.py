"""Which OS user is at the other end of a TCP connection. Linux can tell, through sock_diag(7)."""

import socket
import struct
import sys
from functools import cache

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _REQUEST = 4, 20, 1
_ESTABLISHED = 1
_HEADER = struct.Struct("=IHHII")
"""nlmsghdr: length, type, flags, sequence number, port id."""
_REPLY = struct.Struct("=xB62xII")
"""Of inet_diag_msg: the state, the user id and the inode."""


def user_of(client: Address, server: Address) -> int | None:
    """The id of the user who holds the client's socket. None if that is on another machine, or cannot be told.

    The kernel looks up this one connection, whereas reading /proc/net/tcp would list them all for every request.
    """
    if sys.platform != "linux":
        return None
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.settimeout(1)
            kernel.send(_query(client, server))
            reply = kernel.recv(8192)
    except OSError:
        return None
    if _HEADER.unpack_from(reply)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    state, user, inode = _REPLY.unpack_from(reply, _HEADER.size)
    # A socket that its process has closed belongs to nobody, which the kernel reports as user 0: root.
    return user if state == _ESTABLISHED and inode else None


def _query(client: Address, server: Address) -> bytes:
    """An inet_diag_req_v2 for the socket that leads from the client to the server."""
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    hosts = [socket.inet_pton(family, host) for host, _ in (client, server)]
    any_state, any_interface, no_cookie = 0xFFFFFFFF, 0, 2**64 - 1
    body = (
        struct.pack("=BB2xI", family, socket.IPPROTO_TCP, any_state)
        + struct.pack("!HH16s16s", client[1], server[1], *hosts)
        + struct.pack("=IQ", any_interface, no_cookie)
    )
    return _HEADER.pack(_HEADER.size + len(body), _SOCK_DIAG_BY_FAMILY, _REQUEST, 0, 0) + body


@cache
def can_tell() -> bool:
    """Whether `user_of` works on this system, tried on a connection of our own."""
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as client,
    ):
        return user_of(client.getsockname(), server.getsockname()) is not None
