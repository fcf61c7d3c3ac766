"""Which columns hold the inputs, the output and the reference."""

from dataclasses import replace

import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.generation_headers import Part, bare, part_of
from mlstrat.inputs.predictions.field_names import field_names
from mlstrat.inputs.predictions.ids import names_models
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import SeveralModels, which_model
from mlstrat.inputs.predictions.roles import Roles, first_cells, holds_numbers
from mlstrat.inputs.tables.table import key, tokens
from mlstrat.inputs.texts import with_records_spread
from mlstrat.messages import UseOption
from mlstrat.tasks.graded.conversations import holds_chats, with_chat_taken_apart
from mlstrat.tasks.graded.grades import says_pass_or_fail

_IDS = ("question_id", "qid", "task_id", "problem_id", "prompt_id", "query_id", "test_id", "case_id")
_RECORDS = ("inputs", "outputs", "referenceoutputs")
"""LangSmith's CSV has a JSON object in each of these."""
_ANSWERS = ("answer", "answers", "answerstext")
_PLAIN_TEXT = ("content", "text", "answer", "output", "response")


def nominated(roles: Roles, *parts: Part) -> list[str]:
    """The free columns whose headers suggest these parts, in that order."""
    return [name for part in parts for name in roles.free() if part_of(name) is part]


def with_columns(roles: Roles, options: ImportOptions) -> Roles:
    """With the inputs as `fields`, the output as the prediction and any reference as the label."""
    if unusable := [name for name in ("labels", "classes", "positive") if getattr(options, name) is not None]:
        raise roles.table.error(
            f'the option "{unusable[0]}" is for classes, and these outputs are graded. Leave it out.'
        )
    for name in roles.free():
        if key(name) in _RECORDS:
            roles = replace(roles, table=with_records_spread(roles.table, name))
    roles = _with_inputs(_with_output(roles))
    if chat := next((column for column in _chat_places(roles) if holds_chats(roles.table, column)), None):
        roles = with_chat_taken_apart(roles, chat, has_reference=bool(references(roles)))
    if "prediction" not in roles.taken:
        raise roles.table.error(
            f"no outputs among the columns {formatting.quoted(roles.table.columns)}.",
            UseOption("Name the column with the model's outputs", {"prediction": None}, roles.free()),
        )
    roles = roles.taking("label", references(roles))
    _ask_about_stacked_models(roles)
    if not roles.free("id") and not options.choices("id"):
        column = roles.table.find(*_IDS)
        if column in roles.free() and roles.table.text(column).is_unique:
            roles = roles.taking("id", [column])
    return roles


def outputs(roles: Roles) -> list[str]:
    """The columns that could hold a model's outputs."""
    answers = nominated(roles, Part.ANSWER)
    # "gpt4_answer" is a model's, and a bare "answer" beside it is the reference.
    someones = [name for name in answers if len(tokens(bare(name))) > 1 and key(name) not in _ANSWERS]
    found = nominated(roles, Part.OUTPUT) or someones or answers
    if len(found) > 1:
        found = [name for name in found if first_cells(roles.table, name)] or found
        found = [name for name in found if not holds_numbers(roles.table, name)] or found
    # Of an output that is a record, such as "output.role" and "output.content", its text.
    plain = [name for name in found if "." in name and key(name.rpartition(".")[2]) in _PLAIN_TEXT]
    found = plain or found
    # Alpaca's "output" is the answer that comes with the data set, if a model's stands beside it.
    if len(found) == 2 and roles.table.find("instruction") and not nominated(roles, Part.REFERENCE):
        return [name for name in found if key(name) != "output"]
    return found


def references(roles: Roles) -> list[str]:
    """The columns that could hold the reference, once the output is taken."""
    if "label" in roles.taken:
        return [roles.taken["label"]]
    if roles.table.log:
        return [name for name in roles.free() if name == "reference" and first_cells(roles.table, name)]
    named = nominated(roles, Part.REFERENCE)
    labels = [name for name in named if set(tokens(name)) & {"label", "labels"}]
    answers = nominated(roles, Part.ANSWER)
    for found in (
        [name for name in named if key(name) == "reference"],
        [name for name in named if name not in labels],
        [name for name in answers if key(bare(name)) in _ANSWERS],
        [name for name in answers if len(tokens(bare(name))) == 1],
        [name for name in roles.free() if key(name) == "output" and roles.table.find("instruction")],
        [name for name in labels if not says_pass_or_fail(roles, name)],
    ):
        if found := [name for name in found if first_cells(roles.table, name)]:
            return found
    return []


