"""One table, saved in the many ways that people save it."""

import pytest

from logreg_core import InputError, load
from logreg_core.data.source import Pasted
from tests.examples import cells_of

DOSES = [1.5, 0.435, 2.25, 3.125, 0.5, 4.0, 2.75, 1.25]
AGES = [49, 58, 23, 31, 40, 66, 23, 52]
CURED = ["yes", "no", "yes", "no", "no", "yes", "no", "yes"]
TABLE = {"dose": DOSES, "age": AGES, "cured": CURED}
HEADER = "dose,age,cured\n"
LINES = [f"{dose},{age},{cured}\n" for dose, age, cured in zip(*TABLE.values(), strict=True)]
BODY = "".join(LINES)
CLEAN = HEADER + BODY
TOP, BOTTOM = HEADER + "".join(LINES[:4]), "".join(LINES[4:])


def each_line(pattern):
    return "".join(pattern.format(*line.split(",")) + "\n" for line in CLEAN.splitlines())


SAME_TABLE = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": each_line('"{}",{},{}').replace(".", ","),
    "pipes": CLEAN.replace(",", "|"),
    "aligned spaces": each_line("  {:>6} {:>4}   {} "),
    "doubled tabs": CLEAN.replace(",", "\t").replace("\t58", "\t\t58"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": TOP + BOTTOM.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "padded": each_line(" {} , {} ,  {} "),
    "padded quotes": each_line('"{}", "{}", "{}"'),
    "trailing separators": each_line("{},{},{},,"),
    "trailing separator in the header": HEADER.replace("\n", ",\n") + BODY,
    "trailing separator in the rows": HEADER + BODY.replace("\n", ",\n"),
    "empty columns": each_line(",{},,{},{}"),
    "empty rows": "\n\n" + TOP + "\n,,\n" + BOTTOM + ",,\n\n",
    "titles": "Spring trial\nExported 2024-03-01, by the lab\n\n" + CLEAN,
    "padded titles": "Spring trial,,\nPatients,8,\n,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "units": HEADER + "mg,years,\n" + BODY,
    "comments": "# made by hand\n" + TOP + "# second week\n" + BOTTOM,
    "repeated header": TOP + HEADER + BOTTOM,
    "total and source": CLEAN + "Total,342,\n\nSource: the lab\n",
    "unlabelled total": CLEAN + "15.81,342,\n",
    "source with commas": CLEAN + "\nSource: the lab, second floor, 2024\n",
    "numpy's header": "# " + CLEAN.replace(",", " "),
    "markdown": each_line("| {} | {} | {} |").replace("|\n", "|\n|---|---|---|\n", 1),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("way", SAME_TABLE)
def test_the_table_reads_the_same(read, way):
    table = read(SAME_TABLE[way])
    assert cells_of(table) == TABLE
    assert table.target == 2


@pytest.mark.parametrize(
    ("way", "told"),
    [
        ("titles", "lines 1 and 2"),
        ("units", "line 2"),
        ("comments", "line 7"),
        ("repeated header", "line 6"),
        ("total and source", "lines 10 and 12"),
        ("empty rows", "2 empty rows"),
        ("empty columns", "2 empty columns"),
    ],
)
def test_whatever_is_skipped_is_told(read, way, told):
    assert told in " ".join(read(SAME_TABLE[way]).notes)


def test_summary_rows_under_a_column_of_names_are_not_trained_on(read):
    rows = "".join(f"P{n},{n * n},{n % 2}\n" for n in range(6))
    table = read(f"name,x,y\n{rows}Total,55,3\nAverage,9.2,0.5\nSD,9.7,0.55\n")
    assert (table.n_rows, table.columns[2].n_distinct) == (6, 2)
    assert read(f"name,x,y\n{rows}Max,7,1\n").n_rows == 7


def test_columns_numbered_by_pandas_beside_a_named_one_are_a_header(read):
    assert list(cells_of(read("0,1,target\n" + "0.5,2,0\n1.5,1,1\n" * 3))) == ["0", "1", "target"]


def test_a_clean_file_has_nothing_to_tell(read):
    assert read(CLEAN).notes == ()


@pytest.mark.parametrize("first", ["1.5,49,yes", "1.5,49,maybe", "n.d.,49,yes", "1.5,,yes"])
def test_with_no_header_the_first_line_is_data_even_when_it_is_odd(read, first):
    table = read(first + "\n" + BODY)
    assert (table.n_rows, table.columns[0].name) == (9, "column 1")


@pytest.mark.parametrize("names", [["2019", "2020", "cured"], ["0", "1", "2"]])
def test_names_can_be_numbers(read, names):
    assert list(cells_of(read(",".join(names) + "\n" + BODY))) == names


def test_a_table_of_only_words_is_told_from_its_header(read):
    rows = "sunny,high,no\nrain,low,yes\nsunny,low,yes\nrain,high,no\n" * 3
    assert (read("sky,wind,play\n" + rows).n_rows, read(rows).n_rows) == (12, 12)


def test_repeated_and_missing_names_are_made_distinct(read):
    table = read("x,x,,x (2),y\n" + "1,2,3,4,a\n5,6,7,8,b\n")
    assert list(cells_of(table)) == ["x", "x (3)", "column 3", "x (2)", "y"]


def test_a_table_written_by_r_has_its_row_names_set_aside(read):
    rows = [f'"{n}" {line.replace(",", " ")}' for n, line in enumerate(LINES, 1)]
    table = read('"dose" "age" "cured"\n' + "".join(rows))
    assert cells_of(table) == {"column 1": list(range(1, 9)), **TABLE}
    assert table.role(0) == "ignored"


def test_aligned_cells_may_hold_single_spaces(read):
    table = read("petal length   kind\n" + "1.5            wild rose\n2.5            tulip\n" * 3)
    assert cells_of(table) == {"petal length": [1.5, 2.5] * 3, "kind": ["wild rose", "tulip"] * 3}


def test_quotes_hold_separators_and_line_breaks_and_a_bare_quote_is_a_letter(read):
    table = read('size,kind\n1,"a, b"\n2,"say ""hi"""\n3,5" disk\n4,"two\nlines"\n5,3" disk\n')
    assert cells_of(table)["kind"] == ["a, b", 'say "hi"', '5" disk', "two lines", '3" disk']


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Größe,Länge,geprüft"),
        ("cp1251", "дозировка,возраст,результат лечения"),
        ("gb18030", "药物剂量,患者年龄,治疗结果"),
        ("cp932", "くすりの量,患者の年齢,治療の結果"),
    ],
)
def test_older_encodings_keep_their_letters(read, encoding, names):
    assert list(cells_of(read(f"{names}\n{BODY}".encode(encoding)))) == names.split(",")


