"""How a saved ceiling or spill analysis is encoded. Like the events, these classes are the format on disk."""

from msgspec import Struct


class SavedStage(Struct):
    name: str
    metric: float
    gain: float | None
    gain_low: float | None
    gain_high: float | None
    blamed: int | None
    effort: float | None


class SavedCeiling(Struct):
    stages: list[SavedStage]
    lower_is_better: bool
    examples: int | None
    rivals: list[str] | None
    end_to_end: float | None
    failures: list[str]


class SavedPoint(Struct):
    cost: float
    accuracy: float
    stops: list[float]
    thresholds: dict[str, float | None]
    node_spills: dict[str, float]
    test_cost: float | None
    test_accuracy: float | None
    test_low: float | None
    test_high: float | None


class SavedSpill(Struct):
    kind: str
    frontier: list[SavedPoint]
    reference: SavedPoint
    reference_name: str
    levels: list[str]
    heuristic: list[SavedPoint]
    envelope: list[SavedPoint]
    measured: list[dict[str, int | float | None]]
    exact: bool
    notes: list[str]
