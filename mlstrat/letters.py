"""What counts as a letter of a word, for regular expressions."""

import functools
import unicodedata

UNSPACED = r"\u3040-\u9fff"
"""For a character class: the Chinese and Japanese scripts, which are written without spaces."""


@functools.cache
def letter() -> str:
    """A pattern for one letter or digit of the other scripts. `\\w` alone would cut Hindi at each vowel sign.

    >>> import re
    >>> re.findall(f"{letter()}+", "मैं नहीं, 42 猫")
    ['मैं', 'नहीं', '42']
    """
    marks = "".join(
        chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code)).startswith("M")
    )
    return rf"(?:[^\W{UNSPACED}]|[{marks}])"
