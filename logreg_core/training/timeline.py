"""A run that can go back to any tick, exactly, in a fixed amount of memory.

A tick is a position on the timeline: each model that is still running takes one step in it. The
timeline keeps a checkpoint every so often, and replays from the nearest. When they fill their
budget, every other one is dropped.
"""

from bisect import bisect_right
from operator import attrgetter
from typing import Self

from logreg_core.arrays import Matrix
from logreg_core.data.problem import Problem
from logreg_core.settings import Settings
from logreg_core.training.run import Run
from logreg_core.training.snapshot import Checkpoint, Event, Jump, Recording, Snapshot

_CHECKPOINT_BYTES = 32 * 10**6
_MIN_CHECKPOINTS, _MAX_CHECKPOINTS = 4, 2048
_TICK = attrgetter("tick")


class Timeline:
    """A run that can be rewound and replayed, with the events that changed it on the way."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        start: Matrix | None = None,
        follow_test: bool = True,
    ) -> None:
        self.run = Run(problem, settings, follow_test, start=start)
        self.tick = 0  # does not advance while every model has stopped
        self.end = 0  # the furthest tick reached
        self.events: list[Event] = []
        self._events_taken = 0
        self._checkpoints = [self._checkpoint()]
        self._spacing = max(1, self.run.steps_per_slice // 4)
        affordable = _CHECKPOINT_BYTES // self._checkpoints[0].nbytes
        self._max_checkpoints = min(max(affordable, _MIN_CHECKPOINTS), _MAX_CHECKPOINTS)
        self._end_snapshot: Snapshot | None = None

    @classmethod
    def resumed(cls, recording: Recording) -> Self:
        """Rebuild a timeline from a recording, at the recording's present tick."""
        timeline = cls(recording.problem, recording.settings, recording.start)
        timeline.run.copy_history(recording.history)
        timeline.events = list(recording.events)
        timeline._checkpoints = sorted({*recording.checkpoints, recording.present}, key=_position)
        timeline._restore(timeline._checkpoints[-1])
        timeline.end = timeline.tick
        timeline._go_to(recording.present)
        return timeline

    @property
    def finished(self) -> bool:
        return self.run.finished and self._events_taken == len(self.events)

    @property
    def furthest(self) -> Snapshot | None:
        """The snapshot at the furthest tick reached, or None unless the run is rewound."""
        return self._end_snapshot if self.tick < self.end else None

    def is_at(self, tick: int) -> bool:
        """Whether the run has reached `tick`, or finished before it, with no event left due."""
        has_arrived = self.tick == tick or (self.tick < tick and self.run.finished)
        return has_arrived and self._next_event_by(tick) is None

    def move_towards(self, tick: int, slices: int = 1) -> None:
        """Rewind or advance towards `tick`, for at most this many time slices."""
        nearest = self._checkpoints[bisect_right(self._checkpoints, tick, key=_TICK) - 1]
        if tick < self.tick or self.tick < nearest.tick:
            self._go_to(nearest)
        allowed = slices * self.run.steps_per_slice
        while allowed > 0 and not self.is_at(tick):
            event = self._next_event_by(tick)
            until = tick if event is None else _applies_at(event)
            if event and (self.tick >= until or self.run.finished):
                self._apply(event)
                self.tick, self._events_taken = event.tick, self._events_taken + 1
            else:
                steps = min(until - self.tick, allowed)
                self.tick, allowed = self.tick + self.run.advance(steps), allowed - steps
            self.end = max(self.end, self.tick)
            if self.tick >= self._checkpoints[-1].tick + self._spacing:
                self._add_checkpoint()

    def schedule(self, event: Event) -> None:
        """Add an event, and discard whatever was recorded after it."""
        self.truncate(_applies_at(event))
        self.events.append(event)

    def truncate(self, tick: int) -> None:
        """Discard the events and checkpoints after `tick`, rewinding if the run is past it."""
        self.events = [event for event in self.events if event.tick <= tick]
        if self.end > tick:
            del self._checkpoints[bisect_right(self._checkpoints, tick, key=_TICK) :]
            if self.tick > tick:
                self._restore(self._checkpoints[-1])
            self.end, self._end_snapshot = max(self.tick, self._checkpoints[-1].tick), None
            self.run.copy_history(self.run.history)  # snapshots still share the discarded part

    def next_weights(self) -> Matrix:
        """Return θ after the next tick, leaving the run where it is."""
        now, event = self._checkpoint(), self._next_event_by(self.tick + 1)
        if isinstance(event, Jump):
            self._apply(event)
        else:
            self.run.advance(1)
        theta = self.run.theta
        self.run.restore(now)
        return theta

    def recording(self) -> Recording:
        events, checkpoints = tuple(self.events), tuple(self._checkpoints)
        history = self.run.history.until(self.end)
        return Recording(self.run.problem, events, checkpoints, self._checkpoint(), history)

    def _next_event_by(self, tick: int) -> Event | None:
        waiting = self.events[self._events_taken : self._events_taken + 1]
        return waiting[0] if waiting and waiting[0].tick <= tick else None

    def _apply(self, event: Event) -> None:
        if isinstance(event, Jump):
            self.run.jump_to_optimum(event.theta, event.models)
        else:
            self.run.update_settings(event.settings)

    def _checkpoint(self) -> Checkpoint:
        return self.run.checkpoint(self.tick, self._events_taken)

    def _add_checkpoint(self) -> None:
        if len(self._checkpoints) >= self._max_checkpoints:
            del self._checkpoints[1::2]
            self._spacing = max(self._spacing, self.tick // len(self._checkpoints))
        self._checkpoints.append(self._checkpoint())

    def _go_to(self, checkpoint: Checkpoint) -> None:
        """Restore a checkpoint, first saving the present state if it is the furthest."""
        if self.tick == self.end:
            self._end_snapshot = self.run.snapshot()
            if (self.tick, self._events_taken) > _position(self._checkpoints[-1]):
                self._add_checkpoint()
        self._restore(checkpoint)

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.tick, self._events_taken = _position(checkpoint)
        self.run.restore(checkpoint)


def previous_step(recording: Recording) -> tuple[Snapshot, bool]:
    """Return the run one tick before a recording's present, and whether that tick was a jump."""
    timeline, tick = Timeline.resumed(recording), recording.present.tick - 1
    while not timeline.is_at(tick):
        timeline.move_towards(tick)
    return timeline.run.snapshot(), timeline.recording().jumps_next


def _applies_at(event: Event) -> int:
    """The tick at which an event is applied. A jump replaces the step that ends at its own."""
    return event.tick - 1 if isinstance(event, Jump) else event.tick


def _position(checkpoint: Checkpoint) -> tuple[int, int]:
    return checkpoint.tick, checkpoint.events_taken
