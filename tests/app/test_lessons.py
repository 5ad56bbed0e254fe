"""Giving, writing and presenting lessons."""

import numpy as np

from tests.app.test_inside import cells
from tests.app.user import CTRL, Key


def test_a_scene_hides_controls_and_its_settings_do_not_outlast_it(user):
    user.menu("What ε stops")
    assert (user.has("Tolerance ε"), user.has("Step limit"), user.has("Data")) == (
        True,
        False,
        False,
    )
    user.click("All controls")
    user.choose("Data", "Iris")
    user.settle()
    assert (user.snapshot.rule, user.window.lesson.isVisible()) == ((1, 1e-5, 100_000), False)


def test_presenting_is_larger_and_barer_and_escape_puts_all_back(user):
    def look():
        return user.window.isFullScreen(), user.has("Pin run"), user.has("Data")

    size, widths = user.window.size(), user.window.views.first.size()
    user.window.presenting.screen_size = lambda: type(size)(1920, 1080)
    small = user.window.lesson.caption.fontMetrics().height()
    user.press(Key.Key_F11)
    assert look() == (True, False, False)
    assert user.window.lesson.caption.fontMetrics().height() > 1.5 * small
    user.menu("Why scale")
    user.press(Key.Key_PageDown)
    user.press(Key.Key_PageUp)
    assert "1 of 4" in user.window.lesson.title.text()
    user.press(Key.Key_Space)
    user.wait(lambda: user.session.frame and user.snapshot.step > 0)
    user.press(Key.Key_Escape)
    user.click("Close lesson")
    user.wait(lambda: (user.window.size(), user.window.views.first.size()) == (size, widths))
    assert look() == (False, True, True)


def test_help_lists_the_keys_for_presenting(user):
    user.menu("Keyboard shortcuts")
    listed = [each.text() for each in user.dialog().findChildren(type(user.window.lesson.title))]
    assert {"F11 or Ctrl+Shift+F", "PgDown or N", "PgUp or P", "Esc", "Space or F5", "R"} <= set(
        listed
    )


def test_a_teacher_adds_captions_orders_and_saves_scenes_and_the_class_opens_them(launch, tmp_path):
    teacher = launch()
    teacher.train_for(25)
    trained = teacher.snapshot.theta
    teacher.press(Key.Key_K, CTRL)
    teacher.type("Caption", "Iris <b>& co")
    teacher.choose("Data", "Moons")
    teacher.show("Sigmoid")
    teacher.click("Add the window's state")
    teacher.type("Caption", "Moons")
    teacher.click("Show only these controls")
    for name in ("Remove", "Put back", "Up", "Save"):
        teacher.click(name)
    teacher.give_file(tmp_path / "demo")
    teacher.window.close()

    student = launch()
    student.window.files.open(tmp_path / "demo.logreg")
    student.settle()
    student.press(Key.Key_PageDown)
    assert student.window.lesson.caption.text() == "Moons"
    assert (student.view("sigmoid").isVisible(), student.has("Learning rate α")) == (True, False)
    student.press(Key.Key_PageDown)
    student.settle()
    assert student.window.lesson.caption.text() == "Iris <b>& co"
    np.testing.assert_array_equal(student.snapshot.theta, trained)


def test_an_answer_is_withheld_once_the_settings_are_no_longer_the_scenes(user):
    user.menu("The learning rate α")
    user.type("Learning rate α", "100")
    user.train_to_the_end()
    assert not user.window.lesson.answer.isVisible()
    user.click("Close lesson")
    assert user.session.trainer.speed.label == "Auto"


def test_presenting_follows_a_change_of_screen(user):
    user.press(Key.Key_F11)
    small, size = user.window.toolbar.run.counter.fontMetrics().height(), user.window.size()
    user.window.presenting.screen_size = lambda: size * 3
    user.window.resize(size * 3)
    user.wait(lambda: user.window.toolbar.run.counter.fontMetrics().height() > 2 * small)


def test_one_step_by_hand_shows_the_gradient_only_after_the_step_and_then_that_of_its_answer(user):
    def shown():
        user.settle()
        _, shares, update = map(cells, user.view("this-step").tables)
        return shares["gradient"], update["θ after"]

    user.menu("One step by hand")
    assert shown() == (["?"] * 5, ["?"] * 5)
    user.press(Key.Key_Space)
    user.wait(user.window.lesson.answer.isVisible)
    assert shown() == (
        ["0.5", "3.5", "1.375", "2.9", "0.95"],
        ["0.995", "0.965", "0.98625", "0.971", "0.9905"],
    )
    user.press(Key.Key_PageDown)
    assert shown() == (["?"] * 5, ["?"] * 5)


def test_an_answer_is_withheld_after_a_jump_or_from_another_start(user):
    user.menu("The learning rate α")
    user.settle()
    user.menu("Jump to the optimum")
    user.wait(lambda: user.session.activity == "finished")
    assert not user.window.lesson.answer.isVisible()
    user.click_on(user.view("landscape").plot, (100, 100))
    user.train_to_the_end()
    assert not user.window.lesson.answer.isVisible()


def test_earlier_pins_are_out_of_sight_in_a_lesson_but_are_saved_and_come_back(user, tmp_path):
    def listed():
        user.settle()
        return [pin.name for pin in user.session.pins.others]

    user.train_for(5)
    user.click("Pin run")
    user.menu("What ε stops")
    assert listed() == []
    user.click("Pin run")
    user.press(Key.Key_PageDown)
    assert listed() == ["B"]
    user.show("Runs")
    user.click("Clear")
    user.press(Key.Key_S, CTRL)
    user.give_file(path := tmp_path / "work.logreg")
    user.click("Close lesson")
    assert listed() == ["A"]
    user.menu("Why scale")
    user.window.files.open(path)
    assert listed() == ["A"]


def test_start_here_leads_to_the_tour_and_stays_away_once_used_or_dismissed(launch):
    first = launch()
    first.click("Start here")
    first.settle()
    assert first.session.problem.classes.names == ("versicolor", "virginica")
    assert (first.window.player.lesson.title, first.has("Start here")) == ("Start here", False)
    assert not launch().has("Start here")


def test_start_here_can_be_dismissed(launch):
    first = launch()
    first.click("Dismiss Start here")
    assert (first.has("Start here"), launch().has("Start here")) == (False, False)


def test_page_up_goes_back_into_the_last_scene_of_the_lesson_before(user):
    user.menu("The sigmoid")
    user.press(Key.Key_PageUp)
    assert user.window.lesson.title.text() == "1. Why not linear regression  ·  2 of 2"


def test_revealing_an_answer_leaves_the_plots_where_they_are(user):
    user.menu("The sigmoid")
    user.qtbot.wait(400)  # for the formulas
    before = user.window.views.geometry()
    user.click("Reveal the answer (R)")
    user.qtbot.wait(50)
    assert (user.window.lesson.answer.isVisible(), user.window.views.geometry()) == (True, before)
