"""The dialog that predicts every row of a file, and writes the columns that the user chooses."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from logreg_core.errors import InputError, ProgressCallback
from logreg_core.formatting import counted, quoted
from logreg_core.model import Model
from logreg_core.plotting import ConfusionChart
from logreg_core.reports import describe_scored_file, score_file

from ..state.session import Session
from ..widgets.basic import Dialog, accessible, button, label, restyle
from ..widgets.charts import ChartView
from ..widgets.layouts import column, row
from ..widgets.tables import TextTable

if TYPE_CHECKING:
    from logreg_core.reports import Predictions

ModelSource = Callable[[ProgressCallback], Model]
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _NOTES = 8, 30, 5


class ScoringDialog(Dialog):
    """Shows how a file was scored, with a checklist of output columns and a preview."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        path: Path,
        model_source: Callable[[], ModelSource],
        save: Callable[["Predictions", list[str]], None],
    ) -> None:
        """`model_source` is called on this thread, and its result in the background."""
        super().__init__(parent, f"Score {path.name}")
        self._session, self._path, self._model_source, self._save = (
            session,
            path,
            model_source,
            save,
        )
        self._predictions: Predictions | None = None
        self._class_name = ""
        self.summary, self.notes = (
            label("Scoring…", "heading", wrap=True),
            label(muted=True, wrap=True),
        )
        tip = "Fit the model again with the median or mode in place of each missing value"
        self.impute = button("Impute missing values", tip, self._impute)
        self.confusion = ChartView("Confusion matrix of the file")
        self.columns = accessible(QListWidget(), "Output columns", "Tick the columns to write")
        self.columns.itemChanged.connect(self._show_preview)
        self.preview = accessible(TextTable(()), "Output preview", "The first rows of the output")
        self.submission = button(
            "ID and prediction only",
            "As a competition such as Kaggle wants them",
            self._choose_submission,
            "link",
        )
        self.save = button("Save…", "Write these columns as CSV", self._ask_to_save, "primary")
        lists = row(column(self.columns, self.submission), self.preview, spacing=12)
        lists.setStretch(0, 2)
        lists.setStretch(1, 5)
        answers = row(None, button("Close", "Write nothing", self.reject), self.save)
        parts = (
            self.summary,
            row(self.notes, self.impute, wide=0),
            self.confusion,
            label("Columns to write", "heading"),
            lists,
            answers,
        )
        self.setLayout(column(*parts, margins=(16, 14, 16, 12), spacing=8, tall=4))
        self.resize(min(860, parent.width() - 40), min(600, parent.height() - 40))
        self.finished.connect(lambda: session.jobs.cancel(id(self)))
        self._score()

    @property
    def chosen(self) -> list[str]:
        items = map(self.columns.item, range(self.columns.count()))
        return [each.text() for each in items if each.checkState() == Qt.CheckState.Checked]

    def _score(self) -> None:
        source, path = self._model_source(), self._path
        for each in (self.impute, self.confusion):
            each.hide()
        for each in (self.save, self.submission):
            each.setEnabled(False)

        def work(on_progress: ProgressCallback) -> tuple[Model, "Predictions", str]:
            predictions = score_file(model := source(on_progress), path, on_progress)
            return (
                model,
                predictions,
                describe_scored_file(predictions.scored, model.threshold)
                if predictions.scored
                else "",
            )

        self._session.jobs.submit(
            id(self), work, lambda found: self._show(*found), self._show_error
        )

    def _show_error(self, error: InputError) -> None:
        self.summary.setText(str(error))
        restyle(self.summary, "error", True)

    def _show(self, model: Model, predictions: "Predictions", accuracy: str) -> None:
        earlier, self._predictions = self.chosen, predictions
        self.summary.setText(
            f"{quoted(self._path.name)} has {counted(predictions.sheet.height, 'row')}. {accuracy}"
        )
        refit = ["The model is fitted with missing values imputed."] if model.problem.fills else []
        self.notes.setText(" ".join([*refit, *predictions.notes[:_NOTES]]))
        # In Learn, imputing would discard the run that made the model.
        self.impute.setVisible(predictions.n_missing > 0 and self._session.workspace == "explain")
        if scored := predictions.scored:
            counts = scored.confusion(model.threshold).counts
            self.confusion.show_chart(
                ConfusionChart("", scored.classes.names, counts, model.problem.noun)
            )
            self.confusion.show()
        self.columns.clear()
        for name in predictions.column_names:
            QListWidgetItem(name, self.columns)
        self._tick(earlier or predictions.sheet.columns)
        self.submission.setEnabled(True)

    def _tick(self, names: list[str]) -> None:
        self.columns.blockSignals(True)
        for item in map(self.columns.item, range(self.columns.count())):
            item.setCheckState(
                Qt.CheckState.Checked if item.text() in names else Qt.CheckState.Unchecked
            )
        self.columns.blockSignals(False)
        self._show_preview()

    def _choose_submission(self) -> None:
        if self._predictions:
            self._tick(self._predictions.submission)

    def _show_preview(self) -> None:
        chosen = self.chosen[:_PREVIEW_COLUMNS]
        self.save.setEnabled(bool(chosen))
        rows = (
            self._predictions.chosen(chosen).head(_PREVIEW_ROWS).rows()
            if self._predictions and chosen
            else []
        )
        texts = [
            [
                ""
                if cell is None or cell != cell
                else f"{cell:.4f}"
                if isinstance(cell, float)
                else str(cell)
                for cell in each
            ]
            for each in rows
        ]
        self.preview.texts.set_contents(chosen, texts)
        self.preview.fit_columns(60)

    def _impute(self) -> None:
        self._session.change(
            lambda setup: setup.with_settings({"missing": "fill"}), then=self._score
        )

    def _ask_to_save(self) -> None:
        if self._predictions:
            predictions, chosen = self._predictions, self.chosen
            self.accept()
            self._save(predictions, chosen)
