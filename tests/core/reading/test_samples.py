"""Real files against their right readings."""

import json
from dataclasses import replace

import numpy as np
import pytest

from logreg_core import Settings, fit, load
from logreg_core.data.readers.delimited import delimited_cells
from logreg_core.data.readers.text import records_of
from logreg_core.data.source import DetectedFormat, ReadOptions
from logreg_core.project.setup import default_setup
from logreg_lab.state.prepared import prepare
from tests.examples import samples_folder

# Each has several columns that could be the class, and no name that tells.
ASKED_ABOUT = {"diagnosis_utf16.data", "Endometrial.dat", "azodyn.csv"}


@pytest.mark.parametrize("kind", ["real", "small"])
def test_every_sample_is_read_as_expected_and_trains(kind, subtests):
    folder = samples_folder() / kind
    for expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        with subtests.test(expected["file"]):
            table = load(folder / expected["file"])
            assert table.n_rows == expected["rows"]
            is_asked = expected["file"] in ASKED_ABOUT
            assert table.target == (None if is_asked else expected["target"] - 1)
            table = replace(table, target=expected["target"] - 1)
            assert {table.role(n - 1) for n in expected["not_features"]} <= {"ignored"}
            means = {n: table.columns[int(n) - 1].mean for n in expected["means"]}
            assert means == pytest.approx(expected["means"], rel=1e-8)
            names = [column.name for column in table.columns]
            assert names == expected.get("names", names)

            result = fit(table, target=expected["target"], max_steps=200)
            classes = result.problem.classes
            assert (
                dict(zip(classes.column.levels, classes.counts, strict=True)) == expected["classes"]
            )
            assert all(model.cost < np.log(2) for model in result.models)
            assert (
                prepare(default_setup(table, Settings())).problem.train.n_rows > 0.6 * table.n_rows
            )


def test_titanic_loses_no_row_to_its_cabin_column():
    path = samples_folder() / "real" / "titanic_train.csv"
    assert len(fit(path, max_steps=0).problem.table_rows) == 891 - 177 - 2
    assert len(fit(path, max_steps=0, missing="fill").problem.table_rows) == 891


def test_a_number_column_declared_a_category_gives_the_published_admissions_fit():
    table = load(samples_folder() / "real" / "ucla_binary.csv", kinds={"rank": "category"})
    result = fit(table, test_share=0, epsilon=1e-12)
    published = [-3.989979, 0.002264, 0.804038, -0.675443, -1.340204, -1.551464]
    assert result.terms[3:] == ("rank = 2", "rank = 3", "rank = 4")
    np.testing.assert_allclose(result.models[0].coefficients, published, atol=1e-6)


def test_the_cells_of_csv_spectrum_parse_right(subtests):
    folder = samples_folder() / "csv-spectrum"
    paths = sorted((folder / "csvs").glob("*.csv"))
    assert len(paths) == 11
    for path in paths:
        with subtests.test(path.name):
            expected = json.loads((folder / "json" / f"{path.stem}.json").read_text("utf-8"))
            rows = [list(row.values()) for row in expected]
            assert [each.cells for each in records_of(path.read_bytes(), ",")][1:] == rows
            cells = delimited_cells(
                path.read_bytes(), ReadOptions(), DetectedFormat(), lambda _: None
            )
            assert cells.layout.names == list(expected[0])
            parsed = cells.frame.rows()  # with plain numbers already made numbers
            for row, texts in zip(parsed, rows, strict=True):
                pairs = zip(row, texts, strict=True)
                assert list(row) == [type(cell)(text) if text else None for cell, text in pairs]
