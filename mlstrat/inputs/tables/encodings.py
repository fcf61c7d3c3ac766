"""Which encoding a text file is in, and how that is shown to the user."""

import codecs
import re

from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.layout import Layout
from mlstrat.messages import Message, UseOption

# What people save tables in: Unicode, and the code pages that Excel uses in the larger language areas.
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]
_CODE_PAGES = {
    **{f"cp{number}": f"Windows-{number}" for number in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 949)},
    "cp932": "Shift JIS",
    "gb18030": "GB 18030",
    "big5hkscs": "Big5",
}
_TERMINAL_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
_NOT_ASCII = re.compile(r"[^\x00-\x7f\ufeff]")
_WORD = re.compile(r"[^\s,;|\"/\\]*[^\x00-\x7f][^\s,;|\"/\\]*")


def find_encoding(content: bytes, name: str, layout: Layout) -> str:
    """The name of Python's codec: the one that the user chose, or else the one that the bytes fit."""
    if layout.encoding is not None:
        return _codec(layout.encoding)
    import chardet

    guesses = chardet.detect_all(
        _TERMINAL_COLOUR.sub(b"", content),  # a short file with a few of these would pass for binary
        ignore_threshold=True,
        max_bytes=100_000 if content.isascii() else len(content),  # one accent in the last row counts too
        include_encodings=["ascii", *_UNICODE, *_CODE_PAGES],
        compat_names=False,
    )
    encoding = max(guesses, key=lambda guess: _odds(guess["encoding"], guess["confidence"]))["encoding"]
    if encoding is None:
        raise MlstratError(f"{name}: not a table. Save it as CSV, TSV, xlsx, Parquet, JSON or JSON Lines.")
    return "utf-8" if encoding == "ascii" else encoding


def _odds(encoding: str | None, confidence: float) -> float:
    """A few accents fit several code pages about equally. Another must then clearly beat the most common one."""
    return 2 * confidence + 0.04 if encoding == "cp1252" else confidence


def _codec(given: str) -> str:
    try:
        "a".encode(given)  # also refuses codecs that are not for text, such as "zip"
    except (LookupError, ValueError) as error:
        raise MlstratError(
            f'"{given}" is not the name of an encoding.', UseOption("Name one", {"encoding": "cp1252"})
        ) from error
    return codecs.lookup(given).name


def _spoken(encoding: str) -> str:
    return _CODE_PAGES.get(encoding, encoding.upper().removesuffix("-SIG"))


def to_utf8(content: bytes, encoding: str, name: str, layout: Layout) -> bytes:
    """The same text in UTF-8, without a byte order mark."""
    if encoding == "utf-8" and content.isascii():
        return content
    try:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = content[: getattr(error, "start", 0)].count(b"\n") + 1
        cause = f"{name}, line {line}: not valid {_spoken(encoding)} text. Save the file as UTF-8."
        other = UseOption("Or name its encoding", {"encoding": "utf-8" if encoding == "cp1252" else "cp1252"})
        raise MlstratError(cause, *([other] if layout.offers_encoding else [])) from error


def encoding_remarks(utf8: bytes, encoding: str, name: str, layout: Layout) -> tuple[str, ...]:
    """For a file that is not UTF-8: its encoding and a word as it was read, so that a wrong guess shows."""
    if encoding in ("utf-8", "utf-8-sig"):
        return ()
    reading = f"{name} was read as {_spoken(encoding)}"
    text = "" if utf8.isascii() else utf8.decode()
    letter = _NOT_ASCII.search(text)
    word = letter and _WORD.search(text[max(0, letter.start() - 20) : letter.end() + 20])
    if not word:
        return (f"{reading}.",)
    way_out: str | UseOption = "If that is garbled, save the file as UTF-8."
    if layout.offers_encoding:
        way_out = UseOption("If that is garbled, name the right encoding", {"encoding": None})
    return (Message(f'{reading}, which gives "{word[0]}".', way_out),)
