"""The .logreg file format, and lessons."""

from logreg_core.project.experiment import (
    MAX_KEPT_MODELS,
    MAX_PINS,
    SUFFIX,
    Experiment,
    KeptModel,
    Pin,
    is_experiment,
)
from logreg_core.project.files import atomic_write, check_output_path
from logreg_core.project.lessons import (
    MAX_SCENES,
    Lesson,
    LessonScene,
    ViewState,
    built_in_lessons,
    lesson_from,
)
from logreg_core.project.reader import open_experiment, reporting_damage
from logreg_core.project.setup import (
    RACED_SYMBOLS,
    Race,
    RaceSettings,
    SavedRun,
    Setup,
    default_axes,
    default_setup,
    race_of,
    recording_of,
    saved_run_of,
)
from logreg_core.project.writer import describe_saved_data, save_experiment
