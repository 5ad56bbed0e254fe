import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from logreg_core import gradient_descent as textbook
from logreg_core.data.blocks import rows_of
from tests.app.user import CTRL, LEFT, Key
from tests.examples import columns_of, noisy_classes, write_csv


@pytest.fixture
def plot(user):
    return user.window.views.boundary.plot


def use(user, tool):
    if user.session.frame:
        user.settle()
    user.press(getattr(Key, f"Key_{tool}"))
    QApplication.processEvents()


def cells_of_table(user):
    return np.column_stack([column.values for column in user.session.table.columns])


def held_out_rows(user):
    problem = user.session.problem
    return cells_of_table(user)[problem.table_rows[problem.train.n_rows :]].tolist()


def test_the_boundary_follows_its_handles_the_cost_responds_and_descent_goes_on(user, plot):
    user.click("setosa")
    user.train_for(30)
    trained = user.snapshot.theta
    use(user, "B")
    first, second = plot.handles
    user.drag(plot, user.pixel_at(plot, *first), (200, 200), user.pixel_at(plot, 3.5, 1.2))
    user.settle()
    moved, problem = user.snapshot, user.snapshot.problem
    for x, y in (plot.handles[0], second):
        assert plot.evaluation.model.coefficients[0] @ [1, x, y] == pytest.approx(0, abs=1e-9)
    assert plot.handles[0] == pytest.approx([3.5, 1.2], abs=0.03)
    x = rows_of(problem.train, np.arange(80))
    cost = textbook.cost(moved.theta[0], x, problem.labels[:80])
    assert f"With your weights the cost is {cost:.5g}" in user.status

    user.click("Flip sides")
    np.testing.assert_allclose(user.snapshot.theta, -moved.theta)
    user.click("Undo")
    user.train_to_the_end()
    expected, _ = textbook.gradient_descent(moved.theta[0], x, problem.labels[:80], 1, 1e-5, 30)
    np.testing.assert_allclose(user.snapshot.theta[0], expected)
    user.press(Key.Key_Z, CTRL)
    user.settle()
    np.testing.assert_array_equal(user.snapshot.theta, trained)
    assert user.snapshot.step == 30


@pytest.mark.parametrize(("column", "units"), [(1, "coefficients"), (2, "theta")])
def test_a_typed_weight_changes_that_weight_alone(user, qtbot, column, units):
    user.train_for(10)
    user.show("Equation")
    expected = getattr(user.session.frame.main.evaluation.model, units).copy()
    expected[2, 1] = -0.25
    table = user.view("weights").table
    place = table.visualRect(table.model().index(1, column)).center()
    qtbot.mouseClick(table.viewport(), LEFT, pos=place)
    qtbot.mouseDClick(table.viewport(), LEFT, pos=place)
    qtbot.keyClicks(QApplication.focusWidget(), "-0,25")
    user.press(Key.Key_Return)
    user.wait(lambda: user.snapshot.step == 0)
    np.testing.assert_allclose(getattr(user.session.frame.main.evaluation.model, units), expected)


def test_each_edit_of_points_holds_weights_scaling_and_split_and_is_undone_and_redone(user, plot):
    user.set_step_limit("50")
    user.train_past(2)
    user.click("Pause")
    use(user, "M")
    before, tested, tables = plot.evaluation.model, held_out_rows(user), [cells_of_table(user)]

    user.drag(plot, user.pixel_at(plot, 6.9, 2.3), (300, 100), user.pixel_at(plot, 2, 2))
    tables.append(cells_of_table(user))
    assert tables[-1][118] == pytest.approx([7.7, 2.6, 2, 2, 2], abs=0.02)
    use(user, "A")
    user.choose("Class to paint with", "versicolor")
    user.click_on(plot, user.pixel_at(plot, 6, 0.5))
    tables.append(cells_of_table(user))
    assert tables[-1][150] == pytest.approx([np.nan, np.nan, 6, 0.5, 1], abs=0.02, nan_ok=True)
    use(user, "L")
    user.click_on(plot, user.pixel_at(plot, 2, 2))
    tables.append(cells_of_table(user))
    assert tables[-1][118, 4] == 1
    use(user, "E")
    user.click_on(plot, user.pixel_at(plot, 2, 2))
    tables.append(cells_of_table(user))
    np.testing.assert_array_equal(tables[-1], np.delete(tables[-2], 118, axis=0))

    user.settle()
    np.testing.assert_array_equal(plot.evaluation.model.coefficients, before.coefficients)
    assert (held_out_rows(user), user.session.frame.end) == (tested, 0)
    for expected in tables[-2::-1]:
        user.press(Key.Key_Z, CTRL)
        np.testing.assert_array_equal(cells_of_table(user), expected)
    assert user.control("Data").currentText() == "Iris"
    for expected in tables[1:]:
        user.press(Key.Key_Y, CTRL)
        np.testing.assert_array_equal(cells_of_table(user), expected)
    user.session.set(degree=2)
    assert held_out_rows(user) == tested


