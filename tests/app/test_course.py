"""The whole course is played by keyboard, and each scene is held to what its words claim."""

from itertools import pairwise

import numpy as np
import pytest

from logreg_core.model.metrics import ScoredRows
from logreg_core.model.performance import calibration
from logreg_core.plotting.probability_charts import least_squares_line
from logreg_core.plotting.sigmoid import row_loss, score_distribution
from logreg_core.project.lessons import built_in_lessons, lesson_from
from logreg_core.settings import Settings
from logreg_core.training import Timeline, next_epoch
from logreg_lab.state.worker import UNLIMITED
from logreg_lab.widgets.formulas import typeset
from tests.app.user import Key

CLAIMS = {}


def claims(title):
    return lambda check: CLAIMS.setdefault(title, check)


class Played:
    """One scene, at its start and at its end."""

    def __init__(self, user):
        session = user.session
        if session.workspace == "explain":
            self.analysis = user.window.explainer.explanation().analysis
            return
        self.first = user.snapshot
        if not user.window.player.scene.opens_trained:
            session.trainer.set_speed(UNLIMITED)
            user.press(Key.Key_Space)
        user.wait(lambda: session.activity == "finished")
        for _ in range(3):
            user.settle()
        main, self.best, self.plane = session.frame.main, session.optimum, session.plane
        self.run, self.evaluation, self.model = (
            main.snapshot,
            main.evaluation,
            main.evaluation.model,
        )
        self.verdicts, self.rivals = session.pins.current.verdicts, session.frame.rivals
        self.cost, self.curve = self.run.costs[-1], self.run.curves[-1]
        self.path = self.run.path(0, list(range(self.run.theta.shape[1])))
        self.labels = self.run.problem.labels
        self.is_converged = self.verdicts == ("converged",)
        views = [user.view(key) for key in user.window.views.shown_keys if key]
        self.captions = " ".join(getattr(view, "explanation", "") for view in views)
        self.learning_curve = getattr(views[-1], "curve", None)

    def rises(self):
        return np.count_nonzero(np.diff(self.curve.cost) > 1e-9)

    def zigzags(self):
        moves = np.diff(self.path[:, 1])
        return np.count_nonzero(moves[1:] * moves[:-1] < 0)

    def z(self, theta=None, score=0):
        theta = self.run.theta if theta is None else theta
        return score_distribution(type(self.model)(self.run.problem, theta), score).z

    def own_probabilities(self, theta=None):
        return np.exp(-row_loss(self.z(theta), self.labels == 1))

    def crossing(self):
        intercept, slope = self.model.coefficients[0]
        return -intercept / slope


@claims("Start here")
def start_here(line, by_hand, downhill, tested):
    assert 0 < np.count_nonzero(line.evaluation.predicted != line.labels) < 10
    assert [by_hand.cost, by_hand.best.costs[0]] == pytest.approx([0.1013] * 2, abs=1e-4)
    moves = np.linalg.norm(np.diff(downhill.path[:500], axis=0), axis=1)
    assert (moves[-1] < moves[0] / 100, downhill.run.stopped) == (True, ("epsilon",))
    assert (tested.evaluation.test.correct, tested.evaluation.test.n_rows) == (19, 20)


@claims("Why not linear regression")
def linear_regression(two, three):
    crossings = []
    for scene in (two, three):
        slope, intercept = np.polyfit(scene.plane.x.positions, scene.labels, 1)
        drawn = least_squares_line(scene.run.problem, scene.plane.x, 1)
        assert drawn == pytest.approx((intercept, slope))
        assert scene.crossing() == pytest.approx(1.63, abs=0.005)
        crossings.append((0.5 - intercept) / slope)
    assert crossings == pytest.approx([1.68, 1.55], abs=0.005)
    fitted = np.polyval(np.polyfit(x := two.plane.x.positions, two.labels, 1), x)
    assert fitted.min() < 0 < 1 < fitted.max()


@claims("The sigmoid")
def the_sigmoid(one, two, surface, plane):
    assert not one.first.theta.any()
    assert 1.6 < one.crossing() < 1.7
    z = two.z()
    assert z[two.labels == 1].mean() > 0 > z[two.labels == 0].mean()
    assert 0 < np.count_nonzero((z >= 0) != two.labels) < 10
    assert (surface.run.theta.shape, plane.run.problem.is_nonlinear) == ((1, 3), False)


@claims("Odds and log-odds")
def odds(petal, sepal):
    steep, shallow = petal.model.coefficients[0, 1], sepal.model.coefficients[0, 1]
    assert np.exp([0.1 * steep, 0.5 * shallow]) == pytest.approx([3.6, 2.7], abs=0.05)
    assert "Each 0.1 more of petal width" in petal.captions
    assert "multiplies the odds by 3.65" in petal.captions
    assert steep > 5 * shallow


