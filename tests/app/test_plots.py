import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication

from logreg_core import fit
from logreg_lab.widgets.canvas import PlotCanvas
from logreg_lab.widgets.drawing import colour_of
from logreg_lab.widgets.theme import theme
from tests.app.user import LEFT, Key
from tests.examples import write_csv


@pytest.mark.parametrize("scale", [True, False])
def test_the_painted_boundary_lies_where_the_prediction_changes(user, scale):
    if not scale:
        user.click("Scaling and test split")
        user.click("Standardise features")
    user.set_step_limit("2000")
    user.train_to_the_end()
    result = fit("iris", features=[3, 4], max_steps=2000, scale=scale)
    user.click("Show the optimum")
    plot = user.window.views.boundary.plot
    picture = plot.viewport().grab().toImage()
    ink = QColor(theme().text).lightness()
    crossings = 0
    for width in (0.75, 2.58):  # heights with no rows in the way
        lengths = np.linspace(0.8, 7.1, 3000)
        predicted = result.predict(np.column_stack((lengths, np.full(3000, width))))
        changes = lengths[1:][predicted[1:] != predicted[:-1]]
        # pyqtgraph's own mapping, which also places the ticks.
        pixels = [
            plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, width)))
            for x in (0.8, *changes, 7.1)
        ]
        across = np.arange(pixels[0].x(), pixels[-1].x())
        inked = across[
            [picture.pixelColor(x, pixels[0].y()).lightness() < ink + 70 for x in across]
        ]
        expected = np.array([pixel.x() for pixel in pixels[1:-1]])
        if len(inked) or len(expected):
            gaps = np.abs(inked[:, None] - expected)
            assert gaps.min(axis=0).max() <= 2
            assert gaps.min(axis=1).max() <= 5
        crossings += len(expected)
    assert crossings >= 1


def test_pointing_at_a_row_reads_out_its_values_and_probability(user):
    user.train_to_the_end()
    plot = user.window.views.boundary.plot
    user.point_at(plot, plot.to_pixels(np.array(6.9), np.array(2.3)))
    probability = fit("iris", features=[3, 4]).probabilities([[6.9, 2.3]])[0, 2]
    lines = plot.readout.text().splitlines()
    assert lines[0].startswith("Row 119: virginica")
    assert lines[1:4] == [
        "petal length: 6.9",
        "petal width: 2.3",
        f"P(virginica) = {probability:.3f}",
    ]


def test_zooming_and_panning_redraw_the_boundary_and_can_be_undone(user, qtbot):
    user.click("Step")
    user.settle()
    plot = user.window.views.boundary.plot
    whole = plot.spans
    at = QPointF(user.point_at(plot, (250, 200)))
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, plot.viewport().mapToGlobal(at), QPoint(), QPoint(0, 360), *none, False)
    QApplication.sendEvent(plot.viewport(), wheel)
    (left, right), _ = plot.spans
    assert right - left < 0.7 * (whole[0][1] - whole[0][0])
    qtbot.keyClick(plot, Key.Key_Right)
    (panned, right), _ = plot.spans
    assert panned > left
    assert (
        panned - 1e-9
        <= plot.boundary_lines.boundary[..., 0].min()
        < plot.boundary_lines.boundary[..., 0].max()
        <= right + 1e-9
    )
    user.click("Show all")
    np.testing.assert_allclose(plot.spans, whole)


@pytest.mark.parametrize("switches", [(), ("Logarithmic step axis", "Logarithmic cost axis")])
def test_the_cost_plot_reads_out_each_model_on_any_axes(user, switches):
    user.set_step_limit("20")
    user.train_to_the_end()
    for switch in (*switches, "Cost on the test rows"):
        user.click("Options")
        user.choose_from_popup(switch)
    plot = user.window.views.cost.plot
    cost = fit("iris", features=[3, 4], max_steps=5).models[2].cost
    user.point_at(plot, plot.pixels_of(np.array(5.0), np.array(cost)))
    lines = plot.readout.text().splitlines()
    assert lines[0] == "step 5"
    assert lines[3].startswith(f"virginica: {cost:.4g}, test 0.")


def test_results_show_the_accuracies_the_confusion_and_the_equation(user):
    user.train_to_the_end()
    results, expected = user.window.views.results, fit("iris", features=[3, 4])
    assert results.tally.text().startswith(f"{expected.evaluation.test.correct} of 30 correct")
    user.choose("Rows of Results", "Training rows")
    assert results.confusion.chart.counts.tolist() == expected.evaluation.train.counts.tolist()
    user.show("Equation")
    results = user.view("weights")
    setosa = expected.models[0]
    assert f"{-setosa.coefficients[1]:.4g}·petal length" in results.equations.lines[0].text()
    user.choose("Units of the equation", "θ as trained")
    assert f"{-setosa.theta[1]:.4g}·std(petal length)" in results.equations.lines[0].text()


