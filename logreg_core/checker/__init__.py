"""Checks a user's own `cost` and `gradient`, which run only in a separate process."""

from logreg_core.checker.inputs import CONTRACT, STARTER, Rows, training_rows
from logreg_core.checker.mistakes import CodeReport, Mistake, check_code
from logreg_core.checker.process import TIME_LIMIT
from logreg_core.checker.race import GradientRace, RaceChart, RaceRequest, run_race
