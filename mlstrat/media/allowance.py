"""The hosts and buckets that this user has allowed. The list is in their own settings, and never in a project."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from mlstrat.errors import MlstratError, UnavailableError
from mlstrat.locations import settings_folder
from mlstrat.messages import DoFirst
from mlstrat.paths import is_confined

ADDRESS = r"(?i)^(?:s3|gs|https?)://"
_ADDRESS = re.compile(ADDRESS)
ALLOW = DoFirst("If you trust it, allow it", "allow store")
_USUAL_PORTS = {"http": 80, "https": 443}


def is_address(text: object) -> bool:
    return isinstance(text, str) and bool(_ADDRESS.match(text))


def store_of(address: str) -> str:
    """The host or the bucket, as it is allowed.

    >>> store_of("HTTPS://me@Example.org:443/a.jpg"), store_of("s3://photos/cats/1.jpg")
    ('https://example.org', 's3://photos')
    """
    try:
        parts = urlsplit(address)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        host, port = "", None
    # Parsers differ on where a host ends if a backslash comes before it.
    if not is_address(address) or not re.fullmatch(r"[\w.:-]+", host) or "\\" in parts.netloc:
        raise MlstratError(
            f"{address}: names no host or bucket. Write it as s3://bucket, gs://bucket or https://host."
        )
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _USUAL_PORTS.get(parts.scheme)) else f":{port}")


def _file() -> Path:
    return settings_folder() / "allowed-stores.txt"


def allowed_stores() -> list[str]:
    """The hosts and buckets that pictures and clips may be fetched from, in all of this user's projects."""
    try:
        return _file().read_text("utf-8", "replace").split()
    except OSError:
        return []


def allow_store(address: str) -> str:
    """Let mlstrat contact the host or bucket of an address, with your credentials. Gives it as it is listed."""
    store = store_of(address)
    _save({*allowed_stores(), store})
    return store


def forget_store(address: str) -> str:
    """Take back `allow_store`."""
    store, allowed = store_of(address), set(allowed_stores())
    if store not in allowed:
        raise MlstratError(f"{store} is not among the allowed stores.")
    _save(allowed - {store})
    return store


def _save(stores: set[str]) -> None:
    if is_confined():
        raise MlstratError("Only the server's owner can say which hosts and buckets it contacts.")
    file = _file()
    draft = file.with_suffix(f".{os.getpid()}.tmp")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text("".join(f"{store}\n" for store in sorted(stores)), "utf-8")
        draft.replace(file)
    except OSError as error:
        raise MlstratError(
            f"{file}: cannot be written ({error.strerror}). Set MLSTRAT_SETTINGS to a folder that can."
        ) from error


def not_allowed(store: str, cause: str = "") -> UnavailableError:
    return UnavailableError(f"{cause}mlstrat does not contact {store} until you allow it.", ALLOW)
