"""Downloading from S3, Google Cloud Storage and the web, with the credentials that their own tools would use.

An object that its store says is not there raises FileNotFoundError. Every other failure is an UnavailableError,
since it says nothing about the object.
"""

import os
import threading
import time
from collections.abc import Collection, Generator
from contextlib import closing
from datetime import timedelta
from functools import lru_cache
from typing import IO, Any

from mlstrat.errors import TooLargeError, UnavailableError
from mlstrat.media.allowance import is_address, not_allowed, store_of

_CONNECTING, _READING = 5, 15
"""Seconds of silence after which a store counts as down."""
_REST = 2
"""Seconds for which it is then left alone, so that a thousand pictures do not each wait for it."""
_CHUNK = 2**20

_down: dict[str, tuple[float, str]] = {}
_of_thread = threading.local()
_connecting = threading.Lock()


def download(address: str, target: IO[bytes], *, allowed: Collection[str], most: int) -> None:
    """Write an object of at most that many bytes to `target`, contacting none but the `allowed` stores."""
    store = store_of(address)
    if store not in allowed:
        raise not_allowed(store)
    until, said = _down.get(store, (0.0, ""))
    if time.monotonic() < until:
        raise UnavailableError(said)
    is_web = store.startswith("http")
    with closing(_from_web(address, allowed, most) if is_web else _from_bucket(address, most)) as chunks:
        for chunk in chunks:
            if target.tell() + len(chunk) > most:
                raise TooLargeError(address, most)
            target.write(chunk)


def _is_down(store: str, cause: object) -> UnavailableError:
    said = f"{store} is not answering ({cause}). Try again once it does."
    _down[store] = time.monotonic() + _REST, said
    return UnavailableError(said)


def _refused(store: str, cause: object) -> UnavailableError:
    return UnavailableError(f"{store} did not hand the file over ({cause}). Check your credentials.")


def _from_web(address: str, allowed: Collection[str], most: int) -> Generator[bytes, None, None]:
    import requests

    class Session(requests.Session):
        permitted: Collection[str]

        def get_adapter(self, url: str) -> Any:
            """Every request passes here before it is sent, also one that follows a redirect."""
            if not is_address(url):
                raise ValueError("a redirect to no web address")
            if store_of(url) not in self.permitted:
                raise not_allowed(store_of(url), "The address redirects elsewhere. ")
            return super().get_adapter(url)

    session = vars(_of_thread).get("session") or Session()  # which keeps its connections
    _of_thread.session, session.permitted = session, allowed
    store = store_of(address)
    try:
        with session.get(address, stream=True, timeout=(_CONNECTING, _READING)) as response:
            if response.status_code in (404, 410):
                raise FileNotFoundError(address)
            if response.status_code >= 500 or response.status_code == 429:
                raise UnavailableError(f"{store} is failing (HTTP {response.status_code}). Try again later.")
            if response.status_code != 200:
                raise _refused(store, f"HTTP {response.status_code}")
            if response.headers.get("content-type", "").startswith("text/html"):
                raise _refused(store, "it sent a web page, perhaps for signing in")
            if (size := response.headers.get("content-length", "")).isdecimal() and int(size) > most:
                raise TooLargeError(address, most)
            yield from response.iter_content(_CHUNK)
    except requests.exceptions.SSLError as error:
        raise _is_down(store, "its certificate is not trusted; REQUESTS_CA_BUNDLE names yours") from error
    except requests.Timeout as error:
        raise _is_down(store, "it took too long") from error
    except requests.ConnectionError as error:
        raise _is_down(store, "no connection") from error
    except (requests.RequestException, ValueError) as error:
        raise UnavailableError(f"{store} gave a broken answer ({error}). Try again later.") from error


@lru_cache(maxsize=16)
def _file_system(store: str, endpoint: str | None) -> Any:
    from pyarrow import fs

    scheme, _, bucket = store.partition("://")
    if scheme == "gs":
        return fs.GcsFileSystem(retry_time_limit=timedelta(seconds=_CONNECTING))
    return fs.S3FileSystem(
        endpoint_override=endpoint,
        region=None if endpoint else fs.resolve_s3_region(bucket),
        connect_timeout=_CONNECTING,
        request_timeout=_READING,
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
    )


def _from_bucket(address: str, most: int) -> Generator[bytes, None, None]:
    import pyarrow as pa
    from pyarrow import fs

    store, key = store_of(address), "".join(address.split("/", 3)[3:])
    bucket = store.partition("://")[2]
    if {"", ".", ".."} & set(key.split("/")):  # ".." could lead to another bucket
        raise FileNotFoundError(address)
    try:
        with _connecting:
            system = _file_system(store, os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL"))
        try:
            file = system.open_input_file(f"{bucket}/{key}")
        except FileNotFoundError:
            if system.get_file_info(bucket).type == fs.FileType.NotFound:
                raise UnavailableError(f"{store}: no such bucket. Check the endpoint and the name.") from None
            raise
        with file:
            if file.size() > most:
                raise TooLargeError(address, most)
            while chunk := file.read(8 * _CHUNK):
                yield chunk
    except FileNotFoundError:
        raise
    except (OSError, pa.ArrowException) as error:
        is_denied = isinstance(error, PermissionError) or "ACCESS_DENIED" in str(error)
        raise (_refused(store, "access denied") if is_denied else _is_down(store, error)) from error
