"""From a table to a problem: roles, categories, gaps and limits."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

from logreg_core import InputError, fit, load
from logreg_core.data.source import Shape
from tests.examples import problem_of, write_csv

ROWS = 60
RANDOM = np.random.default_rng(0)
SIZE, WEIGHT = RANDOM.normal(10, 2, (2, ROWS)).round(2)
KIND = np.array(["cat", "dog", "hen"] * 20)
FLAG = np.arange(ROWS) % 2


@pytest.fixture
def table(tmp_path):
    return lambda columns, **overrides: load(write_csv(tmp_path / "t.csv", columns), **overrides)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("", range(ROWS), "numbers the rows"),
        ("", np.arange(ROWS) * 37 % 101, "numbers the rows"),
        ("visit", 20240101 + np.arange(ROWS) % 28, "dates"),
        ("patientID", RANDOM.integers(0, 30, ROWS), "identifier"),
        ("code", [f"K-{n}" for n in range(ROWS)], "different in every row"),
        ("seen", [f"{1 + n % 28}/3/2024" for n in range(ROWS)], "dates"),
        ("start date", 45_000 + FLAG, "dates"),
        ("remark", [f"note {n % 50}" for n in range(ROWS)], "free text"),
        ("site", ["Oslo"] * ROWS, "one value"),
        ("extra", [1, 2] + [""] * (ROWS - 2), "mostly empty"),
    ],
)
def test_a_column_that_is_no_feature_is_left_out_with_its_reason(table, name, values, reason):
    columns = {name: values, "size": SIZE, "weight": WEIGHT, "kind": KIND}
    result = fit(table(columns), max_steps=0)
    assert result.terms == ("intercept", "size", "weight")
    assert len(result.problem.table_rows) == ROWS
    assert reason in result.notes[-1]
    assert table(columns, roles={1: "feature"}).role(0) == "feature"


def test_hours_1_2_3_are_a_feature_when_there_is_no_other(table):
    assert table({"hours": range(1, ROWS + 1), "passed": FLAG}).role(0) == "feature"


def test_a_category_is_coded_against_its_first_level():
    wards = ["a"] * 10 + ["b"] * 10 + ["c"] * 10
    ill = [1] * 2 + [0] * 8 + [1] * 5 + [0] * 5 + [1] * 9 + [0]
    result = fit({"ward": wards, "ill": ill}, test_share=0, epsilon=1e-13)
    assert result.terms == ("intercept", "ward = b", "ward = c")
    np.testing.assert_allclose(result.models[0].coefficients, np.log([2 / 8, 4, 36]))


def test_a_level_that_only_a_test_row_has_makes_no_term():
    test_row = problem_of({"x": SIZE, "y": FLAG}).table_rows[-1]
    problem = problem_of({"kind": np.where(np.arange(ROWS) == test_row, "emu", KIND), "y": FLAG})
    assert problem.term_names == ("intercept", "kind = dog", "kind = hen")
    assert "Left out 1 test row" in problem.notes[0]
    assert test_row not in problem.table_rows


def test_a_cut_makes_two_classes_of_a_number():
    quality = np.arange(ROWS) % 10
    classes = problem_of({"x": SIZE, "quality": quality}, {"cut": 7}).classes
    assert (classes.names, classes.counts) == (("quality < 7", "quality ≥ 7"), (42, 18))
    with pytest.raises(InputError, match="runs from 0 to 9"):
        problem_of({"x": SIZE, "quality": quality}, {"cut": 10})


def test_gaps_cost_rows_only_in_columns_in_use_and_are_filled_from_training_rows():
    size, kind = SIZE.copy(), KIND.tolist()
    size[:5], kind[3:7] = np.nan, [None] * 4
    data = {"size": size, "kind": kind, "weight": WEIGHT, "y": FLAG}
    assert len(problem_of(data, {"features": ["weight"]}).table_rows) == ROWS
    assert problem_of(data).notes == ('Left out 7 rows with no "size" or "kind".',)

    filled = problem_of(data, missing="fill")
    training = filled.table_rows[: filled.train.n_rows]
    assert filled.values(0)[filled.positions[0]] == np.nanmedian(size[training])
    kinds = [kind[row] for row in training]
    assert filled.table.columns[1].text_of(filled.fills[1]) == max(KIND[:3], key=kinds.count)


def test_a_class_of_one_row_is_trained_on():
    problem = problem_of({"x": SIZE, "y": ["rare", *KIND[1:]]})
    assert problem.positions[0] < problem.train.n_rows


def test_a_column_with_too_many_values_for_a_class_suggests_others():
    data = {"price": np.arange(412) / 2, "sold": np.arange(412) % 2, "region": np.arange(412) % 4}
    with pytest.raises(
        InputError, match=r'412 different values.*"sold" \(2 values\), "region" \(4'
    ):
        fit(data, target="price")


def test_each_limit_is_refused_before_its_memory_is_spent(tmp_path):
    rows = np.arange(130_000)
    with pytest.raises(InputError, match="2,001 terms"):
        fit({"x": (rows % 2001).astype(str), "y": rows % 2})
    with pytest.raises(InputError, match="250,000,000 cells"):
        fit({"x": (rows % 1999).astype(str), "y": rows % 2})
    with pytest.raises(InputError, match="the limit is 100"):
        fit({"x": rows, "y": rows % 101})
    assert len(problem_of({"x": rows, "y": rows % 100}).classes.names) == 100
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2 * 10**9 + 1)
    with pytest.raises(InputError, match="2 GB"):
        load(tmp_path / "huge.csv")
    (tmp_path / "huge.csv").unlink()


@pytest.mark.parametrize(
    ("name", "source"), [("wine", load_wine), ("breast-cancer", load_breast_cancer)]
)
def test_built_in_tables_are_scikit_learns_copies(name, source):
    *features, target = load(name).columns
    np.testing.assert_array_equal(
        np.column_stack([each.values for each in features]), source().data
    )
    assert len(set(zip(target.values, source().target, strict=True))) == len(target.levels)


def test_the_penguins_are_all_there():
    assert problem_of("penguins").classes.counts == (152, 68, 124)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("blobs", 0.95, 1), ("moons", 0.8, 0.92), ("circles", 0.3, 0.6), ("xor", 0.3, 0.6)],
)
def test_a_line_does_as_well_as_each_generated_shape_allows(name, low, high):
    result = fit(load(Shape(name, rows=1000, noise=0.15)), max_steps=500, test_share=0)
    assert result.evaluation.train.n_rows == 1000
    assert low <= result.train_accuracy <= high
