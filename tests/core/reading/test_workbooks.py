import datetime
import io
import zipfile

import pytest
import xlsxwriter

from logreg_core import InputError
from tests.examples import cells_of

ROWS = [[1.234, "0,5", True], [1.23456789e-12, "1,5", False], [2500, "2,25", True]]


def workbook(fill):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "dd/mm/yyyy"}) as book:
        fill(book)
    return saved.getvalue()


def with_cover(book):
    book.add_worksheet("Cover").write_column(0, 0, ["Spring trial", "Do not share"])
    sheet = book.add_worksheet("Data")
    sheet.write(0, 1, "Results")
    for n, row in enumerate([["dose", "typed", "cured"], *ROWS]):
        sheet.write_row(2 + n, 1, row)
    other = book.add_worksheet("Pilot")
    for n, row in enumerate([["a", "b"], [1, "x"], [2, "y"]]):
        other.write_row(n, 0, row)


def test_the_sheet_with_the_table_is_found_and_its_numbers_keep_every_digit(read):
    table = read(workbook(with_cover))
    assert cells_of(table) == {
        "dose": [1.234, 1.23456789e-12, 2500],
        "typed": [0.5, 1.5, 2.25],
        "cured": ["true", "false", "true"],
    }
    assert 'Read sheet "Data", and not "Cover" and "Pilot".' in table.notes


def test_another_sheet_can_be_chosen(read):
    assert cells_of(read(workbook(with_cover), sheet="pilot")) == {"a": [1, 2], "b": ["x", "y"]}
    with pytest.raises(InputError, match='no sheet "Final"'):
        read(workbook(with_cover), sheet="Final")


def test_dates_are_left_out_and_errors_are_missing(read):
    def fill(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["when", "x", "y"])
        for n in range(1, 7):
            sheet.write_row(n, 0, [datetime.date(2024, 1, n), n / 4, n % 2])
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")

    table = read(workbook(fill))
    assert "dates" in table.columns[0].left_out
    assert cells_of(table)["x"] == [0.25, None, 0.75, 1, 1.25, 1.5]


def test_a_workbook_that_would_fill_the_memory_is_refused_unopened(read, monkeypatch):
    def far_corner(book):
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)

    with pytest.raises(InputError, match="XFD1048576"):
        read(workbook(far_corner))

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "small")
        archive.filelist[0].file_size = 2_100_000_000
    with pytest.raises(InputError, match=r"unpacks to 2,100,000,000 bytes"):
        read(packed.getvalue())


def test_a_damaged_workbook_gets_a_message(read):
    with pytest.raises(InputError, match="damaged"):
        read(workbook(with_cover)[:2000])


@pytest.mark.parametrize("states_its_size", [True, False])
def test_only_filled_cells_count_towards_the_size_of_a_sheet(read, states_its_size):
    def with_far_cell(value):
        def fill(book):
            sheet = book.add_worksheet()
            for n, row in enumerate([["a", "b"], [1, "x"], [2, "y"]]):
                sheet.write_row(n, 0, row)
            sheet.write("ALL50001", value, book.add_format({"bg_color": "yellow"}))

        packed = io.BytesIO()
        with (
            zipfile.ZipFile(io.BytesIO(workbook(fill))) as old,
            zipfile.ZipFile(packed, "w") as new,
        ):
            for name in old.namelist():
                stated = b'<dimension ref="A1:ALL50001"/>'
                new.writestr(name, old.read(name).replace(stated, stated * states_its_size))
        return packed.getvalue()

    assert cells_of(read(with_far_cell(None))) == {"a": [1, 2], "b": ["x", "y"]}
    with pytest.raises(InputError, match="ALL50001"):
        read(with_far_cell("note"))
