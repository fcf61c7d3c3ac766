"""Messages that carry their remedy as data, so that a command, a call and a page can each word it their own way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from mlstrat.addresses import without_secrets_in

Operation = Literal[
    "import",
    "point at pictures",
    "set total",
    "embed",
    "baseline",
    "attach figures",
    "start audit",
    "offer twins",
    "synthesize",
    "allow store",
]


@dataclass(frozen=True)
class UseOption:
    """A remedy: do the same again with these options, which go by their keywords in the API."""

    purpose: str
    """The start of the sentence, such as "Choose one"."""
    options: Mapping[str, object]
    """An example of each one's value, or None where there is none to give."""
    choices: Sequence[str] = ()
    """The values that the first option can take, where they are known."""

    @property
    def option(self) -> str:
        return next(iter(self.options))


@dataclass(frozen=True)
class DoFirst:
    """A remedy: do something else."""

    purpose: str
    operation: Operation


Remedy = UseOption | DoFirst
Wording = Callable[[Remedy], str]
"""Says how a remedy is carried out in one interface, as the end of its sentence: "with --label COLUMN"."""

_CALLS: dict[Operation, str] = {
    "import": "project.import_run(file)",
    "point at pictures": "project.runs.point_at(folder)",
    "set total": "project.runs.set_total(run, total)",
    "embed": "project.embed()",
    "baseline": "project.baseline(folder)",
    "attach figures": 'project.runs.attach(run, {"train_size": 5000})',
    "start audit": "project.audit.start()",
    "offer twins": "project.labels.twins()",
    "synthesize": "project.synthesize(output, folder)",
    "allow store": "mlstrat.allow_store(address)",
}


def in_python(remedy: Remedy) -> str:
    if isinstance(remedy, DoFirst):
        return f"with {_CALLS[remedy.operation]}"
    if remedy.option == "project":
        return "with Project(folder)"
    keywords = (f"{name}={'...' if value is None else repr(value)}" for name, value in remedy.options.items())
    return f"with {', '.join(keywords)}"


class Message(str):
    """Sentences, some of which are remedies. As plain text it is worded for the API. No address in it has a secret.

    >>> Message("Two columns fit.", UseOption("Choose one", {"label": "truth"}))
    "Two columns fit. Choose one with label='truth'."
    """

    parts: tuple[str | Remedy, ...]

    def __new__(cls, *parts: str | Remedy) -> "Message":
        flat = [
            without_secrets_in(inner) if isinstance(inner, str) else inner
            for part in parts
            for inner in (part.parts if isinstance(part, Message) else [part])
            if inner
        ]
        message = super().__new__(cls, _joined(flat, in_python))
        message.parts = tuple(flat)
        return message

    def __getnewargs__(self) -> tuple[str | Remedy, ...]:  # type: ignore[override]
        return self.parts

    @property
    def remedies(self) -> list[Remedy]:
        return [part for part in self.parts if not isinstance(part, str)]


def worded(text: str, wording: Wording) -> str:
    """Any text, with its remedies, if it has some, worded for one interface."""
    return _joined(text.parts, wording) if isinstance(text, Message) else text


def _joined(parts: Iterable[str | Remedy], wording: Wording) -> str:
    text = ""
    for part in parts:
        sentence = part if isinstance(part, str) else f"{part.purpose} {wording(part)}".rstrip() + "."
        text += sentence if not text or text.endswith("\n") or sentence == "\n" else f" {sentence}"
    return text
