"""Tables of generated outputs: recognising them, their grades, their chats, and further runs."""

import json

import pandas as pd
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from mlstrat.api.runs.reading import read_runs
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import Upload
from mlstrat.media.chats import ToolCall, Turn, turns_in
from mlstrat.media.fields import REASON, REFERENCE
from tests.fuzzing import CELLS, FUZZ

QUESTIONS = [f"Which town lies on river {i}?" for i in range(12)]
TOWNS = [f"Town {i}" for i in range(12)]
RIGHT = [i % 4 > 0 for i in range(12)]
SHORT = [town if right else f"Village {town[5:]}" for town, right in zip(TOWNS, RIGHT, strict=True)]
LONG = [f"I have looked at all of the maps that I know, and the answer must be {town}." for town in SHORT]
CONTEXTS = [f"River {i} runs through a valley." for i in range(12)]
PLAIN = {"question": QUESTIONS, "reference": TOWNS, "output": LONG}


def saved(columns, form="csv"):
    frame = pd.DataFrame(columns)
    if form == "parquet":
        return Upload("run.parquet", frame.to_parquet())
    text = frame.to_csv(index=False) if form == "csv" else frame.to_json(orient="records", lines=True)
    return Upload(f"run.{form}", text.encode())


def read(columns, form="csv", **options):
    (file,) = read_runs(saved(columns, form), ImportOptions(**options))
    return file


def spelled(yes, no):
    return [yes if right else no for right in RIGHT]


def passes(file):
    return (file.labels == "pass").tolist()


@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("columns", "inputs", "run_fields"),
    [
        (PLAIN | {"is_correct": RIGHT}, ["question", REFERENCE], []),
        ({"Prompt": QUESTIONS, "Model Response": LONG, "Result": spelled("PASS", "FAIL")}, ["Prompt"], []),
        ({"question": QUESTIONS, "answer": TOWNS, "completion": SHORT}, ["question", REFERENCE], []),
        (
            {"question": QUESTIONS, "answer": TOWNS, "gpt_answer": SHORT, "error": False},
            ["question", REFERENCE],
            [],
        ),
        (
            {"inputs": [json.dumps({"question": q}) for q in QUESTIONS], "status": "success"}
            | {"outputs": [json.dumps({"answer": text}) for text in SHORT]}
            | {"reference_outputs": [json.dumps({"answer": town}) for town in TOWNS]},
            ["question", REFERENCE],
            [],
        ),
        ({"question": QUESTIONS, "answer": LONG, "label": spelled("good", "bad")}, ["question"], []),
        (
            {
                "input": [[{"role": "user", "content": q}] for q in QUESTIONS],
                "ideal": TOWNS,
                "sampled": SHORT,
            },
            ["input", REFERENCE],
            [],
        ),
        (
            {"user_input": QUESTIONS, "retrieved_contexts": [[c] for c in CONTEXTS], "response": LONG}
            | {"reference": TOWNS, "faithfulness": 0.5, "answer_correctness": spelled(1, 0)},
            ["user_input", REFERENCE],
            ["retrieved_contexts"],
        ),
        (
            {"inputs.topic": CONTEXTS, "inputs.question": QUESTIONS, "outputs.answer": LONG}
            | {"reference.answer": TOWNS, "feedback.correctness": RIGHT, "error": None},
            ["question", "topic", REFERENCE],
            [],
        ),
        (
            {"input": QUESTIONS, "output": LONG, "expected": TOWNS, "scores.Factuality": spelled(1, 0)},
            ["input", REFERENCE],
            [],
        ),
        (
            {"input": QUESTIONS, "actual_output": LONG, "expected_output": TOWNS, "context": CONTEXTS}
            | {"success": RIGHT, "reason": "It names a town."},
            ["input", "context", REFERENCE],
            [REASON],
        ),
        (
            {"instruction": QUESTIONS, "input": CONTEXTS, "output": TOWNS, "generated": SHORT},
            ["instruction", "input", REFERENCE],
            [],
        ),
        (
            {"context": CONTEXTS, "question": QUESTIONS, "prediction": SHORT}
            | {"answers": [{"text": ["Elsewhere", town], "answer_start": [0, 5]} for town in TOWNS]},
            ["question", "context", REFERENCE],
            [],
        ),
        (
            PLAIN | {"system_prompt": "Be brief.", "prompt": [f"Q: {q}" for q in QUESTIONS], "pass": RIGHT},
            ["question", REFERENCE],
            ["system prompt", "prompt"],
        ),
    ],
)
def test_the_usual_exports_need_no_options(columns, inputs, run_fields, form):
    file = read(columns, form)
    assert (file.task, passes(file)) == ("graded", RIGHT)
    assert (list(file.inputs), list(file.run_fields)) == (inputs, run_fields)
    assert file.inputs[inputs[0]].tolist() == QUESTIONS
    assert list(file.outputs) in (SHORT, LONG)


