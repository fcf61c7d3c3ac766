"""Telling transcripts from classes and from generated texts. In doubt, they are no transcripts."""

from statistics import median

from mlstrat.inputs.headers import label_claim, role_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import first_model, open_columns
from mlstrat.inputs.predictions.roles import Roles, holds_numbers, holds_vectors
from mlstrat.inputs.tables.table import Table, key
from mlstrat.inputs.transcript_headers import names_text, names_transcripts, surely_names_transcripts
from mlstrat.tasks.classification.recognition import has_classes_beside
from mlstrat.tasks.transcript.columns import fitting_pair, likeness, sampled_texts

_SOURCES = {"source", "src", "question", "prompt", "query", "instruction", "input", "article", "document"}
_FEWEST_SLIPS = 5


def holds_transcripts(table: Table, options: ImportOptions) -> bool:
    if options.labels is not None:
        return False
    roles = first_model(table, options)
    references, hypotheses = fitting_pair(roles)
    if not references:
        return False
    reference, hypothesis = references[0], hypotheses[0]
    is_named = any(map(surely_names_transcripts, (reference, hypothesis))) or options.strict is not None
    if not is_named and (
        holds_numbers(table, reference)
        or holds_vectors(table, hypothesis)
        or (role_of(reference) == "text" and key(hypothesis) == "output")  # a text that a model has rewritten
    ):
        return False
    return (
        _errs_as_a_recognizer(roles, reference, hypothesis, is_named=is_named)
        and not _has_source(roles.spending([*references, *hypotheses]), reference)
        and not has_classes_beside(table, options, [*references, *hypotheses])
    )


def _errs_as_a_recognizer(roles: Roles, reference: str, hypothesis: str, *, is_named: bool) -> bool:
    """A classifier that errs names another class. A recognizer writes something new, close to the reference."""
    both = zip(sampled_texts(roles, reference), sampled_texts(roles, hypothesis), strict=True)
    pairs = [pair for pair in both if all(pair)]
    known = {said for said, _ in pairs}
    wrong = [(said, heard) for said, heard in pairs if said != heard]
    slips = [(said, heard) for said, heard in wrong if heard not in known]
    are_varied = len(known) > len(pairs) / 2
    if is_named:
        return are_varied or not wrong or len(slips) > len(wrong) / 4
    is_prose = median(said.count(" ") for said, _ in pairs) >= 2
    if are_varied and names_text(reference):  # a classifier's label is not called "text"
        return True
    # Among many classes, the wrong one is often no other row's label either. But it is unlike the right one.
    if are_varied and (not label_claim(reference) or names_transcripts(hypothesis)):
        return len(slips) > 0.8 * len(wrong) and likeness(slips) > 0.3
    is_new = len(slips) >= max(_FEWEST_SLIPS, 0.8 * len(wrong)) and len(set(slips)) > len(slips) / 2
    return is_new and (are_varied or is_prose) and likeness(slips) > 0.5


def _has_source(roles: Roles, reference: str) -> bool:
    """Whether the model was given a text of its own for each row, as one that translates or answers is."""
    given = [roles.taken["text"]] if "text" in roles.taken else []
    for name in (*given, *roles.fields.values(), *open_columns(roles)[:50]):
        if roles.table.frame[name].dtype != "str" or names_transcripts(name):
            continue
        texts = sampled_texts(roles, name)
        spaces = median(text.count(" ") for text in texts)
        is_path = roles.sample(name).text(name).str.contains(r"\.\w{3,4}$").all()
        if is_path or len(set(texts)) <= len(texts) / 2:
            continue
        if name in given or key(name) in _SOURCES:
            return True
        if spaces >= 3 and likeness(list(zip(sampled_texts(roles, reference), texts, strict=True))) < 0.3:
            return True
    return False