@claims("The weight vector")
def weight_vector(one, turned, longer, shifted):
    starts = [each.first.theta[0].tolist() for each in (one, turned, longer, shifted)]
    assert starts == [[0, 1, 0], [0, 1, 1], [0, 4, 4], [4, 4, 4]]
    assert (shifted.z(shifted.first.theta) > 0).sum() > (shifted.labels == 1).sum() + 10
    assert np.abs(shifted.path[-1] - shifted.path[0]).argmax() == 0
    assert shifted.run.theta[0, 0] == pytest.approx(0.5, abs=0.05)


@claims("The likelihood")
def likelihood(best, steep):
    assert best.own_probabilities(best.first.theta).tolist() == [0.5] * 100
    assert 0 < np.count_nonzero(best.own_probabilities() < 0.5) < 10
    assert f"Its logarithm is −{-np.log(best.own_probabilities()).sum():.4g}," in best.captions
    bars = steep.own_probabilities(steep.first.theta)
    assert (np.median(bars) > 0.99, 0 < np.count_nonzero(bars < 0.01) < 10) == (True, True)
    assert best.own_probabilities().prod() == pytest.approx(5.5e-8, rel=0.01)
    assert bars.prod() < best.own_probabilities().prod() / 1e6


@claims("Log loss")
def log_loss(one, two, three):
    assert one.first.costs[0] == pytest.approx(0.693, abs=5e-4)
    losses, is_wrong = -np.log(one.own_probabilities()), one.own_probabilities() < 0.5
    assert is_wrong.sum() < 10
    assert losses[is_wrong].sum() > losses[~is_wrong].sum()
    assert two.first.costs[0] > 10 * np.log(2)
    np.testing.assert_allclose(two.run.theta, one.run.theta, atol=0.01)
    assert three.is_converged


@claims("Why not squared error")
def squared_error(from_zero, from_wrong):
    def accuracy_by_squared_error(scene):
        x = scene.run.problem.train.x[0, :, :100].T
        theta = scene.first.theta[0]
        for _ in range(scene.run.step):
            h = 1 / (1 + np.exp(-x @ theta))
            theta = (
                theta - scene.run.rule.alpha * x.T @ (2 * (h - scene.labels) * h * (1 - h)) / 100
            )
        return np.mean((x @ theta > 0) == scene.labels)

    assert min(each.evaluation.train.accuracy for each in (from_zero, from_wrong)) > 0.9
    assert accuracy_by_squared_error(from_zero) > 0.9
    assert accuracy_by_squared_error(from_wrong) <= 0.5


@claims("The cost surface")
def cost_surface(surface, contours, elsewhere):
    assert (surface.is_converged, elsewhere.first.theta[0, 1] < 0) == (True, True)
    np.testing.assert_allclose(contours.path[1] - contours.path[0], -contours.first.gradient[0])
    np.testing.assert_allclose(elsewhere.run.theta, surface.run.theta, atol=0.01)


@claims("One step by hand")
def one_step(ones, zeros, code):
    assert ones.first.gradient[0] == pytest.approx([0.5, 3.5, 1.375, 2.9, 0.95], abs=1e-4)
    assert (ones.path[1] - ones.path[0]).argmin() == 1
    assert ones.z(ones.first.theta).min() > 10
    assert (zeros.path[1] == 0).tolist() == [True, False, False, False, False]
    np.testing.assert_array_equal(code.path, zeros.path)


@claims("The learning rate α")
def the_learning_rate(small, large, right, race):
    assert [each.run.step for each in (small, right, large, race)] == [1000] * 4
    assert np.linalg.norm(small.run.theta) < np.linalg.norm(small.best.theta) / 10
    assert np.diff(small.curve.cost).max() < 0
    assert (right.is_converged, right.rises()) == (True, 0)
    moves = np.linalg.norm(np.diff(right.path[:500], axis=0), axis=1)
    assert moves[-1] < moves[0] / 100
    assert (large.verdicts, large.rises() > 50) == (("unstable",), True)
    costs = {"α 3": race.cost} | {
        name: each.snapshot.costs[0] for name, each in race.rivals.items()
    }
    assert (len(costs), min(costs, key=costs.get)) == (4, "α 3")


@claims("What ε stops")
def what_epsilon_stops(loose, tight, tiny):
    assert {each.run.stopped for each in (loose, tight, tiny)} == {("epsilon",)}
    assert (loose.run.step < 100, loose.verdicts) == (True, ("short",))
    assert (tight.run.step < 50 * loose.run.step, tight.is_converged) == (True, True)
    assert (tiny.run.step, tiny.verdicts) == (1, ("short",))


