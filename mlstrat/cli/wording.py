"""How the command line words a remedy: as flags, or as another command."""

import shlex

from mlstrat.messages import DoFirst, Operation, Remedy

_COMMANDS: dict[Operation, str] = {
    "import": "import FILE",
    "point at pictures": "images DIR",
    "set total": "runs total RUN N",
    "embed": "embed",
    "baseline": "baseline FOLDER",
    "attach figures": "runs attach RUN train_size=5000",
    "start audit": "labels audit start",
    "offer twins": "labels twins",
    "synthesize": "synthesize FOLDER -o DIR",
    "allow store": "stores allow ADDRESS",
}
_PLACEHOLDERS = {
    **dict.fromkeys(["project", "images", "model"], "DIR"),
    **dict.fromkeys(["run", "split", "sheet", "encoding", "field"], "NAME"),
    "labels": "FILE",
    "positive": "CLASS",
    "classes": "NAME,NAME",
    "threshold": "X",
    "total": "N",
    "port": "N",
    "target": "VALUE",
}
_REPEATED = ("id", "text", "prediction", "score", "correct")


def as_flags(remedy: Remedy) -> str:
    if isinstance(remedy, DoFirst):
        return f"with `mlstrat {_COMMANDS[remedy.operation]}`"
    return "with " + " ".join(_flag(option, value) for option, value in remedy.options.items())


def _flag(option: str, value: object) -> str:
    flag = "--" + option.replace("_", "-")
    if value is True:
        return flag
    if value is None:
        return f"{flag} {_PLACEHOLDERS.get(option, 'COLUMN')}"
    if isinstance(value, list) and option in _REPEATED:
        return " ".join(_flag(option, one) for one in value)
    return f"{flag} {shlex.quote(','.join(value) if isinstance(value, list) else str(value))}"
