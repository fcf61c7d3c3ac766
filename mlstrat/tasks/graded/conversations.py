"""Taking a column of conversations apart, into the system prompt, the input and the output."""

from dataclasses import replace

import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.chats import chat_text, exchange, read_turns
from mlstrat.inputs.predictions.roles import Roles, first_cells
from mlstrat.inputs.tables.table import Table
from mlstrat.inputs.texts import overwritten, readable, structured_cells, unpacked
from mlstrat.media.chats import Turn, turns_in
from mlstrat.media.fields import SYSTEM_PROMPT


def holds_chats(table: Table, column: str, *, answered: bool = False) -> bool:
    """With `answered`, only if they go on after the user's last turn."""
    chats = (read_turns(unpacked(cell)) for cell in first_cells(table, column))
    return any(turns and (not answered or exchange(turns).answered) for turns in chats)


def holds_replies(table: Table, column: str) -> bool:
    """Whether it holds chats in which the model replies, be it only to an earlier turn."""
    chats = (read_turns(unpacked(cell)) for cell in first_cells(table, column))
    return any(turns and exchange(_through_last_reply(turns)).answered for turns in chats)


def _through_last_reply(turns: list[Turn]) -> list[Turn]:
    """Without closing words that got no reply, such as "thanks". A greeting that opens a chat is no reply."""
    end = max((place for place, turn in enumerate(turns, 1) if turn.role in ("assistant", "tool")), default=0)
    return turns[:end] if exchange(turns[:end]).asked and not exchange(turns).answered else turns


def with_chat_taken_apart(roles: Roles, column: str, *, has_reference: bool) -> Roles:
    """The column keeps the conversation through the turn that the output answers. The rest goes into new columns."""
    table = roles.table
    chats = {
        row: turns for row, value in structured_cells(table, column).items() if (turns := read_turns(value))
    }
    if "prediction" not in roles.taken:
        replied = {row: _through_last_reply(turns) for row, turns in chats.items()}
        if shortened := sum(len(replied[row]) < len(chats[row]) for row in chats):
            where = formatting.count(shortened, "chat")
            roles = roles.saying(f"left out, with no reply: the user's closing words in {where}")
        chats = replied
    parts = {row: exchange(turns) for row, turns in chats.items()}
    empty = pd.Series("", table.frame.index, dtype="str")
    frame = table.frame.copy(deep=False)
    is_plain = ~frame.index.isin(list(parts))
    plain = empty.mask(is_plain, table.keep(is_plain).text(column)) if is_plain.any() else empty
    frame[column] = overwritten(plain, {row: chat_text(part.asked) for row, part in parts.items()})
    answers = {row: part.answered for row, part in parts.items() if part.answered}
    references: dict[object, str] = {}
    if output := roles.taken.get("prediction"):
        texts = readable(table, output, lists=False)
        # What the model did on its way belongs to its output. A last turn that says something else is not its own.
        for row, turns in answers.items():
            if turns[-1].role == "assistant" and not turns[-1].tool_calls:
                *turns, last = turns
                references[row] = last.content
            answers[row] = [*turns, *(turns_in(texts[row]) or [Turn("assistant", texts[row])])]
        frame[output] = overwritten(texts, {row: chat_text(turns) for row, turns in answers.items()})
        if has_reference or all(text == texts[row] for row, text in references.items()):
            references = {}
    roles = replace(roles, table=replace(table, frame=frame))
    if answers and not output:
        cells = overwritten(empty, {row: chat_text(turns) for row, turns in answers.items()})
        roles = roles.deriving("prediction", f"{column}, the last reply", cells)
    if references:
        roles = roles.deriving("label", f"{column}, the last turn", overwritten(empty, references))
    if systems := {row: part.system for row, part in parts.items() if part.system}:
        roles = roles.deriving(SYSTEM_PROMPT, f"{column}, the system's turns", overwritten(empty, systems))
    return roles
