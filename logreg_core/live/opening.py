"""How a run in the window begins."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from logreg_core.arrays import Matrix
from logreg_core.data.problem import Problem
from logreg_core.live.frame import Race, Rival, RunState
from logreg_core.live.takes import SavedRun
from logreg_core.settings import Settings
from logreg_core.training.recording import Recording
from logreg_core.training.snapshot import Snapshot

if TYPE_CHECKING:
    from logreg_core.live.lockstep import RunGroup


@dataclass(frozen=True, eq=False)
class Opening:
    problem: Problem
    settings: Settings
    start: Matrix | None = None  # in place of the start that the settings name
    race: Race = field(default_factory=dict)
    recording: Recording | None = None  # to go on from, in place of a new run
    rivals: Mapping[str, Recording] = field(default_factory=dict)  # likewise, for the race
    head_start: int = 0  # steps that the pace counts as taken, so that an edit does not slow it
    plays: bool = False  # at once, without waiting to be told

    def runs(self) -> "RunGroup":
        # Numba takes a second to import, so it loads here and not before the first paint.
        from logreg_core.live.lockstep import RunGroup
        from logreg_core.training.timeline import Timeline

        def timeline(recording: Recording | None, rival: Rival) -> Timeline:
            if recording:
                return Timeline.resumed(recording)
            return Timeline(self.problem, replace(self.settings, **rival), self.start)

        rivals = {timeline(self.rivals.get(name), own): name for name, own in self.race.items()}
        return RunGroup(timeline(self.recording, {}), self.settings.threshold, self.race, rivals)


def restore_run_state(saved_run: SavedRun) -> RunState:
    assert saved_run.recording is not None
    opening = Opening(
        saved_run.recording.problem, saved_run.setup.settings, recording=saved_run.recording
    )
    return opening.runs().frame(0, "paused", look_ahead=False).main


def previous_step(recording: Recording) -> tuple[Snapshot, bool]:
    """The run one tick before the recording's present, and whether that tick was a jump."""
    from logreg_core.training.timeline import Timeline  # loads Numba

    timeline, tick = Timeline.resumed(recording), recording.present.tick - 1
    while not timeline.is_at(tick):
        timeline.move_towards(tick)
    return timeline.run.snapshot(), timeline.recording().jumps_next
