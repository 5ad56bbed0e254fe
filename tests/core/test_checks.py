"""The question being asked of a table: its class column, its levels and the data checks."""

import json
import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm

from logreg_core import InputError, fit, load, reopen, save
from logreg_core.cli.main import main
from tests.examples import samples_folder, write_csv

TRAPS = Path(__file__).parent.parent / "traps"
ROWS = 120
RANDOM = np.random.default_rng(0)
AGE = RANDOM.integers(20, 80, ROWS)
DOSE = RANDOM.normal(5, 2, ROWS).round(2)
SICK, SMOKES = RANDOM.integers(0, 2, (2, ROWS))
WARD = RANDOM.choice(["north", "south", "east"], ROWS)
RATING = RANDOM.integers(1, 6, ROWS)


@pytest.fixture
def file(tmp_path):
    def file(columns, header=True):
        path = write_csv(tmp_path / "t.csv", columns)
        if not header:
            path.write_text(path.read_text(encoding="utf-8").split("\n", 1)[1], encoding="utf-8")
        return path

    return file


@pytest.fixture
def logreg(capsys):
    """Run a command for its JSON, or for its message where it refuses."""

    def logreg(command, path, options=""):
        solving = ["--exact", "--test-share", "0"] if command == "fit" else []
        code = main([command, str(path), "--json", *solving, *shlex.split(options)])
        out, err = capsys.readouterr()
        assert code in (0, 2)
        return err if code else json.loads(out)

    return logreg


def coefficients(report):
    return dict(zip(report["terms"], report["models"][0]["coefficients"], strict=True))


def checks(report):
    return {check["kind"]: check for check in report["checks"]}


def remedy(check):
    """The first command-line option that a check's message offers."""
    return re.search(r"Use (--.*?) to ", check["message"])[1]


def target_of(path):
    table = load(path)
    return None if table.target is None else table.columns[table.target].name


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"age": AGE, "sick": np.where(SICK, "yes", "no"), "dose": DOSE}, "sick"),
        ({"age": AGE, "river": SICK, "price": DOSE}, None),
        ({"cylinders": RATING + 2, "age": AGE, "mpg": DOSE}, None),
        ({"sick": SICK, "rating": RATING, "dose": DOSE}, "sick"),
        ({"sex": SMOKES, "dose": DOSE, "ward": WARD}, "ward"),
        ({"dose": DOSE, "ward": WARD, "sick": SICK}, "sick"),
        ({"dose": DOSE, "Label": WARD, "smokes": SMOKES}, "Label"),
        ({"default": SMOKES, "dose": DOSE, "y": SICK}, "y"),
        ({"smokes": SMOKES, "dose": DOSE, "is_fraud": SICK}, "is_fraud"),
        ({"x": DOSE, "y": RATING, "class": WARD}, "class"),
        ({"smokes": SMOKES, "dose": DOSE, "sick": SICK}, None),
        ({"sick": SICK, "dose": DOSE, "rating": RATING}, None),
        ({"dose": DOSE, "default": SMOKES, "deposit": SICK}, None),
        ({"class": WARD, "dose": DOSE, "survived": SICK}, None),
        ({"sick": SICK, "dose": DOSE, "marital status": SMOKES}, None),
        ({"sex": SMOKES, "dose": DOSE, "rings": AGE}, None),
        ({"age": AGE, "dose": DOSE}, None),
        ({"dose": DOSE, "status": RATING % 3, "sex": SMOKES, "ulcer": SICK}, None),
        ({"rating": RATING, "children": AGE % 4, "dose": DOSE}, None),
        ({"case": np.where(SMOKES, "Train", "Test"), "class": WARD, "dose": DOSE}, "class"),
    ],
)
def test_the_class_column_is_guessed_only_on_clear_evidence(file, columns, target):
    assert target_of(file(columns)) == target


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ([DOSE, SMOKES, SICK], "column 3"),
        ([WARD, AGE, DOSE], "column 1"),
        ([WARD, DOSE, SICK], None),
        ([RATING + 2, AGE, DOSE], None),
        ([DOSE, SICK, np.where(SMOKES, "train", "test")], None),
    ],
)
def test_with_no_header_the_class_is_last_or_first_but_not_either(file, columns, target):
    assert target_of(file(dict(enumerate(columns)), header=False)) == target


