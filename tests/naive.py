"""A project kept the naive way: a list of deeds, replayed in full for every question. It shares no code with mlstrat."""

from collections import Counter
from dataclasses import dataclass, field, replace


@dataclass
class Deed:
    time: int
    who: str
    kind: str
    facts: dict
    undone: bool = False
    away: list = field(default_factory=list)
    """The times at which it was undone, before it was redone."""


@dataclass
class Answer:
    time: int
    who: str
    tab: str
    example: str
    value: str
    """"yes", "no" or "unknown"."""
    label: str
    output: str
    shown: int
    blind: bool
    sampled: bool
    away: list

    def replaces(self, other):
        if other.time >= self.time:
            return False
        was_shown = other.time <= self.shown and self.shown not in other.away
        if other.who == self.who:
            return was_shown or (self.tab != "" and self.tab == other.tab)
        return was_shown and not self.blind


@dataclass
class World:
    """What the deeds add up to. Classes go by their first names, and categories by keys of the model's own."""

    given: dict
    class_names: dict
    runs: dict = field(default_factory=dict)
    names: dict = field(default_factory=lambda: {"mislabeled": "mislabeled"})
    about: dict = field(default_factory=lambda: {"mislabeled": "label"})
    piles: dict = field(default_factory=lambda: {"mislabeled": [[]]})
    """For each category, a pile of answers for each of the categories that were merged to make it."""
    accepted: dict = field(default_factory=dict)
    """For each example, its accepted labels in order."""
    pending: set = field(default_factory=set)
    notes: dict = field(default_factory=dict)

    def labels(self):
        return self.given | {example: stack[-1] for example, stack in self.accepted.items() if stack}

    def errors(self, run):
        labels, outputs = self.runs[run]["labels"], self.runs[run]["outputs"]
        return [example for example, label in labels.items() if label not in (None, outputs[example])]

    def answer(self, run, category, example):
        """The answer that stands (None if there is none), whether it is sampled, and whether people disagree."""
        found = [self._in_pile(run, self.about[category], pile, example) for pile in self.piles[category]]
        standing = [_majority(votes) for votes, _ in found]
        everyone = [answer for votes, _ in found for answer in votes]
        latest = {
            (answer.who, answer.tab): answer.time
            for answer in sorted(everyone, key=lambda answer: answer.time)
        }
        opinions = []
        for voter in sorted(latest, key=latest.get):
            own = [[a.value for a in votes if (a.who, a.tab) == voter] for votes, _ in found]
            values = [mine[-1] if mine else theirs for mine, theirs in zip(own, standing, strict=True)]
            opinions.append(next(wanted for wanted in ("yes", None, "unknown", "no") if wanted in values))
        opinions = [opinion for opinion in opinions if opinion]
        return _commonest(opinions), all(sampled for _, sampled in found), {"yes", "no"} <= set(opinions)

    def _in_pile(self, run, about, pile, example):
        label, output = self.runs[run]["labels"][example], self.runs[run]["outputs"][example]
        mine = [answer for answer in pile if answer.example == example]
        holding = [
            answer
            for answer in mine
            if about == "input" or (answer.label == label and (about == "label" or answer.output == output))
        ]
        if about == "label" and label != self.given[example]:
            if mine and not holding:
                holding = [replace(answer, value="no") for answer in mine]
            sampled = any(answer.sampled for answer in mine)
        else:
            sampled = any(answer.sampled for answer in holding)
        return [answer for answer in holding if not any(other.replaces(answer) for other in holding)], sampled


def _commonest(values):
    judged = [value for value in values if value != "unknown"]
    return Counter(judged or values or [None]).most_common(1)[0][0]  # on a tie, the one that came first


def _majority(votes):
    return _commonest([answer.value for answer in votes])


def replay(given, deeds):
    world = World(given, {name: name for name in ("cat", "dog", "fox")})
    for deed in deeds:
        if not deed.undone:
            (_answer if deed.kind in ("answer", "note") else _other)(world, deed, deed.facts)
    return world


def _answer(world, deed, facts):
    if deed.kind == "note":
        world.notes[facts["example"], deed.who] = facts["text"]
        return
    by_pile = {}
    for category, value in facts["answers"].items():
        for pile in world.piles.get(category, []):
            by_pile.setdefault(id(pile), (pile, []))[1].append(value)
    for pile, values in by_pile.values():
        value = next(wanted for wanted in ("yes", "unknown", "no") if wanted in values)
        pile.append(Answer(deed.time, deed.who, value=value, away=deed.away, **facts["seen"]))


def _other(world, deed, facts):
    match deed.kind:
        case "import":
            world.runs[facts["run"]] = {"outputs": facts["outputs"], "labels": facts["labels"]}
        case "rebase":
            world.runs[facts["run"]]["labels"] = facts["labels"]
        case "add":
            key = facts["category"]
            world.names[key], world.about[key], world.piles[key] = facts["name"], facts["about"], [[]]
        case "rename":
            world.names[facts["category"]] = facts["name"]
        case "merge":
            source, target = world.piles[facts["source"]], world.piles[facts["target"]]
            if not any(source):  # never answered, so only another name from now on
                for key, piles in world.piles.items():
                    if piles is source:
                        world.piles[key] = target
            else:
                target[:] = [*(target if any(target) else []), *source]
            del world.names[facts["source"]]
        case "rename class":
            world.class_names[facts["old"]] = facts["name"]
        case "propose":
            world.pending.add((facts["example"], facts["label"], deed.who))
        case "accept" | "reject":
            world.pending = {proposal for proposal in world.pending if proposal[0] != facts["example"]}
            if deed.kind == "accept":
                world.accepted.setdefault(facts["example"], []).append(facts["label"])
        case "revert":
            world.accepted[facts["example"]].pop()
