"""The formulas of --add, and the conditions of --where and --test-where."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logreg_core import InputError, Settings, fit, load
from logreg_core.data.features import renamed, with_added
from logreg_core.data.formula import COMPARISONS, FUNCTIONS, Formula, Label, Variable
from logreg_core.data.formula_parser import as_typed, parse_condition, parse_factors
from logreg_core.data.task import Task, rows_where
from logreg_core.project.setup import default_setup
from tests.examples import patients, write_csv

A, B, C = np.random.default_rng(0).uniform(1, 3, (3, 6))
TABLE = load(
    {
        **{"a": A, "b": B, "c": C},
        "gap": [1, np.nan, 3, np.nan, 5, 0],
        "city": ["New York", "York", None, "R&D (north)", 'the "hub"', "York"],
        "day": ["2023-12-31", "2024-01-01", "2024-01-31", "2024-02-01", "2024-12-31", "2025-01-01"],
        "y": [0, 1] * 3,
    }
)


def added(text, table=TABLE):
    return with_added(table, Task(len(table.columns) - 1, ()), text)[0].columns[-1]


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        ("a+b*c", "a + b * c", A + B * C),
        ("(a+b)*c", "(a + b) * c", (A + B) * C),
        ("a-b-c", "a - b - c", A - B - C),
        ("a-(b-c)", "a - (b - c)", A - (B - C)),
        ("a/b/c", "a / b / c", A / B / C),
        ("a/b*c", "a / b * c", A / B * C),
        ("a/(b*c)", "a / (b * c)", A / (B * C)),
        ("-a^2", "-a^2", -(A**2)),
        ("(-a)**2", "(-a)^2", A**2),
        ("a^b^c", "a^(b^c)", A**B**C),
        ("2^-a*b", "2^(-a) * b", 2**-A * B),
        ("a − -1.5e-1×b", "a - -0.15 * b", A + 0.15 * B),
        ("a:b", "a * b", A * B),
        ("LN(A+1)", "log(a + 1)", np.log(A + 1)),
        ("sqrt(abs(a-b))^3", "sqrt(abs(a - b))^3", np.abs(A - B) ** 1.5),
        ("exp(a)/log10(b)-log2(c)", None, np.exp(A) / np.log10(B) - np.log2(C)),
        ("a+1>b*1.5", "a + 1 > b * 1.5", A + 1 > B * 1.5),
        ("(a>2)*b", "(a > 2) * b", (A > 2) * B),
        ("a>2 or b>2 and c>2", None, (A > 2) | ((B > 2) & (C > 2))),
        ("not a>2 and b>2", None, (A <= 2) & (B > 2)),
        ("!(a>2 && b>2)", "not (a > 2 and b > 2)", ~((A > 2) & (B > 2))),
        ("a + 1700000000001", "a + 1700000000001", A + 1700000000001),
        ("log(gap)", None, [0, np.nan, np.log(3), np.nan, np.log(5), np.nan]),
        ("1^gap + a/gap", None, 1 + A / [1, np.nan, 3, np.nan, 5, np.nan]),
        ("gap > 2", None, [0, np.nan, 1, np.nan, 1, 0]),
        ("missing(gap)", None, [0, 1, 0, 1, 0, 0]),
        ("city = york", "city == York", [0, 1, np.nan, 0, 0, 1]),
    ],
)
def test_a_formula_follows_the_usual_precedence_and_keeps_missing_values(text, name, values):
    column = added(text)
    np.testing.assert_allclose(column.values, np.array(values, float), rtol=1e-14)
    assert name in (None, column.name)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("gap >= 1", [0, 2, 4]),
        ("gap != 1", [2, 4, 5]),
        ("not gap > 1", [0, 5]),
        ("gap > 4 or y == 1", [1, 3, 4, 5]),
        ("not (gap > 4 and y == 0)", [0, 1, 2, 3, 5]),
        ("gap in (1, 2+1) | missing(city)", [0, 2]),
        ("city == New York", [0]),
        ("city <> York and gap ≤ 5", [0, 4]),
        ("city in (R&D (north), new york)", [0, 3]),
        ('`city` == "the ""hub"""', [4]),
        ("'city' == “York”", [1, 5]),
        ("day >= 2024-02-01", [3, 4, 5]),
        ("day <= 2024-01", [0, 1, 2]),
    ],
)
def test_a_condition_holds_where_it_would_in_sql(text, rows):
    assert np.flatnonzero(rows_where(TABLE, parse_condition(TABLE, text))).tolist() == rows


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("petal length", "petal"),
        ("hours-per-week", "hours"),
        ("km/h", "weight (kg)"),
        ("1st", "x.1"),
        ("%fat", "#"),
        ("Größe", "o'clock"),
        ("log", "in"),
        ("not", "or"),
        ("-a", "a>1"),
        ("a", "a*"),
        ("n", "(n)"),
        ("a", "A"),
        ("2019", "2020"),
    ],
)
def test_the_formulas_of_version_0_1_work_with_any_names(first, second):
    table = load({first: A, second: B, "y": [0, 1] * 3})
    for sign, values in {"/": A / B, "*": A * B, "+": A + B, "-": A - B}.items():
        for space in ("", "  "):
            column = added(f"{first}{space}{sign}{space}{second}".replace(" ", "  "), table)
            assert column.name == f"{first} {sign} {second}"
            np.testing.assert_array_equal(column.values, values)
    for function in ("log", "ln"):
        column = added(f"{function}({first})", table)
        assert (column.name, column.values.tolist()) == (f"log({first})", np.log(A).tolist())