@pytest.mark.parametrize(
    "columns",
    [
        {"label": list("ABC" * 4), "prediction": list("ABB" * 4), "correct": [1, 1, 0] * 4},
        {
            "question": QUESTIONS,
            "expected": list("ABC" * 4),
            "output": list("ABB" * 4),
            "correct": [1, 1, 0] * 4,
        },
        {"prompt": QUESTIONS, "topic": ["art", "law", "war"] * 4, "response": ["art", "law", "law"] * 4}
        | {"label": ["art", "law", "war"] * 4},
        {
            "prompt": QUESTIONS,
            "response": LONG,
            "label": ["safe", "rude"] * 6,
            "guard_pred": ["safe", "rude", "safe"] * 4,
        },
        {"question": QUESTIONS, "answer": LONG, "label": [0, 1] * 6, "score": [0.2, 0.9, 0.4] * 4},
        {"question": QUESTIONS, "answer": list("ABC" * 4), "response": LONG, "prediction": list("ABB" * 4)},
        {"query": QUESTIONS[:3], "label": ["a", "b", "c"], "prediction": ["a", "b", "d"]},
        {"text": QUESTIONS[:3], "expected": ["a", "b", "c"], "predicted": ["a", "b", "d"]},
        {"question": QUESTIONS, "target": TOWNS, "prediction": [*TOWNS[1:4], *TOWNS[3:]]},
        {
            "messages": [
                [{"role": "user", "content": q}, {"role": "assistant", "content": "No."}] for q in QUESTIONS
            ]
        }
        | {"label": ["safe", "unsafe"] * 6, "prediction": ["safe", "safe", "unsafe"] * 4},
    ],
)
def test_classes_stay_classes(columns):
    assert read(columns).task == "class"


@pytest.mark.parametrize(
    "columns",
    [
        {"reference": LONG, "output": [f"Perhaps it is {town}, or not." for town in TOWNS]},
        {"text": CONTEXTS, "output": LONG},
    ],
)
def test_texts_without_a_question_are_graded_only_when_asked(columns):
    with pytest.raises(MlstratError) as refusal:
        read(columns)
    assert refusal.value.asks_for("task").options == {"task": "graded"}
    assert read(columns, task="graded").task == "graded"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("correct", spelled("✓", "")),
        ("correct", spelled("x", "")),
        ("correct", spelled("✓", "x")),
        ("correct", spelled("✅", "❌")),
        ("grade", spelled("C", "I")),
        ("grade", spelled("P", "F")),
        ("Pass/Fail", spelled("Pass", "Fail")),
        ("verdict", spelled("Correct.", "Incorrect.")),
        ("failed", spelled(False, True)),
        ("is_error", spelled(0, 1)),
        ("score", spelled(1.0, 0.0)),
        ("status", spelled("passed", "failed")),
    ],
)
def test_spellings_of_a_grade(header, cells):
    file = read(PLAIN | {header: cells})
    assert (passes(file), file.grader) == (RIGHT, f'the column "{header}"')


