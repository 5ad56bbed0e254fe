"""Runs that train in step with the main run: those of "All pairs", and those of a race."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from logreg_core.arrays import Matrix
from logreg_core.data import Problem, build_problem
from logreg_core.errors import InputError
from logreg_core.model import RunState, run_state_of
from logreg_core.project import Race, RaceSettings
from logreg_core.settings import Settings
from logreg_core.training import Jump, Optimum, Recording, SettingsChange, Timeline

Activity = Literal["paused", "training", "finished"]
Features = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Frame:
    """An immutable view of every run at one tick, which the worker passes to the GUI thread."""

    command: int  # the number of commands applied so far, which identifies a stale frame
    activity: Activity
    tick: int
    end: int  # the last tick of the timeline
    is_caught_up: bool  # the main run has reached `tick`
    main: RunState
    runs: Mapping[Features, RunState]  # the main run, and those on other features
    refused: Mapping[Features, str]  # sets of features that cannot train, and why
    rivals: Mapping[str, RunState]
    next_theta: Matrix | None  # the main run's next weights, if they were asked for


class RunGroup:
    """The main run, runs on other features and the rivals of a race, all on one shared clock.

    A rival has other settings. Each run meets a change of settings at the same tick, so one that
    joins late catches up to exactly where it would have been.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        start: Matrix | None = None,
        recording: Recording | None = None,
        race: Race | None = None,
        rivals: Mapping[str, Recording] | None = None,
    ) -> None:
        """The main run goes on from any `recording`, and those of the race from `rivals`."""

        def timeline(recording: Recording | None, rival: RaceSettings) -> Timeline:
            if recording:
                return Timeline.resumed(recording)
            own = replace(settings, **rival)
            is_same_cost = not own.needs_new_problem(settings)
            penalised = problem if is_same_cost else replace(problem, l1=own.l1, l2=own.l2)
            return Timeline(penalised, own, start)

        main, self._race, rivals = timeline(recording, {}), race or {}, rivals or {}
        self._rivals = {timeline(rivals.get(name), own): name for name, own in self._race.items()}
        self.clock = max(each.tick for each in (main, *self._rivals))
        self.is_playing = False
        self._threshold = settings.threshold
        self._main: Features = problem.task.features
        self._first_settings = main.recording().settings
        self._timelines = {self._main: main}
        self._feature_sets: tuple[Features, ...] = ()
        self._refused: dict[Features, str] = {}
        self._states: dict[Timeline, tuple[object, RunState]] = {}

    @property
    def main(self) -> Timeline:
        return self._timelines[self._main]

    @property
    def behind(self) -> bool:
        """Whether any run has yet to be built, or to reach the clock."""
        is_caught_up = all(each.is_at(self.clock) for each in self._running())
        return bool(self._pending_feature_sets()) or not is_caught_up

    @property
    def finished(self) -> bool:
        return not self.behind and all(each.finished for each in self._running())

    @property
    def activity(self) -> Activity:
        return "finished" if self.finished else "training" if self.is_playing else "paused"

    @property
    def steps_per_slice(self) -> int:
        """How many ticks take all the runs together a few milliseconds."""
        shares = sum(1 / each.run.steps_per_slice for each in self._running() if not each.finished)
        return max(1, int(1 / shares)) if shares else 1

    @property
    def holds_gil(self) -> bool:
        """Whether any unfinished run holds the GIL while it trains."""
        return any(each.run.holds_gil and not each.finished for each in self._running())

    def set_feature_sets(self, feature_sets: tuple[Features, ...]) -> None:
        """Train runs on these features too. With none, earlier ones pause and are kept."""
        self._feature_sets = feature_sets
        if feature_sets:
            kept = (self._main, *feature_sets)
            self._timelines = {key: each for key, each in self._timelines.items() if key in kept}

    def promote(self, features: Features) -> None:
        """Make the run on these features the main one."""
        self._main = features

    def keep_rivals(self, names: Collection[str]) -> None:
        self._rivals = {each: name for each, name in self._rivals.items() if name in names}

    def play(self, playing: bool) -> None:
        self.is_playing = playing

    def set_threshold(self, threshold: float) -> None:
        self._threshold = threshold

    def step(self) -> None:
        self.clock, self.is_playing = self.clock + 1, False

    def seek(self, tick: int) -> None:
        self.clock, self.is_playing = min(max(tick, 0), self._end), False

    def step_back(self) -> None:
        self.seek(min(self.clock, self._end) - 1)

    def update_settings(self, settings: Settings) -> None:
        """Schedule new settings for every run at the current tick. Rivals keep their overrides."""
        self.is_playing &= not self.finished  # a run that has ended waits to be told to go on
        self._skip_idle_ticks()
        for each in self._all_timelines():
            own = self._race[self._rivals[each]] if each in self._rivals else {}
            each.schedule(SettingsChange(self.clock, replace(settings, **own)))

    def jump(self, optimum: Optimum) -> None:
        """Discard what lies after the clock, and move the main run to the optimum in one tick."""
        self._skip_idle_ticks()
        for each in self._all_timelines():
            each.truncate(self.clock)
        self.clock += 1
        self.main.schedule(Jump(self.clock, optimum.theta, optimum.attained))

    def catch_up(self) -> None:
        """Do a short piece of the work that brings every run to the clock."""
        if waiting := self._pending_feature_sets():
            self._add_feature_set(waiting[0])
        for each in self._running():
            each.move_towards(self.clock)

    def train_for(self, seconds: float) -> None:
        """Train at full speed until the runs finish, or for about this long."""
        until = time.monotonic() + seconds
        while time.monotonic() < until and not self.finished:
            self.clock += 0 if self.behind else max(1, self.steps_per_slice // 4)
            self.catch_up()

    def frame(self, command: int, look_ahead: bool, recount: bool = True) -> Frame:
        """The current frame. Without `recount`, it reuses the earlier metrics."""
        self._states = {each: self._cached_state(each, recount) for each in self._running()}
        runs = {features: self._states[each][1] for features, each in self._active().items()}
        is_caught_up = self.main.is_at(self.clock)
        has_next = look_ahead and is_caught_up and recount
        return Frame(
            command=command,
            activity=self.activity,
            tick=min(self.clock, self._end),
            end=self._end,
            is_caught_up=is_caught_up,
            main=runs[self._main],
            runs=runs,
            refused=dict(self._refused),
            rivals={name: self._states[each][1] for each, name in self._rivals.items()},
            next_theta=self.main.next_weights() if has_next else None,
        )

    @property
    def _end(self) -> int:
        return max(each.end for each in self._running())

    def _cached_state(self, timeline: Timeline, recount: bool) -> tuple[object, RunState]:
        """A cache key and the run's state, which is the same object if the run has not moved."""
        key = timeline.tick, timeline.end, self._threshold, *timeline.events[-1:]
        key += (timeline.is_at(timeline.tick),)
        earlier_key, earlier = self._states.get(timeline, (None, None))
        if earlier and earlier_key == key and (earlier.evaluation.is_current or not recount):
            return key, earlier
        counts = earlier.evaluation if earlier and not recount else None
        return key, run_state_of(timeline, self._threshold, counts)

    def _skip_idle_ticks(self) -> None:
        if self.finished:
            self.clock = max(each.tick for each in self._running())

    def _add_feature_set(self, features: Features) -> None:
        main, settings = self.main.run.problem, self._first_settings
        try:
            problem = build_problem(main.table, replace(main.task, features=features), settings)
            joined = self._timelines[features] = Timeline(problem, settings)
        except InputError as error:
            self._refused[features] = str(error)
        else:
            joined.events = [each for each in self.main.events if isinstance(each, SettingsChange)]

    def _pending_feature_sets(self) -> list[Features]:
        return [each for each in self._feature_sets if each not in self._timelines | self._refused]

    def _active(self) -> dict[Features, Timeline]:
        wanted = (self._main, *self._feature_sets)
        return {each: self._timelines[each] for each in wanted if each in self._timelines}

    def _running(self) -> list[Timeline]:
        return [*self._active().values(), *self._rivals]

    def _all_timelines(self) -> list[Timeline]:
        return [*self._timelines.values(), *self._rivals]
