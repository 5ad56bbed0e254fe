"""Runs that train in step with the main run: those of "All pairs", and those of a race."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from logreg_core.arrays import Matrix
from logreg_core.data import Problem, build_problem
from logreg_core.errors import InputError
from logreg_core.model import RunState, run_state_of
from logreg_core.project import Race, Rival
from logreg_core.settings import Settings
from logreg_core.training import Jump, Optimum, Recording, SettingsChange, Timeline

Activity = Literal["paused", "training", "finished"]
Features = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Frame:
    command: int  # the number of the last command obeyed, by which stale frames are known
    activity: Activity
    tick: int
    end: int  # the last tick that there is to rewind from
    is_caught_up: bool  # the lead has reached the tick, and is not still on its way
    main: RunState
    runs: Mapping[Features, RunState]  # the lead and its followers
    refused: Mapping[Features, str]  # followers that cannot train, and why
    rivals: Mapping[str, RunState]
    next_theta: Matrix | None  # the lead's, when it has been asked for


class RunGroup:
    """All runs chase one clock, and meet each change of settings at the same tick of it.

    A run that joins late therefore catches up to exactly where it would have been.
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

        def timeline(recording: Recording | None, rival: Rival) -> Timeline:
            if recording:
                return Timeline.resumed(recording)
            return Timeline(problem, replace(settings, **rival), start)

        main, self._race, rivals = timeline(recording, {}), race or {}, rivals or {}
        self._rivals = {timeline(rivals.get(name), own): name for name, own in self._race.items()}
        self.clock = max(each.tick for each in (main, *self._rivals))
        self.is_playing = False
        self._threshold = settings.threshold
        self._main: Features = problem.task.features
        self._first_settings = main.recording().settings
        self._members = {self._main: main}
        self._followers: tuple[Features, ...] = ()
        self._refused: dict[Features, str] = {}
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
    def activity(self) -> Activity:
        return "finished" if self.finished else "training" if self.is_playing else "paused"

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
        self.is_playing &= not self.finished  # a run that has ended waits to be told to go on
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

    def frame(self, command: int, look_ahead: bool, recount: bool = True) -> Frame:
        self._shown = {each: self._progress(each, recount) for each in self._moving()}
        runs = {features: self._shown[each][1] for features, each in self._active().items()}
        is_there = self.main.is_at(self.clock)
        return Frame(
            command=command,
            activity=self.activity,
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
        state = timeline.tick, timeline.end, self._threshold, *timeline.events[-1:]
        state += (timeline.is_at(timeline.tick),)
        earlier_state, earlier = self._shown.get(timeline, (None, None))
        if earlier and earlier_state == state and (earlier.evaluation.is_current or not recount):
            return state, earlier
        counts = earlier.evaluation if earlier and not recount else None
        return state, run_state_of(timeline, self._threshold, counts)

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