@claims("Stochastic descent")
def stochastic(batches, single, noisy, calm):
    full = Timeline(batches.run.problem, type(batches.run.settings)(test_share=0, alpha=1))
    full.move_towards(1)
    assert (full.run.snapshot().costs[0], batches.cost) == pytest.approx((0.44, 0.19), abs=0.005)
    assert next_epoch(batches.first, 0).n_updates * batches.run.step == 10
    epoch = next_epoch(single.first, 0)
    moves = np.abs(np.diff(epoch.thetas[:, 0, 0]))
    is_wrong = np.array(
        [
            single.own_probabilities(theta)[rows[0]] <= 0.5
            for theta, rows in zip(epoch.thetas, epoch.batches, strict=False)
        ]
    )
    assert moves[is_wrong].min() >= moves[~is_wrong].max()
    assert np.median(moves[~is_wrong]) < moves[is_wrong].min() / 10
    excess = [(each.curve.cost[100:] - each.best.costs[0]).max() for each in (noisy, calm)]
    assert (noisy.is_converged, calm.is_converged, excess[0] > 100 * excess[1]) == (
        False,
        True,
        True,
    )


@claims("Why scale")
def why_scale(raw, close_up, scaled, faster):
    assert (close_up.zigzags() > 8, scaled.zigzags()) == (True, 0)
    assert np.linalg.norm(raw.run.theta) < np.linalg.norm(raw.best.theta) / 2
    raw_shape, scaled_shape = (
        np.linalg.cond(each.run.problem.train.x[0]) for each in (raw, scaled)
    )
    assert raw_shape > 5 * scaled_shape
    assert scaled.best.costs == pytest.approx(raw.best.costs)
    assert (faster.is_converged, faster.rises()) == (True, 0)


@claims("A million steps on setosa")
def a_million_steps(long, again, penalised):
    def after(scene, steps):
        timeline = Timeline(scene.run.problem, scene.run.settings)
        timeline.move_towards(steps)
        return timeline.run.theta

    assert np.array_equal(long.z(after(long, 100)) >= 0, long.labels)
    assert np.diff(np.linalg.norm(long.path[-100:], axis=1)).min() > 0
    assert long.run.theta[0] == pytest.approx([-10.81, -2.37, 5.56, -10.29, -9.65], abs=0.8)
    assert (again.best.separable, again.run.step, again.cost < 1e-5) == ((True,), 10**6, True)
    np.testing.assert_allclose(after(penalised, 1000), penalised.best.theta, atol=1e-4)
    assert penalised.evaluation.test.accuracy == 1


@claims("Why versicolor needs a curve")
def versicolor(line, curve):
    assert (line.evaluation.train.accuracy <= 2 / 3, line.is_converged) == (True, True)
    assert curve.evaluation.train.accuracy > 0.95


def accuracies(scene, name):
    runs = {name: scene.evaluation} | {key: each.evaluation for key, each in scene.rivals.items()}
    return (
        {key: getattr(each, part).accuracy for key, each in runs.items()}
        for part in ("train", "test")
    )


@claims("Overfitting and the penalty")
def overfitting(free, held, race):
    assert (free.run.theta.size, free.run.problem.train.n_rows, free.rises()) == (28, 30, 0)
    assert free.curve.test_cost.min() < 0.6 < np.log(2) < free.curve.test_cost[-1]
    assert held.curve.test_cost[-1] < 0.5
    assert held.evaluation.test.correct > free.evaluation.test.correct
    assert held.evaluation.train.correct < free.evaluation.train.correct
    train, test = accuracies(race, "λ 1")
    assert (len(test), max(test, key=test.get), min(train, key=train.get)) == (6, "λ 0.1", "λ 1000")
    assert np.abs(race.rivals["λ 1000"].snapshot.theta).max() < 0.05


@claims("Penalty paths")
def penalty_paths(ridge, lasso):
    assert np.all(ridge.analysis.path("l2").theta[..., 1:] != 0)
    theta = lasso.analysis.fit.snapshot.theta[0, 1:]
    assert (len(theta), np.count_nonzero(theta)) == (4, 2)
    assert theta[2:].all()
    counts = np.count_nonzero(lasso.analysis.path("l1").theta[..., 1:], axis=-1).ravel()
    assert counts[0] == 0 < counts[-1]


@claims("Choosing λ")
def choosing_lambda(race, validated):
    train, test = accuracies(race, "λ 0")
    assert (len(train), max(train, key=train.get), min(test, key=test.get)) == (4, "λ 0", "λ 0")
    losses = validated.analysis.path_validation("l2").log_loss
    assert min(losses[0], losses[-1]) > 1.1 * losses.min()