@pytest.mark.parametrize("header", [True, False])
def test_a_nearly_blank_pixel_is_never_taken_for_the_class(file, header):
    ink = {f"p{n}": RANDOM.integers(0, 256, 300) for n in range(5)}
    corner = np.where(np.arange(300) < 3, 254, 0)
    path = file({"digit": np.arange(300) % 10, **ink, "corner": corner}, header)
    assert target_of(path) == ("digit" if header else None)


def test_a_refusal_names_the_candidates_with_their_counts_and_options(file, logreg):
    path = file({"smokes now": SMOKES, "dose": DOSE, "sick": SICK})
    message = logreg("fit", path)
    assert (
        f'--target sick to predict "sick" (0 in {ROWS - sum(SICK)} rows, 1 in {sum(SICK)})'
        in message
    )
    assert message.index("--target sick") < message.replace('"', "'").index("--target 'smokes now'")
    with pytest.raises(InputError, match="--target sick") as refusal:
        fit(path)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    assert checks(logreg("inspect", path))["class_column"]["columns"] == ["sick", "smokes now"]
    for answer in ("--target sick", "--features 1,2", "--ignore 1"):
        assert logreg("fit", path, answer)["target"] == "sick"


def test_a_refusal_names_the_less_likely_candidates_too(file, logreg):
    columns = {f"q{letter}": RANDOM.integers(0, 2, ROWS) for letter in "abcdefghijkl"}
    message = logreg("fit", file(columns))
    assert all(f'"{name}"' in message for name in columns)


def test_each_public_table_gets_its_usual_class_column_or_a_question(logreg):
    folder = samples_folder() / "outcomes"
    tables = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    unasked = 0
    for expected in tables:
        report = logreg("fit", folder / expected["file"], "--missing fill --l2 1")
        if "count" in expected or "trials" in expected:
            assert report["target"] == (expected["target"] or expected["successes"])
            assert checks(report)["counts"]["columns"][-1] in expected.values()
        elif isinstance(report, str):
            assert f"--target {expected['target']} " in report
        else:
            assert report["target"] == expected["target"]
            unasked += 1
    assert unasked >= len(tables) / 2


@pytest.mark.parametrize(
    "levels",
    [
        ("class_0", "class_1", "class_10"),
        ("0_placebo", "1_indomethacin"),
        ("<18", "18-39", "40-64", "65+"),
        ("0.25mg", "0.5mg", "10mg"),
        ("<=50K", ">50K"),
        ("low", "medium", "high", "unknown"),
        ("Very_Low", "Low", "High", "Very_High"),
        ("none", "mild", "moderate", "severe"),
        ("small", "medium", "large"),
        ("nein", "ja", "weiß nicht"),
        ("DSL", "Fiber", "No"),
        ("placebo", "aspirin", "warfarin"),
        ("normal", "abnormal"),
        ("not admitted", "admitted"),
        ("did not survive", "survived"),
        ("unpaid", "paid"),
        ("non-smoker", "smoker"),
        ("2 = no", "1 = yes"),
        ("control", "AD"),
        ("legit", "fraud"),
        ("nej", "ja"),
        ("n", "j"),
        ("-", "+"),
        ("нет", "да"),
        ("未通過", "通過"),
        ("başarısız", "başarılı"),
        ("female", "male"),
        ("died", "survived"),
        ("inactive", "active"),
        ("indoor", "outdoor"),
    ],
)
def test_levels_run_in_natural_order_from_the_non_event(file, levels):
    path = file({"x": DOSE, "group": np.resize(levels[::-1], ROWS)})
    assert load(path).columns[1].levels == levels
    assert load(path, labels_as_typed=True).columns[1].levels == levels
    assert fit({"x": DOSE, "group": np.resize(levels, ROWS)}, max_steps=0).classes == levels


