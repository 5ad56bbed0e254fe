"""Exporting a saved run as CSV, a script, an HTML report or a GIF, for the window and the CLI."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logreg_core.data.readers import import_polars
from logreg_core.data.source import ReadOptions
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.model.prediction import Model
from logreg_core.plotting.pairs import informative_pairs
from logreg_core.plotting.plane import plane_of
from logreg_core.project.experiment import KeptModel
from logreg_core.project.files import atomic_write
from logreg_core.project.setup import SavedRun, Setup, default_axes, fit_of, recording_of
from logreg_core.reports.explanation import Explanation
from logreg_core.reports.html import html_report
from logreg_core.reports.script import write_script

if TYPE_CHECKING:
    from logreg_core.reports.csv import Predictions

SUFFIXES = {
    "predictions": ".csv",
    "history": ".csv",
    "coefficients": ".csv",
    "script": ".py",
    "report": ".html",
}

_MILLISECONDS, _FIRST_MILLISECONDS, _LAST_MILLISECONDS = 120, 600, 2500
_PALETTE_FRAMES = 6  # the most frames that a GIF's palette is computed from


def model_of(saved_run: SavedRun) -> Model:
    """The model of a saved run. Raises `InputError` if it has not been trained."""
    recording = recording_of(saved_run)
    model = Model(recording.problem, recording.theta, saved_run.setup.settings.threshold)
    if model.is_blank:
        raise InputError(
            "The model has not been trained, so it has nothing to predict with. "
            "Train it, or jump to the optimum."
        )
    return model


def files_of(what: str, path: Path) -> list[Path]:
    """The files that an export writes: `path`, and for a script its data file too."""
    return [path, path.with_suffix(".data.npz")] if what == "script" else [path]


def export(
    saved_run: SavedRun,
    what: str,
    path: Path,
    on_progress: ProgressCallback = lambda _: None,
    kept_models: Sequence[KeptModel] = (),
) -> list[str]:
    """Write one of the exports in `SUFFIXES`, and return notes for the user."""
    if SUFFIXES[what] == ".csv":
        return _export_csv(saved_run, what, path, on_progress)
    if what == "report":
        page = _report(saved_run, kept_models, on_progress)
        with atomic_write(path) as file:
            file.write(page.encode())
            on_progress(0.9)
        return []
    fit = fit_of(saved_run)
    on_progress(0.5)
    with atomic_write(path) as file, atomic_write(files_of(what, path)[1]) as data_file:
        write_script(fit, recording_of(saved_run), file, data_file)
        on_progress(0.9)  # the last moment at which Cancel leaves neither file
    return []


def _report(
    saved_run: SavedRun, kept_models: Sequence[KeptModel], on_progress: ProgressCallback
) -> str:
    """The report of a run's features. It covers the run too, if that took steps of its own."""

    def explanation_of(setup: Setup) -> Explanation:
        analysis = setup.analysis().reporting_to(on_progress)
        return Explanation(analysis, setup.explain, setup.settings.threshold)

    setup, run = saved_run.setup, None
    if saved_run.recording and (fit := fit_of(saved_run)).snapshot.step:
        is_explained = (
            fit.is_at_optimum and fit.problem.n_models == 1 and not setup.settings.test_share
        )
        if not is_explained:
            pairs = [] if setup.axes else informative_pairs(setup.table, setup.task, setup.settings)
            run = fit, plane_of(fit.problem, setup.axes or default_axes(setup, pairs))
    kept = {each.name: explanation_of(each.setup) for each in kept_models}
    return html_report(explanation_of(replace(setup, task=setup.trained_task)), run, kept)


def _export_csv(
    saved_run: SavedRun, what: str, path: Path, on_progress: ProgressCallback
) -> list[str]:
    import_polars()
    from logreg_core.reports import csv

    notes: list[str] = []
    if what == "predictions":
        predictions = csv.predict_loaded_rows(model_of(saved_run))
        sheet, notes = predictions.sheet, predictions.notes
    elif what == "history":
        sheet = csv.history_sheet(fit_of(saved_run).snapshot)
    else:
        sheet = csv.coefficients_sheet(fit_of(saved_run))
    on_progress(0.95)
    with atomic_write(path) as file:
        csv.write_csv(sheet, file)
    return notes


def score_file(model: Model, path: Path, on_progress: ProgressCallback) -> "Predictions":
    """Predict every row of a file."""
    import_polars()
    from logreg_core.reports import csv

    return csv.predict_file(model, path, ReadOptions(), on_progress)


def write_predictions(predictions: "Predictions", columns: Sequence[str], path: Path) -> None:
    """Write some columns of the predictions as CSV."""
    import_polars()
    from logreg_core.reports import csv

    with atomic_write(path) as file:
        csv.write_csv(predictions.chosen(columns), file)


class GifFrame(NamedTuple):
    """One frame of an animation, as raw pixels."""

    size: tuple[int, int]
    pixels: bytes  # red, green, blue and a spare byte


def write_gif(pictures: Sequence[GifFrame], path: Path, on_progress: ProgressCallback) -> None:
    """Write frames as a looping GIF that pauses on the first and the last."""
    from PIL import Image

    def image_of(picture: GifFrame) -> Image.Image:
        return Image.frombytes("RGB", picture.size, picture.pixels, "raw", "RGBX")

    # One palette for all, or static areas would flicker and the file be several times larger.
    sample = pictures[:: -1 - len(pictures) // _PALETTE_FRAMES]
    width, height = pictures[0].size
    strip = GifFrame((width, height * len(sample)), b"".join(each.pixels for each in sample))
    # Median cut keeps the shading smooth, and maximum coverage keeps the markers' colours.
    methods = (190, Image.Quantize.MEDIANCUT), (64, Image.Quantize.MAXCOVERAGE)
    palettes = (image_of(strip).quantize(*method).getpalette() or [] for method in methods)
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for colours in palettes for part in colours])
    frames = []
    for n, picture in enumerate(pictures):
        on_progress(n / len(pictures))
        frames.append(image_of(picture).quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [_FIRST_MILLISECONDS, *[_MILLISECONDS] * (len(frames) - 2), _LAST_MILLISECONDS]
    first, *rest = frames
    with atomic_write(path) as file:
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        on_progress(1)  # the last moment at which Cancel leaves no file
