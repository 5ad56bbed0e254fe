"""Runs that keep in step with a lead: the panels of "All pairs", and the rivals of a race."""

from collections.abc import Collection
from dataclasses import replace

from logreg_core.data.building import build_problem
from logreg_core.live.frame import Activity, Features, Frame, Race, RunState, run_state_of
from logreg_core.messages import InputError
from logreg_core.settings import Settings
from logreg_core.training.optimum import Optimum
from logreg_core.training.recording import Jump, SettingsChange
from logreg_core.training.timeline import Timeline


class RunGroup:
    """All runs chase one clock, and meet each change of settings at the same tick of it.

    A run that joins late therefore catches up to exactly where it would have been.
    """

    def __init__(
        self, main: Timeline, threshold: float, race: Race, rivals: dict[Timeline, str]
    ) -> None:
        problem, opening = main.run.problem, main.recording()
        self.clock = max(each.tick for each in (main, *rivals))
        self.threshold = threshold
        self._main: Features = problem.task.features
        self._first_settings = opening.settings
        self._members = {self._main: main}
        self._followers: tuple[Features, ...] = ()
        self._refused: dict[Features, str] = {}
        self._race, self._rivals = race, rivals
        self._shown: dict[Timeline, tuple[object, RunState]] = {}

    @property
    def main(self) -> Timeline:
        return self._members[self._main]

    @property
    def behind(self) -> bool:
        return bool(self._waiting()) or not all(each.is_at(self.clock) for each in self._moving())

    @property
    def finished(self) -> bool:
        return not self.behind and all(each.finished for each in self._moving())

    @property
    def batch(self) -> int:
        """How many ticks take all the runs together a few milliseconds."""
        shares = sum(1 / each.run.batch for each in self._moving() if not each.finished)
        return max(1, int(1 / shares)) if shares else 1

    @property
    def holds_gil(self) -> bool:
        return any(each.run.holds_gil and not each.finished for each in self._moving())

    def follow(self, followers: tuple[Features, ...]) -> None:
        """Train these beside the lead. Earlier followers rest, and keep their place."""
        self._followers = followers
        if followers:
            kept = (self._main, *followers)
            self._members = {key: each for key, each in self._members.items() if key in kept}

    def promote(self, follower: Features) -> None:
        self._main = follower

    def keep_rivals(self, names: Collection[str]) -> None:
        self._rivals = {each: name for each, name in self._rivals.items() if name in names}

    def seek(self, tick: int) -> None:
        self.clock = min(max(tick, 0), self._end)

    def step_back(self) -> None:
        self.seek(min(self.clock, self._end) - 1)

    def update_settings(self, settings: Settings) -> None:
        self._skip_idle_ticks()
        for each in self._everyone():
            own = self._race[self._rivals[each]] if each in self._rivals else {}
            each.schedule(SettingsChange(self.clock, replace(settings, **own)))

    def jump(self, optimum: Optimum) -> None:
        self._skip_idle_ticks()
        for each in self._everyone():
            each.cut(self.clock)
        self.clock += 1
        self.main.schedule(Jump(self.clock, optimum.theta, optimum.attained))

    def catch_up(self) -> None:
        """One short piece of work towards the clock."""
        if waiting := self._waiting():
            self._join(waiting[0])
        for each in self._moving():
            each.move_towards(self.clock)

    def frame(
        self, command: int, activity: Activity, look_ahead: bool, recount: bool = True
    ) -> Frame:
        self._shown = {each: self._progress(each, recount) for each in self._moving()}
        runs = {features: self._shown[each][1] for features, each in self._active().items()}
        is_there = self.main.is_at(self.clock)
        return Frame(
            command=command,
            activity=activity,
            tick=min(self.clock, self._end),
            end=self._end,
            is_caught_up=is_there,
            main=runs[self._main],
            runs=runs,
            refused=dict(self._refused),
            rivals={name: self._shown[each][1] for each, name in self._rivals.items()},
            next_theta=self.main.next_weights() if look_ahead and is_there and recount else None,
        )

    @property
    def _end(self) -> int:
        return max(each.end for each in self._moving())

    def _progress(self, timeline: Timeline, recount: bool) -> tuple[object, RunState]:
        """A run that has not moved is not evaluated again, nor drawn again."""
        state = timeline.tick, timeline.end, self.threshold, *timeline.events[-1:]
        state += (timeline.is_at(timeline.tick),)
        earlier_state, earlier = self._shown.get(timeline, (None, None))
        if earlier and earlier_state == state and (earlier.evaluation.is_current or not recount):
            return state, earlier
        counts = earlier.evaluation if earlier and not recount else None
        return state, run_state_of(timeline, self.threshold, counts)

    def _skip_idle_ticks(self) -> None:
        if self.finished:
            self.clock = max(each.tick for each in self._moving())

    def _join(self, features: Features) -> None:
        main, settings = self.main.run.problem, self._first_settings
        try:
            problem = build_problem(main.table, replace(main.task, features=features), settings)
            joined = self._members[features] = Timeline(problem, settings)
        except InputError as error:
            self._refused[features] = str(error)
        else:
            joined.events = [
                event for event in self.main.events if isinstance(event, SettingsChange)
            ]

    def _waiting(self) -> list[Features]:
        return [each for each in self._followers if each not in self._members | self._refused]

    def _active(self) -> dict[Features, Timeline]:
        wanted = (self._main, *self._followers)
        return {each: self._members[each] for each in wanted if each in self._members}

    def _moving(self) -> list[Timeline]:
        return [*self._active().values(), *self._rivals]

    def _everyone(self) -> list[Timeline]:
        return [*self._members.values(), *self._rivals]
