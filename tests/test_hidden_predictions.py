"""Looking at a model's test errors would tune it to the test split, so cards keep those outputs hidden."""

from mlstrat import Filter, Source
from mlstrat.api.view import open_splits
from tests.helpers import animals


def shows_the_model(card):
    run_fields = [field for field in card.inputs + card.targets if field.owner == "run"]
    return any([card.prediction, card.output_id, card.confidence, card.likely, run_fields])


def test_a_test_example_is_shown_without_its_prediction(project):
    assert shows_the_model(project.browse.card(Filter(), "e0000"))
    assert not shows_the_model(project.browse.card(Filter(), "e0300"))


def test_a_proposal_is_reviewed_without_the_prediction(project):
    project.labels.propose({"e0000": "dog", "e0300": "dog"})
    cards = project.queue.next(Source("pending")).cards
    assert cards and not any(map(shows_the_model, cards))


def test_no_page_offers_the_test_split(project):
    assert open_splits(project.view().run) == ["dev"]


def test_an_audit_is_blind_on_every_split(project):
    project.audit.start()
    cards = project.queue.next(Source("audit"), want=400).cards
    assert {card.id < "e0300" for card in cards} == {True, False}
    assert not any(map(shows_the_model, cards))


def test_a_test_split_that_serves_as_dev_is_shown(empty):
    empty.import_run(animals().assign(split="test"))
    assert all(map(shows_the_model, empty.queue.next().cards))


def test_a_blind_row_has_its_features_and_no_column_that_tells_of_a_model(empty):
    frame = animals()[["id", "label", "prediction", "confidence"]]
    weight = [i * 37 % 11 for i in range(len(frame))]
    telling = {
        "second": frame["prediction"].str.upper(),
        "ok": frame["label"] == frame["prediction"],
        "sureness": 100 * frame["confidence"],
    }
    for run in (1, 2):
        table = frame.assign(weight=weight, drift=run, **telling)
        empty.import_run(table, f"run {run}", label="label", prediction="prediction")
    empty.audit.start()
    assert set(empty.queue.next().cards[0].details) == {"weight", "drift", *telling}
    assert set(empty.queue.next(Source("audit")).cards[0].details) == {"weight"}