NAMES = ["a", "b", "a + b", "A", "not a", "in", "ln", "10", 'say "x"', "-a", "(b)", "a > 1", "é"]
LEVELS = ["x", "x or a", "1", "1 and b", 'it\'s "so"', "<=50K", "not"]
AWKWARD = load({**dict.fromkeys(NAMES, np.arange(7)), "kind": LEVELS})


def applied(operations, *operands):
    return st.builds(Formula, st.sampled_from(list(operations)), st.tuples(*operands))


VARIABLES = st.builds(Variable, st.integers(0, len(NAMES) - 1))
CONSTANTS = st.floats(allow_nan=False, allow_infinity=False).map(lambda each: each + 0.0)
NUMBERS = st.recursive(
    VARIABLES,
    lambda inner: (
        applied("+-*/^", inner, inner | CONSTANTS)
        | applied([*"+-*/^", *COMPARISONS], inner | CONSTANTS, inner)
        | applied(["negative", *FUNCTIONS], inner)
    ),
    max_leaves=4,
)
LABELS = st.sampled_from([Label(text, (n,)) for n, text in enumerate(AWKWARD.columns[-1].levels)])
CONDITIONS = st.recursive(
    applied(COMPARISONS, NUMBERS, NUMBERS | CONSTANTS)
    | applied(["==", "!="], st.just(Variable(len(NAMES))), LABELS)
    | applied(["missing"], NUMBERS),
    lambda inner: applied(["and", "or"], inner, inner) | applied(["not"], inner),
    max_leaves=3,
)


@settings(max_examples=200)
@given(CONDITIONS)
def test_any_condition_can_be_typed_again(condition):
    assert parse_condition(AWKWARD, as_typed(condition, AWKWARD)) == condition


def test_a_column_called_not_leaves_the_operator_usable():
    table = load({"not": A, "b": B, "y": [0, 1] * 3})
    assert added("not not > b", table).values.tolist() == (A <= B).tolist()


def test_the_longest_list_of_values_can_be_typed_again():
    def condition(length):
        return parse_condition(TABLE, f"gap in ({', '.join(map(str, range(length)))})")

    assert parse_condition(TABLE, as_typed(condition(100), TABLE)) == condition(100)
    with pytest.raises(InputError, match="The limit is"):
        condition(101)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"ab()+-*^<=!,'\" .1e", "city", "York", "in", "log", "not "])))
def test_any_text_gives_a_formula_or_a_message(parts):
    try:
        outcome = "formula" if parse_factors(TABLE, "".join(parts)) else "nothing"
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("formula", "Cannot make a feature of"))


@pytest.mark.parametrize("option", ["add", "where", "test_where"])
def test_text_is_never_run_as_code(tmp_path, option):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    for text in (code, f"age > {code}", f"age; {code}", f"ward == {code}", "age.__class__ > 1"):
        with pytest.raises(InputError, match="Cannot make"):
            fit(patients(), **{option: text})
    data = {code: patients()["dose"], **patients()}
    assert fit(data, max_steps=0, **{option: f"{code} > 4"}).terms[1] == code
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("add", "age +", "ends too soon"),
        ("add", "log(age", r'lacks a "\)"'),
        ("add", "age dose", 'goes wrong at "dose"'),
        ("add", "weight/2", 'no column "weight". The columns are "age"'),
        ("add", "sin(age)", 'functions are .*log.* not "sin"'),
        ("add", "age", "Write a formula"),
        ("add", "log(ward)", '"ward" is a category'),
        ("add", "ward*2", "not by a number"),
        ("add", "ward*ward", "different columns"),
        ("add", "age*0", "no information"),
        ("add", "age*y", '"y" is the class'),
        ("add", "(" * 500 + "age+1" + ")" * 500, "The limit is"),
        ("where", "age + 1", "needs a comparison"),
        ("where", "20 < age < 30", "two comparisons"),
        ("where", "age > 20 and 30", "whole comparisons"),
        ("where", "ward == d", 'no level "d", only "a", "b" and "c"'),
        ("where", "ward > a", "have an order"),
        ("where", "age > 200", "No row meets"),
        ("where", "y == 1", "Change the row filter"),
        ("test_where", "age > 200", "No row in use"),
        ("test_where", "age > 0", "Every row in use"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(option, text, cause):
    with pytest.raises(InputError, match=cause):
        fit(patients(), **{option: text})


def test_formulas_and_conditions_follow_a_new_name_and_a_new_kind():
    data = {"time": 1.7e12 + np.arange(400), "grade": np.arange(400) % 3, **patients()}
    setup = default_setup(load(data), Settings()).with_added("grade*dose")
    setup = setup.with_conditions(where="time > 1700000000123 and grade != 1")
    setup = setup.with_name(1, "grade (0-2)").with_columns({"kinds": {2: "category"}})
    problem = setup.analysis().problem
    assert problem.term_names[-1] == "grade (0-2) = 2 × dose"
    assert problem.table_rows.tolist() == [n for n in range(124, 400) if n % 3 != 1]


def test_a_number_column_with_a_stray_word_keeps_its_new_name_as_a_category(tmp_path):
    columns = {"rooms": ["many", *np.arange(99) % 4], "y": np.arange(100) % 2}
    table = renamed(load(write_csv(tmp_path / "t.csv", columns)), 0, "size")
    column = table.columns[0].as_category
    assert (column.name, column.original_name, column.levels[-1]) == ("size", "rooms", "many")
