"""A new file gets the training file's predictions in any spelling, or a refusal."""

import csv
import io
import shlex
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from logreg_core import fit, reopen, save
from logreg_core.cli.main import main
from tests.examples import write_csv

TRAPS = Path(__file__).parent.parent / "traps"
RANDOM = np.random.default_rng(0)
X, Z = RANDOM.normal(size=(2, 200)).round(2)
RATE = RANDOM.integers(1, 100, 200)
Y = (X + RATE / 30 + RANDOM.logistic(size=200) > 1.6).astype(int)


@pytest.fixture
def scorer(tmp_path, capsys):
    """Fit a file, and give a function that scores another: its rows, or the refusal."""

    def scorer(training, options=""):
        model = str(tmp_path / "model.logreg")
        solving = ["--exact", "--test-share", "0", "--force", "--save", model]
        assert main(["fit", str(as_file(training)), *solving, *shlex.split(options)]) == 0

        def score(data):
            capsys.readouterr()
            code = main(["predict", model, str(as_file(data))])
            out, err = capsys.readouterr()
            return err if code == 2 else list(csv.DictReader(io.StringIO(out)))

        return score

    def as_file(data):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        if isinstance(data, str):
            path.write_text(data, encoding="utf-8")
        return data if isinstance(data, Path) else path if path.exists() else write_csv(path, data)

    return scorer


def probabilities(rows, positive="1"):
    return [float(row[f"P({positive})"] or "nan") for row in rows]


def lines_of(*columns):
    return "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize("training", ["percent.csv", "percent.xlsx"])
def test_percentages_and_a_spreadsheets_fractions_score_alike(scorer, training):
    score = scorer(TRAPS / training)
    from_text, from_sheet = (
        probabilities(score(TRAPS / f"percent.{end}")) for end in ("csv", "xlsx")
    )
    assert from_text == pytest.approx(from_sheet)
    assert min(from_text) < 0.3 < 0.7 < max(from_text)


SPELLINGS = {"signed": [f"{each}%" for each in RATE], "bare": RATE, "fraction": RATE / 100}


@pytest.mark.parametrize(
    ("old", "new", "rows"),
    # With no % sign in either file, a few small values could be what they seem.
    [c for c in product(SPELLINGS, SPELLINGS, (1, 200)) if c != ("bare", "fraction", 1)],
)
def test_a_rate_is_never_scored_100_times_off(scorer, old, new, rows):
    score = scorer({"rate": SPELLINGS[old], "y": Y})
    expected = probabilities(score({"rate": SPELLINGS[old]}))[:rows]
    found = score({"rate": SPELLINGS[new][:rows]})
    if isinstance(found, str):
        assert "fractions" in found
        assert old != new
        assert rows < 200 or "signed" not in (old, new)
    elif (old, new) == ("fraction", "bare"):
        assert all("outside the training range" in row["note"] for row in found)
    else:
        assert probabilities(found) == pytest.approx(expected)


def test_a_category_with_a_unit_scores_its_own_file_and_other_spellings(scorer):
    score = scorer(TRAPS / "category-with-unit.csv", "--categorical dose")
    own = probabilities(score(TRAPS / "category-with-unit.csv"))
    assert np.isfinite(own).sum() == 200
    rows = score("x,dose\n0.13,5\n0.13,5.0 mg\n0.13,7 mg\n0.13,5 mg\n")
    assert probabilities(rows) == pytest.approx([own[0], own[0], np.nan, own[0]], nan_ok=True)
    assert "trained in mg" in score("x,dose\n0.13,5 g\n")


def test_lines_that_are_not_data_are_never_filled_in(scorer):
    rows = scorer(TRAPS / "fill.csv", "--missing fill")(TRAPS / "fill-new.csv")
    assert [bool(row["predicted"]) for row in rows] == [*[True] * 4, *[False] * 4, True, True]
    assert [row["note"] for row in rows[4:8]] == [
        *["the line does not have 4 cells"] * 2,
        "empty line",
        "a remark or a total",
    ]
    assert probabilities(rows[8:]) == probabilities(rows[:1]) * 2


