"""The logs of lm-evaluation-harness, Inspect and promptfoo, in small."""

import io
import json
import zipfile
import zlib

import pyarrow as pa
import pytest

from mlstrat.api.runs.reading import read_runs
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import Upload
from mlstrat.media.chats import turns_in
from mlstrat.media.fields import REASON, REFERENCE


def lines(records, name="samples.jsonl"):
    return Upload(name, "\n".join(map(json.dumps, records)).encode())


def read(upload, **options):
    return read_runs(upload, ImportOptions(**options))


def generated(i, *, template="Q: {}", filter="none", right=True):
    question = f"How many legs have {i} hens?"
    return {
        "doc_id": i,
        "doc": {"riddle": question, "split": "test", "level": i % 2},
        "target": str(2 * i),
        "arguments": {"gen_args_0": {"arg_0": template.format(question), "arg_1": {"until": ["Q:"]}}},
        "resps": [[f"They have {2 * i}."]],
        "filtered_resps": [str(2 * i) if right else "[invalid]"],
        "filter": filter,
        "metrics": ["exact_match"],
        "exact_match": float(right),
    }


def test_the_harness_s_template_may_change_between_runs(empty):
    empty.import_run(lines(generated(i, right=i > 0) for i in range(4)), "first")
    (file,) = read(lines(generated(i, template="Think first. {}") for i in range(4)))
    assert (list(file.inputs), list(file.run_fields)) == (["riddle", REFERENCE], ["prompt"])
    assert (file.outputs[1], set(file.splits)) == ("They have 2.", {"dev"})
    empty.import_run(file, "second")
    assert empty.compare("first", "second").fixed == 1


def test_the_harness_s_filters_are_grades_of_one_output():
    log = lines(
        generated(i, filter=name, right=i >= wrong)
        for name, wrong in [("strict", 3), ("loose", 1)]
        for i in range(4)
    )
    (file,) = read(log)
    assert file.wrong.tolist() == [True, True, True, False]
    assert 'of 2 filters, the first, "strict", is the default' in file.said
    assert "Take one instead with correct='exact_match (loose)'." in file.said[2]
    (file,) = read(log, correct="exact_match (loose)")
    assert file.wrong.tolist() == [True, False, False, False]


def test_several_responses_to_a_document_are_remarked_on():
    (file,) = read(lines(generated(i) | {"resps": [["One", "Two", "Two"]]} for i in range(4)))
    assert "only the first of up to 3 responses" in " ".join(file.said)


def chosen(options, target, likelihoods, *, contexts=None, doc=(), **metrics):
    requests = zip(contexts or ["Which one?"] * len(options), options, strict=True)
    return {
        "doc_id": 0,
        "doc": {"question": "Which one?", **dict(doc)},
        "target": target,
        "arguments": {
            f"gen_args_{i}": {"arg_0": asked, "arg_1": f" {option}"}
            for i, (asked, option) in enumerate(requests)
        },
        "filtered_resps": [[str(value), "False"] for value in likelihoods],
        "metrics": list(metrics),
        **metrics,
    }


@pytest.mark.parametrize(
    ("line", "options", "output", "reference", "wrong"),
    [
        (chosen(["ox", "elephant"], "1", [-2, -3], acc=0.0, acc_norm=1.0), {}, "ox", "elephant", True),
        (
            chosen(["ox", "elephant"], "1", [-2, -3], acc=0.0, acc_norm=1.0),
            {"correct": "acc_norm"},
            "elephant",
            "elephant",
            False,
        ),
        (chosen(["A", "B"], "B", [-2, -3], doc={"choices": ["ox", "hen"]}, acc=0.0), {}, "ox", "hen", True),
        (chosen(["1", "2"], "1", [-2, -3], acc=1.0), {}, "1", "1", False),
        (chosen(["ox", "hen", "cat"], "[1, 2]", [-1, -2, -3], acc=0.0), {}, "ox", "hen\nor: cat", True),
        (
            chosen(["flies.", "flies."], "flies.", [-1, -2], contexts=["An ox", "A hen"], acc=0.0),
            {},
            "An ox flies.",
            "A hen flies.",
            True,
        ),
    ],
)
def test_multiple_choice_shows_the_options_texts(line, options, output, reference, wrong):
    (file,) = read(lines([line]), **options)
    assert (file.outputs[0], file.inputs[REFERENCE][0], file.wrong[0]) == (output, reference, wrong)


def sample(i, epoch=1, value="C"):
    call = {"id": "c", "function": "add", "arguments": {"x": i}}
    return {
        "id": i,
        "epoch": epoch,
        "input": f"Add one to {i}",
        "target": [str(i + 1)],
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": f"Please: Add one to {i}", "source": "input"},
            {"role": "assistant", "content": "", "source": "generate", "tool_calls": [call]},
            {"role": "tool", "content": "attachment://abc", "tool_call_id": "c", "function": "add"},
            {"role": "user", "content": "Go on."},
            {"role": "assistant", "content": [{"type": "text", "text": "Done"}], "source": "generate"},
        ],
        "scores": {"judge": {"value": value, "explanation": f"It earns {value}."}, "f1": {"value": 0.4}},
        "attachments": {"abc": "a long result"},
    }


