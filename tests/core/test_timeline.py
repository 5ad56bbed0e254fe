from dataclasses import replace

import numpy as np
import pytest

from logreg_core import Settings, fit
from logreg_core.settings import OPTIONS
from logreg_core.training import timeline as timelines
from logreg_core.training.run import Run
from logreg_core.training.snapshot import Jump, SettingsChange
from logreg_core.training.solver import solve
from logreg_core.training.timeline import Timeline
from logreg_lab.state.run_group import RunGroup
from tests.examples import problem_of

PETALS = {"features": ["petal length", "petal width"]}


def go(timeline, tick):
    while not timeline.is_at(tick):
        timeline.move_towards(tick)
    return timeline.run.snapshot()


def catch_up(runs):
    while runs.behind:
        runs.catch_up()
    return runs.frame(0, look_ahead=False)


def assert_same_run(one, other):
    np.testing.assert_array_equal(one.theta, other.theta)
    np.testing.assert_array_equal(one.gradient, other.gradient)
    for name in ("steps", "stopped", "last_rise", "rule", "changes"):
        assert getattr(one, name) == getattr(other, name)
    for model, (a, b) in enumerate(zip(one.curves, other.curves, strict=True)):
        np.testing.assert_array_equal(list(vars(a).values()), list(vars(b).values()))
        np.testing.assert_array_equal(one.path(model, [0, 1]), other.path(model, [0, 1]))


@pytest.mark.parametrize("optimizer", OPTIONS["optimizer"].choices)
def test_rewinding_gives_bit_for_bit_what_the_run_had_after_changes_too(optimizer, monkeypatch):
    monkeypatch.setattr(timelines, "_MAX_CHECKPOINTS", 6)  # so that they are thinned many times
    problem, settings = problem_of("iris", PETALS), Settings(optimizer=optimizer, epsilon=1e-3)
    last = 60 if optimizer == "newton" else 900
    changes = {7: {"alpha": 0.02}, last // 3: {"alpha": 0.3}, last // 2: {"epsilon": 0}}
    plain, timeline, seen = Run(problem, settings, True), Timeline(problem, settings), {}
    for tick in range(last + 1):
        if tick in changes:
            settings = replace(settings, **changes[tick])
            plain.update_settings(settings)
            timeline.schedule(SettingsChange(tick, settings))
        seen[tick] = plain.snapshot()
        plain.advance(1)
        if tick % 50 == 0:
            go(timeline, tick // 2)
    go(timeline, last)
    for tick in [0, 7, last, 8, *np.random.default_rng(0).integers(last, size=25).tolist()]:
        assert_same_run(go(timeline, tick), seen[tick])
        if tick < last:
            np.testing.assert_array_equal(timeline.next_weights(), seen[tick + 1].theta)
    assert_same_run(timeline.furthest, seen[last])


def test_a_change_at_an_earlier_step_branches_off_and_leaves_a_kept_run_whole():
    problem, settings = problem_of("iris", PETALS), Settings()
    timeline = Timeline(problem, settings)
    kept, recording = go(timeline, 2000), timeline.recording()
    go(timeline, 600)
    timeline.schedule(SettingsChange(600, slower := Settings(alpha=0.1)))
    assert (timeline.end, timeline.furthest) == (600, None)

    expected = Run(problem, settings, True)
    expected.advance(600)
    expected.update_settings(slower)
    expected.advance(900)
    assert_same_run(go(timeline, 1500), expected.snapshot())
    unbroken = go(Timeline(problem, settings), 2000)
    assert_same_run(kept, unbroken)
    assert_same_run(go(resumed := Timeline.resumed(recording), 2000), unbroken)
    assert_same_run(go(resumed, 777), go(Timeline(problem, settings), 777))


def test_a_jump_to_the_optimum_is_rewound_and_played_again():
    problem = problem_of("iris", PETALS)
    timeline, best = Timeline(problem, Settings()), solve(problem)
    before = go(timeline, 20)
    timeline.schedule(Jump(21, best.theta, best.attained))
    after = go(timeline, 40)
    assert after.stopped == (None, "optimum", "optimum")
    assert_same_run(go(timeline, 20), before)
    np.testing.assert_array_equal(go(timeline, 21).theta[1:], best.theta[1:])
    assert_same_run(go(timeline, 40), after)


def test_checkpoints_stay_within_their_budget_and_spread_over_the_whole_run(monkeypatch):
    monkeypatch.setattr(timelines, "_CHECKPOINT_BYTES", 1500)
    timeline = Timeline(
        problem_of("iris", {"positive": "setosa"}), Settings(epsilon=0, max_steps=10**9)
    )
    go(timeline, 1_000_000)
    checkpoints = timeline.recording().checkpoints
    assert sum(each.nbytes for each in checkpoints) <= 1500
    assert np.diff([*(each.tick for each in checkpoints), 1_000_000]).max() < 300_000


def test_a_panel_that_joins_late_catches_up_exactly_through_changes_of_alpha():
    def run_with_sepals(join_at):
        runs = RunGroup(problem_of("iris", PETALS), Settings())
        for turn, alpha in enumerate([0.1, 3, 0.5]):
            runs.set_feature_sets(((0, 1),) if turn >= join_at else ())
            runs.clock += 37
            runs.update_settings(Settings(alpha=alpha))
            frame = catch_up(runs)
        return frame.runs[0, 1].snapshot

    assert run_with_sepals(2).step == 111
    assert_same_run(run_with_sepals(0), run_with_sepals(2))


def test_the_timeline_of_a_run_that_was_sent_on_has_no_empty_stretch():
    runs = RunGroup(problem_of("iris", PETALS), Settings(max_steps=30))
    runs.clock = 5000
    catch_up(runs)
    runs.update_settings(Settings(max_steps=50))
    runs.clock += 5000
    assert (catch_up(runs).end, catch_up(runs).main.recording.tick_of(40)) == (50, 40)


def test_rivals_race_from_the_same_start_and_keep_their_own_alpha():
    start = np.arange(9.0).reshape(3, 3) / 9
    problem = problem_of("iris", PETALS)
    runs = RunGroup(problem, Settings(), start, race={"slow": {"alpha": 0.01}})
    runs.clock = 10
    runs.update_settings(Settings(alpha=3))
    runs.clock = 30
    alone = Run(problem, Settings(alpha=0.01), True, start=start)
    alone.advance(30)
    assert_same_run(catch_up(runs).rivals["slow"].snapshot, alone.snapshot())


def test_newton_ends_on_separable_rows_once_the_cost_is_0():
    (model,) = fit("iris", positive="setosa", optimizer="newton").models
    assert (model.stopped, model.cost) == ("epsilon", 0)
    assert model.steps < 100
