"""Each kind of export, from a take to its files. The window and the command line share these."""

from collections.abc import Callable
from pathlib import Path

from logreg_core.analysis.model import Model
from logreg_core.data.source import ReadOptions
from logreg_core.live.scene import prepare_saved
from logreg_core.live.takes import SavedRun
from logreg_core.messages import InputError
from logreg_core.saved.fits import fit_of, recording_of
from logreg_core.saved.writing import atomic_write

ProgressCallback = Callable[[float], None]
SUFFIXES = {
    "predictions": ".csv",
    "history": ".csv",
    "coefficients": ".csv",
    "script": ".py",
    "report": ".html",
}


def model_of(saved_run: SavedRun) -> Model:
    recording = recording_of(saved_run)
    model = Model(recording.problem, recording.theta, saved_run.setup.settings.threshold)
    if model.is_blank:
        raise InputError(
            "The model has not been trained, so it has nothing to predict with. "
            "Train it, or jump to the optimum."
        )
    return model


def files_of(what: str, path: Path) -> list[Path]:
    return [path, path.with_suffix(".data.npz")] if what == "script" else [path]


def export(
    saved_run: SavedRun,
    what: str,
    path: Path,
    rows: Path | None = None,
    on_progress: ProgressCallback = lambda _: None,
) -> list[str]:
    """Write the files, and return notes for the user. Predictions are for `rows`, if given."""
    if SUFFIXES[what] == ".csv":
        return _export_sheet(saved_run, what, path, rows, on_progress)
    fit, recording = fit_of(saved_run), recording_of(saved_run)
    on_progress(0.5)
    with atomic_write(path) as file:
        if what == "report":
            from logreg_core.export.report import html_report

            file.write(html_report(fit, prepare_saved(saved_run).plane).encode())
            on_progress(0.9)
        else:
            from logreg_core.export.script import write_script

            with atomic_write(files_of(what, path)[1]) as data_file:
                write_script(fit, recording, file, data_file)
                on_progress(0.9)  # the last moment at which Cancel leaves neither file
    return []


def _export_sheet(
    saved_run: SavedRun, what: str, path: Path, rows: Path | None, on_progress: ProgressCallback
) -> list[str]:
    from logreg_core.export import predictions, sheets  # these load Polars

    notes: list[str] = []
    if what == "predictions":
        model = model_of(saved_run)
        found = (
            predictions.predict_file(model, rows, ReadOptions(), on_progress)
            if rows
            else predictions.predict_loaded_rows(model)
        )
        sheet, notes = found.sheet, found.notes
    elif what == "history":
        sheet = sheets.history_sheet(fit_of(saved_run).snapshot)
    else:
        sheet = sheets.coefficients_sheet(fit_of(saved_run))
    on_progress(0.95)
    with atomic_write(path) as file:
        sheets.write_csv(sheet, file)
    return notes
