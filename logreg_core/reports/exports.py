"""Each kind of export, from a saved run to its files. The window and the commands share these."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from logreg_core.data.source import ReadOptions
from logreg_core.errors import InputError
from logreg_core.model.prediction import Model
from logreg_core.plotting.pairs import informative_pairs
from logreg_core.plotting.plane import plane_of
from logreg_core.project.files import atomic_write
from logreg_core.project.setup import SavedRun, default_axes, fit_of, recording_of
from logreg_core.reports.html import html_report
from logreg_core.reports.script import write_script

ProgressCallback = Callable[[float], None]
SUFFIXES = {
    "predictions": ".csv",
    "history": ".csv",
    "coefficients": ".csv",
    "script": ".py",
    "report": ".html",
}

_MILLISECONDS, _FIRST_MILLISECONDS, _LAST_MILLISECONDS = 120, 600, 2500
_PALETTE_FROM = 6  # pictures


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
            setup = saved_run.setup
            axes = setup.axes or default_axes(
                setup, informative_pairs(setup.table, setup.task, setup.settings)
            )

            file.write(html_report(fit, plane_of(fit.problem, axes)).encode())
            on_progress(0.9)
        else:
            with atomic_write(files_of(what, path)[1]) as data_file:
                write_script(fit, recording, file, data_file)
                on_progress(0.9)  # the last moment at which Cancel leaves neither file
    return []


def _export_sheet(
    saved_run: SavedRun, what: str, path: Path, rows: Path | None, on_progress: ProgressCallback
) -> list[str]:
    from logreg_core.reports.csv import (
        coefficients_sheet,
        history_sheet,
        predict_file,
        predict_loaded_rows,
        write_csv,
    )  # loads Polars

    notes: list[str] = []
    if what == "predictions":
        model = model_of(saved_run)
        found = (
            predict_file(model, rows, ReadOptions(), on_progress)
            if rows
            else predict_loaded_rows(model)
        )
        sheet, notes = found.sheet, found.notes
    elif what == "history":
        sheet = history_sheet(fit_of(saved_run).snapshot)
    else:
        sheet = coefficients_sheet(fit_of(saved_run))
    on_progress(0.95)
    with atomic_write(path) as file:
        write_csv(sheet, file)
    return notes


class GifFrame(NamedTuple):
    size: tuple[int, int]
    pixels: bytes  # red, green, blue and a spare byte


def write_gif(
    pictures: Sequence[GifFrame], path: Path, on_progress: Callable[[float], None]
) -> None:
    from PIL import Image

    def image_of(picture: GifFrame) -> Image.Image:
        return Image.frombytes("RGB", picture.size, picture.pixels, "raw", "RGBX")

    # One palette for all, or still parts would flicker and the file would be several times larger.
    some = pictures[:: -1 - len(pictures) // _PALETTE_FROM]
    width, height = pictures[0].size
    strip = GifFrame((width, height * len(some)), b"".join(each.pixels for each in some))
    # The commonest colours keep the shading smooth, and the most unlike keep the markers true.
    ways = (190, Image.Quantize.MEDIANCUT), (64, Image.Quantize.MAXCOVERAGE)
    palettes = (image_of(strip).quantize(*way).getpalette() or [] for way in ways)
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for colours in palettes for part in colours])
    frames = []
    for n, picture in enumerate(pictures):
        on_progress(n / len(pictures))
        frames.append(image_of(picture).quantize(palette=palette, dither=Image.Dither.NONE))
    times = [_FIRST_MILLISECONDS, *[_MILLISECONDS] * (len(frames) - 2), _LAST_MILLISECONDS]
    with atomic_write(path) as file:
        frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=times, loop=0)
        on_progress(1)  # the last moment at which Cancel leaves no file
