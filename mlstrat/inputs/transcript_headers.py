"""What a column's name suggests in a table of transcripts. A header only nominates: the cells decide."""

from mlstrat.inputs.headers import Claim, is_surely_true, label_claim, prediction_claim, words_of


def _words(text: str) -> set[str]:
    return set(text.split())


_HEARD = _words(
    "hyp hyps hypo hypothesis hypotheses asr stt ocr htr recognized recognised decoded transcribed "
    "whisper vec tesseract easyocr paddleocr trocr"
)
"""With the names of well-known recognizers. "vec" is what sets wav2vec apart from a column of sound files."""
_ALSO_OF_CLASSES = _words("recognized recognised decoded vec")
_TRANSCRIPT = _words("transcript transcripts transcription transcriptions")
_REFERENCE = _words("ref refs reference references human manual correct corrected")
_TEXT = _words("text texts txt sentence sentences utterance word line wrd")
_NORMALIZED = _words("clean cleaned norm normalized normalised lower")
_ABOUT_A_TEXT = _words(
    "id ids path file filepath filename len length count words tokens wer cer conf confidence score prob logprob "
    "time ms duration lang language engine version errors"
)


def names_transcripts(header: str) -> bool:
    """Unlike "prediction", which any task may have."""
    return bool(words_of(header) & (_HEARD | _TRANSCRIPT)) and not is_about_a_text(header)


def surely_names_transcripts(header: str) -> bool:
    """Faces are "recognized" too, and class numbers are "decoded"."""
    return names_transcripts(header) and bool(words_of(header) & (_HEARD - _ALSO_OF_CLASSES | _TRANSCRIPT))


def is_about_a_text(header: str) -> bool:
    return bool(words_of(header) & _ABOUT_A_TEXT)


def names_reference(header: str) -> bool:
    is_named = is_surely_true(header) or label_claim(header) >= Claim.LIKELY or words_of(header) & _REFERENCE
    return bool(is_named) and not prediction_claim(header)


def names_hypothesis(header: str) -> bool:
    is_named = words_of(header) & _HEARD or prediction_claim(header) >= Claim.LIKELY
    return bool(is_named) and not names_reference(header)


def names_either(header: str) -> bool:
    """A "transcription" is the reference beside a hypothesis, and else the hypothesis."""
    words = words_of(header)
    return bool(words & _TRANSCRIPT) and not (
        names_reference(header) or names_hypothesis(header) or "raw" in words
    )


def names_text(header: str) -> bool:
    return bool(words_of(header) & _TEXT) and words_of(header) <= _TEXT | _NORMALIZED


def as_written(headers: list[str]) -> list[str]:
    """Without the copies that a script has normalized."""
    return [name for name in headers if not words_of(name) & _NORMALIZED] or headers
