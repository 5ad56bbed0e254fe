"""Numbers, labels and missing values."""

import pytest

from logreg_core import InputError
from tests.examples import cells_of


def column(read, cells, separator=";", **overrides):
    rows = [f'"{cell}"{separator}{"ab"[n % 2]}\n' for n, cell in enumerate(cells)]
    table = read(f"x{separator}y\n" + "".join(rows), **overrides)
    return cells_of(table)["x"], table


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0,435", "1,250", "12"], [0.435, 1.25, 12]),
        (["1,533", "2,761"], [1.533, 2.761]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1,234,567", "12,34,567", "1,000"], [1234567, 1234567, 1000]),
        (["1 234,5", "1\u00a0000", "2'500"], [1234.5, 1000, 2500]),
        (["49%", "5.5 %", "-1%"], [49, 5.5, -1]),
        (["50%", "0.25", "10%"], [0.5, 0.25, 0.1]),
        (["$1,200.50", "-$3", "($4.00)", "$ 5"], [1200.5, -3, -4, 5]),
        (["12,50 €", "1.000,00 €"], [12.5, 1000]),
        (["−2", "+3", "4-", ".5", "1E3", "１２"], [-2, 3, -4, 0.5, 1000, 12]),
        (["1,5", "2.5", "3"], [1.5, 2.5, 3]),
        (["5.1 cm", "4 cm"], [5.1, 4]),
    ],
)
def test_numbers_are_read_however_they_are_dressed(read, cells, numbers):
    assert column(read, cells)[0] == numbers


def test_other_columns_settle_a_mark_that_could_be_either(read):
    assert cells_of(read("a;b;y\n1.200;0,5;u\n3.400;1,5;v\n"))["a"] == [1200, 3400]
    assert cells_of(read("a\tb\ty\n1,200\t0.5\tu\n3,400\t1.5\tv\n"))["a"] == [1200, 3400]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1,234", "2,500"], "\t"), (["1.234", "950"], ";"), (["1,234", "1,5", "2.5"], ";")],
)
def test_a_mark_that_nothing_settles_is_asked_about(read, cells, separator):
    with pytest.raises(InputError, match=r"on line 2 could mean 1234 or 1\.234"):
        column(read, cells, separator)
    thousands = "." if "," in cells[0] else ","
    assert column(read, cells, separator, decimal=thousands)[0][0] == 1234


@pytest.mark.parametrize(
    "gap", ["", " ", "NA", "n/a", "?", "NaN", "#DIV/0!", "#N/A", "Err:502", "None", "-"]
)
def test_a_missing_number(read, gap):
    values, table = column(read, ["1.5", gap, "2.5", "4"])
    assert (values, table.notes) == ([1.5, None, 2.5, 4], ())


@pytest.mark.parametrize("word", ["pending", "inf", "1e999", "1,2,3"])
def test_a_stray_word_is_reported_with_its_row_and_the_column_stays_numbers(read, word):
    values, table = column(read, ["1.5", "2.5", word, "4", "5"])
    assert values == [1.5, 2.5, None, 4, 5]
    assert "in row 3 (line 4)" in table.notes[0]


def test_a_word_that_keeps_coming_among_few_numbers_is_a_level(read):
    assert column(read, ["0", "1", "2", "3+"] * 6)[1].columns[0].levels == ("0", "1", "2", "3+")


def test_spellings_of_one_label_are_one_class(read):
    values, table = column(read, ["café", "Café ", "cafe\u0301", "café", "1", "1.0", "1", "tea"])
    assert values == ["café"] * 4 + ["1"] * 3 + ["tea"]
    assert "joined 3 other spellings" in table.notes[0]


def test_round_figures_with_a_point_are_not_taken_for_fractions(read):
    for separator in ";\t":
        with pytest.raises(InputError, match="could mean 32500"):
            column(read, ["32.500 €", "28.000 €", "61.200 €"], separator)


def test_labels_can_be_kept_as_typed(read):
    cells = ["AA", "Aa", "aa", "NA"] * 2
    assert column(read, cells, labels_as_typed=True)[0] == cells


def test_none_and_a_dash_among_words_are_labels(read):
    assert column(read, ["None", "mild", "-", "NA", "mild"])[0] == [
        "None",
        "mild",
        "-",
        None,
        "mild",
    ]


def test_levels_sort_as_people_would(read):
    table = column(read, ["size 10", "Size 9", "size 100"] * 2)[1]
    assert table.columns[0].levels == ("Size 9", "size 10", "size 100")


def test_a_closing_full_stop_does_not_make_another_label(read):
    values, _ = column(read, [">50K", "<=50K", ">50K.", "<=50K.", ">50K", "<=50K"])
    assert values == [">50K", "<=50K"] * 3
