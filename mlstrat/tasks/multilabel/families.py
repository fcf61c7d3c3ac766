"""Columns that come one for each label, and whose headers differ only in its name: `p_joy`, `p_fear`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mlstrat.inputs.headers import prediction_claim, score_claim

_TRUE = r"(?:y[ _.]?true|true|truth|ground[ _]?truth|gt|gold|actual|expected|targets?|labels?|is|has|y)"
_TRUE_HEADERS = [
    re.compile(rf"(?i)((?:{_TRUE}[ _.:-]+)+)(.+)()"),
    re.compile(rf"(?i)()(.+?)((?:[ _.:-]+{_TRUE})+|\s*\({_TRUE}\))"),
]
_BOUNDARY = re.compile(r"^|$|(?<=[\W_])|(?=[\W_])|(?<=[a-z])(?=[A-Z0-9])")
_LONGEST_HEADER = 100


class Family(NamedTuple):
    before: str
    after: str
    columns: dict[str, str]
    """Each label's."""

    @property
    def header(self) -> str:
        """What the headers have in common."""
        return f"{self.before} {self.after}".strip()

    @property
    def first(self) -> str:
        return next(iter(self.columns.values()))

    def only(self, labels: Iterable[str]) -> "Family":
        return self._replace(columns={name: self.columns[name] for name in labels if name in self.columns})


def true_families(headers: Sequence[str]) -> list[Family]:
    """Such as `true_joy` or `joy_label`; and last, every header as a label's bare name."""
    found: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for header in headers:
        for pattern in _TRUE_HEADERS if len(header) <= _LONGEST_HEADER else []:
            if parts := pattern.fullmatch(header):
                found[parts[1], parts[3]][parts[2]] = header
    found["", ""] = {header: header for header in headers}
    return [Family(*around, columns) for around, columns in found.items() if len(columns) > 1]


def output_families(headers: Sequence[str], labels: Iterable[str], *, bare: bool = True) -> list[Family]:
    """Those that have these labels' names with a word for a prediction or a score, or else `bare`. Only the largest."""
    by_key = {_key(label): label for label in labels}
    found: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for header in headers:
        cuts = sorted({cut.start() for cut in _BOUNDARY.finditer(header[:_LONGEST_HEADER])})
        spans = [(a, b) for a in cuts for b in cuts if a < b and _key(header[a:b]) in by_key]
        for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
            around = f"{header[:start]} {header[end:]}".strip()
            if (bare and not around) or prediction_claim(around) or score_claim(around):
                found[header[:start], header[end:]][by_key[_key(header[start:end])]] = header
                break
    families = [Family(*around, columns) for around, columns in found.items() if len(columns) > 1]
    largest = max((len(family.columns) for family in families), default=0)
    return [family for family in families if len(family.columns) == largest]


def with_other_labels(family: Family, headers: Sequence[str]) -> Family:
    """With the columns of labels that no example has."""
    if not family.header:
        return family
    known = set(family.columns.values())
    others = {
        name: header
        for header in headers
        if header not in known and header.startswith(family.before) and header.endswith(family.after)
        if (name := header.removeprefix(family.before).removesuffix(family.after))
    }
    return family._replace(columns=others | family.columns)


def _key(name: str) -> str:
    return name.casefold().replace("_", " ").replace("-", " ")
