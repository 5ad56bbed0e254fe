"""What the worker hands to the window."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from logreg_core.analysis.metrics import Evaluation, evaluate
from logreg_core.analysis.model import Model
from logreg_core.arrays import Matrix
from logreg_core.training.recording import Recording
from logreg_core.training.snapshot import Snapshot

if TYPE_CHECKING:
    from logreg_core.training.timeline import Timeline

Activity = Literal["paused", "training", "finished"]
Features = tuple[int, ...]
Rival = Mapping[str, Any]  # the settings in which a run of a race differs from the lead
Race = Mapping[str, Rival]


@dataclass(frozen=True, eq=False)
class RunState:
    """One run at one moment, with its predictions."""

    snapshot: Snapshot
    evaluation: Evaluation
    recording: Recording
    furthest: Snapshot  # as far as it has got, which is further when it has been rewound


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


def run_state_of(timeline: "Timeline", threshold: float, counts: Evaluation | None) -> RunState:
    """With `counts`, the rows are not gone through again."""
    snapshot = timeline.run.snapshot()
    model = Model(snapshot.problem, snapshot.theta, threshold)
    evaluation = replace(counts, model=model, is_current=False) if counts else evaluate(model)
    return RunState(snapshot, evaluation, timeline.recording(), timeline.furthest or snapshot)
