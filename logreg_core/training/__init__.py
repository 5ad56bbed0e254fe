"""Problem + Settings → Run: the loss kernel, gradient descent and its history."""

from logreg_core.training.defaults import safe_alpha, settings_for, step_rule
from logreg_core.training.firth import why_not_firth
from logreg_core.training.path import Penalty
from logreg_core.training.snapshot import Change, Jump, Recording, SettingsChange, Snapshot
from logreg_core.training.solver import Optimum, solve
from logreg_core.training.state import CostCurve
from logreg_core.training.timeline import Timeline, previous_step
from logreg_core.training.updates import Epoch, next_epoch