def test_the_label_that_the_column_is_named_after_is_the_event():
    result = fit({"x": DOSE, "Admit": np.where(SICK, "Admitted", "Rejected")}, max_steps=0)
    assert result.models[0].positive == "Admitted"


def test_labels_with_zeros_have_the_lowest_as_their_reference(logreg):
    report = logreg("fit", TRAPS / "zero-labels.csv")
    assert report["models"][0]["positive"] == "class_1"
    months = [f"month = M{n:02}" for n in range(2, 13)]
    assert report["terms"][2:] == ["age = 18-39", "age = 40-64", *months]


@pytest.mark.parametrize(
    ("name", "event"),
    [("case-control", "case"), ("ja-nein", "ja"), ("default-nodefault", "Default")],
)
def test_the_event_is_the_positive_class(logreg, name, event):
    report = logreg("fit", TRAPS / f"{name}.csv")
    assert report["models"][0]["positive"] == event
    assert np.exp(coefficients(report)["age"]) == pytest.approx(1.057, abs=5e-4)


def test_the_reference_is_the_lowest_level_until_another_is_named(logreg):
    path = TRAPS / "reference-level.csv"
    low = coefficients(logreg("fit", path))
    assert list(low)[3:] == ["exposure = medium", "exposure = high"]
    high = coefficients(logreg("fit", path, "--reference exposure=High"))
    assert list(high)[3:] == ["exposure = low", "exposure = medium"]
    assert high["exposure = low"] == pytest.approx(-low["exposure = high"])
    assert fit(path, reference={"exposure": "high"}, max_steps=0).terms == tuple(high)
    for wrong, cause in {
        "exposure=none": 'no level "none"',
        "age=50": "--categorical",
        "outcome=no": "--positive",
        "exposure": "a column and its level",
    }.items():
        assert cause in logreg("fit", path, f"--reference {wrong}")


def test_a_changed_reference_gives_the_published_birth_weight_coefficients(logreg):
    options = "--target low --features age,lwt,race,smoke,ht,ui --categorical race"
    path = samples_folder() / "outcomes" / "MASS_birthwt.csv"
    found = coefficients(logreg("fit", path, f"{options} --reference race=3"))
    assert (found["race = 1"], found["race = 2"]) == pytest.approx((-0.901880, 0.378761), abs=1e-6)


@pytest.mark.parametrize("options", ["", "--features 1", "--target 3"])
@pytest.mark.parametrize(
    ("name", "column"), [("frequency-counts", "count"), ("successes-trials", "trials")]
)
def test_unmistakable_counts_are_used_with_a_note_and_a_way_back(logreg, name, column, options):
    path = TRAPS / f"{name}.csv"
    report = logreg("fit", path, options)
    assert (report["cases"], report["terms"][0], len(report["terms"])) == (600, "intercept", 2)
    assert report["models"][0]["coefficients"][1] == pytest.approx(0.3152, abs=5e-5)
    check = checks(report)["counts"]
    assert column in check["columns"]
    assert check == checks(logreg("inspect", path))["counts"]
    one_case_each = logreg("fit", path, f"{remedy(check)} --target 1 --cut 7 --l2 1")
    assert one_case_each["cases"] == report["rows"]
    assert column in one_case_each["terms"]


CELLS = {"ward": np.repeat(["a", "b", "c", "d"], 4), "drug": list("ppqq") * 4, "y": [0, 1] * 8}
GROUPS = {"drug": CELLS["drug"], "dose": DOSE[:16]}
KILLED = np.array([0, 1, 3, 2, 5, 9, 8, 12, 11, 15, 14, 18, 17, 19, 20, 20])


@pytest.mark.parametrize(
    ("columns", "cases"),
    [
        ({name: cells[:13] for name, cells in {**CELLS, "Freq": AGE}.items()}, AGE[:13].sum()),
        ({**CELLS, "n": AGE[:16]}, AGE[:16].sum()),
        ({**GROUPS, "ncases": RATING[:16], "ncontrols": AGE[:16]}, (RATING + AGE)[:16].sum()),
        ({**GROUPS, "killed": RATING[:16], "n": [20] * 16}, 320),
        ({**GROUPS, "r": KILLED, "n": [20] * 16}, 320),
    ],
)
def test_other_layouts_of_counts_are_used(file, logreg, columns, cases):
    assert logreg("fit", file(columns))["cases"] == cases


