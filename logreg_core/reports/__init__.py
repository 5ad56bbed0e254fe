"""Results as tables, sentences and exported files."""

from logreg_core.reports.exports import SUFFIXES, GifFrame, export, files_of, model_of, write_gif
from logreg_core.reports.sentences import (
    describe_contrast,
    describe_fit,
    describe_references,
    describe_rows,
    describe_separation,
    describe_stops,
    model_subjects,
    percent,
    remarks_on,
    why_stopped,
)
from logreg_core.reports.tables import (
    PREDICTED,
    PROBABILITY,
    ROW,
    STATISTICS_HEADINGS,
    RowTable,
    metric_text,
    metrics_table,
    statistics_table,
)
from logreg_core.reports.worked_step import MAX_SHOWN_TERMS, WorkedText, compute_step, first_rows