def test_a_word_a_second_header_and_a_sum_get_no_prediction_but_a_gap_is_filled(scorer):
    score = scorer({"x": X, "rate": RATE, "y": Y}, "--missing fill")
    rows = score("id,x,rate\na,1,20\nb,oops,30\nid,x,rate\nc,,40\nd,2,10\nTotal,3,100\n")
    assert [(bool(row["predicted"]), row["note"]) for row in rows] == [
        (True, ""),
        (False, "not a number in x"),
        (False, "repeats the header"),
        (True, "filled in x"),
        (True, ""),
        (False, "a remark or a total"),
    ]


def test_a_file_with_no_header_may_lack_the_class_column(scorer):
    score = scorer(TRAPS / "no-header.csv", "--features 2,3 --test-share 0.2")
    rows = score(TRAPS / "no-header-new.csv")
    assert probabilities(rows, "yes") == pytest.approx([0.55, 0.76, 0.54], abs=0.005)
    assert probabilities(score(TRAPS / "no-header.csv")[:3], "yes") == probabilities(rows, "yes")


def test_a_file_with_no_header_and_other_columns_is_refused(scorer):
    ids = np.arange(200) + 1
    score = scorer(lines_of(ids, X, Z, Y))
    expected = probabilities(score(lines_of(ids, X, Z, Y)))
    assert probabilities(score(lines_of(ids, X, Z))) == expected
    for columns in ((X, Z, Y), (X, Z), (ids, ids, X, Z), (ids, ids, X, Z, Y)):
        assert "cannot be matched by position" in score(lines_of(*columns))


@pytest.mark.parametrize("names", [["x"], ["x", "z"]])
def test_a_last_row_of_missing_values_keeps_its_place(scorer, names):
    score = scorer({"x": X, "z": Z, "y": Y}, f"--features {','.join(names)}")
    rows = score(lines_of(*([name, 1.3, "NA", 2.1, "NA"] for name in names)))
    assert [row["note"][:14] for row in rows] == ["", "no value for x"] * 2


def test_a_model_with_named_columns_asks_for_a_header(scorer):
    assert 'a header that names "x" and "z"' in scorer({"x": X, "z": Z, "y": Y})(lines_of(X, Z, Y))


def test_a_category_in_another_coding_is_refused_but_one_unseen_level_is_a_note(scorer):
    score = scorer({"x": X, "owns": np.where(Z > 0, "yes", "no"), "y": Y})
    assert 'trained on "no" and "yes"' in score("x,owns\n1,TRUE\n2,FALSE\n")
    assert [row["note"] for row in score("x,owns\n1,maybe\n")] == ["unseen category in owns"]


def test_values_far_outside_the_training_range_are_scored_with_a_note(scorer):
    rows = scorer({"x": X, "y": Y})({"x": [X.max() + 0.5, 40, -40]})
    assert all(row["predicted"] for row in rows)
    assert [row["note"] for row in rows] == ["", *["far outside the training range of x"] * 2]


def test_the_training_files_codes_and_replacements_hold_for_new_files(scorer):
    x = [-999, -999, "<0.1", *(X[3:] + 4).round(2)]
    score = scorer({"x": x, "z": Z, "y": Y}, "--replace '<0.1=0.05'")
    rows = score({"x": [-999, "<0.1", 0.05], "z": [0, 0, 0]})
    assert [row["note"] for row in rows] == ["no value for x", "", ""]
    assert probabilities(rows)[1] == probabilities(rows)[2]


def test_a_third_spelling_of_labels_kept_as_typed_is_unseen(scorer):
    score = scorer({"g": np.resize(["AA", "Aa", "aa"], 200), "y": Y}, "--labels-as-typed")
    assert [row["note"] for row in score({"g": ["Aa", "aA"]})] == ["", "unseen category in g"]


def test_a_test_row_with_an_unseen_level_gets_no_prediction_anywhere(tmp_path):
    ward = np.resize(["a", "b"], 200).astype(object)
    row = fit({"ward": ward, "y": Y}, max_steps=0).problem.table_rows[-1]
    ward[row] = "z"
    result = fit({"ward": ward, "x": X, "y": Y}, max_steps=50)
    save(result, tmp_path / "m.logreg")
    assert (
        result.evaluation.test.n_rows == reopen(tmp_path / "m.logreg").evaluation.test.n_rows == 39
    )
    assert main(["export", str(tmp_path / "m.logreg"), str(tmp_path / "p.csv")]) == 0
    exported = list(csv.DictReader((tmp_path / "p.csv").read_text(encoding="utf-8").splitlines()))[
        row
    ]
    assert (exported["predicted"], exported["note"]) == ("", "unseen category in ward")
