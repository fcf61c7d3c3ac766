"""What promptfoo writes with `-o results.json` or `.jsonl`: a result for each test, prompt and provider."""

from typing import Any

from mlstrat import formatting
from mlstrat.inputs.chats import chat_text, read_turns, written
from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.logs.log import RUN, Log, Record

TOOL = "promptfoo"
_NO_ANSWER = 2
"""The `failureReason` of a call that failed, as opposed to an assertion."""
_LONGEST_LABEL = 30
_REASON = "failed assertions"
_NOT_THE_EXAMPLES = (Part.SYSTEM, Part.RETRIEVED, Part.REFERENCE, Part.ANSWER)


def _results(values: list[Any]) -> Any:
    found: Any = values[0]
    while isinstance(found, dict) and "results" in found:
        found = found["results"]
    return values if found is values[0] else found


def is_log(values: list[Any]) -> bool:
    results = _results(values)
    first = results[0] if isinstance(results, list) and results else None
    return isinstance(first, dict) and {"success", "provider", "prompt", "testIdx"} <= first.keys()


def read(values: list[Any]) -> tuple[list[Record], Log]:
    results = sorted(_results(values), key=lambda result: (result["promptIdx"], result["testIdx"]))
    runs = _run_names(results)
    records = [_record(result) for result in results]
    if len(runs) > 1:
        for record, result in zip(records, results, strict=True):
            record[RUN] = runs[result["promptIdx"]]
    names = dict.fromkeys(name for record in records for name in record["vars"])
    inputs = [f"vars.{name}" for name in names if part_of(f"vars.{name}") not in _NOT_THE_EXAMPLES]
    remarks = []
    if failed := [record["error"] for record in records if "error" in record]:
        remarks.append(
            f'{formatting.count(len(failed), "call")} ended in an error, such as "{failed[0][:80]}"'
        )
    reasons = {"success": _REASON, "score": _REASON}
    return records, Log(inputs or ["prompt"], list(reasons), "success", reasons, remarks=remarks)


def _run_names(results: list[Record]) -> dict[int, str]:
    """A name for each pair of a provider and a prompt, from whichever of the two varies."""
    pairs = {
        result["promptIdx"]: (
            result["provider"].get("label") or result["provider"]["id"],
            result["prompt"].get("label", ""),
        )
        for result in results
    }
    providers, prompts = (list(dict.fromkeys(side)) for side in zip(*pairs.values(), strict=True))
    names: dict[int, str] = {}
    for index, (provider, prompt) in pairs.items():
        # A prompt without a label has its whole template for one.
        is_label = 0 < len(prompt) <= _LONGEST_LABEL and "{{" not in prompt
        parts = [provider[-45:]] if len(providers) > 1 or len(prompts) == 1 else []
        if len(prompts) > 1:
            parts.append(prompt if is_label else f"prompt {prompts.index(prompt) + 1}")
        name = ", ".join(parts)
        names[index] = f"{name} {index + 1}" if name in names.values() else name
    return names


def _record(result: Record) -> Record:
    test, grading = result.get("testCase") or {}, result.get("gradingResult") or {}
    variables = {
        name: written(value) if isinstance(value, dict) else value
        for name, value in (test.get("vars") or result.get("vars") or {}).items()
        if not name.startswith("_")
    }
    record: Record = {
        "id": result["testIdx"],
        "vars": variables,
        "prompt": result["prompt"].get("raw"),
        "output": _output((result.get("response") or {}).get("output")),
    }
    assertions = [assertion for assertion in test.get("assert") or [] if isinstance(assertion, dict)]
    expected = [written(one.get("value")) for one in assertions if one.get("type") == "equals"]
    named = [name for name in variables if part_of(name) in (Part.REFERENCE, Part.ANSWER)]
    if named:
        record["reference"] = variables.pop(named[0])
    elif expected and "{{" not in expected[0]:
        record["reference"] = expected[0]
    if result.get("failureReason") == _NO_ANSWER:
        record["error"] = written(result.get("error"))
    elif assertions or grading.get("componentResults") or not result["success"]:
        # A test that asserts nothing always succeeds, which is no grade.
        failed = [part for part in grading.get("componentResults") or [grading] if not part.get("pass")]
        reason = "\n".join(written(part.get("reason") or result.get("error")) for part in failed)
        record |= {"success": result["success"], "score": result.get("score"), _REASON: reason}
    extras = {
        "description": test.get("description"),
        "latency_ms": result.get("latencyMs"),
        "cost": result.get("cost"),
    }
    record |= {name: value for name, value in extras.items() if value is not None}
    return record | {"scores": result.get("namedScores") or {}, "metadata": test.get("metadata") or {}}


def _output(output: object) -> str:
    """A text, a message, or the tool calls of one."""
    if (
        isinstance(output, list)
        and output
        and all(isinstance(call, dict) and "function" in call for call in output)
    ):
        output = {"role": "assistant", "tool_calls": output}
    turns = read_turns([output])
    return chat_text(turns) if turns else written(output)
