import pandas as pd
from playwright.sync_api import expect

from mlstrat import Project
from tests.browser.driving import type_in


def test_scored_outputs_are_imported_on_the_page(serve, visit, tmp_path):
    rows = [
        (
            f"Why does pond {i} freeze?",
            f"Pond {i} is **shallow**. " * 30,
            f"Because pond {i} gets cold. " * 20,
            1 + i % 5,
        )
        for i in range(20)
    ]
    pd.DataFrame(rows, columns=["question", "context", "response", "rating"]).to_csv(
        "judged.csv", index=False
    )
    page = visit(serve().url + "/data", height=1300)
    type_in(page, "Or give its path", str(tmp_path / "judged.csv"))
    expect(page.get_by_text('"rating" holds scores from 1 to 5')).to_be_visible()
    type_in(page, "Threshold", "4", "spinbutton")
    expect(page.get_by_text("20 examples, 12 errors.")).to_be_visible()
    expect(page.get_by_text("Why does pond 0 freeze?")).to_be_visible()
    type_in(page, "Project folder", str(tmp_path / "ponds"))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text('Imported "judged": 20 examples, 12 errors.')).to_be_visible()
    assert Project(tmp_path / "ponds").task == "graded"
