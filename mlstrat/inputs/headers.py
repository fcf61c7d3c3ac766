"""What a column's name suggests."""

import re
from functools import lru_cache

from mlstrat.inputs.tables.table import key, tokens
from mlstrat.media.fields import PICTURE_ENDING


def _words(text: str) -> set[str]:
    return set(text.split())


_SCORE = _words(
    "certainty conf confidence confidences logit logits logprob p pr prob proba probabilities probability "
    "probas probs score scores sigmoid softmax"
)
_GUESS = _words(
    "argmax estimated guess hat inferred output pred predict predicted predictedclass predictedlabel "
    "prediction predictions predlabel preds top1 yhat ypred"
)
_TRUTH = _words(
    "actual actuals annotation expected given gold golden groundtruth gt label labels lbl original real "
    "reference target targets true truelabel truth ytrue"
)
_CLASS = _words("breed category class classes diagnosis digit intent sentiment species y")
_FILLER = _words(
    "code correct dev encoded ground id idx image index int name names no num str test text val value values"
)
_THING = _words("doc example file image img instance item photo picture record row sample")
_IMAGE = _words(
    "file filename filenames filepath files fname image imagename imagepath images img imgpath path paths "
    "photo picture"
)
_TEXT = _words(
    "body commenttext content document headline input inputtext message prompt query question review "
    "reviewtext sentence text texts tweet utterance"
)
_SPLIT = _words("dataset datasetsplit datasplit fold partition phase set split splitname subset")


@lru_cache(maxsize=2**16)
def role_of(name: str) -> str | None:
    """What a header suggests: a role, or "class" for a name that means the label only if nothing else does."""
    words = set(tokens(name))
    if not words or len(name) > 60 or re.search(PICTURE_ENDING, name, re.IGNORECASE):
        return None
    if words & _SCORE or name.startswith("p_"):
        return "score"
    if words & _GUESS or (words & {"model", "top"} and words & {"label", "class", "answer"}):
        return "prediction"
    if words <= _TRUTH | _CLASS | _FILLER and words & (_TRUTH | _CLASS):
        return "label" if words & _TRUTH or "correct" in words else "class"
    if key(name) in {"id", "ids", "uid", "uuid", "guid", "key", "idx", "index", "identifier"}:
        return "id"
    if (words & {"id", "idx", "index", "no", "number"} and len(words) == 2 and words & _THING) or key(
        name
    ) == "imageid":
        return "id"
    if words & _IMAGE and words <= _IMAGE | {
        "name",
        "names",
        "full",
        "relative",
        "rel",
        "url",
        "uri",
        "local",
    }:
        return "image"
    if key(name) in _TEXT:
        return "text"
    return "split" if key(name) in _SPLIT else None


def score_class(name: str) -> tuple[str, str] | None:
    """Split a header such as `p_cat`, `P(cat)` or `cat score` into its score word and its class."""
    word = "|".join(sorted(_SCORE | _GUESS | {"class", "y"}, key=len, reverse=True))
    if found := re.fullmatch(rf"(?i)({word})(?:[ _.:-]+(.+)|\((.+)\)|\[(.+)\]|(\d+))", name):
        return found[1].lower(), next(filter(None, found.groups()[1:]))
    found = re.fullmatch(rf"(?i)(.+?)[ _.:-]+({word})", name)
    return (found[2].lower(), found[1]) if found else None
