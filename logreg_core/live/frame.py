"""What the worker hands to the window."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from logreg_core.analysis.metrics import Evaluation
from logreg_core.training.snapshot import Snapshot

Activity = Literal["paused", "training", "finished"]
Features = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Progress:
    """One run at one moment, with its predictions."""

    snapshot: Snapshot
    evaluation: Evaluation


@dataclass(frozen=True, eq=False)
class Frame:
    command: int  # the number of the last command obeyed, by which stale frames are known
    activity: Activity
    lead: Progress
    runs: Mapping[Features, Progress]  # the lead and its followers
    refused: Mapping[Features, str]  # followers that cannot train, and why
