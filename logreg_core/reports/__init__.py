"""Results as tables, sentences and exported files."""

from typing import TYPE_CHECKING

from logreg_core.reports.comparison import ModelComparison, compare_models, describe_model
from logreg_core.reports.explanation import MAX_EFFECTS, Explanation, PredictionReport
from logreg_core.reports.exports import (
    SUFFIXES,
    GifFrame,
    export,
    files_of,
    model_of,
    score_file,
    write_gif,
    write_predictions,
)
from logreg_core.reports.listing import CodeLine, Listing, StepValues, listing_of
from logreg_core.reports.run_summary import summarise_run
from logreg_core.reports.sentences import (
    describe_contrast,
    describe_fit,
    describe_references,
    describe_rows,
    describe_scored_file,
    describe_separation,
    describe_split,
    describe_stops,
    model_subjects,
    percent,
    remarks_on,
    subject_of,
    why_stopped,
)
from logreg_core.reports.tables import (
    PART,
    PREDICTED,
    PROBABILITY,
    ROW,
    STATISTICS_HEADINGS,
    Cells,
    RowTable,
    metric_text,
    metrics_table,
    statistics_table,
)
from logreg_core.reports.worked_step import MAX_SHOWN_TERMS, WorkedText, compute_step, first_rows

if TYPE_CHECKING:  # its module loads Polars
    from logreg_core.reports.csv import Predictions
from logreg_core.reports.headline import describe_predictors
from logreg_core.reports.performance import (
    PerformanceCharts,
    about_performance,
    cost_of_errors,
    describe_performance,
    performance_charts,
)