def inputs(roles: Roles) -> list[str]:
    """The columns that belong to the example, the main one first. A prompt does only where no question stands."""
    table = roles.table
    if table.log:
        found = [name for name in table.log.inputs if name in roles.free()]
        return sorted(found, key=lambda name: part_of(name) is not Part.QUESTION)
    questions, prompts, further = (
        [
            name
            for name in nominated(roles, part)
            if first_cells(table, name) and not holds_numbers(table, name)
        ]
        for part in (Part.QUESTION, Part.PROMPT, Part.CONTEXT)
    )
    questions.sort(key=lambda name: key(bare(name)) in ("input", "inputs"))
    # "user" may name a person. And what is the same in every row is part of the prompt's template.
    questions = [name for name in questions if key(name) != "user" or len(questions + prompts) == 1]
    found = [*questions, *further] if questions else [*prompts[:1], *further]
    return [name for name in found if not is_template(roles, name)] or found


def is_template(roles: Roles, column: str) -> bool:
    if key(bare(column)) not in ("instruction", "prompt") or len(roles.table) < 2:
        return False
    return roles.sample(column).text(column).nunique() == 1


def _with_output(roles: Roles) -> Roles:
    if roles.table.log:
        return roles.taking("prediction", ["output"])
    if "prediction" in roles.taken:
        chosen = roles.taken["prediction"]
        without = replace(roles, taken={role: name for role, name in roles.taken.items() if name != chosen})
        found = outputs(without)
        rivals = tuple(name for name in found if name != chosen) if chosen in found else ()
        return replace(roles, rivals=rivals)
    if len(found := outputs(roles)) > 1:
        raise which_model(roles.table, "prediction", found)
    # Beside a conversation that goes on to the model's turn, "answer" is the reference.
    if found and part_of(found[0]) is Part.ANSWER:
        chats = nominated(roles, Part.PROMPT)
        if any(holds_chats(roles.table, name, answered=True) for name in chats):
            return roles
    return roles.taking("prediction", found)


def _with_inputs(roles: Roles) -> Roles:
    if roles.fields:
        return roles
    taken = dict(roles.taken)
    columns = [taken.pop("text")] if "text" in taken else inputs(roles) or _unnamed_input(roles)
    return replace(roles, taken=taken, fields=field_names(columns))


def _unnamed_input(roles: Roles) -> list[str]:
    """Where no header suggests an input: the first column of sentences that has no other part."""
    others = [name for name in roles.free() if part_of(name) is None]
    texts = [name for name in others if roles.sample(name).text(name).str.count(" ").median() >= 3]
    return (roles.free("text") or texts)[:1]


def _chat_places(roles: Roles) -> list[str]:
    return [] if roles.table.log else [*roles.fields.values(), *nominated(roles, Part.PROMPT)]


def _ask_about_stacked_models(roles: Roles) -> None:
    """Where each input comes once for each value of a column such as "model"."""
    table = roles.table
    candidates = [name for name in roles.free() if names_models(name) and table.text(name).nunique() > 1]
    if "run_column" in roles.taken or not roles.fields or not candidates:
        return
    asked = pd.DataFrame({name: table.text(name).factorize()[0] for name in roles.fields.values()})
    examples = len(asked.drop_duplicates())
    for column in candidates:
        models = table.text(column).factorize()[0]
        pairs = len(asked.assign(**{column: models}).drop_duplicates())
        if pairs >= max(1.5 * examples, 0.5 * examples * (models.max() + 1)):
            each = {"run_column": column}
            raise SeveralModels(
                table,
                f'the inputs repeat, with another "{column}" each time.',
                UseOption("Import each as a run", each, table.columns),
                assumed=each,
                each=each,
            )
