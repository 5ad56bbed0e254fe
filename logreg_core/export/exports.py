"""Each kind of export, from a take to its files. The window and the command line share these."""

from collections.abc import Callable
from pathlib import Path

from logreg_core.analysis.model import Model
from logreg_core.data.source import Reading
from logreg_core.live.scene import scene_of
from logreg_core.live.takes import Take
from logreg_core.messages import InputError
from logreg_core.saved.fits import fit_of, recording_of
from logreg_core.saved.writing import whole_file

Report = Callable[[float], None]
SUFFIXES = {
    "predictions": ".csv",
    "history": ".csv",
    "coefficients": ".csv",
    "script": ".py",
    "report": ".html",
}


def model_of(take: Take) -> Model:
    recording = recording_of(take)
    model = Model(recording.problem, recording.theta, take.setup.settings.threshold)
    if model.is_blank:
        raise InputError(
            "The model has not been trained, so it has nothing to predict with. "
            "Train it, or jump to the optimum."
        )
    return model


def files_of(what: str, path: Path) -> list[Path]:
    return [path, path.with_suffix(".data.npz")] if what == "script" else [path]


def export(
    take: Take, what: str, path: Path, rows: Path | None = None, report: Report = lambda _: None
) -> list[str]:
    """Write the files, and return notes for the user. Predictions are for `rows`, if given."""
    if SUFFIXES[what] == ".csv":
        return _export_sheet(take, what, path, rows, report)
    fit, recording = fit_of(take), recording_of(take)
    report(0.5)
    with whole_file(path) as file:
        if what == "report":
            from logreg_core.export.report import report_on

            file.write(report_on(fit, scene_of(take).plane).encode())
            report(0.9)
        else:
            from logreg_core.export.script import write_script

            with whole_file(files_of(what, path)[1]) as data_file:
                write_script(fit, recording, file, data_file)
                report(0.9)  # the last moment at which Cancel leaves neither file
    return []


def _export_sheet(
    take: Take, what: str, path: Path, rows: Path | None, report: Report
) -> list[str]:
    from logreg_core.export import predictions, sheets  # these load Polars

    notes: list[str] = []
    if what == "predictions":
        model = model_of(take)
        found = (
            predictions.of_new_file(model, rows, Reading(), report)
            if rows
            else predictions.of_loaded_rows(model)
        )
        sheet, notes = found.sheet, found.notes
    elif what == "history":
        sheet = sheets.history_sheet(fit_of(take).snapshot)
    else:
        sheet = sheets.coefficients_sheet(fit_of(take))
    report(0.95)
    with whole_file(path) as file:
        sheets.write_csv(sheet, file)
    return notes