@pytest.mark.parametrize(
    "columns",
    [
        {**CELLS, "Anzahl": AGE[:16]},
        {**CELLS, "ward": np.repeat(["a", "b", "c", "Total"], 4), "count": AGE[:16]},
        {"count": AGE[:16], "row": [1, 2, 3, 4] * 4, "col": np.repeat([1, 2, 3, 4], 4)},
        {"dose": DOSE[:16], "month": 1 + AGE[:16] % 12, "count": 1000 + AGE[:16]},
        {"dose": DOSE[:16], "game": range(1, 17), "attempts": [*AGE[:15], 16]},
        {"dose": DOSE[:16], "mating": KILLED, "total": KILLED * (1 + np.arange(16) % 3)},
        {"dose": DOSE[:16], "AgreePct": AGE[:16], "DisagreePct": 90 - AGE[:16]},
        {**GROUPS, "population": 900 + AGE[:16], "paralytic": KILLED, "nonparalytic": AGE[:16]},
        {"sick.m": KILLED, "not sick.m": AGE[:16], "sick.f": RATING[:16], "not sick.f": AGE[-16:]},
    ],
)
def test_doubtful_counts_are_asked_about(file, logreg, columns):
    assert re.search(r"may be (a count of cases|counts of successes)", logreg("fit", file(columns)))


@pytest.mark.parametrize(
    "columns",
    [
        {**CELLS, "n": AGE[:16], "restated": (100 * AGE[:16] / AGE[:16].sum()).round(2)},
        {**GROUPS, "killed": KILLED, "n": [21] * 16, "restated": (KILLED / 21).round(2)},
        {**GROUPS, "killed": KILLED, "n": [21] * 16, "restated": (100 * KILLED / 21).round()},
        {**GROUPS, "restated": 21 - KILLED, "killed": KILLED, "n": [21] * 16},
        {**GROUPS, "yes": KILLED, "no": AGE[:16], "restated": KILLED + AGE[:16]},
    ],
)
def test_a_column_that_is_computed_from_the_counts_is_no_feature(file, logreg, columns):
    name = "percent" if "y" in columns else "other"
    path = file({name if each == "restated" else each: cells for each, cells in columns.items()})
    report = logreg("fit", path)
    assert name not in report["terms"]
    assert f'Left out column "{name}": it is computed from the counts.' in report["notes"]
    assert name in logreg("fit", path, f"--keep {name} --l2 1")["terms"]


@pytest.mark.parametrize(
    ("counts", "said", "cases"),
    [
        (
            {"applied": AGE[:16] + 99, "let in": AGE[16:32]},
            '"let in" and "applied" .* trials',
            (AGE[:16] + 99).sum(),
        ),
        ({"red": AGE[:16], "grey": AGE[16:32]}, '"red" and "grey" .* failures', AGE[:32].sum()),
        ({"deaths": AGE[:16] % 20, "N": [20] * 16}, '"deaths" and "N" .* trials', 320),
        (
            {"ncases": RATING[:16], "ncontrols": AGE[:16]},
            '"ncases" and "ncontrols" .* failures',
            (RATING + AGE)[:16].sum(),
        ),
    ],
)
def test_two_counts_beside_crossed_factors_stop_the_fit_of_another_class(
    file, logreg, counts, said, cases
):
    path = file({**CELLS, **counts})
    for options in ("", "--target drug"):
        assert re.search(said, logreg("fit", path, options))
    message = checks(logreg("inspect", path))["counts"]["message"]
    use, keep = re.findall(r"(?:Use|or) (--.*?) to ", message)
    assert logreg("fit", path, use)["cases"] == cases
    assert logreg("fit", path, f"{keep} --target y --l2 1")["cases"] == 16


def test_the_trials_as_the_class_are_not_swapped_for_the_successes_unasked(logreg, file):
    path = file({**GROUPS, "ncases": RATING[:16], "ncontrols": RATING[16:32]})
    assert "may be counts" in logreg("fit", path, "--target ncontrols")


