"""Cards as they are sent to the browser: with a line or two of each long text. See passages.py for the rest."""

import re
from dataclasses import replace

from mlstrat.api.review.cards import Card
from mlstrat.media.chats import in_words
from mlstrat.media.fields import Field

_LENGTH = 600
_LEAD_IN = 60


def preview(text: str, sought: str = "") -> str:
    """The start of a text or, if it comes later, the part with the words that were searched for.

    >>> preview("a" * 1000 + " needle", "NEEDLE")[-12:], len(preview("a" * 1000))
    ('aaaaa needle', 601)
    """
    text = in_words(text)
    found = re.search(re.escape(sought), text, re.IGNORECASE) if sought else None
    start = found.start() - _LEAD_IN if found and found.start() > 2 * _LEAD_IN else 0
    return (
        ("…" if start else "") + text[start : start + _LENGTH] + ("…" if len(text) > start + _LENGTH else "")
    )


def shortened(cards: list[Card], sought: str = "") -> list[Card]:
    """Changes the cards in place."""

    def short(field: Field) -> Field:
        if field.value is None or (text := preview(field.value, sought)) == field.value:
            return field
        return replace(field, value=text, is_cut=True)

    for card in cards:
        card.inputs, card.outputs = list(map(short, card.inputs)), list(map(short, card.outputs))
        card.prediction = card.prediction and preview(card.prediction)
        card.both = [replace(each, outputs=list(map(short, each.outputs))) for each in card.both]
        if card.earlier and card.earlier.prediction:
            card.earlier = replace(card.earlier, prediction=preview(card.earlier.prediction))
    return cards
