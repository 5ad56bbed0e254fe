"""Results as tables, sentences and exported files."""

from logreg_core.reports.exports import SUFFIXES, GifFrame, export, files_of, model_of, write_gif
from logreg_core.reports.sentences import (
    contrast_described,
    fit_described,
    model_subjects,
    percent,
    references_described,
    remarks_on,
    rows_described,
    separation_described,
    stops_described,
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
from logreg_core.reports.worked_step import MOST_TERMS, WorkedText, compute_step, first_rows
