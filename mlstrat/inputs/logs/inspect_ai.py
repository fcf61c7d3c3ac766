"""Inspect's logs: one JSON file, or the `.eval` archive that has a JSON file for each sample and epoch."""

import copy
import io
import zipfile
import zlib
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import pyarrow as pa

from mlstrat import formatting, limits
from mlstrat.errors import MlstratError
from mlstrat.inputs.chats import chat_text, exchange, read_turns, written
from mlstrat.inputs.logs.log import RUN, Log, Record
from mlstrat.media.chats import Turn
from mlstrat.media.fields import SYSTEM_PROMPT

TOOL = "Inspect"
ENDING = ".eval"
_ZSTANDARD = 93
_ATTACHED = "attachment://"


def is_log(values: list[Any]) -> bool:
    log = values[0]
    if len(values) > 1 or not isinstance(log, dict):
        return False
    samples = log.get("samples")
    first = samples[0] if isinstance(samples, list) and samples else None
    is_sample = isinstance(first, dict) and {"input", "target"} <= first.keys()
    return {"eval", "status"} <= log.keys() or ("status" in log and is_sample)


def archived(content: bytes, name: str) -> Iterator[tuple[str, bytes]]:
    """The header and each sample of an archive, as ("header", JSON) and ("sample", JSON)."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # A sample that was run again is in the archive twice, and the later one counts.
            members = {member.filename: member for member in archive.infolist()}
            if sum(member.file_size for member in members.values()) > limits.FILE_BYTES:
                raise MlstratError(f"{name}: over {limits.FILE_BYTES >> 30} GB unpacked. Log fewer samples.")
            for path, member in members.items():
                if path in ("header.json", "_journal/start.json"):
                    yield "header", _unpacked(archive, member)
                elif path.startswith("samples/") and path.endswith(".json"):
                    yield "sample", _unpacked(archive, member)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError) as error:
        raise MlstratError(
            f"{name}: not readable as a log of Inspect ({error}). If the evaluation is still running, let it end."
        ) from error


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type != _ZSTANDARD:
        return archive.read(member)
    # Python reads Zstandard only from 3.14 on, so the bytes are taken as they are stored and given to Arrow.
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC
    content = pa.decompress(archive.read(stored), member.file_size, "zstd", asbytes=True)
    if zlib.crc32(content) != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} is damaged")
    return content


def read(values: list[Any]) -> tuple[list[Record], Log]:
    (log,) = values
    if not (samples := log.get("samples")):
        raise MlstratError("has no samples. Run the evaluation again, without --no-log-samples.")
    samples = sorted(samples, key=lambda sample: (sample.get("epoch", 1), str(sample["id"]).rjust(20)))
    has_epochs = len({sample.get("epoch") for sample in samples}) > 1
    model = (log.get("eval") or {}).get("model", "")
    records, reasons = [], {}
    for sample in samples:
        record = _record(sample)
        if has_epochs:
            record[RUN] = f"{model[-60:]} epoch {sample['epoch']}".strip()
        for scorer, score in (sample.get("scores") or {}).items():
            value, explanation = score.get("value"), _attached(score.get("explanation"), sample)
            parts = {f"{scorer}.{part}": value[part] for part in value} if isinstance(value, dict) else {}
            for name, part in (parts or {scorer: value}).items():
                record[f"scores.{name}"], reasons[f"scores.{name}"] = part, f"{scorer} explanation"
            # Scorers that match text give the output itself as their explanation.
            if explanation and written(explanation).strip() not in record["output"]:
                record[f"{scorer} explanation"] = explanation
        records.append(record)
    remarks = _what_is_missing(log)
    if failed := [record["error"] for record in records if "error" in record]:
        remarks.append(
            f'{formatting.count(len(failed), "sample")} ended in an error, such as "{failed[0][:80]}"'
        )
    return records, Log(["input", "choices"], list(reasons), reasons=reasons, remarks=remarks)


def _what_is_missing(log: Record) -> list[str]:
    remarks = []
    if (status := log.get("status", "success")) != "success":
        remarks.append(f'the evaluation did not finish: its status is "{status}"')
    logged = len({sample["id"] for sample in log["samples"]})
    total = ((log.get("eval") or {}).get("dataset") or {}).get("samples") or 0
    if logged < total:
        remarks.append(f"the log has only {logged:,} of the data set's {total:,} samples")
    return remarks


def _attached(value: Any, sample: Record) -> Any:
    """With the texts that the log keeps apart, and refers to by their hash."""
    if isinstance(value, str) and value.startswith(_ATTACHED):
        return (sample.get("attachments") or {}).get(value.removeprefix(_ATTACHED), value)
    if isinstance(value, list):
        return [_attached(item, sample) for item in value]
    return (
        {name: _attached(item, sample) for name, item in value.items()} if isinstance(value, dict) else value
    )


def _record(sample: Record) -> Record:
    given, messages = (_attached(sample.get(name) or [], sample) for name in ("input", "messages"))
    posed = [turn for turn in read_turns(given) or [Turn("user", written(given))] if turn.role != "system"]
    system, asked, answered = exchange(read_turns(messages) or [])
    # An agent may be prompted again on its way, which is then part of what the run did.
    start = next((i for i, message in enumerate(messages) if message.get("source") == "generate"), None)
    if start is not None:
        asked = [turn for turn in read_turns(messages[:start]) or [] if turn.role != "system"]
        answered = read_turns(messages[start:]) or []
    record: Record = {
        "id": sample["id"],
        "input": chat_text(posed),
        "reference": sample.get("target"),
        "output": chat_text(answered) or _final_answer(sample),
    }
    if choices := sample.get("choices"):
        record["choices"] = [
            f"{letter}) {choice}" for letter, choice in zip(ascii_uppercase, choices, strict=False)
        ]
    if system:
        record[SYSTEM_PROMPT] = system
    if asked and chat_text(asked) != record["input"].strip():
        record["prompt"] = chat_text(asked)
    if error := sample.get("error"):
        record["error"] = written(error.get("message"))
    return record | {"metadata": sample.get("metadata") or {}}


def _final_answer(sample: Record) -> str:
    """For a log without the conversation."""
    output = _attached(sample.get("output") or {}, sample)
    turns = read_turns([choice["message"] for choice in (output.get("choices") or [])[:1]])
    answers = (score.get("answer") for score in (sample.get("scores") or {}).values())
    return chat_text(turns or []) or written(output.get("completion") or next(filter(None, answers), None))