def test_a_score_is_cut_where_the_user_says(cli, tmp_path):
    columns = PLAIN | {"score": spelled(4, 2)}
    (tmp_path / "run.csv").write_bytes(saved(columns).content)
    assert "--threshold" in cli("import", "run.csv", code=2)
    assert cli("import", "run.csv", "--threshold", "4", "--json")["errors"] == 3
    file = read(columns, threshold=4)
    assert (file.grader, file.metadata["score"].tolist()) == ('"score" of 4 or more', spelled(4, 2))
    assert read(columns, correct="none").labels.isna().all()
    assert len(read(PLAIN | {"score": ["-", *spelled(4, 2)[1:]]}, threshold=4).ids) == 11
    with pytest.raises(MlstratError, match="another scale"):
        read(PLAIN | {"score": spelled(0.9, 0.2)}, threshold=70)


def test_several_grades():
    other = RIGHT[::-1]
    file = read(
        PLAIN | {"is_toxic": other, "format_ok": other, "score": 0.5, "correct": RIGHT, "passed": RIGHT}
    )
    assert passes(file) == RIGHT
    assert list(file.metadata) == ["is_toxic", "format_ok", "score", "passed"]
    with pytest.raises(MlstratError, match='"correct" or "passed", and they differ'):
        read(PLAIN | {"correct": RIGHT, "passed": other})
    assert passes(read(PLAIN | {"correct": RIGHT, "mine": other}, correct="mine")) == other
    assert read(PLAIN | {"format_ok": other}).labels.isna().all()


@pytest.mark.parametrize("constant", [{"success": True}, {"error": False}, {"passed": True}, {"correct": 0}])
@pytest.mark.parametrize("source", [{"score": spelled(1, 0)}, {"output": SHORT}])
def test_a_constant_verdict_loses_to_a_source_that_varies(constant, source):
    file = read(PLAIN | constant | source)
    assert passes(file) == RIGHT
    assert f'"{next(iter(constant))}"' in " ".join(file.said)


def test_calls_that_all_returned_are_no_grades():
    assert read(PLAIN | {"success": True}).labels.isna().all()
    assert all(passes(read(PLAIN | {"success": True}, correct="success")))


@pytest.mark.parametrize(
    "call", [{"error": [i == 3 for i in range(12)]}, {"success": [i != 3 for i in range(12)]}]
)
@pytest.mark.parametrize(
    ("source", "answer"), [({"score": spelled(1, 0)}, "score"), ({"output": SHORT}, "none")]
)
def test_a_column_that_may_be_about_the_call_is_asked_about(call, source, answer):
    with pytest.raises(MlstratError, match=f"(?s)whether the call returned.*correct='{answer}'"):
        read(PLAIN | call | source)
    assert passes(read(PLAIN | call | source, correct=answer)) == RIGHT


def test_a_success_that_other_sources_bear_out_is_the_grade():
    assert passes(read(PLAIN | {"success": RIGHT, "score": spelled(0.9, 0.2), "output": SHORT})) == RIGHT


def test_a_fraction_keeps_its_denominator():
    columns = PLAIN | {"passed": spelled("3/3", "3/10")}
    assert passes(read(columns, threshold=1)) == RIGHT
    with pytest.raises(MlstratError, match="another scale"):
        read(columns, threshold=3)
    with pytest.raises(MlstratError, match=r"from 0\.2 to 1, so which of them pass"):
        read(PLAIN | {"passed": spelled("1/1", "1/5")})


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        (header, "no", "yes")
        for header in ("not_correct", "hallucinated", "isToxic", "no_match", "error (yes/no)")
    ]
    + [
        (header, "yes", "no") for header in ("mine", "no_errors", "not_toxic", "error_free", "correct_or_not")
    ],
)
def test_the_header_says_which_way_a_column_is_read_and_so_does_the_import(header, good, bad):
    file = read(PLAIN | {header: spelled(good, bad)}, correct=header)
    assert passes(file) == RIGHT
    assert f'where "{good}" passes and "{bad}" fails. If it is the other way round' in file.said[1]