def test_each_pair_has_its_own_model_and_a_click_enlarges_it_with_its_run(user, qtbot):
    user.set_step_limit("300")
    user.press(Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    user.train_to_the_end()
    panels = {panel.pair: panel for panel in user.view("all-pairs").panels}
    assert len(panels) == 6
    for (x, y), panel in panels.items():
        expected = fit("iris", features=[x + 1, y + 1], max_steps=300)
        np.testing.assert_array_equal(panel.plot.evaluation.model.theta, expected.snapshot.theta)
        assert f"train {expected.train_accuracy:.1%}" in panel.title.text()
    sepals = panels[0, 1].plot.evaluation.model.theta
    qtbot.mouseClick(panels[0, 1].plot.viewport(), LEFT)
    user.settle()
    assert user.window.views.boundary.isVisible()
    assert user.control("Feature on the x axis").currentText() == "sepal length (cm)"
    np.testing.assert_array_equal(user.window.views.boundary.plot.evaluation.model.theta, sepals)
    assert list(user.session.frame.runs) == [(0, 1)]


def test_with_chosen_features_every_panel_is_a_slice_of_the_one_model(user):
    user.click("Train on chosen features")
    user.dialog().accept()
    user.menu("All pairs")
    user.train_to_the_end()
    assert {panel.plot.evaluation for panel in user.view("all-pairs").panels} == {
        user.session.frame.main.evaluation
    }
    assert "slice" in user.view("all-pairs").caption.text()


def test_a_star_marks_the_pair_with_the_lowest_cost(user):
    user.click("setosa")
    user.show("All pairs")
    user.wait(lambda: len(user.view("all-pairs").panels) == 6)
    panels = user.view("all-pairs").panels
    assert not any("★" in panel.title.text() for panel in panels)
    user.train_to_the_end()
    table = user.session.table
    costs = {
        pair: fit(
            table, features=[n + 1 for n in pair], classes=["versicolor", "virginica"], exact=True
        )
        .models[0]
        .cost
        for pair in user.session.prepared.pairs
    }
    assert [panel.pair for panel in panels if "★" in panel.title.text()] == [
        min(costs, key=costs.get)
    ]


@pytest.mark.parametrize("view", ["Boundary", "Sigmoid"])
def test_a_misclassified_row_is_drawn_over_a_correct_one_at_the_same_place(user, tmp_path, view):
    x = [*range(10), 20, 20, 20, 20, 22]
    labels = ["no"] * 11 + ["yes"] * 4
    user.open(write_csv(tmp_path / "t.csv", {"x": x, "z": np.array(x) % 3, "class": labels}))
    user.session.set(test_share=0)
    user.train_for(200)
    user.show(view)
    views, problem = user.window.views, user.snapshot.problem
    plot = views.boundary.plot if view == "Boundary" else views.view("sigmoid").curve
    place = plot.mapFromScene(plot.box.mapToScene(*plot.pixels_of(problem.positions[[10]])[0]))
    painted = plot.viewport().grab().toImage().pixelColor(place)
    assert painted.name() == colour_of(problem.classes.levels[0]).name()


@pytest.mark.parametrize("l1", ["0", "30"])
def test_the_gradient_arrow_shrinks_and_is_gone_at_the_optimum(user, l1):
    def arrow_length():
        image = user.view("landscape").plot.viewport().grab().toImage()
        pixels = np.frombuffer(image.constBits(), np.uint32)
        red = np.argwhere(pixels.reshape(image.height(), -1) == QColor(theme().danger).rgb())
        return np.hypot(*np.ptp(red, axis=0)) if len(red) else 0

    user.click("setosa")
    user.click("Polynomial terms and L1")
    user.type("L1 penalty λ", l1)
    user.show("Landscape")
    counts = [arrow_length()]
    for steps in (15, 100_000):
        user.train_for(steps)
        counts.append(arrow_length())
    assert "Converged" in user.status
    assert counts[0] > counts[1] > counts[2] == 0


@pytest.mark.parametrize("view", ["Boundary", "All pairs", "Sigmoid", "Landscape", "ROC"])
def test_a_plot_with_no_area_or_no_range_still_draws_and_reads_out(user, view):
    def use(plot):
        QApplication.processEvents()
        plot.point_at(QPointF(0, 0))
        plot.grab()
        user.settle()
        assert np.isfinite(plot.to_pixels(*np.array(plot.to_data(QPointF(1, 1))))).all()

    user.train_for(20)
    user.show(view)
    for plot in filter(PlotCanvas.isVisible, user.window.findChildren(PlotCanvas)):
        size = plot.size()
        for width, height in ((0, 200), (1, 200), (200, 1), size.toTuple()):
            plot.setFixedSize(width, height)
            use(plot)
        for at in (0.0, 1e17):
            plot.box.state["viewRange"] = [[at, at], [at, at]]  # which setRange would widen
            use(plot)
