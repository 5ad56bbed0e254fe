"""Exporting a saved run as CSV, a script, an HTML report or a GIF, for the window and the CLI."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from logreg_core.data.source import ReadOptions
from logreg_core.errors import InputError, ProgressCallback
from logreg_core.model.prediction import Model
from logreg_core.plotting.pairs import informative_pairs
from logreg_core.plotting.plane import plane_of
from logreg_core.project.files import atomic_write
from logreg_core.project.setup import SavedRun, default_axes, fit_of, recording_of
from logreg_core.reports.html import html_report
from logreg_core.reports.script import write_script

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
    rows: Path | None = None,
    on_progress: ProgressCallback = lambda _: None,
) -> list[str]:
    """Write one of the exports in `SUFFIXES`, and return notes for the user.

    Predictions are for the file `rows` if it is given, and otherwise for the run's own table.
    """
    if SUFFIXES[what] == ".csv":
        return _export_csv(saved_run, what, path, rows, on_progress)
    fit, setup = fit_of(saved_run), saved_run.setup
    on_progress(0.5)
    with atomic_write(path) as file:
        if what == "report":
            axes = setup.axes or default_axes(
                setup, informative_pairs(setup.table, setup.task, setup.settings)
            )
            file.write(html_report(fit, plane_of(fit.problem, axes)).encode())
            on_progress(0.9)
        else:
            with atomic_write(files_of(what, path)[1]) as data_file:
                write_script(fit, recording_of(saved_run), file, data_file)
                on_progress(0.9)  # the last moment at which Cancel leaves neither file
    return []


def _export_csv(
    saved_run: SavedRun, what: str, path: Path, rows: Path | None, on_progress: ProgressCallback
) -> list[str]:
    from logreg_core.reports import csv  # imported late, because it loads Polars

    notes: list[str] = []
    if what == "predictions":
        model = model_of(saved_run)
        if rows:
            predictions = csv.predict_file(model, rows, ReadOptions(), on_progress)
        else:
            predictions = csv.predict_loaded_rows(model)
        sheet, notes = predictions.sheet, predictions.notes
    elif what == "history":
        sheet = csv.history_sheet(fit_of(saved_run).snapshot)
    else:
        sheet = csv.coefficients_sheet(fit_of(saved_run))
    on_progress(0.95)
    with atomic_write(path) as file:
        csv.write_csv(sheet, file)
    return notes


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
