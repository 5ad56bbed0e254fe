"""File → Table → Problem: reading, column roles, split, scaling and terms."""

from logreg_core.data.checks import Check, DataRemedy, Question, run_checks, table_checks
from logreg_core.data.datasets import (
    BUILT_IN,
    CANVAS,
    MAX_CANVAS_CLASSES,
    evenly_covered,
    with_another_class,
)
from logreg_core.data.edits import editable, with_rows_added, with_rows_changed, without_rows
from logreg_core.data.features import without_added_features
from logreg_core.data.formula import FUNCTIONS, Variable
from logreg_core.data.formula_parser import as_typed
from logreg_core.data.labels import UNUSED
from logreg_core.data.loading import changed_read_options, load, read, with_kinds_and_roles
from logreg_core.data.pixels import PixelGrid, pixel_grid
from logreg_core.data.problem import Problem, build_problem, check_features
from logreg_core.data.source import (
    DECIMALS,
    ENCODINGS,
    LEGACY_ENCODINGS,
    MAX_MAGNITUDE,
    NO_HEADER,
    SEPARATORS,
    TABLE_SUFFIXES,
    ColumnName,
    DetectedFormat,
    Kind,
    Origin,
    Pasted,
    ReadOptions,
    Role,
    Shape,
    Source,
    decode_word,
    name_of,
)
from logreg_core.data.summary import about_values, overview, table_notes
from logreg_core.data.table import Column, Table
from logreg_core.data.target import class_candidates, describe_class_counts
from logreg_core.data.task import (
    REST,
    Classes,
    Task,
    class_column,
    classes_and_labels,
    middle_cut,
    needs_a_cut,
)