@claims("Learning curves")
def learning_curves(line, flexible):
    train, held_out = (each.mean(axis=0) for each in line.learning_curve[1:])
    assert [*train[-3:], *held_out[-3:]] == pytest.approx([0.87] * 6, abs=0.012)
    sizes, *curves = flexible.learning_curve
    train, held_out = (each.mean(axis=0) for each in curves)
    assert (train - held_out)[np.abs(sizes - 40).argmin()] > 0.05
    assert (train[-1], held_out[-1]) == pytest.approx((0.95, 0.95), abs=0.006)


@claims("One-vs-rest on raw Iris")
def one_vs_rest(two, four):
    assert four.run.stopped == ("epsilon",) * 3
    assert four.run.steps[0] < four.run.steps[1] < four.run.steps[2]
    assert four.verdicts == ("separable", "short", "short")
    assert f"3,545 and 9,090.   This run: {four.run.steps[0]:,}, " in four.figures
    assert np.argmax(two.run.costs) == 1


@claims("One-vs-rest against softmax")
def softmax(separate, joint):
    def mean_for_versicolor(scene):
        return np.mean(1 / (1 + np.exp(-scene.z(score=1)[scene.labels == 1])))

    assert mean_for_versicolor(separate) < 0.5 < 0.9 < mean_for_versicolor(joint)
    assert separate.evaluation.train.correct == joint.evaluation.train.correct == 144


@claims("Thresholds on a rare class")
def thresholds(usual, low, roc):
    test = usual.evaluation.test
    assert (test.counts[1].sum(), test.counts[1, 1]) == (20, 3)
    assert test.accuracy == pytest.approx(0.95, abs=0.01)
    assert usual.evaluation.baseline(test).accuracy == 0.95
    (_, false_alarms), (_, caught) = low.evaluation.test.counts
    assert (caught, false_alarms) == (17, 72)
    assert low.evaluation.test.accuracy < test.accuracy
    np.testing.assert_array_equal(roc.run.theta, usual.run.theta)


@claims("Calibrated probabilities")
def calibrated(plain, balanced):
    good, bad = (calibration(ScoredRows.of(each.model, True), 1) for each in (plain, balanced))
    assert np.abs(good.predicted - good.observed).max() < 0.04
    assert bad.predicted.mean() > 3 * bad.observed.mean()


@claims("Handwritten digits")
def digits(two, ten):
    weights = two.run.theta[0, 1:].reshape(8, 8)
    assert weights[2:6, 3:5].sum() > 0 > weights[2:6, [1, 2, 5, 6]].sum()
    assert ten.evaluation.test.accuracy > 0.95


@pytest.mark.parametrize("title", built_in_lessons())
def test_each_scene_does_what_it_says(user, title):
    written, scenes, bar = built_in_lessons()[title]["scenes"], [], user.window.lesson
    user.press(Key.Key_F11)
    user.menu(title)
    for scene in written:
        user.wait(lambda scene=scene: bar.caption.markdown == scene["caption"])
        user.settle()
        state = user.window.player.scene.view_state
        assert user.window.views.shown_keys == (state.view, state.second_view)
        scenes.append(Played(user))
        assert bar.question.markdown == scene["question"]
        assert (bar.answer.isVisible(), bar.figures.isVisible()) == (False, False)
        user.press(Key.Key_R)
        assert (bar.answer.isVisible(), bar.answer.markdown) == (True, scene["answer"])
        scenes[-1].figures = bar.figures.text()
        user.press(Key.Key_PageDown)
    CLAIMS[title](*scenes)
    titles = list(built_in_lessons())
    following = titles[min(titles.index(title) + 1, len(titles) - 1)]
    user.wait(lambda: user.window.player.lesson.title == following)


def test_a_scene_changes_at_most_one_thing_about_the_run():
    def choices(scene):
        setup = scene.saved_run.setup
        start = None if setup.start is None else setup.start.tolist()
        own = {"table": setup.table, "task": setup.trained_task, "start": start}
        # A scene with a step limit of 0 only shows its weights.
        return (
            vars(setup.settings)
            | own
            | {"max_steps": setup.settings.max_steps or Settings.max_steps}
        )

    for title, document in built_in_lessons().items():
        for before, after in pairwise(map(choices, lesson_from(document).scenes)):
            assert len([key for key in before if before[key] != after[key]]) <= 1, title


def test_every_formula_in_the_course_is_typeset():
    scenes = [scene for each in built_in_lessons().values() for scene in each["scenes"]]
    texts = [scene[key] for scene in scenes for key in ("caption", "question", "answer")]
    formulas = {formula for text in texts for formula in text.split("$")[1::2]}
    assert len(formulas) > 30
    assert [each for each in formulas if not typeset(each, True).result()] == []
