"""What a column's name suggests. A header only nominates its column: the cells decide."""

import re
from collections.abc import Iterable
from enum import IntEnum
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
    "argmax estimate estimated guess hat inferred output pred predict predicted predictedclass predictedlabel "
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


class Claim(IntEnum):
    """How strongly a header speaks for a role."""

    NONE = 0
    FAINT = 1
    """Such as "category" for the label, or "blur_score" for the score."""
    LIKELY = 2
    """The role's word beside others, as in "true_plant"."""
    PLAIN = 3
    """Nothing but the role's words, as in "True Label"."""


_SURELY_TRUE = _words("actual expected gold golden groundtruth gt true truth ytrue")
_BY_A_PERSON = _words("annotated answer choice correct expert human manual obs observed")
_BY_A_MODEL = _words(
    "ai auto classified classifier detected fitted llm machine model recognized result system top"
)
_ABOUT_ANOTHER_COLUMN = _words(
    "accuracy count date error flag hit is latency loss match matches ms ok rank right seconds source time wrong"
)
_SURELY_GUESSED = _words("pred predict predicted prediction predictions preds")
_PROBABILITY = _SCORE - _words("score scores logit logits") | _words("likelihood posterior")
_OF_A_SCORE = _words(
    "best class classification classifier clf cls highest level log max maximum model pct percent pos positive top "
    "value winning y 1"
)
_GLUED = re.compile(
    r"(top\d*|max|pred|true|gt|y|class|p)(conf(?:idence)?|proba?s?|scores?|class|label|preds|max|p)"
    r"|(\w{3,}?)(conf(?:idence)?|prob(?:ability)?|score)"
)


@lru_cache(maxsize=2**16)
def words_of(name: str) -> frozenset[str]:
    """
    >>> sorted(words_of("top1conf")), sorted(words_of("pred2"))
    (['1', 'conf', 'top'], ['2', 'pred'])
    """
    glued = {word: _GLUED.fullmatch(word) for word in tokens(name)}
    apart = [
        part for word, found in glued.items() for part in (filter(None, found.groups()) if found else [word])
    ]
    apart = ["probability" if word.startswith(("probab", "wahrsch")) else word for word in apart]
    apart = ["confidence" if word.startswith(("confid", "konfid", "confian")) else word for word in apart]
    return frozenset(part for word in apart for part in re.findall(r"\d+|\D+", word))


def label_claim(name: str) -> Claim:
    words = words_of(name)
    if role_of(name) != "label" and is_surely_true(name) and not words & _PROBABILITY:
        return Claim.LIKELY
    if words & _GUESS or words & (_BY_A_MODEL | _PROBABILITY | _ABOUT_ANOTHER_COLUMN - {"is"}):
        return Claim.NONE
    if role_of(name) == "label":
        is_vague = words & _words("annotation real reference") and not words & _words("label class")
        return Claim.LIKELY if is_vague or "original" in words else Claim.PLAIN
    if words & _words("label labels target") or words in ({"class"}, {"y"}):
        return Claim.LIKELY
    return Claim.FAINT if words & (_TRUTH | _CLASS | _BY_A_PERSON) else Claim.NONE


def is_surely_true(name: str) -> bool:
    """As "true_output" is, though an output is usually a model's."""
    return bool(words_of(name) & _SURELY_TRUE) and not words_of(name) & _SURELY_GUESSED


def says_true(name: str) -> bool:
    """Unlike "label" and "class", which tools also use for a model's answer."""
    return bool(words_of(name) & (_TRUTH | _BY_A_PERSON) - _words("label labels lbl"))


def prediction_claim(name: str) -> Claim:
    words = words_of(name)
    if is_surely_true(name) or words & {"correct", "correctly"} or len(name) > 60:
        return Claim.NONE
    if words & _ABOUT_ANOTHER_COLUMN - {"rank", "is"}:  # "prediction_time", but also "predicted_count"
        return Claim.LIKELY if tokens(name)[0] == "predicted" else Claim.NONE
    if words & _GUESS == {"output"} and qualifiers(name):  # "gpt_output", but also "output_path"
        return Claim.FAINT
    if role_of(name) == "prediction" or words & _GUESS or {"top", "1"} <= words:
        return Claim.LIKELY if words & _SCORE else Claim.PLAIN
    return Claim.FAINT if words & _BY_A_MODEL else Claim.NONE


def score_claim(name: str) -> Claim:
    words = words_of(name)
    if not words & (_SCORE | _PROBABILITY) or words == {"p", "value"} or len(name) > 60:
        return Claim.NONE
    if words <= _SCORE | _PROBABILITY | _GUESS | _OF_A_SCORE or (words & _GUESS and not qualifiers(name)):
        return Claim.PLAIN
    if words & (_TRUTH | _BY_A_PERSON | _words("annotator rater interval threshold")) and not words & _GUESS:
        return Claim.FAINT
    return Claim.LIKELY if words & (_PROBABILITY | _GUESS | _words("logit logits")) else Claim.FAINT


def qualifiers(name: str) -> frozenset[str]:
    """The words that name no role. They tell whose column it is.

    >>> qualifiers("pred_small") == qualifiers("Small Prob") == {"small"}
    True
    """
    return (
        words_of(name)
        - _SCORE
        - _GUESS
        - _SURELY_TRUE
        - _words("class id idx index label labels model name y")
    )


def model_name(name: str, classes: Iterable[str] = ()) -> str:
    """
    >>> model_name("vgg16 prediction"), model_name("pred_gpt-4o"), model_name("pred_2")
    ('vgg16', 'gpt-4o', 'pred_2')
    """
    role_word = "|".join(
        [
            *_SCORE,
            *_GUESS,
            "class",
            "label",
            "y",
            "response",
            "completion",
            *(re.escape(c) for c in classes if not c.isdecimal()),
        ]
    )
    rest = re.sub(rf"(?i)(?<![^\W_])({role_word})(?![^\W_])", "", name).strip(" _.-:()[]")
    return rest if re.search(r"[^\W\d]", rest) else name


def around_class(name: str) -> tuple[str, str] | None:
    """What stands before and after the class in a header such as `p_cat`, `P(cat)` or `cat score`.

    >>> around_class("P(cat)"), around_class("cat score"), around_class("prob7")
    (('P(', ')'), ('', ' score'), ('prob', ''))
    """
    word = "|".join(sorted(_SCORE | _GUESS | {"class", "y"}, key=len, reverse=True))
    for pattern in (
        rf"(\.?(?:{word})[ _.:-]*[(\[]).+([)\]])",
        rf"(\.?(?:(?:{word})[ _.:-]*)+)\d+()",
        rf"(\.?(?:(?:{word})[ _.:-]+)+).+()",
        rf"().+?((?:[ _.:-]+(?:{word}))+)",
    ):
        if len(name) <= 200 and (found := re.fullmatch(pattern, name, re.IGNORECASE)):
            return found[1], found[2]
    return None
