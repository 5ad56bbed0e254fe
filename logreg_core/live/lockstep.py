"""Runs on different features that keep in step, as the panels of "All pairs" do."""

from dataclasses import dataclass, replace

from logreg_core.data.building import build_problem
from logreg_core.data.problem import Problem
from logreg_core.live.frame import Features
from logreg_core.messages import InputError
from logreg_core.settings import Settings
from logreg_core.training.run import Run


@dataclass
class _Member:
    run: Run
    clock: int = 0
    changes_taken: int = 0


class Lockstep:
    """All runs chase one clock, and meet each change of settings at the same tick of it.

    A run that joins late therefore catches up to exactly where it would have been.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.lead: Features = problem.task.features
        self.clock = 0
        self.refused: dict[Features, str] = {}
        self._first_settings = settings
        self._changes: list[tuple[int, Settings]] = []
        self._members = {self.lead: _Member(Run(problem, settings, follow_test=True))}
        self._followers: tuple[Features, ...] = ()

    @property
    def runs(self) -> dict[Features, Run]:
        """The lead, and the followers that have joined."""
        return {features: member.run for features, member in self._active().items()}

    @property
    def behind(self) -> bool:
        return bool(self._waiting()) or any(map(self._lags, self._active().values()))

    @property
    def finished(self) -> bool:
        return not self.behind and all(run.finished for run in self.runs.values())

    @property
    def batch(self) -> int:
        """How many ticks take each run a few milliseconds at most."""
        return min(run.batch for run in self.runs.values())

    def follow(self, followers: tuple[Features, ...]) -> None:
        """Train these beside the lead. Earlier followers rest, and keep their place."""
        self._followers = followers
        if followers:
            kept = (self.lead, *followers)
            self._members = {key: each for key, each in self._members.items() if key in kept}

    def retune(self, settings: Settings) -> None:
        self._changes.append((self.clock, settings))

    def catch_up(self) -> None:
        """One short piece of work towards the clock."""
        if waiting := self._waiting():
            self._join(waiting[0])
        for member in self._active().values():
            self._advance(member, min(self.clock, member.clock + member.run.batch))

    def _advance(self, member: _Member, until: int) -> None:
        for tick, settings in self._changes[member.changes_taken :]:
            if tick > until:
                break
            member.run.advance(tick - member.clock)
            member.run.retune(settings)
            member.clock, member.changes_taken = tick, member.changes_taken + 1
        if until > member.clock:
            member.run.advance(until - member.clock)
            member.clock = until

    def _join(self, features: Features) -> None:
        lead, settings = self._members[self.lead].run.problem, self._first_settings
        try:
            problem = build_problem(lead.table, replace(lead.task, features=features), settings)
            self._members[features] = _Member(Run(problem, settings, follow_test=True))
        except InputError as error:
            self.refused[features] = str(error)

    def _lags(self, member: _Member) -> bool:
        return member.clock < self.clock or member.changes_taken < len(self._changes)

    def _waiting(self) -> list[Features]:
        return [each for each in self._followers if each not in self._members | self.refused]

    def _active(self) -> dict[Features, _Member]:
        wanted = (self.lead, *self._followers)
        return {each: self._members[each] for each in wanted if each in self._members}
