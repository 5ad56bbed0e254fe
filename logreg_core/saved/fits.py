"""Fits as they are saved and reopened."""

from os import PathLike
from pathlib import Path

import numpy as np

from logreg_core.fitted import Fit
from logreg_core.fitting import fit_take
from logreg_core.live.setup import Setup
from logreg_core.live.takes import SavedRun
from logreg_core.messages import InputError
from logreg_core.saved.experiment import SUFFIX, Experiment, is_experiment
from logreg_core.saved.reopening import open_experiment, reporting_damage
from logreg_core.saved.saving import save_experiment, what_is_saved
from logreg_core.saved.writing import check_output_path
from logreg_core.training.defaults import starting_weights
from logreg_core.training.recording import Jump, Recording


def check_name(path: str | PathLike[str]) -> None:
    if not is_experiment(path):
        raise InputError(f"The name of a saved experiment must end in {SUFFIX}.")


def save(fit: Fit, path: str | PathLike[str], force: bool = False) -> str:
    """Returns a sentence on which data the file holds. `force` allows it to replace another."""
    check_name(path)
    check_output_path(Path(path), [fit.problem.table], force)
    experiment = Experiment(saved_run_of(fit))
    save_experiment(experiment, Path(path))
    return what_is_saved(experiment)


def reopen(path: str | PathLike[str]) -> Fit:
    """The run of a saved experiment, at the step that it was saved at."""
    saved_run = open_experiment(Path(path)).saved_run
    recording_of(saved_run)
    with reporting_damage(Path(path)):
        return fit_of(saved_run)


def recording_of(saved_run: SavedRun) -> Recording:
    if saved_run.recording is None:
        raise InputError("There is no model yet. It takes rows of two classes, and training.")
    return saved_run.recording


def fit_of(saved_run: SavedRun) -> Fit:
    """A take's run just where it is."""
    return fit_take(
        SavedRun(saved_run.setup, recording_of(saved_run)), exact=False, keep_going=lambda _: False
    )


def saved_run_of(fit: Fit) -> SavedRun:
    """An exact fit becomes a jump. A model that has no optimum starts where the solver ended."""
    problem, recording, best = fit.problem, fit.recording, fit.optimum if fit.solved else None
    if best:
        from logreg_core.training.timeline import Timeline

        start = np.where(
            best.attained[:, None], starting_weights(problem, fit.settings), best.theta
        )
        timeline = Timeline(problem, fit.settings, start)
        if best.attained.any():
            timeline.schedule(Jump(1, best.theta, best.attained))
            timeline.move_towards(1)
        recording = timeline.recording()
    return SavedRun(Setup(problem.table, problem.task, fit.settings, on_pair=False), recording)
