"""Transcripts, from speech or OCR: an output is wrong if its words are not the reference's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, rate
from mlstrat.analysis.losses import loss_rate
from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError
from mlstrat.media.comparisons import Aligned
from mlstrat.media.fields import Field
from mlstrat.settings import Settings, Tolerance
from mlstrat.tasks.base import Kind, Loss, Metrics, Outcomes, Task, Values
from mlstrat.tasks.transcript import reading
from mlstrat.tasks.transcript.alignment import aligned, distances, normalized, word_counts
from mlstrat.tasks.transcript.recognition import holds_transcripts

_COMMONEST = 15


class TextEditor:
    kind = "text"

    def spell(self, typed: str, choices: Sequence[str]) -> str:
        return typed.strip()

    def choices(self, known: Sequence[str]) -> list[str]:
        return []


@dataclass(frozen=True)
class TranscriptMetrics(Metrics):
    wer: Estimate
    cer: Estimate

    def remark(self) -> str:
        return (
            "WER and CER are the edits that the outputs need, per word and per character of the references."
        )


class Transcript(Task):
    name = "transcript"
    takes = ("tolerance", "strict")
    scores = ("wer", "cer")
    editor = TextEditor()

    recognises = staticmethod(holds_transcripts)
    claim = staticmethod(reading.claim)
    read = staticmethod(reading.read_targets)

    def with_settings(self, settings: Settings) -> Self:
        if (given := settings.tolerance) and not given.is_relative and given.amount % 1:
            raise MlstratError(
                f"A transcript's tolerance is a whole number of words, or a part such as 30%, and not {given}."
            )
        return super().with_settings(settings)

    def _texts(self, *columns: Values) -> list[pa.Array]:
        return [normalized(column.cells(), strict=bool(self.settings.strict)) for column in columns]

    def judge(self, labels: Values, outputs: Values) -> Outcomes:
        references, hypotheses = self._texts(labels, outputs)
        judged = (labels.codes >= 0) & (outputs.codes >= 0)
        if self.settings.tolerance and self.settings.tolerance.amount:
            allowed = self.settings.tolerance.allowed(word_counts(references).astype(float))
            return Outcomes(judged, distances(references, hypotheses, by_word=True) > allowed + 1e-9)
        return Outcomes(judged, np.asarray(pc.not_equal(references, hypotheses).fill_null(False)))

    @property
    def rule(self) -> str:
        tolerance = self.settings.tolerance or Tolerance(0)
        how_many = (
            f"{tolerance} of the reference's words"
            if tolerance.is_relative
            else formatting.count(int(tolerance.amount), "word")
        )
        differs = f"is off by more than {how_many}" if tolerance.amount else "differs from the reference"
        return f"An error is an output that {differs}, {'counting' if self.settings.strict else 'ignoring'} case and punctuation."

    def are_same(self, first: Values, second: Values) -> Bools:
        return np.asarray(pc.equal(*self._texts(first, second)).fill_null(False))

    def loss(self, labels: Values, outputs: Values) -> Loss:
        references, hypotheses = self._texts(labels, outputs)
        return Loss(
            "WER",
            distances(references, hypotheses, by_word=True).astype(float),
            int(word_counts(references).sum()),
        )

    def kinds(self, labels: Values, outputs: Values) -> list[Kind]:
        references, hypotheses = (texts.to_pylist() for texts in self._texts(labels, outputs))
        pairs: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for row, (reference, hypothesis) in enumerate(zip(references, hypotheses, strict=True)):
            for pair in aligned(reference.split(), hypothesis.split()):
                if pair[0] != pair[1]:
                    pairs[pair].append(row)
        sorts: dict[str, list[int]] = {"substitutions": [], "deletions": [], "insertions": []}
        for (said, heard), rows in pairs.items():
            sorts["substitutions" if said and heard else "deletions" if said else "insertions"] += rows
        commonest = sorted(pairs, key=lambda pair: (-len(pairs[pair]), pair))[:_COMMONEST]
        named = sorts | {_pair_name(*pair): pairs[pair] for pair in commonest if len(pairs[pair]) > 1}
        return [Kind.of(name, np.array(rows, int)) for name, rows in named.items()]

    def metrics(self, labels: Values, outputs: Values) -> TranscriptMetrics:
        references, hypotheses = self._texts(labels, outputs)
        wrong = self.judge(labels, outputs).wrong
        sizes = {True: word_counts(references), False: np.asarray(pc.utf8_length(references))}
        wer, cer = (
            loss_rate(distances(references, hypotheses, by_word=by_word).astype(float), size.astype(float))
            for by_word, size in sizes.items()
        )
        return TranscriptMetrics(len(wrong), rate(int(wrong.sum()), len(wrong)), wer, cer)

    def present(
        self, label: str | None, output: str | None, wrong: bool, confidence: float | None
    ) -> list[Field]:
        fields = [Field("Reference", "value", "excluded" if label is None else label or "(nothing)")]
        if output is not None:
            fields.append(Field("Output", "value", output or "(nothing)", "run", wrong, confidence))
        return fields

    def compare(
        self, label: str, output: str, scores: dict[str, float], background: Floats | None
    ) -> Aligned:
        texts = normalized(pa.array([label, output]), strict=bool(self.settings.strict)).to_pylist()
        by_word = any(" " in text for text in texts)
        pairs = list(aligned(*(text.split() if by_word else list(text) for text in texts)))
        edits, size = sum(ours != theirs for ours, theirs in pairs), sum(bool(ours) for ours, _ in pairs)
        said = f"{formatting.count(edits, 'edit')} in {formatting.count(size, 'word' if by_word else 'character')}"
        return Aligned(said, pairs, by_word)


def _pair_name(said: str, heard: str) -> str:
    return f"{said} → {heard}" if said and heard else f"deleted: {said}" if said else f"inserted: {heard}"