def test_every_guess_can_be_overridden(read):
    text = "délka:šíře:třída\nkm:km:druh\n1,234:2:a\n2,345:3:b\n".encode("cp1250")
    table = read(text, encoding="cp1250", separator=":", decimal=".", header_row=1)
    assert list(cells_of(table)) == ["délka", "šíře", "třída"]
    assert cells_of(table)["délka"] == [1234, 2345]
    assert read(CLEAN, header_row=0).columns[0].name == "column 1"


def test_pasted_text_reads_like_a_file():
    assert cells_of(load(Pasted(CLEAN.replace(",", "\t")))) == TABLE


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TOP + "1,5,30,yes\n" + BOTTOM, "Line 6 has 4 cells where the table has 3"),
        (TOP + "30,yes\n" + BOTTOM, "Line 6 has 2 cells where the table has 3"),
        (CLEAN + "2.5,3", "Line 10 has 2 cells"),
        (TOP + '1,30,"yes\n' + BOTTOM, "Line 6 opens a quote"),
        (HEADER + BODY.replace(".", ",").replace("\n", ",x\n"), "Line 1 has 3 names"),
        (HEADER, "no rows"),
        (" \n\n", "empty"),
        ("just\none\ncolumn\n", "only one column"),
    ],
)
def test_a_broken_file_gets_a_message_with_the_cause_and_the_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_bad_lines_are_skipped_only_on_request(read):
    table = read(TOP + "1,5,30,yes\n30,yes\n" + BOTTOM, skip_bad_lines=True)
    assert cells_of(table) == TABLE
    assert "lines 6 and 7" in table.notes[0]


def test_a_fault_far_below_the_first_lines_is_found(read):
    with pytest.raises(InputError, match="Line 4,002 has 2 cells"):
        read(HEADER + BODY * 500 + "30,yes\n" + BODY)
    table = read(HEADER + BODY * 500 + "lost,30,yes\n" + BODY)
    assert '"lost" in row 4,001 (line 4002)' in table.notes[0].replace("4,002", "4002")


def test_empty_cells_left_off_the_end_of_lines_are_missing(read):
    table = read("x,y,remark\n1,a\n2,b,late\n3,a\n4,b\n5,a,late\n")
    assert cells_of(table)["remark"] == [None, "late", None, None, "late"]


def test_a_first_name_that_starts_like_a_compressed_file_is_a_name(read):
    assert cells_of(read("x^2,y\n1,a\n4,b\n")) == {"x^2": [1, 4], "y": ["a", "b"]}


def test_a_table_pasted_with_its_markdown_fence_is_the_same_table(read):
    table = "name,size,y\n" + "".join(f"p{n},{n}.5,{'ab'[n % 2]}\n" for n in range(8))
    assert cells_of(read(f"```csv\n{table}```\n")) == cells_of(read(table))


@pytest.mark.parametrize("separator", ["\t", ",", ";", "|"])
@pytest.mark.parametrize("name", ["place", "place name"])
@pytest.mark.parametrize("form", ["Room {}", "{} Mill Lane", "+44 20 794{}"])
def test_spaces_within_every_cell_of_a_column_do_not_cut_it(read, separator, name, form):
    table = {name: [form.format(n) for n in range(8)], "size": list(range(8)), "y": list("ab" * 4)}
    rows = [table, *zip(*table.values(), strict=True)]
    assert cells_of(read("".join(separator.join(map(str, row)) + "\n" for row in rows))) == table


def test_numbers_aligned_by_spaces_may_have_a_tab_before_their_label(read):
    text = "a b c\ty\n1.5 2 3\tp\n4.5 5 6\tq\n"
    assert cells_of(read(text)) == {"a": [1.5, 4.5], "b": [2, 5], "c": [3, 6], "y": ["p", "q"]}
