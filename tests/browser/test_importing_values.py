import pandas as pd
from playwright.sync_api import expect

from mlstrat import Project
from tests.browser.driving import settled, type_in


def test_each_task_gets_the_boxes_that_it_takes(serve, visit, tmp_path):
    tables = {
        "weather": {
            "id": [1, 2, 3],
            "labels": ["rain;wind", "wind", ""],
            "predicted": ["rain", "wind", "rain"],
        },
        "heard": {
            "reference": ["Stop here.", "turn left", "two tickets"],
            "hypothesis": ["stop here", "turn lift", ""],
        },
        "prices": {"price": [10.5, 20.5, 30.5], "predicted_price": [11.0, 24.5, 38.0]},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(f"{name}.csv", index=False)
    page = visit(serve().url + "/data", height=1300)
    tolerance, strict = (
        page.get_by_role("textbox", name="Tolerance"),
        page.get_by_text("Case and punctuation count"),
    )

    type_in(page, "Or give its path", str(tmp_path / "weather.csv"))
    expect(page.get_by_text("3 examples, 2 errors.")).to_be_visible()
    expect(tolerance).to_have_count(0)

    type_in(page, "Or give its path", str(tmp_path / "heard.csv"))
    strict.click()
    settled(page)
    expect(page.get_by_text("3 examples, 3 errors.")).to_be_visible()

    type_in(page, "Or give its path", str(tmp_path / "prices.csv"))
    expect(strict).to_have_count(0)
    type_in(page, "Tolerance", "lots")
    expect(page.get_by_text("A tolerance is a number of 0 or more")).to_be_visible()
    type_in(page, "Tolerance", "10%")
    expect(page.get_by_text("3 examples, 2 errors.")).to_be_visible()
    type_in(page, "Project folder", str(tmp_path / "houses"))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text('Imported "prices": 3 examples, 2 errors.')).to_be_visible()
    assert Project(tmp_path / "houses").task == "regression"
