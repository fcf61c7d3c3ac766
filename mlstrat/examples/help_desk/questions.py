"""Questions about a shop's orders, from templates. Each has a context, and a short reference that follows from it."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

UNKNOWN = "I don't know"
_EACH = 25
_ITEMS = ("mug", "lamp", "notebook", "candle", "towel", "plate", "pillow", "basket", "clock", "vase")
_COLOURS = ("blue", "green", "red", "yellow", "white", "black")
_CITIES = ("Leeds", "Porto", "Lyon", "Denver", "Osaka", "Turin", "Perth", "Ottawa")
_NOT_IN_THE_NOTES = (
    "How much does one {item} weigh?",
    "What is the tracking number of order {number}?",
    "Which company delivers order {number}?",
    "What material are the {item}s made of?",
    "How many months of warranty do the {item}s have?",
    "What is the phone number of the warehouse?",
)


@dataclass(frozen=True)
class Order:
    number: int
    item: str
    colour: str
    count: int
    price: int
    shipping: int
    warehouse: str
    destination: str
    sent: date
    days: int
    returnable: bool
    gift_wrapped: bool

    @property
    def notes(self) -> str:
        """What the help desk knows."""
        return (
            f"Order {self.number}: {self.count} {self.colour} {self.item}s at ${self.price} each, "
            f"plus ${self.shipping} for shipping. "
            f"It left the {self.warehouse} warehouse for {self.destination} on {_day(self.sent)}. "
            f"Delivery takes {self.days} days. "
            f"It is {'' if self.gift_wrapped else 'not '}gift-wrapped, "
            f"and it {'can' if self.returnable else 'cannot'} be returned."
        )


def _day(day: date) -> str:
    return f"{day:%B} {day.day}"


def _order(rng: random.Random) -> Order:
    warehouse, destination = rng.sample(_CITIES, 2)
    return Order(
        number=rng.randrange(1000, 10_000),
        item=rng.choice(_ITEMS),
        colour=rng.choice(_COLOURS),
        count=rng.randint(2, 6),
        price=rng.randint(3, 15),
        shipping=rng.randint(2, 9),
        warehouse=warehouse,
        destination=destination,
        sent=date(2025, 3, 1) + timedelta(rng.randrange(240)),
        days=rng.randint(2, 9),
        returnable=rng.random() < 0.5,
        gift_wrapped=rng.random() < 0.5,
    )


# Each topic gives the questions that can be asked of an order, with their references.


def _look_ups(order: Order) -> dict[str, str]:
    return {
        f"What colour are the {order.item}s?": order.colour,
        f"Which city is order {order.number} going to?": order.destination,
        f"Which warehouse sent order {order.number}?": order.warehouse,
        "How much is the shipping?": f"${order.shipping}",
        f"When was order {order.number} sent?": _day(order.sent),
    }


def _sums(order: Order) -> dict[str, str]:
    goods = order.count * order.price
    return {
        f"What do the {order.count} {order.item}s cost together, without shipping?": f"${goods}",
        f"What is the total for order {order.number}, with shipping?": f"${goods + order.shipping}",
        f"What would one {order.item} cost with shipping?": f"${order.price + order.shipping}",
    }


def _dates(order: Order) -> dict[str, str]:
    arrival = order.sent + timedelta(order.days)
    return {
        f"On what date will order {order.number} arrive?": _day(arrival),
        "The parcel will be one day late. On what date will it arrive?": _day(arrival + timedelta(1)),
    }


def _yes_or_no(order: Order) -> dict[str, str]:
    truths = {
        f"Can I return the {order.item}s?": order.returnable,
        f"Is order {order.number} non-returnable?": not order.returnable,
        f"Is order {order.number} gift-wrapped?": order.gift_wrapped,
        f"Will the {order.item}s come without gift wrap?": not order.gift_wrapped,
    }
    return {f"{question} Answer yes or no.": "yes" if truth else "no" for question, truth in truths.items()}


def _unanswerable(order: Order) -> dict[str, str]:
    return {question.format(item=order.item, number=order.number): UNKNOWN for question in _NOT_IN_THE_NOTES}


def _as_json(order: Order) -> dict[str, str]:
    facts: dict[str, dict[str, object]] = {
        "the colour of the goods": {"colour": order.colour},
        "the destination": {"city": order.destination},
        "the number of delivery days": {"days": order.days},
    }
    return {
        f'Give {what} as a JSON object with the one key "{next(iter(fact))}".': json.dumps(fact)
        for what, fact in facts.items()
    }


_TOPICS: dict[str, Callable[[Order], dict[str, str]]] = {
    "look-up": _look_ups,
    "sum": _sums,
    "date": _dates,
    "yes or no": _yes_or_no,
    "unanswerable": _unanswerable,
    "JSON": _as_json,
}


def questions(seed: int = 0) -> list[dict[str, str]]:
    """The first columns of an evaluation log, with the topics in turn."""
    rng, rows = random.Random(seed), []
    for number, topic in enumerate([*_TOPICS] * _EACH, start=1):
        order = _order(rng)
        question, reference = rng.choice(list(_TOPICS[topic](order).items()))
        rows.append(
            {
                "id": f"q{number:03}",
                "topic": topic,
                "context": order.notes,
                "question": question,
                "reference": reference,
            }
        )
    return rows