@pytest.mark.parametrize("classes", [2, 3])
def test_the_class_of_a_full_factorial_table_is_no_count(file, logreg, classes):
    path = file({**dict(zip("abc", CELLS.values(), strict=True)), "class": AGE[:16] % classes})
    assert logreg("fit", path, "--l2 1")["target"] == "class"


def test_columns_that_are_left_out_do_not_hide_a_frequency_column(file, logreg):
    constants = {f"note {letter}": ["same"] * 16 for letter in "abcdefghij"}
    report = logreg("fit", file({**constants, **CELLS, "Freq": AGE[:16]}))
    assert report["cases"] == AGE[:16].sum()


def test_a_count_can_be_chosen_as_the_class(file, logreg):
    assert logreg("fit", file({**CELLS, "n": RATING[:16]}), "--target n --l2 1")["target"] == "n"


def test_a_count_that_is_a_feature_is_one(file, logreg):
    assert "count" in logreg("fit", file({"dose": DOSE, "count": RATING, "y": SICK}))["terms"]
    assert "n" in logreg("fit", file({**CELLS, "n": AGE[:16]}), "--keep n --l2 1")["terms"]
    assert "n" not in fit({"n": AGE[:16], **CELLS}, max_steps=0).terms
    assert fit({"n": AGE[:16], **CELLS}, features=["n"], max_steps=0).terms[1:] == ("n",)


@pytest.mark.parametrize(("name", "code"), [("9999", 9999), ("minus99", -99)])
def test_a_run_of_nines_is_missing_and_can_be_kept(logreg, name, code):
    path = TRAPS / f"missing-{name}.csv"
    report = logreg("fit", path)
    assert report["rows_used"] == 114
    assert coefficients(report)["age"] == pytest.approx(0.0570, abs=5e-5)
    check = checks(report)["missing_code"]
    assert check["columns"] == ["age"]
    assert f"{code} in 6 rows" in check["message"]
    assert logreg("fit", path, remedy(check))["rows_used"] == 120
    assert logreg("fit", path, f"--missing-codes {code},-7")["rows_used"] == 114
    assert logreg("fit", path, "--missing-codes 7777")["rows_used"] == 120
    for data in (path, load(path)):
        assert len(fit(data, missing_codes="none", max_steps=0).problem.table_rows) == 120


@pytest.mark.parametrize(
    ("values", "extra", "missing"),
    [
        (AGE, [999, 999, -99], 3),
        (AGE * 1000, [-999], 1),
        (DOSE - 5, [-99.9, 999.9], 2),
        (RATING, [97, 98, 99, 99], 4),
        (AGE * 2 - 20, [99, 99, 9999], 1),
        (AGE, [99, 99], 0),
        (AGE * 500 - 10_000 + 11_310 * (AGE > 75), [99_999] * 3, 0),
        (np.resize([9, 19, 29], ROWS), [99] * 9, 0),
        (RATING[:20], [99] * 25, 0),
        (AGE, [1000], 0),
    ],
)
def test_only_nines_far_outside_the_other_values_are_codes(file, values, extra, missing):
    x = [*values, *extra]
    columns = {"x": x, "y": np.arange(len(x)) % 2}
    assert load(file(columns)).columns[0].n_missing == missing
    assert len(fit(columns, max_steps=0).problem.table_rows) == len(x) - missing


@pytest.mark.parametrize(
    ("values", "extra", "is_suspect"),
    [
        (SMOKES, [666] * 2, True),
        (AGE, [999_999.375] * 3, True),
        (AGE, [100_000], False),
        (AGE, [150] * 3, False),
        (SMOKES, [-1] * 9, False),
    ],
)
def test_any_repeated_value_far_from_the_rest_gets_a_warning(values, extra, is_suspect):
    x = [*values, *extra]
    result = fit({"x": x, "y": np.arange(len(x)) % 2}, max_steps=0)
    assert len(result.problem.table_rows) == len(x)
    assert ("extreme_value" in [check.kind for check in result.checks]) == is_suspect


