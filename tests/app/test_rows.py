import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from logreg_core import fit
from tests.app.user import LEFT


@pytest.fixture
def table(user):
    user.menu("Rows")
    user.train_to_the_end()
    return user.control("Rows")


def texts(table, column):
    return [table.model().index(row, column).data() for row in range(table.model().rowCount())]


def click_heading(qtbot, table, column):
    header = table.horizontalHeader()
    qtbot.mouseClick(
        header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(column) + 20, 8)
    )


def test_every_row_has_its_prediction_and_probability_and_sorts_by_them(user, qtbot, table):
    result = fit("iris", features=[3, 4])
    petals = np.column_stack([column.values for column in result.problem.table.columns[2:4]])
    probabilities = [
        f"{probability:.4f}" for probability in result.probabilities(petals).max(axis=1)
    ]
    assert [text.removesuffix(" ✗") for text in texts(table, 3)] == result.predict(petals).tolist()
    assert texts(table, 4) == probabilities
    click_heading(qtbot, table, 4)
    assert texts(table, 4) == sorted(probabilities)
    user.choose("Sort by", "P(predicted)")
    assert texts(table, 4) == sorted(probabilities, reverse=True)


def test_selection_goes_both_ways_and_survives_sorting(user, qtbot, table):
    plot = user.window.views.boundary.plot
    place = user.point_at(plot, plot.to_pixels(np.array(6.9), np.array(2.3)))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=place)
    (selected,) = table.selectionModel().selectedRows()
    assert selected.data() == "119"
    assert table.viewport().rect().contains(table.visualRect(selected).center())

    user.choose("Sort by", "petal length (cm)")
    assert [each.row() for each in table.selectionModel().selectedRows()] == [149]
    table.scrollToTop()
    for row, keys in ((0, Qt.KeyboardModifier.NoModifier), (1, Qt.KeyboardModifier.ShiftModifier)):
        qtbot.mouseClick(
            table.viewport(), LEFT, keys, table.visualRect(table.model().index(row, 0)).center()
        )
    assert plot.plane.x.positions[plot.selected_rows()].tolist() == [1.0, 1.1]


def test_rows_that_are_left_out_are_listed_as_such(user, table):
    user.click("setosa")
    user.settle()
    assert texts(table, 1)[:50] == ["left out"] * 50
    assert set(texts(table, 3)[:50]) == {""}
    assert texts(table, 1).count("test") == 20
