"""The timeline, the landscape, the S-curve, the worked step, slices and runs."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from logreg_core import fit
from logreg_core.optimizers import OPTIMIZERS
from tests.app.user import CTRL, LEFT, Key

PETALS = {"features": ["petal length", "petal width"]}


def theta_at(step, **more):
    return fit("iris", max_steps=step, **PETALS, **more).snapshot.theta


def cells(table):
    return {row[0]: row[1:] for row in table.texts.rows}


def test_dragging_the_timeline_shows_that_step_exactly_in_every_view(user, qtbot):
    user.train_for(3000)
    slider = user.control("Timeline")
    qtbot.mousePress(slider, LEFT, pos=QPoint(slider.width() - 7, 9))
    qtbot.mouseMove(slider, QPoint(slider.width() // 2, 9))
    qtbot.mouseRelease(slider, LEFT, pos=QPoint(slider.width() // 2, 9))
    user.settle()
    step = user.snapshot.step
    assert 40 < step < 70
    assert f"Rewound to step {step} of 3,000" in user.status
    np.testing.assert_array_equal(
        user.window.views.boundary.plot.evaluation.model.theta, theta_at(step)
    )
    user.show("Sigmoid")
    np.testing.assert_array_equal(user.view("sigmoid").curve.scores.model.theta, theta_at(step))
    user.show("Landscape")
    np.testing.assert_array_equal(user.view("landscape").plot.marks.path[-1], theta_at(step)[2, 1:])
    user.show("This step")
    assert user.view("this-step").heading.text() == f"From step {step} to step {step + 1}"
    user.show("All pairs")
    assert {run.snapshot.step for run in user.session.frame.runs.values()} == {step}


def test_the_cost_cursor_and_the_keys_rewind_and_a_change_branches_off(user):
    user.train_for(20)
    user.set_step_limit("90")
    user.type("Learning rate α", "3")
    user.train_to_the_end()
    last, plot = user.snapshot.theta, user.window.views.cost.plot
    user.drag(plot, *(plot.pixels_of(np.array(step), np.array(0.3)) for step in (80.0, 10.0)))
    user.press(Key.Key_Left, CTRL)
    user.settle()
    np.testing.assert_array_equal(user.snapshot.theta, theta_at(9))
    assert user.control("Learning rate α").text() == "1"
    user.train_to_the_end()
    np.testing.assert_array_equal(user.snapshot.theta, last)
    assert user.control("Learning rate α").text() == "3"

    user.qtbot.keyClick(user.control("Timeline"), Key.Key_Home)
    user.settle()
    user.type("Learning rate α", "0.5")
    user.train_to_the_end()
    np.testing.assert_array_equal(user.snapshot.theta, theta_at(20, alpha=0.5))


def test_moving_the_threshold_while_rewound_keeps_the_rest_of_the_run(user):
    user.click("setosa")
    user.train_for(50)
    user.press(Key.Key_Left, CTRL)
    user.show("ROC")
    user.type("Threshold", "0.9")
    user.settle()
    frame = user.session.frame
    assert (frame.tick, frame.end, frame.main.evaluation.model.threshold) == (49, 50, 0.9)


def test_this_step_shows_the_published_worked_step(user):
    user.choose("Data", "Four flowers")
    user.settle()
    user.click("Train on chosen features")
    user.dialog().accept()
    user.choose("Positive class", "setosa")
    user.session.set(scale=False, init="ones", test_share=0, alpha=0.01, epsilon=0.0001)
    user.show("This step")
    errors, shares, update = map(cells, user.view("this-step").tables)
    assert errors["row 3"][:5] == ["1", "7.7", "2.8", "6.7", "2"]
    assert [(row[5], row[7]) for row in errors.values()] == [
        ("11.2", "1"),
        ("10.5", "1"),
        ("20.2", "0"),
        ("16.7", "0"),
    ]
    assert shares["gradient"] == ["0.5", "3.5", "1.375", "2.9", "0.95"]
    assert update["θ after"] == ["0.995", "0.965", "0.98625", "0.971", "0.9905"]
    assert "0.01845. That is not below ε = 0.0001" in user.view("this-step").outcome.text()


def test_a_row_clicked_on_the_s_curve_is_the_one_that_this_step_works_out(user):
    user.train_for(5)
    user.show("Sigmoid")
    plot, problem = user.view("sigmoid").curve, user.snapshot.problem
    top = plot.scores.z[: problem.train.n_rows].argmax()
    user.click_on(plot, plot.pixels_of(np.array([top]))[0])
    user.show("This step")
    assert list(cells(user.view("this-step").tables[0])) == [f"row {problem.table_rows[top] + 1}"]


def test_a_click_on_the_landscape_sets_the_start_at_the_cost_that_the_contours_show(user):
    user.show("Landscape")
    plot = user.view("landscape").plot
    shown = plot.landscape.cost_near(10, 2)
    user.click_on(plot, user.pixel_at(plot, 10, 2))
    user.settle()
    start = user.snapshot.theta
    assert start[2] == pytest.approx([0, 10, 2], abs=0.1)
    assert user.snapshot.costs[2] == pytest.approx(shown, rel=0.05)
    user.train_for(30)
    user.click("Reset")
    user.settle()
    np.testing.assert_array_equal(user.snapshot.theta, start)
    user.click("Discard my weights")
    user.settle()
    assert not user.snapshot.path(2, [0, 1, 2])[0].any()


def test_without_standardising_the_path_zigzags_and_the_bowl_is_narrower(user):
    def turns_and_narrowness():
        user.train_for(12)
        plot = user.view("landscape").plot
        moves = np.diff(plot.marks.path[:, 0])
        costs = plot.landscape.costs
        bends = [np.abs(np.diff(costs, 2, axis=axis)).mean() for axis in (1, 0)]
        cell = np.ptp(plot.spans, axis=1)
        return np.count_nonzero(moves[1:] * moves[:-1] < 0), bends[0] / bends[1] * (
            cell[1] / cell[0]
        ) ** 2

    user.show("Landscape")
    assert turns_and_narrowness() == (0, pytest.approx(1, abs=0.3))
    user.click("Scaling and test split")
    user.click("Standardise features")
    turns, narrowness = turns_and_narrowness()
    assert turns > 8
    assert narrowness > 5


def test_views_that_were_never_shown_ask_for_no_work(user):
    assert not any(each.isVisible() for each in (user.view("landscape"), user.view("sigmoid")))
    user.train_for(10)
    window = user.window
    assert (
        window.views.view("landscape").plot.landscape,
        window.views.view("sigmoid").curve.scores,
    ) == (None, None)
    assert user.session.frame.next_theta is None


def test_views_that_are_hidden_again_stop_following_the_run(user):
    def drawn():
        return views.view("landscape").plot.landscape, views.view("sigmoid").curve.scores

    views = user.window.views
    for title in ("Landscape", "Sigmoid", "This step", "Boundary"):
        user.show(title)
    before = drawn()
    user.train_for(10)
    assert None not in before
    assert drawn() == before
    assert user.session.frame.next_theta is None


def test_sliders_move_the_slice_and_a_selected_row_takes_it_along(user):
    user.click("Train on chosen features")
    user.dialog().accept()
    user.train_for(200)
    plot, theta = user.window.views.boundary.plot, user.snapshot.theta
    at_means = plot.boundary_lines.boundary
    user.qtbot.keyClick(user.control("Slice slider for sepal width"), Key.Key_End)
    assert not np.array_equal(plot.boundary_lines.boundary, at_means)
    user.click_on(plot, user.pixel_at(plot, 6.9, 2.3))
    assert [user.control(f"Slice of sepal {each}").text() for each in ("length", "width")] == [
        "7.7",
        "2.6",
    ]
    assert "through row 119" in user.window.views.boundary.caption.text()

    user.click("Each class's own line")
    coefficients = fit("iris", max_steps=200).models[2].coefficients
    for x, y in plot.boundary_lines.own[2].reshape(-1, 2):
        assert coefficients @ [1, 7.7, 2.6, x, y] == pytest.approx(0, abs=1e-9)
    user.click("Means")
    np.testing.assert_array_equal(plot.boundary_lines.boundary, at_means)
    np.testing.assert_array_equal(user.snapshot.theta, theta)


def test_with_one_feature_the_boundary_view_is_the_s_curve(user):
    user.click("setosa")
    user.choose("Feature on the y axis", "none: one feature")
    user.train_for(100)
    x, probabilities = user.window.views.boundary.plot.boundary_lines.curve.T
    expected = fit("iris", classes=["versicolor", "virginica"], features=[3], max_steps=100)
    np.testing.assert_allclose(probabilities, expected.probabilities(x[:, None])[:, 1])


def test_a_pinned_run_is_drawn_only_where_it_compares_and_can_be_restored(user, qtbot):
    def compared():
        user.show("Landscape")
        paths = [other_path.name for other_path in window.views.view("landscape").plot.other_paths]
        user.show("Boundary")
        return (
            len(window.views.boundary.plot.boundary_lines.compared),
            len(window.views.cost.plot.compared),
            len(paths),
        )

    window = user.window
    user.train_for(40)
    user.click("Pin run")
    user.show("Runs")
    user.click("Reset")
    assert compared() == (1, 3, 1)
    user.session.set(scale=False)
    assert compared() == (1, 3, 0)
    user.session.set(l2=1)
    assert compared() == (1, 0, 0)
    user.choose("Data", "Wine")
    user.settle()
    assert compared() == (0, 0, 0)
    table = window.views.view("runs").table
    assert cells(table)["A"][1].startswith("(")

    place = table.visualRect(table.model().index(1, 0)).center()
    qtbot.mouseClick(table.viewport(), LEFT, pos=place)
    user.click("Restore")
    user.settle()
    np.testing.assert_array_equal(user.snapshot.theta, theta_at(40))
    assert (user.control("Data").currentText(), user.session.settings.l2) == ("Iris", 0)
    user.press(Key.Key_Left, CTRL)
    user.settle()
    np.testing.assert_array_equal(user.snapshot.theta, theta_at(39))


def test_one_click_races_alphas_or_optimizers_and_the_rivals_follow_the_timeline(user):
    def race(name):
        user.click(name)
        user.wait(lambda: user.session.activity == "finished")
        user.settle()
        return cells(user.view("runs").table)

    user.train_for(400)
    user.show("Runs")
    table = race("Race α")
    assert list(table) == ["Now", "α 0.01", "α 0.1", "α 10", "α 100"]
    slow = fit("iris", alpha=0.01, max_steps=400, **PETALS).models[2]
    assert table["α 0.01"][:2] + table["α 0.01"][-1:] == [
        "400",
        f"{slow.cost:.4g}",
        "not converged",
    ]
    others = [each.label for name, each in OPTIMIZERS.items() if name != "gd"]
    assert list(race("Race optimizers")) == ["Now", *others]
    user.press(Key.Key_Left, CTRL)
    user.settle()
    adam = user.session.pins.others[others.index("Adam")].snapshot
    np.testing.assert_array_equal(adam.theta, theta_at(399, optimizer="adam"))
    user.click("Clear")
    user.settle()
    assert list(cells(user.view("runs").table)) == ["Now"]