def test_a_code_in_the_class_column_or_among_words_is_missing(file):
    table = load(file({"ward": ["-999", *WARD[1:]], "y": [*SICK[:-5], *[99] * 5]}))
    assert table.columns[0].levels == ("east", "north", "south")
    assert [table.columns[0].text_of(v) for v in table.columns[0].values] == ["", *WARD[1:]]
    assert fit(table, max_steps=0).classes == ("0", "1")


def test_the_top_coded_capital_gain_of_the_census_stays():
    assert load(samples_folder() / "real" / "adult.data").columns[10].n_missing == 0


@pytest.mark.parametrize(
    ("labels", "stray"), [(SICK, "see note"), (SICK, "11"), (np.where(SICK, "yes", "no"), "yse")]
)
def test_a_stray_label_is_not_a_third_class(file, logreg, labels, stray):
    path = file({"dose": DOSE, "y": [stray, *labels[1:]]})
    report = logreg("fit", path)
    expected = sm.Logit(SICK[1:], sm.add_constant(DOSE[1:])).fit(disp=0).params
    (model,) = report["models"]
    assert model["coefficients"] == pytest.approx(expected)
    assert len(logreg("fit", path, remedy(checks(report)["stray_label"]))["models"]) == 3


def test_a_class_that_the_row_filter_removes_is_no_stray_label():
    result = fit("iris", where="species != setosa", max_steps=0)
    assert (result.classes, result.checks) == (("versicolor", "virginica"), ())


def test_the_challenger_file_gives_the_published_fit_with_no_options(logreg):
    (model,) = logreg("fit", samples_folder() / "real" / "challenger_data.csv")["models"]
    assert model["coefficients"] == pytest.approx([15.042902, -0.232163], abs=1e-6)


def test_a_leak_is_named_and_leaving_it_out_comes_before_any_penalty(logreg, capsys):
    check = checks(logreg("fit", TRAPS / "leak.csv"))["leak"]
    assert check["columns"] == ["refund"]
    assert logreg("fit", TRAPS / "leak.csv", remedy(check))["terms"] == ["intercept", "age", "dose"]
    main(["fit", str(TRAPS / "leak.csv")])
    text = capsys.readouterr().out
    assert text.index("--ignore refund") < text.index("penalty")


@pytest.mark.parametrize(
    ("column", "is_leak"),
    [
        (np.where(SICK, "treated", np.where(SMOKES, "sent home", "no show")), True),
        (np.where(SICK | (np.arange(ROWS) < 4), DOSE + 20, DOSE), True),
        (np.where(SICK, DOSE, np.nan), True),
        (DOSE + 3 * SICK, False),
        ([f"room {n // 2 + n % 2 * 100 * (n < 100)}" for n in range(ROWS)], False),
    ],
)
def test_a_column_is_a_leak_where_it_all_but_determines_the_class(column, is_leak):
    result = fit({"age": AGE, "later": column, "y": SICK}, missing="fill", max_steps=0)
    leaks = [check.columns for check in result.checks if check.kind == "leak"]
    assert leaks == ([("later",)] if is_leak else [])


def test_a_recoding_of_the_class_is_named_without_the_real_features():
    table = {column.name: column.values for column in load("iris").columns}
    result = fit({"code": table["species"] + 1, **table}, max_steps=0)
    assert [check.columns for check in result.checks if check.kind == "leak"] == [("code",)]


def test_a_reference_level_with_one_row_gets_a_warning_and_a_better_one(file, logreg):
    path = file({"ward": ["annex", *WARD[1:]], "dose": DOSE, "y": SICK})
    report = logreg("fit", path, remedy(checks(logreg("fit", path))["rare_reference"]))
    assert (report["checks"], report["models"][0]["unbounded_terms"]) == ([], ["ward = annex"])


