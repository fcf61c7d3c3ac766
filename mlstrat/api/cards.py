"""Examples as the browser shows them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlstrat.api.categories import UNANSWERABLE
from mlstrat.api.view import View, open_splits
from mlstrat.arrays import Ints
from mlstrat.store.answers import REVIEWED
from mlstrat.store.corrections import Proposal

_LIKELY = 8


@dataclass
class Card:
    id: str
    label: str | None
    has_picture: bool
    text: str
    prediction: str | None = None
    confidence: float | None = None
    likely: list[str] = field(default_factory=list)
    """The model's likeliest classes."""
    tags: list[str] = field(default_factory=list)
    """The ids of the categories answered yes."""
    split: str | None = None
    """Given only where it is not the split in view."""
    note: str = ""
    reviewed: bool = False
    details: dict[str, str] = field(default_factory=dict)
    proposals: list[dict[str, object]] = field(default_factory=list)


def cards(view: View, rows: Ints, *, blind: bool = False) -> list[Card]:
    """Blind cards carry nothing that comes from the model or would hint at it."""
    state, dataset = view.state, view.state.dataset
    labels = dataset.names((state.labels if blind else view.labels)[rows])
    texts = dataset.column("text").array.take(rows).tolist()
    made = [
        Card(id, label, file is not None, text)
        for id, label, file, text in zip(
            dataset.ids(rows), labels, dataset.picture_files(rows), texts, strict=True
        )
    ]
    if blind or not made:
        return made
    predictions = dataset.names(view.predictions.classes[rows])
    probabilities = dataset.probabilities(view.run, rows)
    ranked = np.argsort(-probabilities, axis=1)[:, :_LIKELY]
    tags = {
        id: state.answers(id).value[rows] == 1
        for id in (*(c.id for c in state.catalog.categories), *UNANSWERABLE)
    }
    reviewed = state.answers(REVIEWED).sampled_seq[rows] > 0
    details = {
        name: dataset.metadata(view.run, name).iloc[rows].tolist() for name in dataset.metadata_names()[:12]
    }
    splits, open_to_view = dataset.splits[rows].tolist(), open_splits(view.run)
    for i, card in enumerate(made):
        if splits[i] in open_to_view:
            confidence = float(view.predictions.confidence[rows[i]])
            card.prediction, card.confidence = predictions[i], None if np.isnan(confidence) else confidence
            card.likely = [
                str(name)
                for name in (
                    dataset.names(ranked[i]) if np.isfinite(probabilities[i, 0]) else [predictions[i]]
                )
            ]
        card.split = None if splits[i] == view.split else splits[i]
        card.tags = [id for id, yes in tags.items() if yes[i]]
        card.note, card.reviewed = state.notes.get(card.id, ""), bool(reviewed[i])
        card.details = {
            n: f"{v[i]:g}" if isinstance(v[i], float) else str(v[i])
            for n, v in details.items()
            if pd.notna(v[i])
        }
    return made


def with_proposals(made: list[Card], proposals: dict[str, list[Proposal]]) -> list[Card]:
    for card in made:
        card.proposals = [proposal._asdict() for proposal in proposals.get(card.id, [])]
    return made
