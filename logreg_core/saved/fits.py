"""Saving and reopening from Python."""

from os import PathLike
from pathlib import Path

from logreg_core.fitted import Fit
from logreg_core.fitting import fit_of, recording_of, take_of
from logreg_core.messages import InputError
from logreg_core.saved.experiment import SUFFIX, Experiment, is_experiment
from logreg_core.saved.reopening import blaming_the_file, open_experiment
from logreg_core.saved.saving import save_experiment, what_is_saved
from logreg_core.saved.writing import check_target


def check_name(path: str | PathLike[str]) -> None:
    if not is_experiment(path):
        raise InputError(f"The name of a saved experiment must end in {SUFFIX}.")


def save(fit: Fit, path: str | PathLike[str], force: bool = False) -> str:
    """Returns a sentence on which data the file holds. `force` allows it to replace another."""
    check_name(path)
    check_target(Path(path), [fit.problem.table], force)
    experiment = Experiment(take_of(fit))
    save_experiment(experiment, Path(path))
    return what_is_saved(experiment)


def reopen(path: str | PathLike[str]) -> Fit:
    """The run of a saved experiment, at the step that it was saved at."""
    take = open_experiment(Path(path)).take
    recording_of(take)
    with blaming_the_file(Path(path)):
        return fit_of(take)