SAMPLES = [
    *(sample(i, epoch, "C" if i >= epoch else "I") for epoch in (1, 2) for i in range(3)),
    {"id": 3, "epoch": 1, "input": "Add", "target": "4", "scores": {}, "error": {"message": "timed out"}},
]
HEADER = {"status": "success", "eval": {"model": "mock"}}


def archive(*, zstandard):
    members = {"header.json": HEADER} | {
        f"samples/{s['id']}_epoch_{s['epoch']}.json": s for s in SAMPLES[::-1]
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_STORED if zstandard else zipfile.ZIP_DEFLATED) as zipped:
        for name, value in members.items():
            text = json.dumps(value).encode()
            zipped.writestr(name, pa.compress(text, "zstd", asbytes=True) if zstandard else text)
            if zstandard:  # which this Python may not write itself: the directory at the end is told so
                member = zipped.getinfo(name)
                member.compress_type, member.file_size, member.CRC = 93, len(text), zlib.crc32(text)
    return Upload("log.eval", content.getvalue())


@pytest.mark.parametrize(
    "log",
    [lines([HEADER | {"samples": SAMPLES}], "log.json"), archive(zstandard=False), archive(zstandard=True)],
    ids=["json", "deflate", "zstandard"],
)
def test_inspect(log):
    first, second = read(log)
    assert [(file.model, file.wrong.tolist()) for file in (first, second)] == [
        ("mock epoch 1", [True, False, False]),
        ("mock epoch 2", [True, True, False]),
    ]
    assert {name: cells[0] for name, cells in (first.inputs | first.run_fields).items()} == {
        "input": "Add one to 0",
        REFERENCE: "1",
        "system prompt": "Be brief.",
        REASON: "It earns I.",
        "prompt": "Please: Add one to 0",
    }
    assert [turn.content for turn in turns_in(first.outputs[0])] == ["", "a long result", "Go on.", "Done"]
    assert '1 sample ended in an error, such as "timed out"' in first.said


def test_an_unfinished_log_says_so():
    header = {"status": "cancelled", "eval": {"dataset": {"samples": 500}}}
    (file,) = read(lines([header | {"samples": SAMPLES[:3]}], "log.json"))
    assert 'the evaluation did not finish: its status is "cancelled"' in file.said
    assert "the log has only 3 of the data set's 500 samples" in file.said


def result(test, column, provider, prompt, *, right=True):
    checks = [{"pass": True, "reason": "Fine"}, {"pass": right, "reason": "Lacks the word"}]
    return {
        "testIdx": test,
        "promptIdx": column,
        "provider": {"id": provider, "label": ""},
        "prompt": {"label": prompt, "raw": prompt.replace("{{word}}", f"word {test}")},
        "testCase": {
            "vars": {"word": f"word {test}"},
            "assert": [{"type": "equals", "value": f"mot {test}"}],
        },
        "response": {"output": f"mot {test}" if right else "no"},
        "success": right,
        "score": 1 if right else 0.5,
        "failureReason": 0 if right else 1,
        "gradingResult": {"pass": right, "componentResults": checks},
    }


PAIRS = [(provider, prompt) for provider in ("small", "large") for prompt in ("Say {{word}}", "terse")]
RESULTS = [result(test, i, *pair, right=test >= i) for test in range(4) for i, pair in enumerate(PAIRS)]
RESULTS.append(
    result(4, 0, *PAIRS[0]) | {"success": False, "failureReason": 2, "error": "rate limit", "response": None}
)


@pytest.mark.parametrize(
    "values", [RESULTS, [{"evalId": "e", "results": {"version": 3, "results": RESULTS}}]]
)
def test_promptfoo(empty, values):
    files = read(lines(values, "results.json"))
    assert (files[1].run_fields[REASON].tolist()[:2], list(files[1].inputs)) == (
        ["Lacks the word", ""],
        ["word", REFERENCE],
    )
    imported = empty.import_runs(files)
    assert [(run.run, run.examples, run.errors) for run in (*imported.others, imported)] == [
        ("small, prompt 1", 4, 0),
        ("small, terse", 4, 1),
        ("large, prompt 1", 4, 2),
        ("large, terse", 4, 3),
    ]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (lines([{"results": {}, "n-shot": {}}], "results.json"), "--log_samples"),
        (lines([HEADER], "log.json"), "has no samples"),
        (lines([generated(0), {"doc_id": 1}]), "starts like a log of lm-evaluation-harness"),
        (Upload("log.eval", archive(zstandard=True).content[:-30]), "not readable as a log of Inspect"),
        (
            Upload("log.eval", archive(zstandard=True).content.replace(b"\x28\xb5\x2f\xfd", b"oops")),
            "not readable",
        ),
    ],
)
def test_a_log_that_cannot_serve_says_why(log, cause):
    with pytest.raises(MlstratError, match=cause):
        read(log)