def test_the_types_and_flags_of_an_orange_file_are_no_rows(tmp_path):
    rows = "".join(
        f"{ward}\t{smokes}\t{sick}\n" for ward, smokes, sick in zip(WARD, SMOKES, SICK, strict=True)
    )
    (tmp_path / "t.tab").write_text(
        f"ward\tsmokes\ty\nd\t0 1\tdiscrete\n\t\tclass\n{rows}", encoding="utf-8"
    )
    table = load(tmp_path / "t.tab")
    assert (table.n_rows, table.columns[0].levels) == (ROWS, ("east", "north", "south"))


def test_the_leak_wording_is_true_of_iris(logreg):
    message = checks(logreg("inspect", "iris"))["leak"]["message"]
    assert message.startswith('"petal length" alone separates setosa from the other classes in all')


@pytest.mark.parametrize(
    ("name", "target", "leak"),
    [("MASS_birthwt", "low", "bwt"), ("ISLR_Smarket", "Direction", "Today")],
)
def test_the_leaks_of_public_tables_are_named(logreg, name, target, leak):
    report = logreg("fit", samples_folder() / "outcomes" / f"{name}.csv", f"--target {target}")
    assert checks(report)["leak"]["columns"] == [leak]
    assert "rownames" not in report["terms"]


def test_repeated_rows_are_counted_and_one_of_each_can_be_kept(logreg):
    check = checks(logreg("fit", TRAPS / "duplicates.csv"))["repeated_rows"]
    assert "160 of 200 rows are repeats" in check["message"]
    assert logreg("fit", TRAPS / "duplicates.csv", remedy(check))["rows_used"] == 40
    problem = fit(TRAPS / "duplicates.csv", drop_repeats=True, max_steps=0).problem
    assert (
        len(set(zip(*map(problem.values, range(20)), strict=True))) == len(problem.table_rows) == 40
    )


@pytest.mark.parametrize(("name", "is_reported"), [("senator", False), ("id", True)])
def test_equal_rows_with_different_names_are_no_copies(file, logreg, name, is_reported):
    twice = {"age": AGE, "dose": DOSE, "mass": DOSE[::-1], "y": SICK}
    columns = {name: [f"p{n}" for n in range(2 * ROWS)]}
    columns |= {each: np.tile(values, 2) for each, values in twice.items()}
    assert ("repeated_rows" in checks(logreg("inspect", file(columns)))) == is_reported


def test_rows_that_repeat_by_nature_are_not_reported():
    result = fit({"ward": WARD, "smokes": SMOKES, "rating": RATING, "y": SICK}, max_steps=0)
    assert [check.kind for check in result.checks] == ["few_values"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("rownames", RANDOM.permutation(900)[:ROWS]),
        ("row.names", [f"{n // 2}.{n % 2}" for n in range(ROWS)]),
        ("Unnamed: 0", RANDOM.permutation(9000)[:ROWS]),
        ("sample", RANDOM.permutation(9000)[:ROWS]),
        ("Sample Number", np.arange(ROWS) % 50),
        ("employee number", RANDOM.permutation(400)[:ROWS]),
        ("Proband", RANDOM.permutation(200)[:ROWS]),
        ("individual", np.arange(ROWS) // 4),
        ("index", np.arange(ROWS) % 30),
        ("provnum", 30_000 + AGE),
        ("pidnum", 10_000 + RANDOM.permutation(900_000)[:ROWS]),
        ("obs", ["", *RANDOM.permutation(900)[: ROWS - 1]]),
    ],
)
def test_row_and_sample_numbers_are_no_features_in_any_order(file, name, values):
    assert fit(file({name: values, "dose": DOSE, "y": SICK}), max_steps=0).terms[1:] == ("dose",)


@pytest.mark.parametrize(
    ("name", "values"),
    [("income", RANDOM.permutation(90_000)[:ROWS]), ("copy number", AGE), ("sample size", AGE)],
)
def test_whole_measurements_stay_features(file, name, values):
    assert name in fit(file({name: values, "dose": DOSE, "y": SICK}), max_steps=0).terms


@pytest.mark.parametrize(("name", "is_feature"), [("seqn", False), ("day", True)])
def test_serial_numbers_after_the_row_names_are_no_features(file, name, is_feature):
    serial = np.sort(RANDOM.permutation(200)[:ROWS])
    path = file({"rownames": range(ROWS), name: serial, "dose": DOSE, "y": SICK})
    assert (name in fit(path, max_steps=0).terms) == is_feature


