"""Every scene of every lesson is played by keyboard, and held to what its words claim."""

import numpy as np
import pytest

from logreg_core.plotting.sigmoid import row_loss, score_distribution
from logreg_core.project.lessons import built_in_lessons
from logreg_core.training.timeline import Timeline
from logreg_lab.state.worker import UNLIMITED
from tests.app.test_inside import cells
from tests.app.user import CTRL, Key


class Played:
    """One scene, at its start and at its end."""

    def __init__(self, user):
        self.first = user.snapshot
        user.session.trainer.set_speed(UNLIMITED)
        user.press(Key.Key_Space)
        user.wait(lambda: user.session.activity == "finished")
        user.settle()
        lead, self.best = user.session.frame.main, user.session.optimum
        self.run, self.evaluation, self.model = (
            lead.snapshot,
            lead.evaluation,
            lead.evaluation.model,
        )
        self.verdicts, self.rivals = user.session.pins.current.verdicts, user.session.frame.rivals
        self.cost, self.curve = self.run.costs[-1], self.run.curves[-1]
        self.path = self.run.path(0, list(range(self.run.theta.shape[1])))
        self.labels = self.run.problem.labels
        self.figures = user.window.lesson.figures.text()
        self.is_converged = self.verdicts == ("converged",)

    def rises(self):
        return np.count_nonzero(np.diff(self.curve.cost) > 1e-9)

    def stretch(self):
        """Of the bowl at the start: its length over its width."""
        rows = self.run.problem.train
        return np.linalg.cond(rows.x[0, :, : rows.n_rows])


def from_a_line(one, two, three):
    assert not one.first.theta.any()
    intercept, slope = one.model.coefficients[0]
    assert 1.6 < -intercept / slope < 1.7
    z = score_distribution(two.model, 0).z
    assert z[two.labels == 1].mean() > 0 > z[two.labels == 0].mean()
    assert 0 < np.count_nonzero((z >= 0) != two.labels) < 10
    assert (three.run.theta.shape, three.run.problem.is_nonlinear) == ((1, 3), False)


def what_the_cost_punishes(one, two, three):
    assert one.first.costs[0] == pytest.approx(0.693, abs=5e-4)
    z = score_distribution(one.model, 0).z
    losses, is_wrong = row_loss(z, one.labels == 1), (z >= 0) != one.labels
    assert is_wrong.sum() < 10
    assert losses[is_wrong].sum() > losses[~is_wrong].sum()
    assert two.first.costs[0] > 10 * np.log(2)
    np.testing.assert_allclose(two.run.theta, one.run.theta, atol=0.01)
    assert three.is_converged


def one_step(one, two):
    assert one.first.gradient[0] == pytest.approx([0.5, 3.5, 1.375, 2.9, 0.95], abs=1e-4)
    assert (one.path[1] - one.path[0]).argmin() == 1
    assert score_distribution(type(one.model)(one.run.problem, one.first.theta), 0).z.min() > 10
    assert (two.path[1] == 0).tolist() == [True, False, False, False, False]


def the_learning_rate(small, right, large, race):
    assert [each.run.step for each in (small, right, large, race)] == [1000] * 4
    assert np.linalg.norm(small.run.theta) < np.linalg.norm(small.best.theta) / 10
    assert np.diff(small.curve.cost).max() < 0
    assert (right.is_converged, right.rises()) == (True, 0)
    moves = np.linalg.norm(np.diff(right.path[:500], axis=0), axis=1)
    assert moves[-1] < moves[0] / 100
    assert (large.verdicts, large.rises() > 50) == (("unstable",), True)
    assert len(race.rivals) == 3
    assert all(race.cost < each.snapshot.costs[0] for each in race.rivals.values())


def what_epsilon_stops(loose, tight, tiny):
    assert {each.run.stopped for each in (loose, tight, tiny)} == {("epsilon",)}
    assert (loose.run.step < 100, loose.verdicts) == (True, ("short",))
    assert (tight.run.step < 50 * loose.run.step, tight.is_converged) == (True, True)
    assert (tiny.run.step, tiny.verdicts) == (1, ("short",))


def why_scale(raw, scaled):
    moves = np.diff(raw.path[:, 1])
    assert np.count_nonzero(moves[1:] * moves[:-1] < 0) > 8
    assert np.linalg.norm(raw.run.theta) < np.linalg.norm(raw.best.theta) / 2
    assert raw.stretch() > 5 * scaled.stretch()
    assert (scaled.is_converged, scaled.rises()) == (True, 0)
    assert scaled.best.costs == pytest.approx(raw.best.costs)


def one_vs_rest(four, two):
    assert four.run.stopped == ("epsilon",) * 3
    assert four.run.steps[0] < four.run.steps[1] < four.run.steps[2]
    assert four.verdicts == ("separable", "short", "short")
    assert f"3,545 and 9,090.   This run: {four.run.steps[0]:,}, " in four.figures
    assert np.argmax(two.run.costs) == 1


