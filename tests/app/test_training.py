import threading

import numpy as np
import pytest

from logreg_core import fit
from logreg_core.project.experiment import MAX_PINS
from logreg_lab.views.cost import change_markers
from tests.app.user import Key

PETALS = {"features": ["petal length", "petal width"]}


def test_the_window_opens_on_iris_petals_ready_to_train(user):
    assert user.control("Feature on the x axis").currentText() == "petal length (cm)"
    assert user.control("Feature on the y axis").currentText() == "petal width (cm)"
    assert len(user.window.views.boundary.plot.visible_points.rows) == 150
    assert user.snapshot.costs == pytest.approx([np.log(2)] * 3)
    assert "Press Space" in user.status


def test_space_trains_and_pauses_and_the_pauses_change_nothing(user):
    user.press(Key.Key_Space)
    user.wait(lambda: user.snapshot.step > 1)
    user.press(Key.Key_Space)
    user.settle()
    assert user.status.startswith("Paused")
    paused_at = user.snapshot.step
    user.click("Step")
    user.settle()
    assert user.snapshot.step == paused_at + 1
    user.train_to_the_end()
    np.testing.assert_array_equal(user.snapshot.theta, fit("iris", **PETALS).snapshot.theta)


def test_the_status_line_says_why_each_model_stopped(user):
    user.set_step_limit("5000")
    user.train_to_the_end()
    steps = fit("iris", **PETALS).models[1].steps
    assert f"versicolor stopped by ε after {steps:,} steps" in user.status
    assert "virginica reached the limit of 5,000 steps" in user.status


def test_reset_goes_back_to_step_0(user):
    user.train_past(1)
    user.click("Reset")
    user.settle()
    assert (user.snapshot.step, user.session.activity) == (0, "paused")
    assert len(user.window.views.boundary.plot.boundary_lines.boundary) == 0


def test_changing_alpha_mid_run_keeps_the_earlier_cost_curve_and_marks_it(user):
    user.train_past(2)
    before = user.snapshot.curves[0].cost
    user.type("Learning rate α", "1e-1")
    user.wait(
        lambda: user.snapshot.changes and user.snapshot.step > user.snapshot.changes[0].steps[0]
    )
    (change,) = user.snapshot.changes
    assert (change.setting, change.value, user.session.activity) == ("alpha", 0.1, "training")
    costs, at = user.snapshot.curves[0].cost, change.steps[0]
    np.testing.assert_array_equal(costs[: len(before)], before)
    assert costs[at] - costs[at + 1] < (costs[at - 1] - costs[at]) / 9


def test_the_sliders_move_by_round_values_and_an_empty_box_is_automatic_again(user, qtbot):
    qtbot.keyClick(user.control("Learning rate α slider"), Key.Key_PageDown)
    qtbot.keyClick(user.control("Tolerance ε slider"), Key.Key_Home)
    user.settle()
    assert user.snapshot.rule[:2] == (0.1, 0)
    assert user.control("Learning rate α").text() == "0.1"
    user.type("Tolerance ε", "")
    assert user.control("Tolerance ε").text() == "1e-5"


def test_space_in_a_number_box_trains_with_what_was_typed(user, qtbot):
    edit = user.control("Learning rate α")
    edit.setFocus()
    edit.selectAll()
    qtbot.keyClicks(edit, "0,25 ")
    user.settle()
    assert (user.snapshot.rule.alpha, user.session.activity) == (0.25, "training")


@pytest.mark.parametrize(
    ("name", "tight", "loose"), [("Step limit", "20", "60"), ("Tolerance ε", "0.01", "0.001")]
)
def test_a_stopped_run_can_go_on(user, name, tight, loose):
    user.click("Optimizer and step limit")
    user.type(name, tight)
    user.train_to_the_end()
    stopped_at = user.snapshot.steps
    user.type(name, loose)
    user.settle()
    assert user.snapshot.steps == stopped_at
    user.train_to_the_end()
    assert all(np.greater(user.snapshot.steps, stopped_at))