def test_an_answer_that_was_not_attempted_fails():
    file = read(PLAIN | {"grade": ["CORRECT", "INCORRECT", "NOT_ATTEMPTED"] * 4})
    assert passes(file) == [True, False, False] * 4
    assert '"INCORRECT" or "NOT_ATTEMPTED" fails' in file.said[1]


@pytest.mark.parametrize("samples", [1, 3])
def test_results_without_their_inputs_are_graded(empty, samples):
    columns = {
        "task_id": [f"HumanEval/{i // samples}" for i in range(12)],
        "completion": [f"    return {i}\n" for i in range(12)],
        "result": spelled("passed", "failed: no"),
        "passed": RIGHT,
    }
    imported = empty.import_run(saved(columns, "jsonl"))
    assert (imported.task, imported.examples, imported.errors) == ("graded", 12, 3)


@pytest.mark.parametrize("phrase", ["The answer is {}", "Answer: ({})"])
def test_letters_among_other_words_open_ungraded(phrase):
    letters = list("ABCD" * 3)
    responses = [*letters[:2], *map(phrase.format, letters[2:])]
    file = read({"question": QUESTIONS, "answer": letters, "response": responses})
    assert (file.task, file.labels.isna().all()) == ("graded", True)
    assert "would fail 10 of 12 outputs" in file.said[1]


def test_a_cell_that_is_no_grade_is_named_and_an_empty_one_is_left_out():
    with pytest.raises(MlstratError, match=r'line 13: "correct" needs a grade.*"maybe"'):
        read(PLAIN | {"correct": [*RIGHT[:-1], "maybe"]})
    file = read(PLAIN | {"correct": [None, *RIGHT[1:]]})
    assert passes(file) == RIGHT[1:]
    assert "left out, with no grade: 1 row, from line 2" in file.said


def test_exact_match_serves_only_where_it_can():
    file = read(PLAIN | {"output": [f" {text.upper().replace(' ', '  ')}." for text in SHORT]})
    assert (passes(file), file.grader) == (RIGHT, "exact match with the reference")
    wordy = read(PLAIN)
    assert wordy.labels.isna().all() and not wordy.grader
    assert "only 0 of 12 match exactly" in wordy.said[1]


def test_an_empty_output_is_kept_even_in_the_last_row():
    assert list(read({"question": QUESTIONS, "output": [*LONG[:-1], ""]}).outputs) == [*LONG[:-1], ""]


def test_inputs_keep_their_names_and_long_texts_are_not_lost(empty):
    columns = {
        "vars.order": QUESTIONS,
        "before": CONTEXTS,
        "output": LONG,
        "scratchpad": [t * 3 for t in LONG],
    }
    file = read(columns, text=["before", "vars.order"], task="graded")
    assert (list(file.inputs), list(file.run_fields)) == (["before text", "order text"], ["scratchpad"])
    assert empty.import_run(file).ungraded == 12
    classes = {
        "premise": CONTEXTS,
        "claim": QUESTIONS,
        "label": list("AB" * 6),
        "prediction": list("ABB" * 4),
    }
    assert list(read(classes, text=["claim", "premise"]).inputs) == ["claim", "premise"]
    assert list(read(classes, text="claim").inputs) == ["text"]


CHATS = {
    "OpenAI": [
        {"role": "developer", "content": "Be brief."},
        {
            "role": "user",
            "content": [
                {"type": "text", "text": "Add"},
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
            ],
        },
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "1", "function": {"name": "add", "arguments": '{"x": 1}'}}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "2"},
        {"role": "assistant", "content": "Two."},
    ],
    "Anthropic": [
        {"role": "system", "content": "Be brief."},
        {
            "role": "user",
            "content": [{"type": "text", "text": "Add"}, {"type": "image", "source": {"data": "AAAA"}}],
        },
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "add", "input": {"x": 1}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "2"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Two."}]},
    ],
    "ShareGPT": [
        {"from": "system", "value": "Be brief."},
        {"from": "human", "value": "Add\n\ndata:image/png;base64,AAAA"},
        {"from": "function_call", "value": '{"name": "add", "arguments": {"x": 1}}'},
        {"from": "observation", "value": "2", "name": "add"},
        {"from": "gpt", "value": "Two."},
    ],
}


