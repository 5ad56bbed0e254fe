"""The .logreg file format, and lessons."""

from logreg_core.project.experiment import MOST_PINS, SUFFIX, Experiment, Pin, is_experiment
from logreg_core.project.files import atomic_write, check_output_path
from logreg_core.project.lessons import (
    MOST_SCENES,
    Lesson,
    LessonScene,
    ViewState,
    built_in_lessons,
    lesson_from,
)
from logreg_core.project.reader import open_experiment, reporting_damage
from logreg_core.project.setup import (
    Race,
    Rival,
    SavedRun,
    Setup,
    default_axes,
    first_setup,
    race_of_alphas,
    recording_of,
)
from logreg_core.project.writer import save_experiment, what_is_saved