def test_an_edit_while_training_goes_on_from_the_weights_with_no_blank_frame(user, plot):
    use(user, "A")
    user.train_past(3)
    seen, before = [], user.snapshot.theta
    user.session.frame_changed.connect(lambda: seen.append(user.session.frame))
    user.click_on(plot, (100, 100))
    user.wait(lambda: user.snapshot.step > 3)
    assert None not in seen
    assert user.session.activity == "training"
    assert np.abs(user.session.frame.main.recording.start).sum() >= np.abs(before).sum()
    user.click("Reset")
    user.settle()
    assert not user.snapshot.theta.any()


def test_painting_an_empty_canvas_and_finding_it_again_after_other_data(user, plot):
    user.session.set(degree=2)
    user.choose("Data", "Empty canvas")
    user.settle()
    for title in (
        "Sigmoid",
        "Landscape",
        "This step",
        "Rows",
        "Data workspace",
        "Explain: Overview",
        "Predict",
        "ROC",
        "Runs",
        "Boundary",
    ):
        user.show(title)
    user.press(Key.Key_Space)
    user.drag(plot, (50, 10), (50, 110), (60, 210))
    assert "two classes" in user.status
    user.choose("Class to paint with", "B")
    user.drag(plot, (350, 10), (350, 210))
    user.wait(lambda: user.session.frame and user.snapshot.step > 20)
    assert user.session.frame.main.evaluation.train.accuracy == 1
    user.choose("Class to paint with", "New class")
    user.click_on(plot, (200, 200))
    painted = cells_of_table(user)
    assert np.bincount(painted[:, 2].astype(int)).tolist() == [17, 17, 1]
    user.choose("Data", "Wine")
    user.settle()
    user.choose("Data", "Drawing, 35 rows")
    user.settle()
    np.testing.assert_array_equal(cells_of_table(user), painted)


def test_deleting_rows_of_a_file_down_to_one_class_says_so_and_leaves_the_file(user, tmp_path):
    path = write_csv(tmp_path / "own.csv", columns_of(*noisy_classes(20, 2)))
    written = path.read_bytes()
    user.open(path)
    user.session.selection.select(np.arange(0, 20, 2))
    user.press(Key.Key_Delete)
    user.settle()
    assert (user.session.frame, len(cells_of_table(user))) == (None, 10)
    assert "two classes" in user.status
    user.press(Key.Key_Z, CTRL)
    user.train_for(5)
    assert path.read_bytes() == written


@pytest.mark.parametrize(
    ("change", "why"), [({"degree": 2}, "nonlinear"), ({"multiclass": "softmax"}, "Softmax")]
)
def test_a_boundary_that_cannot_be_dragged_says_why(user, plot, change, why):
    user.session.set(**change)
    use(user, "B")
    assert why in user.window.views.tools.hint.text()
    user.drag(plot, (100, 100), (200, 200))
    assert (plot.handles, user.session.setup.start) == (None, None)
    assert why in user.message


def test_undo_brings_back_the_run_but_never_takes_back_a_later_setting(user, plot):
    user.train_for(40)
    trained = user.snapshot.theta
    use(user, "A")
    user.click_on(plot, (100, 100))
    user.wait(lambda: user.session.activity == "finished")
    user.press(Key.Key_Z, CTRL)
    user.settle()
    np.testing.assert_array_equal(user.snapshot.theta, trained)
    use(user, "B")
    user.click("Flip sides")
    user.session.set(degree=2)
    user.press(Key.Key_Z, CTRL)
    assert user.session.settings.degree == 2


def test_a_point_past_the_limit_is_refused_and_editing_goes_on(user, monkeypatch):
    monkeypatch.setattr("logreg_lab.state.editing.MAX_ROWS", 150)
    plot = user.window.views.boundary.plot
    user.menu("Add tool")
    user.click_on(plot, (30, 30))
    assert (user.session.table.n_rows, "up to 150 rows" in user.message) == (150, True)
    user.menu("Erase tool")
    user.click_on(plot, plot.pixels_of(plot.visible_points.rows[0]))
    assert user.session.table.n_rows < 150