@pytest.mark.parametrize("spelling", CHATS)
@pytest.mark.parametrize(("form", "write"), [("jsonl", list), ("csv", json.dumps), ("csv", repr)])
def test_a_chat_is_taken_apart(spelling, form, write):
    file = read({"id": ["a", "b"], "messages": [write(CHATS[spelling])] * 2}, form)
    assert file.inputs["messages"][0] == "Add\n\n[image]"
    assert file.run_fields["system prompt"][0] == "Be brief."
    assert turns_in(file.outputs[0]) == [
        Turn("assistant", tool_calls=(ToolCall("add", '{"x": 1}'),)),
        Turn("tool", "2", name="add"),
        Turn("assistant", "Two."),
    ]


def test_earlier_turns_are_the_input_and_a_last_turn_beside_an_output_is_the_reference():
    def chat(question, town):
        said = {"user": "Hello", "assistant": "Hi"}.items(), {"user": question, "assistant": town}.items()
        return [{"role": role, "content": text} for pair in said for role, text in pair]

    file = read({"messages": list(map(chat, QUESTIONS, TOWNS)), "response": SHORT}, "parquet")
    assert [turn.content for turn in turns_in(file.inputs["messages"][0])] == ["Hello", "Hi", QUESTIONS[0]]
    assert (list(file.outputs), file.inputs[REFERENCE].tolist(), passes(file)) == (SHORT, TOWNS, RIGHT)


def test_closing_words_without_a_reply_are_not_what_the_output_answers():
    chats = [
        [
            {"role": role, "content": text}
            for role, text in [("user", q), ("assistant", a), ("user", "Thanks")]
        ]
        for q, a in zip(QUESTIONS, LONG, strict=True)
    ]
    file = read({"messages": chats, "passed": RIGHT}, "jsonl")
    assert (file.inputs["messages"].tolist(), list(file.outputs)) == (QUESTIONS, LONG)
    assert "left out, with no reply: the user's closing words in 12 chats" in file.said
    answered = read({"messages": chats, "response": SHORT, "passed": RIGHT}, "jsonl")
    assert turns_in(answered.inputs["messages"][0])[-1].content == "Thanks"


def test_an_output_that_is_json_stays_as_written():
    outputs = [f'[{{"name":"{town}",  "role":"user"}}]' for town in TOWNS]
    assert list(read(PLAIN | {"output": outputs, "correct": RIGHT}).outputs) == outputs


def test_several_models_become_runs(empty):
    stacked = pd.concat(
        pd.DataFrame(PLAIN | {"model": model, "correct": grades})
        for model, grades in [("a", RIGHT), ("b", True)]
    )
    assert empty.import_run(stacked).headline.splitlines() == [
        'Imported "a": 12 examples, 3 errors.',
        'Imported "b": 12 examples, 0 errors.',
    ]
    wide = {"question": QUESTIONS, "small_response": SHORT, "small_correct": RIGHT, "large_response": LONG}
    imported = empty.import_run(saved(wide | {"large_correct": [False, *[True] * 11]}))
    assert [(run.run, run.errors) for run in (*imported.others, imported)] == [("small", 3), ("large", 1)]


@pytest.mark.parametrize("ids", [{}, {"id": [f"q{i}" for i in range(12)]}])
def test_a_further_run_may_change_the_prompt_the_header_and_the_order(empty, ids):
    first = pd.DataFrame(ids | PLAIN | {"context": CONTEXTS, "system": "Be brief.", "correct": RIGHT})
    empty.import_run(first, "first")
    second = first.assign(system="Think hard.", prompt="Q: " + first["question"])
    empty.import_run(second.rename(columns={"question": "query", "context": "passage"})[::-1], "second")
    assert (empty.compare("first", "second").fixed, empty.summary("second").run) == (0, "second")
    assert list(empty.view().state.dataset.fields) == ["question", "context", REFERENCE]
    for column in ("question", "context", "reference"):
        with pytest.raises(MlstratError, match="other"):
            empty.import_run(first.assign(**{column: ["Changed", *first[column][1:]]}), "third")


