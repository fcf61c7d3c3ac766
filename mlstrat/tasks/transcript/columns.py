"""Which columns hold the reference and the hypothesis. Headers nominate them, and the cells decide."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from mlstrat.inputs import transcript_headers as headers
from mlstrat.inputs.predictions.pairs import open_columns
from mlstrat.inputs.predictions.roles import Roles, holds_lists
from mlstrat.tasks.transcript.alignment import normalized

_LONGEST = 500
"""In characters. The beginnings of two texts show whether they are alike."""


def _named(roles: Roles, is_named: Callable[[str], bool]) -> list[str]:
    named = [name for name in open_columns(roles) if is_named(name) and not headers.is_about_a_text(name)]
    return headers.as_written([name for name in named if not holds_lists(roles.table, name)])


def named_hypotheses(roles: Roles) -> list[str]:
    if "prediction" in roles.taken:
        return [roles.taken["prediction"]]
    return _named(roles, headers.names_hypothesis) or _named(roles, headers.names_either)


def named_references(roles: Roles, hypotheses: list[str]) -> list[list[str]]:
    """The columns that could hold the reference, in groups from the strongest claim to the weakest."""
    if "label" in roles.taken:
        return [[roles.taken["label"]]]
    claims = headers.names_reference, headers.names_either, headers.names_text
    return [group for is_named in claims if (group := _named(roles.spending(hypotheses), is_named))]


def fitting_pair(roles: Roles) -> tuple[list[str], list[str]]:
    """The likeliest references that a hypothesis resembles, and those hypotheses. Both are empty if there are none."""
    hypotheses = named_hypotheses(roles)[:20]
    for group in named_references(roles, hypotheses) if hypotheses else []:
        pairs = [(one, other) for one in group[:5] for other in hypotheses if resembles(roles, one, other)]
        if pairs:
            references, outputs = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
            return references, outputs
    return [], []


def sampled_texts(roles: Roles, column: str) -> list[str]:
    """Without case and punctuation."""
    texts = roles.sample(column).text(column).str.slice(0, _LONGEST)
    return normalized(pa.array(texts.tolist(), pa.large_string()), strict=False).to_pylist()


def resembles(roles: Roles, reference: str, hypothesis: str) -> bool:
    pairs = zip(sampled_texts(roles, reference), sampled_texts(roles, hypothesis), strict=True)
    return likeness([pair for pair in pairs if all(pair)]) > 0.3


def likeness(pairs: list[tuple[str, str]]) -> float:
    """1 where each output is its reference, and 0 where it is no more like it than like another row's."""
    from rapidfuzz.distance.Levenshtein import normalized_similarity

    if not pairs:
        return 0.0
    pairs = pairs[:: 1 + len(pairs) // 300]
    others = zip(pairs, pairs[len(pairs) // 2 :] + pairs[: len(pairs) // 2], strict=True)
    by_chance = [normalized_similarity(other[0], pair[1]) for pair, other in others if other[0] != pair[0]]
    own, chance = np.mean([normalized_similarity(*pair) for pair in pairs]), np.mean(by_chance or [0])
    return float((own - chance) / (1 - chance)) if chance < 1 else 0.0
