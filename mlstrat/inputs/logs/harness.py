"""What lm-evaluation-harness writes with `--log_samples`: a line for each document and filter."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any

from mlstrat.errors import MlstratError
from mlstrat.inputs.chats import written
from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.logs.log import Log, Record
from mlstrat.inputs.texts import unpacked

TOOL = "lm-evaluation-harness"
_BY_LENGTH: dict[str, Callable[[str], int]] = {
    "acc_norm": len,
    "acc_bytes": lambda option: len(option.encode()),
}
"""The metrics that choose by likelihood for each character or byte, and so may grade another option than "acc"."""
_SHORTEST_INPUT = 12
"""A shorter field of a document, such as its answer's letter, turns up in a prompt by chance."""


def is_log(values: list[Any]) -> bool:
    first = values[0]
    return isinstance(first, dict) and (
        {"doc_id", "doc", "filtered_resps"} <= first.keys() or {"results", "n-shot"} <= first.keys()
    )


def read(lines: list[Any]) -> tuple[list[Record], Log]:
    if "doc" not in lines[0]:
        raise MlstratError(
            "has only the totals. Run the tool with --log_samples, and import a samples_*.jsonl."
        )
    filters = list(dict.fromkeys(line.get("filter") for line in lines))
    records: dict[tuple[str, str], Record] = {}
    filter_of: dict[str, str | None] = {}
    for line in lines:
        # Each filter repeats the document and its output, and grades what it extracts from that.
        which = str(line["doc_id"]), written(line["doc"])
        record = records[which] = records.get(which) or _record(line)
        suffix = f" ({line['filter']})" if len(filters) > 1 else ""
        metrics = line.get("metrics") or [name for name in line if isinstance(line[name], float | bool)]
        for metric in metrics:
            record[metric + suffix], filter_of[metric + suffix] = line[metric], line.get("filter")
        if not _is_choice(line) and (extracted := _only(line["filtered_resps"])) != record["output"]:
            record[f"extracted{suffix}"] = extracted
    found = list(records.values())
    outputs = {metric: f"output by {metric}" for metric in _BY_LENGTH if f"output by {metric}" in found[0]}
    of_first = [grade for grade, name in filter_of.items() if name == filters[0]]
    verdict = of_first[0] if len(of_first) == 1 else "acc" if "acc" in of_first else None
    remarks = []
    if verdict and len(filters) > 1:
        remarks.append(f'of {len(filters)} filters, the first, "{filters[0]}", is the default')
    if (most := max(map(_samples, lines))) > 1:
        remarks.append(
            f"only the first of up to {most} responses to a document is shown, "
            "and the grade may be that of a vote among them all"
        )
    return found, Log(_inputs(found[:50]), list(filter_of), verdict, outputs=outputs, remarks=remarks)


def _samples(line: Record) -> int:
    """How many responses were generated for the document."""
    responses = (line.get("resps") or [None])[0]
    return len(responses) if isinstance(responses, list) and not _is_choice(line) else 1


def _only(value: object) -> str:
    while isinstance(value, list) and value:
        value = value[0]
    return written(value)


def _is_choice(line: Record) -> bool:
    """Whether the model scored options, each as a log-likelihood and whether it was the greedy one."""
    return all(
        isinstance(response, list) and len(response) == 2 and str(response[1]) in ("True", "False")
        for response in line["filtered_resps"]
    )


def _requests(line: Record) -> list[list[Any]]:
    arguments = line.get("arguments") or []
    return [list(one.values()) for one in arguments.values()] if isinstance(arguments, dict) else arguments


def _record(line: Record) -> Record:
    requests, target = _requests(line), written(line.get("target")).strip()
    record: Record = {"id": line["doc_id"], "reference": target}
    if requests:
        record["prompt"] = _only(requests[0][0])
    if _is_choice(line):
        record |= _chosen(line, requests, target)
    else:
        record["output"] = _only(line.get("resps") or line["filtered_resps"])
    return record | {"doc": line["doc"]}


def _chosen(line: Record, requests: list[list[Any]], target: str) -> Record:
    likelihoods = [float(response[0]) for response in line["filtered_resps"]]
    if len(likelihoods) == 1:
        is_greedy = str(line["filtered_resps"][0][1]) == "True"
        return {"output": target if is_greedy else "(another continuation)", "log-likelihood": likelihoods[0]}
    if "acc_mutual_info" in line:  # each option is scored once more, without the question
        likelihoods = likelihoods[: len(likelihoods) // 2]
    count = len(likelihoods)
    options = [str(request[1]).strip() for request in requests[:count]] or list(map(str, range(count)))
    texts = _option_texts(line["doc"], options)
    best = max(range(count), key=likelihoods.__getitem__)
    right = _right_options(target, options, best, line.get("acc"))
    if len(set(options)) == 1:  # the options are beginnings, and the target is the ending that they share
        texts = [str(request[0]).rpartition("\n\n")[2] + str(request[1]) for request in requests[:count]]
        right = [best] if line.get("acc") else [1 - best] if count == 2 else []
    found: Record = {"output": texts[best], "reference": [texts[position] for position in right]}
    if requests:
        found["choices"] = texts
    for metric, length in _BY_LENGTH.items():
        if metric in line:
            scaled = [
                value / max(1, length(option)) for value, option in zip(likelihoods, options, strict=True)
            ]
            found[f"output by {metric}"] = texts[scaled.index(max(scaled))]
    return found


def _option_texts(doc: Record, options: list[str]) -> list[str]:
    """Where the model chose among letters, what the document says that they stand for."""
    listed = doc.get("choices") or doc.get("options")
    listed = listed.get("text") if isinstance(listed, dict) else listed
    are_letters = [option.strip("().") for option in options] == list(ascii_uppercase[: len(options)])
    if are_letters and isinstance(listed, list) and len(listed) == len(options):
        return list(map(written, listed))
    return options


def _right_options(target: str, options: list[str], best: int, accuracy: float | None) -> list[int]:
    """The target is an option's position, several positions, or an option's text."""
    by_text = [options.index(target)] if target in options else []
    numbers = [number.strip() for number in target.strip("[]").split(",")]
    by_position = [int(n) for n in numbers if n.isdecimal() and int(n) < len(options)]
    if not by_text and len(by_position) < len(numbers) and isinstance(listed := unpacked(target), list):
        return [position for position, option in enumerate(options) if option in listed]
    # Where the options are numbers too, the grade shows which is meant.
    readings = [reading for reading in (by_position, by_text) if reading]
    fitting = [reading for reading in readings if (best in reading) == bool(accuracy)]
    return (fitting or readings or [[]])[0]


def _inputs(records: Sequence[Record]) -> list[str]:
    """The fields of the documents that are named like an input, or that the prompts quote."""

    def is_input(name: str) -> bool:
        texts = [(record["doc"].get(name), record) for record in records]
        if "choices" in records[0] and name in ("choices", "options"):
            return False
        if part_of(name) in (Part.QUESTION, Part.CONTEXT, Part.PROMPT):
            return not any(isinstance(text, dict) for text, _ in texts)
        quoted = [
            isinstance(text, str)
            and len(text) >= _SHORTEST_INPUT
            and text.strip() in record.get("prompt", "")
            for text, record in texts
        ]
        return sum(quoted) > len(quoted) / 2 and len({str(text) for text, _ in texts}) > len(texts) / 2

    inputs = [f"doc.{name}" for name in records[0]["doc"] if is_input(name)]
    return [*(inputs or ["prompt"]), "choices"]