def test_switching_classes_mid_run_never_shows_a_stale_frame(user, qtbot):
    user.set_step_limit("1e9")
    qtbot.keyClick(user.control("Speed"), Key.Key_End)
    user.train_past(1000)
    seen = []
    user.session.frame_changed.connect(lambda: seen.append(user.session.frame))
    qtbot.keyClick(user.control("setosa"), Key.Key_Space)
    assert len(user.window.views.boundary.plot.boundary_lines.boundary) == 0
    assert user.window.views.cost.plot.snapshot is None
    user.settle()
    shown = {(f.main.snapshot.problem.classes.names, f.main.snapshot.step) for f in seen if f}
    assert shown == {(("versicolor", "virginica"), 0)}


def test_closing_mid_run_ends_the_worker(user, qtbot):
    user.set_step_limit("1e9")
    user.type("Tolerance ε", "0")
    qtbot.keyClick(user.control("Speed"), Key.Key_End)
    user.train_past(1000)
    assert "trainer" in [thread.name for thread in threading.enumerate()]
    user.window.close()
    assert "trainer" not in [thread.name for thread in threading.enumerate()]


def test_work_asked_for_in_the_tick_that_closes_the_window_is_dropped(user):
    jobs, started = user.session.jobs, []

    def close_and_go_on(_):
        user.window.close()
        jobs.submit("late", started.append, started.append)

    jobs.submit("save", lambda _: None, close_and_go_on)
    user.wait(lambda: not user.window.isVisible())
    assert jobs.is_idle
    assert not started


def test_dragging_alpha_after_the_end_starts_a_new_run_with_the_old_one_beside_it(user):
    user.train_to_the_end()
    old = user.snapshot
    user.slide(user.control("Learning rate α slider"), 0.7, 0.8, 0.9, 0.95)
    (other,) = user.session.pins.others
    assert (other.snapshot, user.snapshot.steps) == (old, (0, 0, 0))
    assert len(user.window.views.cost.plot.compared) == 3
    user.train_for(50)
    alpha = float(user.control("Learning rate α").text())
    expected = fit("iris", **PETALS, alpha=alpha, max_steps=50).snapshot.theta
    np.testing.assert_array_equal(user.snapshot.theta, expected)
    assert (alpha > 100, user.snapshot.changes) == (True, ())
    assert user.window.close()  # with no question, since the user pinned nothing


def test_only_the_last_run_is_kept_and_needs_no_free_pin(user):
    user.train_for(5)
    for _ in range(MAX_PINS):
        user.click("Pin run")
    compared = []
    for alpha in ("0.5", "0.2", "0.1"):
        user.type("Learning rate α", alpha)
        user.train_to_the_end()
        compared.append(
            [pin.saved_run.setup.settings.alpha for pin in user.session.pins.others[MAX_PINS:]]
        )
    assert (compared, user.message) == ([[], [0.5], [0.2]], "")  # the first run was pinned already


def test_raising_alpha_by_its_remedy_trains_a_new_run(user):
    user.click("setosa")
    user.type("Learning rate α", "1e-5")
    user.train_to_the_end()
    user.click("Raise α to 1")
    user.wait(lambda: user.session.activity == "finished")
    assert (user.snapshot.changes, len(user.session.pins.others)) == ((), 1)


def test_a_change_is_marked_where_each_model_meets_it(user):
    user.train_for(3000)
    before = user.snapshot.steps
    assert before[0] == before[2] > before[1]
    user.set_step_limit("4000")
    user.type("Learning rate α", "700")
    user.train_to_the_end()
    markers = change_markers(user.window.views.cost.plot.furthest)
    assert [(each.model, each.step) for each in markers] == list(enumerate(before))
    versicolor = user.snapshot.curves[1]
    assert before[1] <= versicolor.steps[versicolor.highest > 1][0] < before[0]
