"""Cards as they are sent to the browser: with a line or two of each long text. See passages.py for the rest."""

import re
from dataclasses import replace

from mlstrat.api.review.cards import Card
from mlstrat.media.chats import in_words
from mlstrat.media.fields import Field

_LENGTH = 600
_LEAD_IN = 60


def preview(text: str, sought: str = "") -> str:
    """The start and the end of a text; or the part with the words that were searched for, if that comes later.

    >>> preview("a" * 1000 + " needle" + "b" * 99, "NEEDLE")[56:68], len(preview("a" * 1000))
    ('aaaa needleb', 603)
    """
    text = in_words(text)
    found = re.search(re.escape(sought), text, re.IGNORECASE) if sought else None
    if found and found.start() > 2 * _LEAD_IN:
        return "…" + text[found.start() - _LEAD_IN :][:_LENGTH]
    return text if len(text) <= _LENGTH else f"{text[: _LENGTH // 2]} … {text[-_LENGTH // 2 :]}"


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