def a_million_steps(long, again, penalised):
    early = Timeline(long.run.problem, long.run.settings)
    early.move_towards(100)
    z = score_distribution(type(long.model)(long.run.problem, early.run.theta), 0).z
    assert np.array_equal(z >= 0, long.labels)
    assert np.diff(np.linalg.norm(long.path[-100:], axis=1)).min() > 0
    assert long.run.theta[0] == pytest.approx([-10.81, -2.37, 5.56, -10.29, -9.65], abs=0.8)
    assert (again.best.separable, again.run.step, again.cost < 1e-5) == ((True,), 10**6, True)
    assert (penalised.run.step < 1000, penalised.is_converged) == (True, True)
    assert penalised.evaluation.test.accuracy == 1


def versicolor(line, curve):
    assert (line.evaluation.train.accuracy <= 2 / 3, line.is_converged) == (True, True)
    assert curve.evaluation.train.accuracy > 0.95


def overfitting(free, held, crushed):
    assert (free.run.theta.size, free.run.problem.train.n_rows, free.rises()) == (28, 30, 0)
    assert free.curve.test_cost.min() < 0.6 < np.log(2) < free.curve.test_cost[-1]
    assert held.curve.test_cost[-1] < 0.5
    assert held.evaluation.test.correct > free.evaluation.test.correct
    assert held.evaluation.train.correct < free.evaluation.train.correct
    assert np.abs(crushed.run.theta).max() < 0.05
    for earlier in (free, held):
        assert crushed.evaluation.train.accuracy < earlier.evaluation.train.accuracy - 0.2
        assert crushed.evaluation.test.accuracy < earlier.evaluation.test.accuracy


def thresholds(usual, low, roc):
    test = usual.evaluation.test
    assert (test.counts[1].sum(), test.counts[1, 1] < 5) == (20, True)
    assert test.accuracy == pytest.approx(0.95, abs=0.01)
    assert usual.evaluation.baseline(test).accuracy == 0.95
    (_, false_alarms), (_, caught) = low.evaluation.test.counts
    assert (caught > 15, 24 < false_alarms < 100) == (True, True)
    assert low.evaluation.test.accuracy < test.accuracy
    np.testing.assert_array_equal(roc.run.theta, low.run.theta)


CLAIMS = [
    from_a_line, what_the_cost_punishes, one_step, the_learning_rate, what_epsilon_stops, why_scale,
    one_vs_rest, a_million_steps, versicolor, overfitting, thresholds,
]  # fmt: skip


@pytest.mark.parametrize(("title", "check"), list(zip(built_in_lessons(), CLAIMS, strict=True)))
def test_each_scene_does_what_it_says(user, title, check):
    written, scenes, bar = built_in_lessons()[title]["scenes"], [], user.window.lesson
    user.menu(title)
    for scene in written:
        user.settle()
        assert (bar.caption.text(), bar.prompt.text()) == (scene["caption"], scene["question"])
        assert not bar.figures.isVisible()
        scenes.append(Played(user))
        assert bar.prompt.text().endswith(scene["answer"])
        user.press(Key.Key_PageDown)
    check(*scenes)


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

    size, widths = user.window.size(), user.window.views.sizes()
    user.window.presenting.screen_size = lambda: type(size)(1920, 1080)
    small = user.window.lesson.caption.fontMetrics().height()
    user.press(Key.Key_F11)
    assert look() == (True, False, False)
    assert user.window.lesson.caption.fontMetrics().height() > 1.5 * small
    user.menu("Why scale")
    user.press(Key.Key_PageDown)
    user.press(Key.Key_PageUp)
    assert "1 of 2" in user.window.lesson.title.text()
    user.press(Key.Key_Space)
    user.wait(lambda: user.session.frame and user.snapshot.step > 0)
    user.press(Key.Key_Escape)
    user.click("Close lesson")
    user.wait(lambda: (user.window.size(), user.window.views.sizes()) == (size, widths))
    assert look() == (False, True, True)


def test_help_lists_the_keys_for_presenting(user):
    user.press(Key.Key_F1)
    listed = [each.text() for each in user.dialog().findChildren(type(user.window.lesson.title))]
    assert {"F11", "PgDown", "PgUp", "Esc", "Space"} <= set(listed)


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
    assert (student.window.views.sigmoid.isVisible(), student.has("Learning rate α")) == (
        True,
        False,
    )
    student.press(Key.Key_PageDown)
    student.settle()
    assert student.window.lesson.caption.text() == "Iris <b>& co"
    np.testing.assert_array_equal(student.snapshot.theta, trained)


def test_an_answer_is_withheld_once_the_settings_are_no_longer_the_scenes(user):
    user.menu("The learning rate α")
    user.type("Learning rate α", "100")
    user.train_to_the_end()
    assert user.window.lesson.prompt.text() == user.window.player.scene.question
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
        _, shares, update = map(cells, user.window.views.this_step.tables)
        return shares["gradient"], update["θ after"]

    user.menu("One step by hand")
    assert shown() == (["?"] * 5, ["?"] * 5)
    user.press(Key.Key_Space)
    user.wait(lambda: "3.5" in user.window.lesson.prompt.text())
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
    assert user.window.lesson.prompt.text() == user.window.player.scene.question
    user.click_on(user.window.views.landscape.plot, (100, 100))
    user.train_to_the_end()
    assert user.window.lesson.prompt.text() == user.window.player.scene.question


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
