"""Two reviewers do anything in any order, and the project agrees with a naive model after every step."""

import itertools
import os
import shutil
import tempfile

import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from mlstrat import Filter, MlstratError, Project
from tests.helpers import decision
from tests.naive import Deed, replay

GIVEN = {"a": "cat", "b": "cat", "c": "dog", "d": "fox"}
CLASSES = ["cat", "dog", "fox"]

people = st.sampled_from(["ann", "bob"])
examples = st.sampled_from(["a", "a", "a", "b", "c", "d"])
picks = st.integers(0, 11)
outputs = st.fixed_dictionaries({example: st.sampled_from(["dog", "fox", "cat"]) for example in GIVEN})
ticks = st.sets(picks, max_size=2)


def pick(options, number):
    return list(options)[number % len(options)]


class TwoReviewers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.project = Project(self.folder, seed=0)
        self.deeds, self.redoable = [], {"ann": [], "bob": []}
        self.numbers = itertools.count()
        self.open_cards = {}

    def teardown(self):
        shutil.rmtree(self.folder)

    @property
    def world(self):
        return replay(GIVEN, self.deeds)

    def did(self, who, kind, **facts):
        self.deeds.append(Deed(self.project.position, who, kind, facts))
        self.redoable[who] = []

    def seen(self, run, example):
        run = self.world.runs[run]
        return {"example": example, "label": run["labels"][example], "output": run["outputs"][example]}

    def answered(self, who, answers, seen, *, shown, tab="", blind=False, sampled=True):
        seen = seen | {"shown": shown, "tab": tab, "blind": blind, "sampled": sampled}
        self.did(who, "answer", answers=answers, seen=seen)

    @initialize(predicted=outputs)
    def start(self, predicted):
        self.import_run(predicted)
        self.add_category("ann", "input")
        self.add_category("bob", "output")

    @precondition(lambda self: len(self.world.runs) < 3)
    @rule(predicted=outputs)
    def import_run(self, predicted):
        world, run = self.world, f"run {next(self.numbers)}"
        named = {"label": GIVEN, "prediction": predicted}
        table = {
            column: [world.class_names[cells[example]] for example in GIVEN]
            for column, cells in named.items()
        }
        self.project.import_run({"id": list(GIVEN), **table}, run)
        self.deeds.append(
            Deed(
                self.project.position,
                "",
                "import",
                {"run": run, "outputs": predicted, "labels": world.labels()},
            )
        )

    @precondition(lambda self: len(self.world.names) < 4)
    @rule(who=people, about=st.sampled_from(["input", "output"]))
    def add_category(self, who, about):
        name = f"cause {next(self.numbers)}"
        self.project.signed(who).categories.add(name, about=about)
        self.did(who, "add", category=name, name=name, about=about)

    @rule(who=people, number=picks)
    def rename_category(self, who, number):
        category, name = pick(self.world.names, number), f"cause {next(self.numbers)}"
        self.project.signed(who).categories.edit(self.world.names[category], name=name)
        self.did(who, "rename", category=category, name=name)

    @precondition(lambda self: len(self.world.names) > 2)
    @rule(who=people, number=picks)
    def merge_categories(self, who, number):
        names = self.world.names
        source, target = pick(list(itertools.permutations(list(names)[1:], 2)), number)
        self.project.signed(who).categories.merge(names[source], names[target])
        self.did(who, "merge", source=source, target=target)

    @rule(who=people, old=st.sampled_from(CLASSES))
    def rename_class(self, who, old):
        name = f"animal {next(self.numbers)}"
        self.project.signed(who).labels.rename_class(self.world.class_names[old], name)
        self.did(who, "rename class", old=old, name=name)

    @rule(who=people, run=picks, example=examples, ticked=ticks)
    def review_blind(self, who, run, example, ticked):
        names, run, shown = self.world.names, pick(self.world.runs, run), self.project.position
        yes = {pick(names, number) for number in ticked}
        self.project.signed(who).queue.review(example, [names[category] for category in yes], run=run)
        answers = {category: "yes" if category in yes else "no" for category in names}
        self.answered(who, answers, self.seen(run, example), shown=shown, blind=True)

    @rule(who=people, run=picks, example=examples, category=picks, value=st.booleans())
    def tag(self, who, run, example, category, value):
        run, category, shown = (
            pick(self.world.runs, run),
            pick(self.world.names, category),
            self.project.position,
        )
        self.project.signed(who).tags.add(example, self.world.names[category], value, run=run)
        answers = {category: "yes" if value else "no"}
        self.answered(who, answers, self.seen(run, example), shown=shown, sampled=False)

    @rule(who=people, tab=st.sampled_from("12"), run=picks, example=examples)
    def open_a_card(self, who, tab, run, example):
        run = pick(self.world.runs, run)
        ids = {category.name: category.id for category in self.project.categories.all()}
        asked = {category: ids[name] for category, name in self.world.names.items()}
        self.open_cards[who, tab] = (
            self.project.browse.card(Filter(run), example),
            self.seen(run, example),
            asked,
        )

    @precondition(lambda self: self.open_cards)
    @rule(number=picks, ticked=ticks, cant_tell=st.booleans())
    def answer_an_open_card(self, number, ticked, cant_tell):
        """Anything may have happened since it was opened."""
        who, tab = pick(self.open_cards, number)
        card, seen, asked = self.open_cards[who, tab]
        yes = {pick(asked, number) for number in ticked}
        sent = {id: category in yes for category, id in asked.items()} | {":cant-tell": cant_tell}
        context = {"who": who, "tab": tab, "shown": card.shown, "run": card.run, "seen_label": card.label_id}
        self.project.record(decision("review", id=card.id, answers=sent, **context))
        answers = {
            category: "yes" if category in yes else "unknown" if cant_tell else "no" for category in asked
        }
        self.answered(who, answers, seen, shown=card.shown, tab=tab)

    @rule(who=people, example=examples)
    def note(self, who, example):
        text = f"note {next(self.numbers)}"
        self.project.signed(who).tags.note(example, text)
        self.did(who, "note", example=example, text=text)

    @rule(who=people, example=examples, label=st.sampled_from([*CLASSES, None]), accept=st.booleans())
    def propose(self, who, example, label, accept):
        world = self.world
        is_new = label != world.labels()[example] and (example, label, who) not in world.pending
        assert self.project.signed(who).labels.propose({example: world.class_names.get(label)}) == is_new
        if is_new:
            self.did(who, "propose", example=example, label=label)
            if accept:
                self.decide(who, sorted(self.world.pending, key=str).index((example, label, who)), accept)

    @precondition(lambda self: self.world.pending)
    @rule(who=people, number=picks, accept=st.booleans())
    def decide(self, who, number, accept):
        example, label, _ = pick(sorted(self.world.pending, key=str), number)
        labels = self.project.signed(who).labels
        if accept:
            labels.accept(example, label=self.world.class_names.get(label, "exclude"))
        else:
            labels.reject(example)
        self.did(who, "accept" if accept else "reject", example=example, label=label)

    @precondition(lambda self: any(self.world.accepted.values()))
    @rule(who=people, number=picks)
    def revert(self, who, number):
        example = pick([example for example, stack in self.world.accepted.items() if stack], number)
        self.project.signed(who).labels.revert(example)
        self.did(who, "revert", example=example)

    @rule(who=people, run=picks)
    def rebase(self, who, run):
        run = pick(self.world.runs, run)
        self.project.signed(who).runs.rebase(run)
        self.did(who, "rebase", run=run, labels=self.world.labels())

    @rule(who=people, times=st.integers(1, 3))
    def undo(self, who, times):
        for _ in range(times):
            mine = [deed for deed in self.deeds if deed.who == who and not deed.undone]
            try:
                self.project.signed(who).undo()
            except MlstratError as error:
                # Only someone else's later work can be in the way.
                others = [deed for deed in self.deeds if deed.who not in (who, "") and not deed.undone]
                assert not mine or ("rests on it" in str(error) and others[-1].time > mine[-1].time)
                return
            mine[-1].undone = True
            self.redoable[who].append((mine[-1], self.project.position))

    @rule(who=people)
    def redo(self, who):
        if not self.redoable[who]:
            with pytest.raises(MlstratError, match="nothing to redo"):
                self.project.signed(who).redo()
            return
        try:
            self.project.signed(who).redo()
        except MlstratError as error:
            assert {"ann": "bob", "bob": "ann"}[who] in str(error)
            return
        deed, undone_at = self.redoable[who].pop()
        deed.undone = False
        deed.away += range(undone_at, self.project.position)

    @rule(who=people, times=st.integers(2, 3))
    def undo_and_redo(self, who, times):
        self.undo(who, times)
        for _ in range(times):
            self.redo(who)

    @rule()
    def reopen(self):
        self.project = Project(self.folder)

    @invariant()
    def the_labels_agree(self):
        world, exported = self.world, self.project.labels.export().set_index("id")["label"]
        assert {id: None if pd.isna(name) else name for id, name in exported.items()} == {
            example: world.class_names.get(label) for example, label in world.labels().items()
        }
        pending = self.project.labels.log().query("state == 'pending'")
        assert set(zip(pending.id, pending.new_label, pending.who, strict=True)) == {
            (example, world.class_names.get(label, "(exclude)"), who) for example, label, who in world.pending
        }

    @invariant()
    def everyones_notes_are_kept(self):
        notes = self.project.view().state.all_notes
        assert {
            (example, note.who): note.text for example in notes for note in notes[example]
        } == self.world.notes

    @invariant()
    def the_tallies_agree(self):
        world = self.world
        assert self.project.categories.names() == list(world.names.values())
        for run in world.runs:
            tally, errors = self.project.tally(run), self.project.browse.ids(Filter(run))
            assert sorted(errors) == world.errors(run)
            disagreed = set()
            for category, name in world.names.items():
                expected = [world.answer(run, category, example) for example in errors]
                marks = tally.marks[name]
                assert list(zip(marks.yes, marks.no, marks.sampled, strict=True)) == [
                    (value == "yes", value == "no", sampled) for value, sampled, _ in expected
                ], (run, name)
                disagreed |= {example for example, found in zip(errors, expected, strict=True) if found[2]}
            assert tally.disagreements == len(disagreed)


TestTwoReviewers = TwoReviewers.TestCase
TestTwoReviewers.settings = settings(
    max_examples=int(os.environ.get("MLSTRAT_SEQUENCES", "30")), stateful_step_count=40
)
