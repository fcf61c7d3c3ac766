"""A project's classes. Each keeps its id through renames and merges."""

from dataclasses import dataclass, field

from mlstrat.store.events import ClassId


@dataclass
class Classes:
    """For a task without a fixed list of classes, each distinct label or output is one."""

    _names: dict[ClassId, str] = field(default_factory=dict)
    _merged_into: dict[ClassId, ClassId] = field(default_factory=dict)
    spellings: dict[str, ClassId] = field(default_factory=dict)
    """Every name that a class has had, in the project or in an imported file."""

    def __len__(self) -> int:
        """How many ids have been given out."""
        return len(self._names)

    def add(self, spellings: dict[str, ClassId]) -> None:
        for spelling, id in spellings.items():
            self._names.setdefault(id, spelling)
            self.spellings.setdefault(spelling, id)

    def rename(self, id: ClassId, name: str) -> None:
        self._names[id] = name
        self.spellings.setdefault(name, id)

    def merge(self, source: ClassId, target: ClassId) -> None:
        if self.survivor(source) != self.survivor(target):
            self._merged_into[self.survivor(source)] = self.survivor(target)

    def survivor(self, id: ClassId) -> ClassId:
        """The class that this one is part of after all merges."""
        while id in self._merged_into:
            id = self._merged_into[id]
        return id

    def name(self, id: ClassId) -> str:
        return self._names[self.survivor(id)]

    def find(self, spelling: str) -> ClassId | None:
        """The class that has, or once had, this name."""
        return self.survivor(self.spellings[spelling]) if spelling in self.spellings else None

    def live(self) -> list[ClassId]:
        """Those not merged into another, in the order of their names."""
        ids = [id for id in self._names if id not in self._merged_into]
        return sorted(ids, key=lambda id: _natural(self._names[id]))

    def ids_for(self, spellings: list[str]) -> dict[str, ClassId]:
        """The id of each spelling in a new file. One that the project has not seen gets the next free id."""
        unseen = [spelling for spelling in spellings if spelling not in self.spellings]
        known = self.spellings | {spelling: len(self) + number for number, spelling in enumerate(unseen)}
        return {spelling: known[spelling] for spelling in spellings}


def _natural(name: str) -> tuple[int, int, str]:
    return (0, int(name), name) if name.isdecimal() and len(name) < 20 else (1, 0, name)
