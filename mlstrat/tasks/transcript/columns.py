"""Which columns hold the reference and the hypothesis. Headers nominate them, and the cells decide."""

import numpy as np
import pyarrow as pa

from mlstrat.inputs.headers import Claim, is_surely_true, label_claim, prediction_claim, words_of
from mlstrat.inputs.predictions.pairs import open_columns
from mlstrat.inputs.predictions.roles import Roles, holds_lists
from mlstrat.tasks.transcript.alignment import normalized


def _words(text: str) -> set[str]:
    return set(text.split())


_HEARD = _words(
    "hyp hyps hypo hypothesis hypotheses asr stt ocr htr recognized recognised decoded transcribed "
    "whisper wav tesseract easyocr paddleocr trocr"
)
_TRANSCRIPT = _words("transcript transcripts transcription transcriptions")
"""The reference beside a hypothesis, and the hypothesis beside a reference."""
_REFERENCE = _words("ref refs reference references human manual correct corrected")
_TEXT = _words("text texts txt sentence sentences utterance word line wrd")
_NORMALIZED = _words("clean cleaned norm normalized normalised lower")
_ABOUT_A_TEXT = _words(
    "id ids path file filepath filename scp len length count words tokens wer cer conf confidence score prob logprob "
    "time ms duration lang language engine version errors"
)
_LONGEST = 500
"""In characters. The beginnings of two texts show whether they are alike."""


def names_transcripts(header: str) -> bool:
    """Unlike "prediction", which any task may have."""
    return bool(words_of(header) & (_HEARD | _TRANSCRIPT))


def _candidates(roles: Roles) -> list[str]:
    return [name for name in open_columns(roles) if not words_of(name) & _ABOUT_A_TEXT]


def _is_reference(header: str) -> bool:
    is_named = is_surely_true(header) or label_claim(header) >= Claim.LIKELY or words_of(header) & _REFERENCE
    return bool(is_named) and not prediction_claim(header)


def _as_written(headers: list[str]) -> list[str]:
    """Without the copies that a script has normalized."""
    return [name for name in headers if not words_of(name) & _NORMALIZED] or headers


def named_hypotheses(roles: Roles) -> list[str]:
    if "prediction" in roles.taken:
        return [roles.taken["prediction"]]
    free = [name for name in _candidates(roles) if not _is_reference(name)]
    named = [name for name in free if words_of(name) & _HEARD or prediction_claim(name) >= Claim.LIKELY]
    named = [name for name in named if words_of(name) != {"wav"} and not holds_lists(roles.table, name)]
    return _as_written(named or [name for name in free if words_of(name) & _TRANSCRIPT])


def named_references(roles: Roles, hypotheses: list[str]) -> list[list[str]]:
    """The columns that could hold the reference, in groups from the strongest claim to the weakest."""
    if "label" in roles.taken:
        return [[roles.taken["label"]]]
    free = [
        name for name in _candidates(roles) if name not in hypotheses and not holds_lists(roles.table, name)
    ]
    plain = [name for name in free if not words_of(name) & _HEARD and not prediction_claim(name)]
    groups = (
        [name for name in free if _is_reference(name)],
        [name for name in plain if words_of(name) & _TRANSCRIPT and "raw" not in words_of(name)],
        [name for name in plain if words_of(name) & _TEXT and words_of(name) <= _TEXT | _NORMALIZED],
    )
    return [_as_written(group) for group in groups if group]


def fitting_pair(roles: Roles) -> tuple[list[str], list[str]]:
    """The likeliest references that a hypothesis resembles, and those hypotheses. Both are empty if there are none."""
    hypotheses = named_hypotheses(roles)[:20]
    for group in named_references(roles, hypotheses) if hypotheses else []:
        pairs = [(one, other) for one in group[:5] for other in hypotheses if resembles(roles, one, other)]
        if pairs:
            references, outputs = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
            return references, outputs
    return [], []


def sampled_texts(roles: Roles, column: str) -> list[str]:
    """Without case and punctuation."""
    texts = roles.sample(column).text(column).str.slice(0, _LONGEST)
    return normalized(pa.array(texts.tolist(), pa.large_string()), strict=False).to_pylist()


def resembles(roles: Roles, reference: str, hypothesis: str) -> bool:
    pairs = zip(sampled_texts(roles, reference), sampled_texts(roles, hypothesis), strict=True)
    return likeness([pair for pair in pairs if all(pair)]) > 0.3


def likeness(pairs: list[tuple[str, str]]) -> float:
    """1 where each output is its reference, and 0 where it is no more like it than like another row's."""
    from rapidfuzz.distance.Levenshtein import normalized_similarity

    if not pairs:
        return 0.0
    pairs = pairs[:: 1 + len(pairs) // 300]
    others = zip(pairs, pairs[len(pairs) // 2 :] + pairs[: len(pairs) // 2], strict=True)
    by_chance = [normalized_similarity(other[0], pair[1]) for pair, other in others if other[0] != pair[0]]
    own, chance = np.mean([normalized_similarity(*pair) for pair in pairs]), np.mean(by_chance or [0])
    return float((own - chance) / (1 - chance)) if chance < 1 else 0.0
