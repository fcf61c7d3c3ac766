"""What a column's name suggests in a table of generated outputs. A header only nominates: the cells decide."""

import re
from enum import Enum, auto
from functools import lru_cache

from mlstrat.inputs.tables.table import key, tokens


class Part(Enum):
    QUESTION = auto()
    CONTEXT = auto()
    """Any further input of the example."""
    PROMPT = auto()
    """The input where there is no question, and else what a template made of the question."""
    SYSTEM = auto()
    RETRIEVED = auto()
    OUTPUT = auto()
    ANSWER = auto()
    """The reference where there is an output, and else the output."""
    REFERENCE = auto()
    REASON = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NAMES = {
    Part.QUESTION: _words(
        "question questions questiontext inputquestion query instruction problem input inputs inputtext userinput "
        "userquery userquestion usermessage user request"
    ),
    Part.CONTEXT: _words(
        "context passage paragraph document article text sourcetext choices options background history "
        "chathistory premise"
    ),
    Part.PROMPT: _words(
        "prompt userprompt fullprompt renderedprompt formattedprompt messages conversation conversations chat "
        "dialog dialogue"
    ),
    Part.SYSTEM: _words("system systemprompt systemmessage systeminstruction prompttemplate template"),
    Part.RETRIEVED: _words("contexts"),
    Part.ANSWER: _words("answer answers answerstext solution summary translation"),
}
_GROUPS = {
    **dict.fromkeys(["input", "inputs", "vars"], Part.QUESTION),
    **dict.fromkeys(["output", "outputs", "response"], Part.OUTPUT),
    **dict.fromkeys(["reference", "referenceoutput", "referenceoutputs", "expected"], Part.REFERENCE),
}
"""What tools put before a dot. It says what all the columns of that group are."""
_PREFIX = re.compile(r"(?i)^(?:doc|vars|inputs?|item|data|sample|example|metadata)\.(?=.)")
_OUTPUT = _words(
    "output outputs response responses completion completions generation generations generated prediction "
    "predictions predicted pred preds sampled reply assistant"
)
_BY_A_MODEL = _words("model llm ai bot system actual candidate final")
_REFERENCE = _words(
    "reference references ref expected ideal gold golden groundtruth truth truths gt target targets label labels"
)
_REASON = _words("reason reasons explanation rationale critique justification feedback")
_BY_A_GRADER = _words("judge grader grade grading eval evaluator score verdict failure")
_ABOUT_ANOTHER_COLUMN = _words(
    "at conf confidence context contexts correct correctness cost count date em error finish format hash id ids index "
    "latency len length logprobs match metadata ms name ok pass passed path prob quality rating relevance relevancy "
    "role score seconds start status stop time timestamp token tokens tools type url usage words"
)
_OF_A_CALL = _words("created fingerprint model object tier")


def bare(name: str) -> str:
    """
    >>> bare("doc.question"), bare("Question"), bare("choices.text")
    ('question', 'Question', 'choices.text')
    """
    return _PREFIX.sub("", name)


@lru_cache(maxsize=2**16)
def part_of(name: str) -> Part | None:
    """
    >>> [part_of(name).name for name in ("inputs.topic", "Expected Output", "gpt4_response", "judge_reasoning")]
    ['CONTEXT', 'REFERENCE', 'OUTPUT', 'REASON']
    """
    prefix, _, rest = name.partition(".")
    group = _GROUPS.get(key(prefix)) if rest else None
    if len(name) > 60 or (key(prefix) in ("metadata", "scores", "feedback", "metrics") and rest):
        return None
    if group is None:
        return _by_words(bare(name))
    own = _by_words(rest)
    if group is Part.QUESTION:
        return Part.CONTEXT if own in (None, Part.OUTPUT, Part.REASON) else own
    if own is Part.RETRIEVED or (group is Part.OUTPUT and key(rest) == "context"):
        return Part.RETRIEVED
    return None if set(tokens(rest)) & (_ABOUT_ANOTHER_COLUMN | _OF_A_CALL) else group


def _by_words(name: str) -> Part | None:
    if named := next((part for part, names in _NAMES.items() if key(name) in names), None):
        return named
    words = set(tokens(name))
    if words & {"retrieved", "retrieval"} and not words & _ABOUT_ANOTHER_COLUMN - {"context", "contexts"}:
        return Part.RETRIEVED
    if words & _BY_A_GRADER and words & (_REASON | _OUTPUT | {"reasoning", "comment"}):
        return Part.REASON
    if words & {"answer", "answers", "output", "response"} and tokens(name)[0] in (
        "correct",
        "true",
        "right",
    ):
        return Part.REFERENCE
    if words & _ABOUT_ANOTHER_COLUMN:
        return None
    if words & _REASON:
        return Part.REASON
    if words & _REFERENCE and not words & {"pred", "predicted", "model"}:
        return Part.REFERENCE
    if words & _OUTPUT or ("answer" in words and words & _BY_A_MODEL):
        return Part.OUTPUT
    return Part.ANSWER if "answer" in words else None