def test_a_run_that_has_only_the_rendered_prompt_joins(empty):
    empty.import_run({"id": TOWNS, **PLAIN, "correct": RIGHT}, "first")
    empty.import_run({"id": TOWNS, "prompt": [f"Q: {q}" for q in QUESTIONS], "output": SHORT, "pass": RIGHT})
    assert list(empty.view().state.dataset.fields) == ["question", REFERENCE]


@pytest.mark.parametrize("header", ["question", "prompt"])
def test_ids_that_match_by_chance_are_another_data_set(empty, header):
    empty.import_run({"id": range(12), **PLAIN, "correct": RIGHT}, "first")
    with pytest.raises(MlstratError, match="looks like another data set"):
        empty.import_run({"id": range(12), header: CONTEXTS, "output": LONG, "correct": RIGHT}, "second")


def test_a_file_of_failures_takes_a_total(empty):
    assert empty.import_run(PLAIN | {"correct": [False] * 12}, total=100).errors == 12
    assert empty.tally().error_rate == pytest.approx(0.12)


@pytest.mark.parametrize(("name", "failures"), [("plain", 861), ("verified", 577)])
def test_the_word_problems(shared, empty, name, failures):
    imported = empty.import_run(shared / f"data/math/{name}.jsonl")
    assert (imported.task, imported.examples, imported.errors) == ("graded", 1319, failures)


TEXTS = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"], include_characters="\n"), max_size=40)


@seed(18)
@FUZZ
@given(
    st.lists(st.tuples(TEXTS, TEXTS, st.booleans()), min_size=1, max_size=8),
    st.sampled_from([("pass", "fail"), (True, False), (1, 0), ("C", "I"), ("yes", "no")]),
    st.sampled_from(["csv", "jsonl", "parquet"]),
    st.permutations(["id", "question", "output", "correct"]),
)
def test_any_texts_and_grades_come_back_as_written(rows, spelling, form, order):
    columns = {
        "id": [f"q{i}" for i in range(len(rows))],
        "question": [f"Say {question}." for question, _, _ in rows],
        "output": [f"So {output}." if output else "" for _, output, _ in rows],
        "correct": [spelling[not right] for _, _, right in rows],
    }
    file = read({name: columns[name] for name in order}, form, task="graded")
    assert (file.inputs["question"].tolist(), list(file.outputs)) == (columns["question"], columns["output"])
    assert passes(file) == [right for _, _, right in rows]


HEADERS = [
    "id",
    "question",
    "messages",
    "prompt",
    "reference",
    "answer",
    "output",
    "correct",
    "score",
    "model",
    "system",
]
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.sampled_from([*CELLS, "user", "assistant", "tool_use", "pass", "['a']", 0.5, 3]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["role", "content", "type", "text", "tool_calls", "function"]), inner
        )
    ),
    max_leaves=6,
) | st.sampled_from(list(CHATS.values()))


@seed(18)
@FUZZ
@given(
    st.lists(st.sampled_from(HEADERS), unique=True, min_size=2, max_size=6).flatmap(
        lambda headers: st.lists(
            st.fixed_dictionaries(dict.fromkeys(headers, VALUES)), min_size=1, max_size=4
        )
    ),
    st.sampled_from([None, "graded"]),
)
def test_any_records_are_read_or_refused(records, task):
    try:
        files = read_runs(
            Upload("run.json", json.dumps(records).encode()), ImportOptions(task=task), every_model=True
        )
    except MlstratError as error:
        assert str(error).startswith("run.json")
        return
    for file in files:
        assert {
            len(cells) for cells in (file.ids, file.outputs, *file.inputs.values(), *file.run_fields.values())
        } == {len(file.labels)}
        assert file.labels.isna().all() or not file.labels.isna().any()