def test_codes_with_leading_zeros_are_a_category(logreg, file):
    report = logreg("fit", TRAPS / "leading-zeros-clinic.csv")
    assert len([term for term in report["terms"] if term.startswith("clinic = 0")]) == 2
    again = logreg("fit", TRAPS / "leading-zeros-clinic.csv", remedy(checks(report)["codes"]))
    assert "clinic" in again["terms"]
    far_down = load(file({"site": ["310"] * 110 + ["047"] * 10, "year": 1950 + AGE, "y": SICK}))
    assert far_down.columns[0].levels == ("047", "310")
    assert far_down.columns[1].mean == pytest.approx(1950 + AGE.mean())
    assert load(file({"age": ["07", *AGE[1:] + 50], "y": SICK})).columns[0].kind == "number"


def test_a_category_is_suggested_for_a_few_whole_values(logreg, file):
    path = file({"age": AGE, "rank": RATING, "y": SICK})
    check = checks(logreg("fit", path))["few_values"]
    assert check["columns"] == ["rank"]
    report = logreg("fit", path, remedy(check))
    assert (report["checks"], report["terms"][-1]) == ([], "rank = 5")


def test_na_among_labels_is_stated_and_can_be_kept(logreg):
    check = checks(logreg("fit", TRAPS / "region-NA.csv"))["na_label"]
    assert '"NA" in 36 rows' in check["message"]
    report = logreg("fit", TRAPS / "region-NA.csv", remedy(check))
    assert (report["rows_used"], report["terms"][-1]) == (120, "region = NA")


def test_na_is_no_label_in_a_file_that_writes_it_among_numbers(logreg, file):
    path = file({"dose": ["NA", *DOSE[1:]], "ward": ["NA", *WARD[1:]], "y": SICK})
    assert logreg("inspect", path)["checks"] == []


def test_values_below_a_limit_are_stated_and_a_number_can_take_their_place(logreg, file):
    check = checks(logreg("fit", TRAPS / "below-limit.csv"))["censored_values"]
    assert '"<2.5" in 25 rows. These are its lowest values' in check["message"]
    assert logreg("fit", TRAPS / "below-limit.csv", remedy(check))["rows_used"] == 120

    path = file({"dose": [each if each > 5.5 else "< 5.5" for each in DOSE], "y": SICK})
    table = load(path, replace={"< 5.5": 2.75})
    np.testing.assert_array_equal(table.columns[0].values, np.where(DOSE > 5.5, DOSE, 2.75))


@pytest.mark.parametrize("name", ["below-limit", "region-NA", "missing-9999", "leak"])
def test_a_saved_experiment_keeps_its_checks(tmp_path, name):
    result = fit(TRAPS / f"{name}.csv", max_steps=0)
    save(result, tmp_path / "saved.logreg")
    assert reopen(tmp_path / "saved.logreg").checks == result.checks != ()


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("age/2", AGE / 2),
        ("1 / age", 1 / AGE),
        ("age*-0.5", AGE * -0.5),
        ("age-1e1", AGE - 10),
        ("age/10", AGE / 10),
        ('age/"10"', AGE / (DOSE + 9)),
    ],
)
def test_in_a_formula_a_number_is_a_number(formula, values):
    data = {"age": AGE, "dose": DOSE, "10": DOSE + 9, "y": SICK}
    result = fit(data, features=["dose"], add=[formula], exact=True, test_share=0)
    expected = sm.Logit(SICK, sm.add_constant(np.column_stack((DOSE, values)))).fit(disp=0)
    assert result.models[0].coefficients == pytest.approx(expected.params, rel=1e-5)


@pytest.mark.parametrize("formula", ["1/2", "log(1)", 'age/"2"'])
def test_a_formula_never_takes_a_column_by_position(formula):
    with pytest.raises(InputError, match=r'names no column|no column "2"'):
        fit({"age": AGE, "dose": DOSE, "y": SICK}, add=[formula])
